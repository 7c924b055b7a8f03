// The cpu backend's cluster channel. A whole complex number is two int16, so one multiply-add instruction
// gives either part of a vector of complex products.
#include "engine/cpu_cluster_phases.h"
#include "engine/cpu_vector_kernels.h"
#include "engine/cpu_vector_ops.h"

enum { MAX_COLUMNS = 2 * MAX_UE_PORTS, MAX_ENTRIES = MAX_UE_PORTS * MAX_SECTOR_PORTS };

// The words whose dot product with z gives the real and the imaginary part of a product with z.
static inline Whole for_real_part(Whole word) {
  return (word & 0xffff) - (word & 0xffff0000);
}
static inline Whole for_imaginary_part(Whole word) {
  return word << 16 | word >> 16;
}

static inline Unsigneds load_words(const Whole *words) {
  Unsigneds vector;
  memcpy(&vector, words, sizeof vector);
  return vector;
}

typedef struct {
  Ints re, im;
} Products;

// The sum over `count` vectors, `stride` words apart, each times one factor.
static inline Products sum_products(const Whole *vectors, size_t stride, const Whole *for_re,
                                    const Whole *for_im, uint32_t count) {
  Products sum = {{0}, {0}};
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i++) {
    Unsigneds vector = load_words(vectors + i * stride);
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the callers fill `count` factors
    sum.re += dot_halves(vector, for_re[i]);
    sum.im += dot_halves(vector, for_im[i]);
  }
  return sum;
}

// Adding 1.5 x 2^23 rounds, and leaves the whole number in the low bits.
static inline Unsigneds round_products(Products sum, float divisor) {
  const float factor = 1.0f / divisor, bias = 12582912.0f;
  return ((Unsigneds)(to_floats(sum.re) * factor + bias) & 0xffff) |
         (Unsigneds)(to_floats(sum.im) * factor + bias) << 16;
}

// A link's phasors, which serve all its slots. Stores of whole vectors run over into what is written next.
typedef struct {
  alignas(64) Whole steering[LINK_RAYS * MAX_SECTOR_PORTS + WIDTH];
  Whole delay_re[2 * MAX_RBS][MAX_CLUSTER_TAPS], delay_im[2 * MAX_RBS][MAX_CLUSTER_TAPS];
  alignas(64) Whole taps[MAX_CLUSTER_TAPS * MAX_ENTRIES + WIDTH];
} LinkPhasors;

static void look_up_phasors(const FadeStep *step, size_t link, const LinkRows *rows, LinkPhasors *it) {
  const LinkTaps *taps = &step->links.taps[link];
  const Whole *table = step->tables->host_phasors;
  uint32_t places[MAX_SECTOR_PORTS + WIDTH], positions = step->shape.padded_positions;
  for (uint32_t position = 0; position < positions + WIDTH; position++)
    places[position] = panel_place(&step->shape, position);
  for (size_t ray = 0; ray < (size_t)taps->count * CLUSTER_RAYS; ray++)
    for (uint32_t first = 0; first < positions; first += WIDTH) {
      // steering_index() for each lane.
      uint32_t steps = step->links.phases[link * LINK_RAYS + ray].steps;
      Unsigneds place = load_words(places + first),
                phases = (steps & 0xffff) * (place & 0xff) + (steps >> 16) * (place >> 8);
      Unsigneds words =
          gather_words(table, (phases + (1 << (15 - PHASOR_BITS))) >> (16 - PHASOR_BITS) & (PHASORS - 1));
      memcpy(it->steering + ray * positions + first, &words, sizeof words);
    }
  for (uint32_t row = 0; row < rows->count; row++)
    for (uint32_t tap = 0; tap < taps->count; tap++) {
      Whole word = pack_whole(
          weighted_phasor(taps, tap, step->tables->phasors[delay_index(taps, tap, rows->frequencies[row])]));
      it->delay_re[row][tap] = for_real_part(word);
      it->delay_im[row][tap] = for_imaginary_part(word);
    }
}

