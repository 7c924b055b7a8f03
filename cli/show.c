#include "cli/show.h"

static ShortText counted(uint32_t count, const char *noun) {
  return textf("%u %s%s", count, noun, count == 1 ? "" : "s");
}

ShortText describe_size(const OutputSpec *spec) {
  const Grid *grid = &spec->grid;
  if (has(spec, HAS_RASTERS))
    return textf("%s, %u by %u pixels of %.4g m", counted(spec->sectors, "sector").text, grid->columns,
                 grid->rows, grid->pixel_width_m);
  if (has(spec, HAS_SNAPSHOTS))
    return textf("%s, %s, %s, %s", counted(spec->sectors, "sector").text, counted(spec->ues, "UE").text,
                 counted(spec->receivers, "receiver").text, counted(spec->drops, "snapshot").text);
  return textf("%s, %s, %s, %s of %s", counted(spec->sectors, "sector").text, counted(spec->ues, "UE").text,
               counted(spec->rbs, "RB").text, counted(spec->drops, "drop").text,
               counted(spec->slots, "slot").text);
}

void size_as_json(Json *json, const OutputSpec *spec) {
  json_number(json, "sectors", spec->sectors);
  if (has(spec, HAS_RASTERS)) {
    json_number(json, "width_pixels", spec->grid.columns);
    json_number(json, "height_pixels", spec->grid.rows);
    return;
  }
  json_number(json, "ues", spec->ues);
  json_number(json, "resource_blocks", spec->rbs);
  json_number(json, "drops", spec->drops);
  json_number(json, "slots", spec->slots);
  json_number(json, "samples", sample_count(spec));
}

static void print_pairs(const Layout *layout, const Summary *summary) {
  enum { SHOWN_PAIRS = 3 };
  if (summary->pair_count)
    printf("Worst interference, against the signal of the victim's UEs\n");
  for (const SectorPair *pair = summary->pairs;
       pair < summary->pairs + min_u32(summary->pair_count, SHOWN_PAIRS); pair++)
    printf("  %-39s %.1f dB\n",
           textf("%s from %s", sector_label(layout, pair->victim).text,
                 sector_label(layout, pair->interferer).text)
               .text,
           pair->interference_db);
}

static void print_value(double value) {
  printf(" %9s", isnan(value) ? NO_DATA : textf("%.2f", value).text);
}

static ShortText figure_text(const Summary *summary, const Figure *figure) {
  Estimate estimate = figure->estimate;
  if (isnan(estimate.value))
    return textf(NO_DATA);
  double size = fabs(estimate.value);
  int decimals = size >= 100 ? 1 : size >= 10 ? 2 : size >= 1 ? 3 : 4;
  return textf("%.*f%s%s%s", decimals, estimate.value,
               isnan(estimate.ci95) ? "" : textf(" +/- %.*f", decimals, estimate.ci95).text,
               strcmp(figure->units, "1") ? textf(" %s", figure->units).text : "",
               summary->has_intervals && isnan(estimate.ci95) ? " (too little data for an interval)" : "");
}

static void print_direction(const char *title, const Layout *layout, const Summary *summary) {
  printf("%-36s", title);
  for (size_t i = 0; i < SHOWN_PERCENTILES; i++)
    printf(" %8d%%", shown_percentiles[i]);
  printf(" %9s\n", "mean");
  for (size_t d = 0; d < summary->distribution_count; d++) {
    const Distribution *distribution = &summary->distributions[d];
    printf("  %-34s", textf("%s (%s)", distribution->field->long_name, distribution->field->units).text);
    for (size_t i = 0; i < SHOWN_PERCENTILES; i++)
      print_value(distribution->percentiles[shown_percentiles[i] - 1].value);
    print_value(distribution->mean.value);
    putchar('\n');
  }
  if (summary->figure_count)
    printf("Network%s\n", summary->has_intervals ? " (with 95% confidence intervals over drops)" : "");
  for (const Figure *figure = summary->figures; figure < summary->figures + summary->figure_count; figure++)
    printf("  %-39s %s\n", figure->long_name, figure_text(summary, figure).text);
  print_pairs(layout, summary);
}

static ShortText bounded_text(Bounded figure, bool is_share) {
  double scale = is_share ? 100 : 1;
  ShortText text = is_share ? textf("%.3g%%", 100 * figure.value) : textf("%.1f dB", figure.value);
  if (!isnan(figure.low))
    text_append(&text, is_share ? " (%.3g to %.3g)" : " (%.1f to %.1f)", scale * figure.low,
                scale * figure.high);
  return text;
}

