#include "results/summary.h"

#include "drop/matrix.h"
#include "network/carrier.h"

#include <stdlib.h>

const int shown_percentiles[SHOWN_PERCENTILES] = {5, 50, 95};

// `weights` names a dataset that is 0 for the UEs that have no such value, and are left out.
typedef struct {
  const char *path, *weights;
  int first_bin, bins; // 1 dB wide
  bool logarithmic;    // for values that are not in dB already: ten bins a decade, and the first from 0
} Binning;

static const Binning binnings[] = {
    {"/map/rsrp_dbm", NULL, -200, 201, false},
    {"/map/sinr_db", NULL, -60, 161, false},
    {"/ue/coupling_loss_db", NULL, 0, 251, false},
    {"/ue/geometry_db", NULL, -60, 161, false},
    {"/ue/sir_db", NULL, -60, 161, false},
    {"/ue/inr_db", NULL, -100, 201, false},
    {"/sector/inr_db", NULL, -100, 201, false},
    {"/ue/cross_link_inr_db", NULL, -100, 201, false},
    {"/sector/cross_link_inr_db", NULL, -100, 201, false},
    {"/ue/tx_power_dbm", "/ue/rb_share", -60, 121, false},
    {"/ue/effective_sinr_db", "/ue/rb_share", -60, 161, false},
    {"/ue/throughput_mbps", NULL, -31, 73, true},
    {"/ue/perceived_throughput_mbps", "/ue/files", -31, 73, true},
};

// A figure that is the mean, over drops, of a dataset's weighted mean in each drop.
typedef struct {
  const char *name, *long_name, *path, *weights;
} Average;

static const Average averages[] = {
    {"sector_throughput_mbps", "mean sector throughput", "/sector/throughput_mbps", NULL},
    {"spectral_efficiency_bps_hz", "mean sector spectral efficiency", "/sector/spectral_efficiency_bps_hz",
     NULL},
    {"rb_use", "share of RBs in use", "/sector/rb_use", NULL},
    {"mean_layers", "layers on those RBs", "/sector/mean_layers", "/sector/rb_use"},
    {"mean_rank", "layers of a UE on its RBs", "/ue/mean_rank", "/ue/rb_share"},
    {"outage", "share of those RBs in outage", "/ue/outage", "/ue/rb_share"},
    {"bler", "BLER of first transmissions", "/ue/bler", "/ue/blocks"},
    {"iot_db", "interference over thermal", "/sector/iot_db", NULL},
    {"perceived_throughput_mbps", "perceived throughput of a file", "/ue/perceived_throughput_mbps",
     "/ue/files"},
    {"file_delay_ms", "delay of a file", "/ue/file_delay_ms", "/ue/files"},
};

_Static_assert(COUNT_OF(binnings) <= MAX_DISTRIBUTIONS, "Summary has room for every distribution");
_Static_assert(COUNT_OF(averages) + 7 <= MAX_FIGURES, "and for these figures and the seven worked out below");

typedef struct {
  Summary *summary;
  const OutputSpec *spec;
  const CarrierSettings *carrier;
  const Source *source;
  int threads;
  float *values, *weights; // whole datasets
  double *per_drop;
  const Callbacks *callbacks;
  Error *error;
} Workspace;

// NULL unless the job has it.
static const Field *stored_field(const OutputSpec *spec, const char *path) {
  const Field *field = path ? find_field(path) : NULL;
  return field && has(spec, field->needs) ? field : NULL;
}

// Reads a dataset that has a row for each drop, and returns the row's length; 0 on failure.
static size_t read_rows(const Workspace *work, const Field *field, float *values) {
  Batch whole = whole_batch(work->spec);
  Slab slab = field_slab(field, work->spec, &whole);
  return may_continue(work->callbacks, work->error) &&
                 work->source->read(work->source->context, field, &slab, TYPE_FLOAT, values, work->error)
             ? slab.values / work->spec->drops
             : 0;
}

static size_t read_weighted(const Workspace *work, const Field *field, const Field *weights) {
  return weights && !read_rows(work, weights, work->weights) ? 0 : read_rows(work, field, work->values);
}

