#include "results/summary.h"

#include <stdlib.h>

typedef struct {
  const char *path;
  int first_bin, bins; // 1 dB wide
  bool logarithmic;    // for values that are not in dB already: ten bins a decade, and the first from 0
} Binning;

static const Binning binnings[] = {
    {"/ue/coupling_loss_db", 0, 251, false}, {"/ue/geometry_db", -60, 161, false},
    {"/ue/sir_db", -60, 161, false},         {"/ue/effective_sinr_db", -60, 161, false},
    {"/ue/throughput_mbps", -31, 73, true},
};

typedef struct {
  Summary *summary;
  const Job *job;
  const Source *source;
  int threads;
  float *values;    // one whole dataset
  double *per_drop; // [drop]
  Error *error;
} Workspace;

// Reads a dataset that has a row for each drop.
static bool read_and_average(const Workspace *work, const Field *field, Estimate *mean) {
  Batch whole = whole_job(work->job);
  Slab slab = field_slab(field, work->job, &whole);
  if (!work->source->read(work->source->context, field, &slab, work->values, work->error))
    return false;
  for (size_t drop = 0; drop < slab.count[0]; drop++) {
    double total = 0;
    for (size_t i = 0; i < slab.count[1]; i++)
      total += work->values[drop * slab.count[1] + i];
    work->per_drop[drop] = total / (double)slab.count[1];
  }
  *mean = estimate_mean(work->per_drop, slab.count[0]);
  return true;
}

static void fill_histogram(Distribution *distribution, const Binning *binning, const SortedValues *sorted) {
  size_t above = sorted->starts[sorted->sections];
  distribution->bins = (size_t)binning->bins;
  for (int bin = binning->bins - 1; bin >= 0; bin--) {
    float start_db = (float)(binning->first_bin + bin);
    float start = !binning->logarithmic ? start_db : bin ? from_db(start_db) : 0.0f;
    size_t below = bin ? count_below(sorted, start) : 0;
    distribution->bin_starts[bin] = start;
    distribution->counts[bin] = (int64_t)(above - below);
    above = below;
  }
}

static bool add_distribution(const Workspace *work, const Binning *binning) {
  const Field *field = find_field(binning->path);
  if (!field_wanted(field, work->job))
    return true;
  Distribution *distribution = &work->summary->distributions[work->summary->distribution_count++];
  distribution->field = field;
  distribution->name = strrchr(field->path, '/') + 1;
  SortedValues sorted;
  if (!read_and_average(work, field, &distribution->mean) ||
      !sort_values(&sorted, work->values, work->job->drops, work->job->ues, work->threads, work->error))
    return false;
  for (int i = 0; i < PERCENTILES; i++)
    distribution->percentiles[i] = estimate_percentile(&sorted, i + 1);
  fill_histogram(distribution, binning, &sorted);
  return true;
}

static void add_figure(Summary *summary, const char *name, const char *units, const char *long_name,
                       Estimate estimate, double scale) {
  summary->figures[summary->figure_count++] =
      (Figure){name, units, long_name, {estimate.value * scale, estimate.ci95 * scale}};
}

static const Distribution *find_distribution(const Summary *summary, const char *name) {
  const Distribution *distribution = summary->distributions;
  while (strcmp(distribution->name, name) != 0)
    distribution++;
  return distribution;
}

// Spectral efficiency is over the bandwidth of the resource blocks, without guard bands.
static bool add_throughput_figures(const Workspace *work) {
  Estimate sector;
  if (!read_and_average(work, find_field("/sector/throughput_mbps"), &sector))
    return false;
  double per_hz = 1e6 / (work->job->rbs * work->job->rb_hz);
  Summary *summary = work->summary;
  add_figure(summary, "sector_throughput_mbps", "Mbit/s", "mean sector throughput", sector, 1);
  add_figure(summary, "spectral_efficiency_bps_hz", "bit/s/Hz", "mean sector spectral efficiency", sector,
             per_hz);
  add_figure(summary, "edge_spectral_efficiency_bps_hz", "bit/s/Hz", "5th-percentile UE spectral efficiency",
             find_distribution(summary, "throughput_mbps")->percentiles[5 - 1], per_hz);
  return true;
}

static size_t largest_dataset(const Job *job) {
  return (size_t)job->drops * (job->ues > job->sectors ? job->ues : job->sectors);
}

double summary_bytes(const Job *job) {
  return 2.0 * sizeof(float) * (double)largest_dataset(job) + 8.0 * job->drops;
}

bool summarise(Summary *summary, const Job *job, const Source *source, int threads, Error *error) {
  *summary = (Summary){.has_intervals = job->drops > 1};
  Workspace work = {summary,
                    job,
                    source,
                    threads,
                    allocate(largest_dataset(job), sizeof(float), error),
                    allocate(job->drops, sizeof(double), error),
                    error};
  bool done = work.values && work.per_drop;
  for (size_t i = 0; done && i < COUNT_OF(binnings); i++)
    done = add_distribution(&work, &binnings[i]);
  done = done && (!job->slots || add_throughput_figures(&work));
  free(work.values);
  free(work.per_drop);
  return done;
}