static void print_receiver(const Network *network, const Summary *summary, uint32_t index) {
  const ReceiverSummary *receiver = &summary->receivers[index];
  printf("Interference over noise at %s%s\n", receiver_label(&network->scenario, index).text,
         summary->has_intervals ? " (with 95% confidence intervals)" : "");
  printf("  %-39s %s\n", textf("time above %g dB", receiver->protection_inr_db).text,
         bounded_text(receiver->exceedance, true).text);
  printf("  %-39s %s\n", "mean", bounded_text(receiver->mean_inr_db, false).text);
  for (size_t i = 0; i < TAIL_SHARES && !isnan(receiver->tail_inr_db[i].value); i++)
    printf("  %-39s %s\n", textf("exceeded for %g%% of the time", 100 * tail_shares[i]).text,
           bounded_text(receiver->tail_inr_db[i], false).text);
  for (size_t i = 0; i < TOP_SECTORS && receiver->top[i].share > 0; i++)
    printf("  %-39s %.1f%%%s\n",
           textf("from %s", sector_label(&network->layout, receiver->top[i].sector).text).text,
           100 * receiver->top[i].share, receiver->exceedance.value > 0 ? " of it, while above" : " of it");
}

void print_summary(const Network *network, const OutputSpec *spec, const Summary *summary) {
  enum { SHOWN_RECEIVERS = 5 };
  if (!has(spec, HAS_SNAPSHOTS))
    print_direction(has(spec, HAS_RASTERS) ? "Pixels"
                    : summary->uplink      ? "UEs in the downlink"
                                           : "UEs",
                    &network->layout, summary);
  if (summary->uplink) {
    putchar('\n');
    print_direction("UEs in the uplink", &network->layout, summary->uplink);
  }
  for (uint32_t i = 0; i < min_u32(summary->receiver_count, SHOWN_RECEIVERS); i++)
    print_receiver(network, summary, i);
  if (summary->receiver_count > SHOWN_RECEIVERS)
    printf("The output has all %u receivers, under /receiver.\n", summary->receiver_count);
}

static void estimate_as_json(Json *json, const Summary *summary, const char *name, Estimate estimate) {
  json_number(json, name, estimate.value);
  if (summary->has_intervals)
    json_number(json, textf("%s_ci95", name).text, estimate.ci95);
}

static void pairs_as_json(Json *json, const Layout *layout, const Summary *summary) {
  json_array(json, "worst_pairs");
  for (const SectorPair *pair = summary->pairs; pair < summary->pairs + summary->pair_count; pair++) {
    json_object(json, NULL);
    json_number(json, "victim", pair->victim);
    json_number(json, "interferer", pair->interferer);
    if (layout->has_names) {
      json_text(json, "victim_name", sector_label(layout, pair->victim).text);
      json_text(json, "interferer_name", sector_label(layout, pair->interferer).text);
    }
    json_number(json, "interference_db", pair->interference_db);
    json_end(json);
  }
  json_end(json);
}

static void direction_as_json(Json *json, const Summary *summary) {
  for (size_t d = 0; d < summary->distribution_count; d++) {
    const Distribution *distribution = &summary->distributions[d];
    json_object(json, distribution->name);
    for (size_t i = 0; i < SHOWN_PERCENTILES; i++)
      estimate_as_json(json, summary, textf("p%d", shown_percentiles[i]).text,
                       distribution->percentiles[shown_percentiles[i] - 1]);
    estimate_as_json(json, summary, "mean", distribution->mean);
    json_end(json);
  }
  for (const Figure *figure = summary->figures; figure < summary->figures + summary->figure_count; figure++)
    estimate_as_json(json, summary, figure->name, figure->estimate);
}

static void receivers_as_json(Json *json, const Network *network, const Summary *summary) {
  json_array(json, "receivers");
  for (uint32_t receiver = 0; receiver < summary->receiver_count; receiver++) {
    json_object(json, NULL);
    json_text(json, "name", receiver_label(&network->scenario, receiver).text);
    for (size_t i = 0; i < RECEIVER_METRICS; i++) {
      ShortText name;
      Estimate estimate = receiver_metric(&summary->receivers[receiver], i, &name);
      estimate_as_json(json, summary, name.text, estimate);
    }
    json_end(json);
  }
  json_end(json);
}

void summary_as_json(Json *json, const Network *network, const OutputSpec *spec, const Summary *summary) {
  if (has(spec, HAS_MATRIX))
    pairs_as_json(json, &network->layout, summary);
  direction_as_json(json, summary);
  if (summary->uplink) {
    json_object(json, "uplink");
    direction_as_json(json, summary->uplink);
    json_end(json);
  }
  if (summary->receiver_count)
    receivers_as_json(json, network, summary);
}