// Values without data are left out, and so are drops without any weight. `weights` may be NULL.
static Estimate weighted_mean(const Workspace *work, const float *weights, size_t row) {
  size_t drops = 0;
  for (size_t first = 0; first < work->spec->drops * row; first += row) {
    double total = 0, weight = 0;
    for (size_t i = first; i < first + row; i++) {
      if (isnan(work->values[i]))
        continue;
      total += weights ? (double)weights[i] * work->values[i] : work->values[i];
      weight += weights ? weights[i] : 1;
    }
    if (weight > 0)
      work->per_drop[drops++] = total / weight;
  }
  return estimate_mean(work->per_drop, drops);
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
  const Field *field = stored_field(work->spec, binning->path),
              *weights = stored_field(work->spec, binning->weights);
  if (!field)
    return true;
  size_t row = read_weighted(work, field, weights);
  if (!row)
    return false;
  float *counted = weights ? work->weights : NULL;
  for (size_t i = 0; counted && i < work->spec->drops * row; i++)
    counted[i] = counted[i] > 0 ? 1.0f : 0.0f;
  Distribution *distribution = &work->summary->distributions[work->summary->distribution_count++];
  distribution->field = field;
  distribution->name = strrchr(field->path, '/') + 1;
  distribution->mean = weighted_mean(work, counted, row);

  SortedValues sorted = cut_in_sections(work->values, counted, work->spec->drops, row);
  if (!sort_sections(&sorted, (uint32_t *)work->weights, work->threads, work->callbacks, work->error))
    return false;
  for (int i = 0; i < PERCENTILES; i++)
    distribution->percentiles[i] = estimate_percentile(&sorted, i + 1);
  fill_histogram(distribution, binning, &sorted);
  return true;
}

static void add_figure(Summary *summary, const char *name, const char *units, const char *long_name,
                       Estimate estimate) {
  summary->figures[summary->figure_count++] = (Figure){name, units, long_name, estimate};
}

// FTP gives the weakest UEs no RBs, so a weight by RBs would leave them out.
static const Average ftp_outage = {"outage", "mean outage of UEs with files", "/ue/outage", NULL};

static bool add_average(const Workspace *work, const Average *average) {
  if (has(work->spec, HAS_FILES) && strcmp(average->name, ftp_outage.name) == 0)
    average = &ftp_outage;
  const Field *field = stored_field(work->spec, average->path),
              *weights = stored_field(work->spec, average->weights);
  size_t row = field ? read_weighted(work, field, weights) : 0;
  if (row)
    add_figure(work->summary, average->name, field->units, average->long_name,
               weighted_mean(work, weights ? work->weights : NULL, row));
  return row || !field;
}

// Spectral efficiency is over the bandwidth of the resource blocks, without guard bands.
static bool add_ue_figures(const Workspace *work) {
  const Field *field = find_field("/ue/throughput_mbps");
  size_t row = read_rows(work, field, work->values);
  size_t served_drops = 0;
  for (size_t drop = 0; drop < work->spec->drops; drop++) {
    double sum = 0, squares = 0;
    for (const float *mbps = work->values + drop * row; mbps < work->values + (drop + 1) * row; mbps++) {
      sum += *mbps;
      squares += (double)*mbps * *mbps;
    }
    if (squares > 0)
      work->per_drop[served_drops++] = jain_fairness(sum, squares, (double)row);
  }
  const Distribution *throughput = work->summary->distributions;
  while (throughput->field != field)
    throughput++;
  double per_hz = spectral_efficiency_per_mbps(work->spec, rb_bandwidth_hz(work->carrier));
  Estimate edge = throughput->percentiles[5 - 1];
  add_figure(work->summary, "edge_spectral_efficiency_bps_hz", "bit/s/Hz",
             "5th-percentile UE spectral efficiency", (Estimate){edge.value * per_hz, edge.ci95 * per_hz});
  add_figure(work->summary, "fairness", "1", "Jain's fairness of all UEs",
             estimate_mean(work->per_drop, served_drops));
  return row > 0;
}

// ITU-R M.2410 counts the guard bands too. `occupied` is the RBs' share of the channel.
static void add_channel_figures(Summary *summary, double occupied) {
  static const char *const names[][3] = {{"spectral_efficiency_bps_hz", "channel_spectral_efficiency_bps_hz",
                                          "mean sector, with the guard bands"},
                                         {"edge_spectral_efficiency_bps_hz",
                                          "channel_edge_spectral_efficiency_bps_hz",
                                          "5th-percentile UE, with the guard bands"}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const Figure *figure = summary->figures;
    while (strcmp(figure->name, names[i][0]) != 0)
      figure++;
    add_figure(summary, names[i][1], figure->units, names[i][2],
               (Estimate){figure->estimate.value * occupied, figure->estimate.ci95 * occupied});
  }
}

static bool add_dropped_share(const Workspace *work) {
  size_t row = read_weighted(work, find_field("/ue/dropped_bits"), find_field("/ue/offered_bits"));
  for (size_t i = 0; i < work->spec->drops * row; i++)
    work->values[i] = work->weights[i] > 0 ? work->values[i] / work->weights[i] : 0.0f;
  if (row)
    add_figure(work->summary, "dropped_share", "1", "share of offered bits dropped",
               weighted_mean(work, work->weights, row));
  return row > 0;
}

