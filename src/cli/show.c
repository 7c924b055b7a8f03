#include "cli/show.h"

static const int shown_percentiles[] = {5, 50, 95};

static Phrase counted(uint32_t count, const char *noun) {
  return phrase("%u %s%s", count, noun, count == 1 ? "" : "s");
}

Phrase describe_size(const Job *job) {
  return phrase("%s, %s, %s, %s of %s", counted(job->sectors, "sector").text, counted(job->ues, "UE").text,
                counted(job->rbs, "RB").text, counted(job->drops, "drop").text,
                counted(job->slots, "slot").text);
}

void size_as_json(Json *json, const Job *job) {
  json_number(json, "sectors", job->sectors);
  json_number(json, "ues", job->ues);
  json_number(json, "resource_blocks", job->rbs);
  json_number(json, "drops", job->drops);
  json_number(json, "slots", job->slots);
  json_number(json, "samples", job_samples(job));
}

void print_summary(const Summary *summary) {
  printf("%-36s", "UEs");
  for (size_t i = 0; i < COUNT_OF(shown_percentiles); i++)
    printf(" %8d%%", shown_percentiles[i]);
  printf(" %9s\n", "mean");
  for (size_t d = 0; d < summary->distribution_count; d++) {
    const Distribution *distribution = &summary->distributions[d];
    printf("  %-34s", phrase("%s (%s)", distribution->field->long_name, distribution->field->units).text);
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
           summary->has_intervals ? phrase(" +/- %.*f", decimals, figure->estimate.ci95).text : "",
           strcmp(figure->units, "1") ? phrase(" %s", figure->units).text : "");
  }
}

static void estimate_as_json(Json *json, const Summary *summary, const char *name, Estimate estimate) {
  json_number(json, name, estimate.value);
  if (summary->has_intervals)
    json_number(json, phrase("%s_ci95", name).text, estimate.ci95);
}

void summary_as_json(Json *json, const Summary *summary) {
  for (size_t d = 0; d < summary->distribution_count; d++) {
    const Distribution *distribution = &summary->distributions[d];
    json_object(json, distribution->name);
    for (size_t i = 0; i < COUNT_OF(shown_percentiles); i++)
      estimate_as_json(json, summary, phrase("p%d", shown_percentiles[i]).text,
                       distribution->percentiles[shown_percentiles[i] - 1]);
    estimate_as_json(json, summary, "mean", distribution->mean);
    json_end(json);
  }
  for (const Figure *figure = summary->figures; figure < summary->figures + summary->figure_count; figure++)
    estimate_as_json(json, summary, figure->name, figure->estimate);
}
