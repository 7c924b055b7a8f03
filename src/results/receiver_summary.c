#include "results/receiver_summary.h"

#include <stdlib.h>

#define NORMAL_95 1.959964
#define MIN_TAIL_SAMPLES 5.0

const double tail_shares[TAIL_SHARES] = {0.5, 0.2, 0.1, 1e-2, 1e-3, 1e-4, 1e-5};

// One receiver's samples.
typedef struct {
  size_t drops, slots, stride;
  const float *inr_db; // [drop][slot], `stride` apart
  SortedValues sorted;
  double *per_drop;
} Samples;

static float sample_at(const Samples *samples, size_t drop, size_t slot) {
  return samples->inr_db[(drop * samples->slots + slot) * samples->stride];
}

static Estimate share_above(const Samples *samples, float level_db) {
  for (size_t drop = 0; drop < samples->drops; drop++) {
    size_t count = 0;
    for (size_t slot = 0; slot < samples->slots; slot++)
      count += sample_at(samples, drop, slot) > level_db;
    samples->per_drop[drop] = (double)count / (double)samples->slots;
  }
  return estimate_mean(samples->per_drop, samples->drops);
}

// A drop's slots are not independent. This is the number of independent samples that would vary as much as
// the drops do (Kish, 1965). Where they do not vary, each counts as one.
static double effective_samples(const Samples *samples, Estimate share) {
  double deviation = share.ci95 / NORMAL_95, drops = (double)samples->drops;
  if (samples->drops < 2)
    return NAN;
  return deviation > 0
             ? fmin(share.value * (1 - share.value) / (deviation * deviation), drops * (double)samples->slots)
             : drops;
}

// Wilson (1927), which also bounds a share that was never seen.
static Bounded wilson_interval(double share, double count) {
  double weight = NORMAL_95 * NORMAL_95 / count, middle = (share + weight / 2) / (1 + weight),
         half = sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight);
  return (Bounded){share, share == 0 && count > 0 ? 0 : middle - half,
                   share == 1 && count > 0 ? 1 : middle + half};
}

static double level_exceeded_db(const Samples *samples, double share) {
  return isnan(share) ? NAN : percentile(&samples->sorted, 100 * (1 - share));
}

// Woodruff (1952): the interval of the share above the level, read back as levels.
static Bounded tail_level_db(const Samples *samples, double share) {
  double count = (double)samples->drops * (double)samples->slots;
  if (share * count < MIN_TAIL_SAMPLES)
    return (Bounded){NAN, NAN, NAN};
  double level_db = level_exceeded_db(samples, share);
  Bounded shares = wilson_interval(share, effective_samples(samples, share_above(samples, (float)level_db)));
  return (Bounded){level_db, level_exceeded_db(samples, shares.high), level_exceeded_db(samples, shares.low)};
}

static Bounded mean_level_db(const Samples *samples) {
  for (size_t drop = 0; drop < samples->drops; drop++) {
    double sum = 0;
    for (size_t slot = 0; slot < samples->slots; slot++)
      sum += from_db(sample_at(samples, drop, slot));
    samples->per_drop[drop] = sum / (double)samples->slots;
  }
  Estimate mean = estimate_mean(samples->per_drop, samples->drops);
  double level_db = inr_db(mean.value),
         margin_db = isnan(mean.ci95) ? NAN : inr_db(mean.value + mean.ci95) - level_db;
  return (Bounded){level_db, level_db - margin_db, level_db + margin_db};
}

static void describe_samples(ReceiverSummary *summary, const Samples *samples) {
  Estimate above = share_above(samples, (float)summary->protection_inr_db);
  summary->exceedance = wilson_interval(above.value, effective_samples(samples, above));
  summary->mean_inr_db = mean_level_db(samples);
  for (size_t i = 0; i < TAIL_SHARES; i++)
    summary->tail_inr_db[i] = tail_level_db(samples, tail_shares[i]);
  for (size_t bin = INR_BINS, end = samples->drops * samples->slots; bin-- > 0;) {
    size_t below =
        bin ? count_below(&samples->sorted, (float)(FIRST_INR_BIN_DB + INR_BIN_DB * (double)bin)) : 0;
    summary->counts[bin] = (int64_t)(end - below);
    end = below;
  }
}