static void fade_tap(const FadeStep *step, size_t link, uint32_t tap, uint32_t slot, LinkPhasors *it) {
  size_t columns = step->shape.columns, positions = step->shape.padded_positions,
         first = link * LINK_RAYS + (size_t)tap * CLUSTER_RAYS;
  Whole doppler[CLUSTER_RAYS * MAX_COLUMNS], ray_re[CLUSTER_RAYS * MAX_COLUMNS],
      ray_im[CLUSTER_RAYS * MAX_COLUMNS];
  for (size_t ray = 0; ray < CLUSTER_RAYS; ray++)
    doppler[ray] = step->tables->host_phasors[phasor_index(step->links.phases[first + ray].doppler * slot)];
  for (size_t column = 1; column < columns; column++)
    memcpy(doppler + column * CLUSTER_RAYS, doppler, CLUSTER_RAYS * sizeof *doppler);
  const Whole *coefficients = tap_coefficients(&step->links, &step->shape, link, tap, 0);
  for (size_t i = 0; i < CLUSTER_RAYS * columns; i++) {
    Whole word = pack_whole(turned_ray(unpack_whole(coefficients[i]), unpack_whole(doppler[i])));
    ray_re[i] = for_real_part(word);
    ray_im[i] = for_imaginary_part(word);
  }
  for (size_t column = 0; column < step->shape.columns; column++)
    for (size_t position = 0; position < positions; position += WIDTH) {
      Products sum =
          sum_products(it->steering + (size_t)tap * CLUSTER_RAYS * positions + position, positions,
                       ray_re + column * CLUSTER_RAYS, ray_im + column * CLUSTER_RAYS, CLUSTER_RAYS);
      Unsigneds words = round_products(sum, TAP_DIVISOR * PHASOR_AMPLITUDE);
      memcpy(it->taps + (size_t)tap * channel_entries(&step->shape) + column * positions + position, &words,
             sizeof words);
    }
}

static void fade_link(const FadeStep *step, size_t link) {
  LinkPhasors it;
  LinkRows rows = link_rows(step, link);
  uint32_t taps = step->links.taps[link].count, entries = channel_entries(&step->shape);
  look_up_phasors(step, link, &rows, &it);
  memset(it.taps + (size_t)taps * entries, 0, sizeof(Unsigneds));
  for (uint32_t slot = 0; slot < step->slots; slot++) {
    for (uint32_t tap = 0; tap < taps; tap++)
      fade_tap(step, link, tap, step->first_slot + slot, &it);
    Whole *row = rows.first + slot * slot_words(step);
    for (uint32_t index = 0; index < rows.count; index++, row += entries)
      for (uint32_t entry = 0; entry < entries; entry += WIDTH) {
        Unsigneds words = round_products(
            sum_products(it.taps + entry, entries, it.delay_re[index], it.delay_im[index], taps),
            PHASOR_AMPLITUDE);
        if (entry + WIDTH <= entries)
          memcpy(row + entry, &words, sizeof words);
        else
          memcpy(row + entry, &words, (entries - entry) * sizeof *row);
      }
  }
}

static void fade(Session *session, const FadeStep *step) {
#pragma omp parallel for schedule(dynamic, 4) num_threads(session_threads(session))
  for (size_t link = 0; link < (size_t)step->ues * step->shape.links; link++)
    if (!session_stopped(session))
      fade_link(step, link);
}

typedef struct {
  float re[MAX_UE_PORTS][MAX_LAYERS], im[MAX_UE_PORTS][MAX_LAYERS];
} HeardLayers;

// Returns the number of layers. The rest of their last lanes are zeros.
static uint32_t hear_layers(const ClusterStep *step, size_t at, uint32_t link, uint32_t subband, uint32_t row,
                            HeardLayers *heard) {
  const SpatialRules *rules = &step->spatial.rules;
  LinkGain gain = link_gain(step, at, link);
  size_t cell = cell_of(step, at, gain.sector), ports = padded_ports(rules),
         entries = channel_entries(&step->shape);
  const Transmission *sent = transmission(step, cell, subband);
  const Whole *channel = channel_row(step, at, row),
              *precoder = sector_precoder(&step->spatial, cell, subband);
  Whole for_re[MAX_ENTRIES], for_im[MAX_ENTRIES];
  for (size_t entry = 0; entry < entries; entry++) {
    for_re[entry] = for_real_part(channel[entry]);
    for_im[entry] = for_imaginary_part(channel[entry]);
  }
  for (uint32_t first = 0; first < divide_up(sent->layers, LAYER_LANES) * LAYER_LANES; first += WIDTH)
    for (size_t port = 0; port < rules->ue.ports; port++) {
      Products sum = sum_products(precoder + first, MAX_LAYERS, for_re + port * ports, for_im + port * ports,
                                  (uint32_t)ports);
      for (uint32_t i = 0; i < WIDTH; i++) {
        Complex value = received_layer(complex_of((float)sum.re[i], (float)sum.im[i]), gain.amplitude,
                                       sent->amplitude[first + i]);
        heard->re[port][first + i] = value.re;
        heard->im[port][first + i] = value.im;
      }
    }
  return sent->layers;
}