// Each drop is paired with itself without the aggressors, which makes the intervals narrow.
static bool add_losses(const Workspace *work) {
  size_t drops = work->spec->drops, row = read_weighted(work, find_field("/ue/throughput_mbps"),
                                                        find_field("/ue/baseline_throughput_mbps"));
  uint32_t *spare = row ? allocate(drops * row, sizeof *spare, work->error) : NULL;
  if (!spare)
    return false;
  double total = 0, baseline_total = 0;
  for (size_t drop = 0; drop < drops; drop++) {
    double sum = 0, baseline_sum = 0;
    for (size_t i = drop * row; i < (drop + 1) * row; i++) {
      sum += work->values[i];
      baseline_sum += work->weights[i];
    }
    work->per_drop[drop] = loss_percent(sum, baseline_sum);
    total += sum;
    baseline_total += baseline_sum;
  }
  add_figure(work->summary, "mean_throughput_loss_percent", "%", "loss of mean throughput",
             (Estimate){loss_percent(total, baseline_total), estimate_mean(work->per_drop, drops).ci95});
  SortedValues sorted = cut_in_sections(work->values, NULL, drops, row),
               baseline = cut_in_sections(work->weights, NULL, drops, row);
  bool done = sort_sections(&sorted, spare, work->threads, work->callbacks, work->error) &&
              sort_sections(&baseline, spare, work->threads, work->callbacks, work->error);
  if (done)
    add_figure(work->summary, "edge_throughput_loss_percent", "%", "loss of 5th-percentile throughput",
               estimate_percentile_loss(&sorted, &baseline, 5));
  free(spare);
  return done;
}

// Sums a histogram of each sector and drop over both, a block of drops at a time.
static bool add_counts(const Workspace *work, const char *path) {
  const OutputSpec *spec = work->spec;
  const Field *field = stored_field(spec, path);
  if (!field)
    return true;
  Counts *counts = &work->summary->counts[work->summary->counts_count++];
  Batch block = {.drops = divide_up(4096, spec->sectors)};
  int64_t *values = allocate(field_slab(field, spec, &block).values, sizeof *values, work->error);
  bool read = values != NULL;
  for (; read && block.first_drop < spec->drops; block.first_drop += block.drops) {
    block.drops = min_u32(block.drops, spec->drops - block.first_drop);
    Slab slab = field_slab(field, spec, &block);
    read = may_continue(work->callbacks, work->error) &&
           work->source->read(work->source->context, field, &slab, TYPE_INT64, values, work->error);
    counts->field = field;
    counts->bins = slab.count[2];
    for (size_t i = 0; i < slab.values; i++)
      counts->totals[i % counts->bins] += values[i];
  }
  free(values);
  return read;
}

// Of equal pairs, the first stays ahead.
static void rank_pair(Summary *summary, SectorPair pair) {
  uint32_t place = summary->pair_count;
  for (; place > 0 && summary->pairs[place - 1].interference_db < pair.interference_db; place--)
    if (place < WORST_PAIRS)
      summary->pairs[place] = summary->pairs[place - 1];
  if (place < WORST_PAIRS)
    summary->pairs[place] = pair;
  summary->pair_count = min_u32(summary->pair_count + 1, WORST_PAIRS);
}

static bool add_worst_pairs(const Workspace *work) {
  uint32_t sectors = work->spec->sectors;
  size_t drops = work->spec->drops;
  if (!read_rows(work, find_field("/sector/ue_count"), work->weights))
    return false;
  for (uint32_t victim = 0; victim < sectors; victim++) {
    size_t drop = 0;
    while (drop < drops && work->weights[drop * sectors + victim] == 0)
      drop++;
    if (drop == drops) // a sector without UEs is at the floor
      continue;
    Slab row = {2, {victim, 0}, {1, sectors}, sectors};
    if (!work->source->read(work->source->context, find_field("/sector/interference_db"), &row, TYPE_FLOAT,
                            work->values, work->error))
      return false;
    for (uint32_t interferer = 0; interferer < sectors; interferer++)
      if (work->values[interferer] > MATRIX_FLOOR_DB)
        rank_pair(work->summary, (SectorPair){victim, interferer, work->values[interferer]});
  }
  return true;
}

static size_t largest_dataset(const OutputSpec *spec) {
  return (size_t)spec->drops * (spec->ues > spec->sectors ? spec->ues : spec->sectors);
}

double summary_bytes(const OutputSpec *spec) {
  double of_ues = (has(spec, HAS_AGGRESSORS) ? 3.0 : 2.0) * sizeof(float) * (double)largest_dataset(spec);
  return fmax(has(spec, HAS_SNAPSHOTS) ? 0 : of_ues, receiver_summary_bytes(spec)) + 8.0 * spec->drops;
}