// Of equal sectors, the first stays ahead.
static bool find_top_sectors(ReceiverSummary *summary, size_t receiver, uint32_t sectors,
                             const Source *source, Error *error) {
  const char *path =
      summary->exceedance.value > 0 ? "/receiver/exceedance_sector_share" : "/receiver/sector_share";
  float *shares = allocate(sectors, sizeof *shares, error);
  bool read =
      shares && source->read(source->context, find_field(path),
                             &(Slab){2, {receiver, 0}, {1, sectors}, sectors}, TYPE_FLOAT, shares, error);
  for (size_t place = 0; read && place < TOP_SECTORS; place++) {
    for (uint32_t sector = 0; sector < sectors; sector++)
      if (shares[sector] > summary->top[place].share) {
        summary->top[place].sector = sector;
        summary->top[place].share = shares[sector];
      }
    shares[summary->top[place].sector] = 0;
  }
  free(shares);
  return read;
}

static size_t samples_each(const OutputSpec *spec) {
  return (size_t)spec->drops * max_u32(spec->slots, 1);
}

double receiver_summary_bytes(const OutputSpec *spec) {
  return has(spec, HAS_RECEIVERS) ? (spec->receivers + 2.0) * sizeof(float) * (double)samples_each(spec) : 0;
}

bool summarise_receivers(ReceiverSummary *summaries, const OutputSpec *spec, const Scenario *scenario,
                         const Source *source, int threads, const Callbacks *callbacks, Error *error) {
  const Field *field = find_field("/receiver/inr_db");
  field += !has(spec, field->needs); // that of snapshots follows it
  Batch whole = whole_batch(spec);
  Slab slab = field_slab(field, spec, &whole);
  size_t count = samples_each(spec);
  float *all = allocate(slab.values, sizeof *all, error), *own = allocate(count, sizeof *own, error);
  uint32_t *spare = allocate(count, sizeof *spare, error);
  Samples samples = {spec->drops, count / spec->drops, spec->receivers,
                     .per_drop = allocate(spec->drops, sizeof(double), error)};
  bool done = all && own && spare && samples.per_drop &&
              source->read(source->context, field, &slab, TYPE_FLOAT, all, error);
  for (size_t receiver = 0; done && receiver < spec->receivers; receiver++) {
    samples.inr_db = all + receiver;
    for (size_t i = 0; i < count; i++)
      own[i] = samples.inr_db[i * samples.stride];
    samples.sorted = cut_in_sections(own, NULL, samples.drops, samples.slots);
    if (!(done = sort_sections(&samples.sorted, spare, threads, callbacks, error)))
      break;
    summaries[receiver].protection_inr_db =
        ((const ReceiverSettings *)scenario->receivers.items)[receiver].protection_inr_db;
    describe_samples(&summaries[receiver], &samples);
    done = find_top_sectors(&summaries[receiver], receiver, spec->sectors, source, error);
  }
  free(all);
  free(own);
  free(spare);
  free(samples.per_drop);
  return done;
}

Estimate receiver_metric(const ReceiverSummary *summary, size_t index, ShortText *name) {
  Bounded figure = index == 0   ? summary->exceedance
                   : index == 1 ? summary->mean_inr_db
                                : summary->tail_inr_db[index - 2];
  *name = index == 0   ? textf("exceedance")
          : index == 1 ? textf("mean_inr_db")
                       : textf("inr_db_p%g", 100 * (1 - tail_shares[index - 2]));
  return (Estimate){figure.value, fmax(figure.high - figure.value, figure.value - figure.low)};
}
