#include "interfere/fading_tables.h"

#include "drop/propagation.h"
#include "interfere/profiles.h"
#include "network/carrier.h"

#include <stdlib.h>

// One process serves all seeds. Of the first 4,000 keys, this one's phases give the process whose power is
// nearest to exponential, with the J0^2 autocorrelation and the least mean square of its complex value.
#define PROCESS_KEY 1528
#define PROCESS_RMS 176.0  // puts the largest value just inside MAX_TAP_VALUE
#define STATIC_RAY 1024.0f // the whole channel when nothing fades
#define EXACT_SUM_LIMIT 0x1p24

typedef struct {
  double re, im;
} Wave;

static Wave wave_at(double turns) {
  float reduced = (float)(turns - rint(turns));
  return (Wave){cos_turns(reduced), sin_turns(reduced)};
}

// The share of the Jakes spectrum between 0 and `line`, which is counted in cycles over the whole process.
static double jakes_share_below(double line) {
  double x = fmin(fmax(line / PROCESS_WAVELENGTHS, -1), 1);
  return atan2_deg((float)x, (float)sqrt(1 - x * x)) / 180.0;
}

// In place, from spectral lines in bit-reversed order to points in time.
static void inverse_fourier(Wave *waves) {
  for (uint32_t half = 1; half < PROCESS_POINTS; half *= 2)
    for (uint32_t k = 0; k < half; k++) {
      Wave turn = wave_at(0.5 * k / half);
      for (uint32_t i = k; i < PROCESS_POINTS; i += 2 * half) {
        Wave a = waves[i], b = waves[i + half];
        Wave turned = {b.re * turn.re - b.im * turn.im, b.re * turn.im + b.im * turn.re};
        waves[i] = (Wave){a.re + turned.re, a.im + turned.im};
        waves[i + half] = (Wave){a.re - turned.re, a.im - turned.im};
      }
    }
}

static uint32_t reverse_bits(uint32_t index) {
  uint32_t reversed = 0;
  for (int bit = 0; bit < PROCESS_BITS; bit++)
    reversed |= (index >> bit & 1) << (PROCESS_BITS - 1 - bit);
  return reversed;
}

static int16_t tap_value(double value) {
  return (int16_t)rint(fmin(fmax(value, -MAX_TAP_VALUE), MAX_TAP_VALUE));
}

// Fixed amplitudes with random phases: Gaussian amplitudes would miss J0, and a line at 0 Hz would add
// power at the centre of the band.
static bool build_process(ProcessPoint *process, Error *error) {
  Wave *waves = allocate(PROCESS_POINTS, sizeof *waves, error);
  if (!waves)
    return false;
  for (int line = -PROCESS_WAVELENGTHS; line <= PROCESS_WAVELENGTHS; line++) {
    double amplitude =
        line ? PROCESS_RMS * sqrt(jakes_share_below(line + 0.5) - jakes_share_below(line - 0.5)) : 0;
    Wave phase =
        wave_at(philox((Words){(uint32_t)(line + PROCESS_WAVELENGTHS), 0, 0, 0}, PROCESS_KEY).a * 0x1p-32);
    waves[reverse_bits((uint32_t)line % PROCESS_POINTS)] = (Wave){amplitude * phase.re, amplitude * phase.im};
  }
  inverse_fourier(waves);
  for (uint32_t i = 0; i < PROCESS_POINTS; i++) {
    Wave next = waves[(i + 1) % PROCESS_POINTS];
    Tap value = {tap_value(waves[i].re), tap_value(waves[i].im)};
    process[i] = (ProcessPoint){
        value, {(int16_t)(tap_value(next.re) - value.re), (int16_t)(tap_value(next.im) - value.im)}};
  }
  free(waves);
  return true;
}

// Measured after interpolation, which loses over 1%.
static double mean_tap_power(const ProcessPoint *process) {
  enum { STRIDE = 32, FRACTIONS = (1 << FRACTION_BITS) / STRIDE };
  int64_t total = 0;
  for (uint32_t i = 0; i < PROCESS_POINTS; i++)
    for (uint32_t k = 0; k < FRACTIONS; k++) {
      Tap tap = interpolate(process[i], k * STRIDE + STRIDE / 2 + 1);
      total += tap.re * tap.re + tap.im * tap.im;
    }
  return (double)total / PROCESS_POINTS / FRACTIONS;
}