static bool summarise_direction(Summary *summary, const OutputSpec *spec, const CarrierSettings *carrier,
                                const Source *source, int threads, const Callbacks *callbacks, Error *error) {
  summary->has_intervals = spec->drops > 1;
  Workspace work = {summary,
                    spec,
                    carrier,
                    source,
                    threads,
                    allocate(largest_dataset(spec), sizeof(float), error),
                    allocate(largest_dataset(spec), sizeof(float), error),
                    allocate(spec->drops, sizeof(double), error),
                    callbacks,
                    error};
  bool done = work.values && work.weights && work.per_drop;
  for (size_t i = 0; done && i < COUNT_OF(binnings); i++)
    done = add_distribution(&work, &binnings[i]);
  for (size_t i = 0; done && i < COUNT_OF(averages); i++)
    done = add_average(&work, &averages[i]);
  done = done && (!has(spec, HAS_MATRIX) || add_worst_pairs(&work)) &&
         (!spec->slots || add_ue_figures(&work)) && (!has(spec, HAS_MAC) || add_dropped_share(&work)) &&
         (!has(spec, HAS_AGGRESSORS | HAS_SLOTS) || add_losses(&work)) &&
         add_counts(&work, "/sector/sinr_histogram") && add_counts(&work, "/sector/mcs_histogram");
  if (done && spec->slots)
    add_channel_figures(summary, spec->rbs * rb_bandwidth_hz(carrier) / channel_bandwidth_hz(carrier));
  free(work.values);
  free(work.weights);
  free(work.per_drop);
  return done;
}

static bool read_uplink(void *context, const Field *field, const Slab *slab, ValueType type, void *values,
                        Error *error) {
  const Source *source = context;
  return source->read(source->context, uplink_field(field), slab, type, values, error);
}

bool summarise(Summary *summary, const OutputSpec *spec, const Scenario *scenario, const Source *source,
               int threads, const Callbacks *callbacks, Error *error) {
  summary_free(summary);
  summary->has_intervals = spec->drops > 1;
  summary->receiver_count = has(spec, HAS_RECEIVERS) ? spec->receivers : 0;
  OutputSpec uplink = uplink_spec(spec);
  uplink.contents &= ~(uint64_t)HAS_DROPS; // what the drop step keeps is stored once
  return (has(spec, HAS_SNAPSHOTS) ||
          summarise_direction(summary, spec, &scenario->carrier, source, threads, callbacks, error)) &&
         (!has(spec, HAS_TDD) ||
          ((summary->uplink = allocate(1, sizeof(Summary), error)) &&
           summarise_direction(summary->uplink, &uplink, &scenario->carrier,
                               &(Source){(void *)source, read_uplink}, threads, callbacks, error))) &&
         (!summary->receiver_count ||
          ((summary->receivers = allocate(spec->receivers, sizeof(ReceiverSummary), error)) &&
           summarise_receivers(summary->receivers, spec, scenario, source, threads, callbacks, error)));
}

void summary_free(Summary *summary) {
  free(summary->uplink);
  free(summary->receivers);
  memset(summary, 0, sizeof *summary);
}

static size_t direction_metrics(const Summary *summary) {
  return summary ? summary->distribution_count * (SHOWN_PERCENTILES + 1) + summary->figure_count : 0;
}

static void direction_metric(const Summary *summary, size_t index, ShortText *name, Estimate *estimate) {
  size_t each = SHOWN_PERCENTILES + 1, of_distributions = summary->distribution_count * each;
  if (index >= of_distributions) {
    *name = textf("%s", summary->figures[index - of_distributions].name);
    *estimate = summary->figures[index - of_distributions].estimate;
  } else {
    const Distribution *distribution = &summary->distributions[index / each];
    int percent = index % each < SHOWN_PERCENTILES ? shown_percentiles[index % each] : 0;
    *name = percent ? textf("%s_p%d", distribution->name, percent) : textf("%s_mean", distribution->name);
    *estimate = percent ? distribution->percentiles[percent - 1] : distribution->mean;
  }
}

bool summary_metric(const Summary *summary, size_t index, ShortText *name, Estimate *estimate) {
  size_t own = direction_metrics(summary), both = own + direction_metrics(summary->uplink);
  ShortText ending;
  if (index < own) {
    direction_metric(summary, index, name, estimate);
  } else if (index < both) {
    direction_metric(summary->uplink, index - own, &ending, estimate);
    *name = textf("uplink_%s", ending.text);
  } else {
    size_t receiver = (index - both) / RECEIVER_METRICS;
    if (receiver >= min_u32(summary->receiver_count, RECEIVERS_WITH_METRICS))
      return false;
    *estimate = receiver_metric(&summary->receivers[receiver], (index - both) % RECEIVER_METRICS, &ending);
    *name = textf("receiver_%zu_%s", receiver, ending.text);
  }
  estimate->ci95 = summary->has_intervals ? estimate->ci95 : NAN;
  return true;
}
