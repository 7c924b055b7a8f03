#include "cli/show.h"

static const int shown_percentiles[] = {5, 50, 95};

static ShortText counted(uint32_t count, const char *noun) {
  return textf("%u %s%s", count, noun, count == 1 ? "" : "s");
}

ShortText describe_size(const Job *job) {
  const Grid *grid = &job->large_scale.placement.grid;
  if (job->is_map)
    return textf("%s, %u by %u pixels of %.4g m", counted(job->sectors, "sector").text, grid->columns,
                 grid->rows, grid->pixel_width_m);
  return textf("%s, %s, %s, %s of %s", counted(job->sectors, "sector").text, counted(job->ues, "UE").text,
               counted(job->rbs, "RB").text, counted(job->drops, "drop").text,
               counted(job->slots, "slot").text);
}

void size_as_json(Json *json, const Job *job) {
  json_number(json, "sectors", job->sectors);
  if (job->is_map) {
    json_number(json, "width_pixels", job->large_scale.placement.grid.columns);
    json_number(json, "height_pixels", job->large_scale.placement.grid.rows);
    return;
  }
  json_number(json, "ues", job->ues);
  json_number(json, "resource_blocks", job->rbs);
  json_number(json, "drops", job->drops);
  json_number(json, "slots", job->slots);
  json_number(json, "samples", job_samples(job));
}

static void print_pairs(const Job *job, const Summary *summary) {
  enum { SHOWN_PAIRS = 3 };
  if (summary->pair_count)
    printf("Worst interference, against the signal of the victim's UEs\n");
  for (const SectorPair *pair = summary->pairs;
       pair < summary->pairs + min_u32(summary->pair_count, SHOWN_PAIRS); pair++)
    printf("  %-39s %.1f dB\n",
           textf("%s from %s", sector_label(&job->layout, pair->victim).text,
                 sector_label(&job->layout, pair->interferer).text)
               .text,
           pair->interference_db);
}

void print_summary(const Job *job, const Summary *summary) {
  printf("%-36s", job->is_map ? "Pixels" : "UEs");
  for (size_t i = 0; i < COUNT_OF(shown_percentiles); i++)
    printf(" %8d%%", shown_percentiles[i]);
  printf(" %9s\n", "mean");
  for (size_t d = 0; d < summary->distribution_count; d++) {
    const Distribution *distribution = &summary->distributions[d];
    printf("  %-34s", textf("%s (%s)", distribution->field->long_name, distribution->field->units).text);
    for (size_t i = 0; i < COUNT_OF(shown_percentiles); i++)
      printf(" %9.2f", distribution->percentiles[shown_percentiles[i] - 1].value);
    printf(" %9.2f\n", distribution->mean.value);
  }
  if (summary->figure_count)
    printf("Network%s\n", summary->has_intervals ? " (with 95% confidence intervals over drops)" : "");
  for (const Figure *figure = summary->figures; figure < summary->figures + summary->figure_count; figure++) {
    double size = fabs(figure->estimate.value);
    int decimals = size >= 100 ? 1 : size >= 10 ? 2 : size >= 1 ? 3 : 4;
    printf("  %-39s %.*f%s%s\n", figure->long_name, decimals, figure->estimate.value,
           summary->has_intervals ? textf(" +/- %.*f", decimals, figure->estimate.ci95).text : "",
           strcmp(figure->units, "1") ? textf(" %s", figure->units).text : "");
  }
  print_pairs(job, summary);
}

static void estimate_as_json(Json *json, const Summary *summary, const char *name, Estimate estimate) {
  json_number(json, name, estimate.value);
  if (summary->has_intervals)
    json_number(json, textf("%s_ci95", name).text, estimate.ci95);
}

static void pairs_as_json(Json *json, const Job *job, const Summary *summary) {
  json_array(json, "worst_pairs");
  for (const SectorPair *pair = summary->pairs; pair < summary->pairs + summary->pair_count; pair++) {
    json_object(json, NULL);
    json_number(json, "victim", pair->victim);
    json_number(json, "interferer", pair->interferer);
    if (job->layout.has_names) {
      json_text(json, "victim_name", sector_label(&job->layout, pair->victim).text);
      json_text(json, "interferer_name", sector_label(&job->layout, pair->interferer).text);
    }
    json_number(json, "interference_db", pair->interference_db);
    json_end(json);
  }
  json_end(json);
}

void summary_as_json(Json *json, const Job *job, const Summary *summary) {
  if (job->has_matrix)
    pairs_as_json(json, job, summary);
  for (size_t d = 0; d < summary->distribution_count; d++) {
    const Distribution *distribution = &summary->distributions[d];
    json_object(json, distribution->name);
    for (size_t i = 0; i < COUNT_OF(shown_percentiles); i++)
      estimate_as_json(json, summary, textf("p%d", shown_percentiles[i]).text,
                       distribution->percentiles[shown_percentiles[i] - 1]);
    estimate_as_json(json, summary, "mean", distribution->mean);
    json_end(json);
  }
  for (const Figure *figure = summary->figures; figure < summary->figures + summary->figure_count; figure++)
    estimate_as_json(json, summary, figure->name, figure->estimate);
}