static inline void add_lanes_of(float *restrict sums, const HeardLayers *heard, uint32_t first, uint32_t row,
                                uint32_t column, bool above) {
  // NOLINTBEGIN(clang-analyzer-core.CallAndMessage): hear_layers fills whole lanes
  for (size_t lane = 0; lane < LAYER_LANES; lane++)
    sums[lane] = add_outer_product(
        sums[lane], complex_of(heard->re[row][first + lane], heard->im[row][first + lane]),
        complex_of(heard->re[column][first + lane], heard->im[column][first + lane]), above);
  // NOLINTEND(clang-analyzer-core.CallAndMessage)
}

static void sum_covariance(const ClusterStep *step, size_t at, uint32_t subband) {
  uint32_t ports = step->spatial.rules.ue.ports;
  float sums[MAX_UE_PORTS * MAX_UE_PORTS][LAYER_LANES] = {{0}};
  HeardLayers heard;
  for (uint32_t link = 1; link < step->shape.links; link++) {
    const Whole *later =
        channel_row(step, at, subband_row(&step->shape, min_u32(link + 2, step->shape.links - 1), subband));
    for (size_t entry = 0; entry < channel_entries(&step->shape); entry += 64 / sizeof *later)
      __builtin_prefetch(later + entry);
    uint32_t layers = hear_layers(step, at, link, subband, subband_row(&step->shape, link, subband), &heard);
    for (uint32_t first = 0; first < layers; first += LAYER_LANES)
      for (uint32_t row = 0; row < ports; row++) {
        for (uint32_t column = 0; column <= row; column++)
          add_lanes_of(sums[row * ports + column], &heard, first, row, column, false);
        for (uint32_t column = row + 1; column < ports; column++)
          add_lanes_of(sums[row * ports + column], &heard, first, row, column, true);
      }
  }
  for (uint32_t entry = 0; entry < ports * ports; entry++)
    packed_covariance(step, at, subband)[entry] = add_layer_lanes(sums[entry]);
}

static void hear_own_sector(const ClusterStep *step, size_t at, uint32_t subband, uint32_t rb) {
  HeardLayers heard;
  Complex *stored = own_layers(step, at, rb);
  uint32_t layers = hear_layers(step, at, 0, subband, rb, &heard);
  for (uint32_t layer = 0; layer < layers; layer++)
    for (uint32_t port = 0; port < step->spatial.rules.ue.ports; port++)
      *stored++ = complex_of(heard.re[port][layer], heard.im[port][layer]);
}

// Subband by subband, whose precoders then stay in the cache.
static void apply_precoders(Session *session, const ClusterStep *step) {
#pragma omp parallel for collapse(2) schedule(dynamic, 4) num_threads(session_threads(session))
  for (uint32_t subband = 0; subband < step->shape.subbands; subband++)
    for (size_t at = 0; at < step_ues(step); at++) {
      if (session_stopped(session))
        continue;
      RbGroup group = step->spatial.mac.rules.bands.groups[subband];
      bool granted = is_granted(step, at, subband);
      if (granted || is_reporting(step, at))
        sum_covariance(step, at, subband);
      for (uint32_t rb = group.first_rb; granted && rb < (uint32_t)group.first_rb + group.rbs; rb++)
        hear_own_sector(step, at, subband, rb);
    }
}

const struct ClusterKernels CLUSTER_KERNELS = {
    drop_phase_on_host, slot_phase_on_host, fade, apply_precoders, NULL, NULL, NULL};