typedef struct {
  double mean_power; // of the sum over taps, for taps of unit power
  double worst_sum;  // of either part of H, for taps of any value
} PhasorTotals;

static PhasorTotals build_phasors(Phasor *phasors, const TapSet *taps, uint32_t rbs, double rb_hz) {
  PhasorTotals totals = {0, 0};
  uint32_t pairs = divide_up(rbs, 2);
  for (uint32_t pair = 0; pair < pairs; pair++) {
    double below_carrier_hz = ((rbs - 1) / 2.0 - pair) * rb_hz, magnitudes = 0;
    for (uint32_t tap = 0; tap < taps->count; tap++) {
      Wave wave = wave_at(below_carrier_hz * taps->delay_ns[tap] * 1e-9);
      double amplitude = PHASOR_SCALE * sqrt(taps->share[tap]);
      Phasor phasor = {(int16_t)rint(amplitude * wave.re), (int16_t)rint(amplitude * wave.im)};
      phasors[pair * MAX_TAPS + tap] = phasor;
      totals.mean_power += (double)(phasor.cos * phasor.cos + phasor.sin * phasor.sin) / pairs;
      magnitudes += abs(phasor.cos) + abs(phasor.sin);
    }
    totals.worst_sum = fmax(totals.worst_sum, MAX_TAP_VALUE * magnitudes);
  }
  return totals;
}

static void build_rays(PairSums *rays, double amplitude) {
  for (uint32_t phase = 0; phase < RAY_PHASES; phase++) {
    Wave wave = wave_at((double)phase / RAY_PHASES);
    rays[phase] =
        (PairSums){.re_cos = (float)rint(amplitude * wave.re), .im_cos = (float)rint(amplitude * wave.im)};
  }
}

static void set_motion(Fading *fading, const Scenario *scenario) {
  double wavelength_m = SPEED_OF_LIGHT_M_S / (scenario->carrier.frequency_ghz * 1e9);
  double wavelengths = scenario->ue.speed_kmh / 3.6 * slot_seconds(&scenario->carrier) / wavelength_m;
  fading->wavelengths_per_slot = (float)wavelengths;
  fading->step = (uint32_t)(uint64_t)rint(wavelengths / PROCESS_WAVELENGTHS * 0x1p32);
  uint32_t *multipliers = fading->multipliers;
  multipliers[0] = 1;
  for (uint32_t tap = 1; tap < MAX_TAPS; tap++)
    multipliers[tap] = tap < 4 || tap % 4 == 0 ? philox((Words){tap, 1, 0, 0}, PROCESS_KEY).a | 1
                                               : multipliers[tap - tap % 4] * multipliers[tap % 4];
}

bool fading_build(Fading *fading, const Scenario *scenario, uint32_t rbs, Error *error) {
  TapSet taps = profile_taps(scenario);
  ProcessPoint *process = allocate(PROCESS_POINTS, sizeof *process, error);
  Phasor *phasors = allocate(phasor_count(rbs), sizeof *phasors, error);
  PairSums *rays = allocate(RAY_PHASES + 1, sizeof *rays, error);
  *fading = (Fading){.tap_count = taps.count,
                     .process = process,
                     .phasors = phasors,
                     .rays = rays,
                     .ray_rule = taps.ray_rule};
  if (!process || !phasors || !rays || !build_process(process, error))
    return false;
  set_motion(fading, scenario);

  if (!taps.count) {
    for (uint32_t phase = 0; phase < RAY_PHASES; phase++)
      rays[phase].re_cos = STATIC_RAY;
    fading->scale_with_ray = 1 / (STATIC_RAY * STATIC_RAY);
    return true;
  }
  PhasorTotals totals = build_phasors(phasors, &taps, rbs, rb_bandwidth_hz(&scenario->carrier));
  double scattered_power = mean_tap_power(process) * totals.mean_power;
  double ray_amplitude = sqrt(taps.k_factor * scattered_power);
  build_rays(rays, ray_amplitude);
  fading->scale_without_ray = (float)(1 / scattered_power);
  fading->scale_with_ray = (float)(1 / (scattered_power * (1 + taps.k_factor)));
  return totals.worst_sum + ray_amplitude + 1 < EXACT_SUM_LIMIT ||
         refuse_key(scenario, "fading.k_factor_db", error, "is too large for exact sums with this profile.");
}

void fading_free(Fading *fading) {
  free((void *)fading->process);
  free((void *)fading->phasors);
  free((void *)fading->rays);
}
