// sectorsim optimise
#include "run/optimise.h"
#include "cli/command.h"
#include "cli/json.h"
#include "cli/python.h"

enum { SHOWN_CHANGES = 10 };

static void print_json(const Optimisation *it, bool reported) {
  Json json = {0};
  json_object(&json, NULL);
  json_text(&json, "output", it->folder);
  json_flag(&json, "report", reported);
  json_text(&json, "backend", it->backend.name);
  json_number(&json, "search_s", it->search_s);
  json_number(&json, "changes", it->change_count);
  json_text(&json, "objective", it->gains[FRESH_GAIN].quantity);
  json_number(&json, "gain", it->gains[FRESH_GAIN].gain);
  json_number(&json, "gain_ci95", it->gains[FRESH_GAIN].ci95);
  json_text(&json, "gain_unit", it->gains[FRESH_GAIN].gain_unit);
  json_array(&json, "gains");
  for (const Gain *gain = it->gains; gain < it->gains + it->gain_count; gain++) {
    json_object(&json, NULL);
    json_text(&json, "check", gain->check);
    json_text(&json, "quantity", gain->quantity);
    json_text(&json, "unit", gain->unit);
    json_number(&json, "before", gain->before);
    json_number(&json, "after", gain->after);
    json_number(&json, "gain", gain->gain);
    json_number(&json, "gain_ci95", gain->ci95);
    json_text(&json, "gain_unit", gain->gain_unit);
    json_end(&json);
  }
  json_end(&json);
  json_end(&json);
}

static void print_change(const Optimisation *it, const Change *change) {
  uint32_t sector = change->sector;
  printf("  %-20s %+8.2f ", sector_label(&it->original.network.layout, sector).text, change->cumulative_gain);
  for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++)
    if (choice_of(it->plan[sector], parameter) != choice_of(it->space.original[sector], parameter))
      printf("  %s %g -> %g", parameter_keys[parameter],
             exact_value(&it->space, sector, it->space.original[sector], parameter),
             exact_value(&it->space, sector, it->plan[sector], parameter));
  putchar('\n');
}

static void print_text(const Optimisation *it, bool reported) {
  printf("%u of %u sectors change\nBackend %s (%s): %s for the search\n", it->change_count,
         it->space.sector_count, it->backend.name, it->backend.status.detail,
         duration_text(it->search_s).text);
  if (it->change_count)
    printf("\n  %-20s %8s   (cumulative, in %s)\n", "sector", "gain", it->gains[FRESH_GAIN].gain_unit);
  for (uint32_t i = 0; i < it->change_count && i < SHOWN_CHANGES; i++)
    print_change(it, &it->changes[i]);
  if (it->change_count > SHOWN_CHANGES)
    printf("  and %u more\n", it->change_count - SHOWN_CHANGES);
  printf("\n  %-12s %-25s %9s %9s   gain, with its 95%% confidence interval\n", "check", "", "before",
         "after");
  for (const Gain *gain = it->gains + FRESH_GAIN; gain < it->gains + it->gain_count; gain++)
    printf("  %-12s %-25s %9.3f %9.3f   %+.2f +/- %.2f %s\n", gain->check,
           textf("%s (%s)", gain->quantity, gain->unit).text, gain->before, gain->after, gain->gain,
           gain->ci95, gain->gain_unit);
  printf("\nWrote " PLAN_FILE "%s in %s\n",
         reported ? ", " CHANGES_FILE " and " REPORT_FILE : " and " CHANGES_FILE, it->folder);
}

// The plan stands without it.
static bool draw_report(const Optimisation *it) {
  const char *folder = it->folder, *format = NULL;
  Error error = {0};
  note(&it->context.callbacks, "drawing the report");
  if (run_python("report", (Strings){1, &format}, &(Arguments){.operands = {1, &folder}, .quiet = true}, true,
                 &error))
    return true;
  size_t length = strlen(error.message);
  warn(&it->context.callbacks, "there is no report: %s%s Draw it later with: sectorsim report %s",
       error.message, length && error.message[length - 1] == '.' ? "" : ".", folder);
  return false;
}

static bool write_plan_folder(const Arguments *arguments, sectorsim *simulator, Error *error) {
  ShortText fallback = default_output(arguments->operands.items[0], "-plan");
  Optimisation it = {simulator->source, simulator->context,
                     .folder = arguments->output ? arguments->output : fallback.text};
  bool done = optimise(&it, error),
       reported = done && it.original.network.scenario.optimise.check_drops != 0 && draw_report(&it);
  if (done && (arguments->json || !arguments->quiet))
    (arguments->json ? print_json : print_text)(&it, reported);
  optimisation_free(&it);
  return done;
}

const Command optimise_command = {
    .name = "optimise",
    .usage = "[CONFIG] [-o DIR]",
    .summary = "Search tilts, azimuths and powers, and write a checked plan of changes",
    .options = OPTION_OUTPUT | OPTION_FORCE | OPTION_SET | OPTION_BACKEND,
    .max_operands = 1,
    .execute = write_plan_folder};
