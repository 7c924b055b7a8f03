// The plan as a config, and its changes and gains as tables.
#include "run/optimise.h"

#include "run/csv.h"
#include "run/derived_config.h"

#include <stdlib.h>
#include <unistd.h>

static const char *const own_files[] = {PLAN_FILE,   CHANGES_FILE, GAINS_FILE,      REPORT_FILE,
                                        "before.h5", "after.h5",   "before-map.h5", "after-map.h5"};

char *plan_file(const Optimisation *it, const char *name, Error *error) {
  return path_with(it->folder, textf("/%s", name).text, error);
}

bool check_plan_folder(const Optimisation *it, Error *error) {
  if (!it->folder)
    return true;
  bool usable = check_folder(it->folder, error);
  for (size_t i = 0; usable && i < COUNT_OF(own_files); i++) {
    char *path = plan_file(it, own_files[i], error);
    usable =
        path && check_inputs_are_kept(&it->original.network.scenario, path, error) &&

        (it->context.options.force || access(path, F_OK) != 0 ||
         refuse(error, "%s exists. Give --force to replace the plan in that folder, or -o another.", path));
    free(path);
  }
  return usable && make_folder(it->folder, error);
}

bool extend_source(ConfigSource *source, const Optimisation *it, bool planned, const Bytes *more,
                   Error *error) {
  const Bytes none = {0}, *lists[] = {planned ? &it->overrides : &none, more ? more : &none};
  *source = it->source;
  return append_overrides(source, lists, COUNT_OF(lists), error);
}

// A second network that is a copy of the first must not follow its changes.
static void list_overrides(Optimisation *it, const SectorNames *names) {
  const Network *network = &it->original.network;
  const Scenario *scenario = &network->scenario;
  if (scenario->second_network.layout != SECOND_NONE && !has_second_list(scenario) &&
      scenario->second_network.copied_overrides < 0)
    bytes_add_text(&it->overrides,
                   textf("second_network.copied_overrides=%zu", scenario->layout.overrides.count).text);
  for (const Change *change = it->changes; change < it->changes + it->change_count; change++) {
    uint32_t sector = change->sector;
    ShortText item = add_sector_item(&it->overrides, names, sector,
                                     scenario->layout.overrides.count + (size_t)(change - it->changes));
    bool from_file = antenna_kind(&network->layout.sectors[sector]) == ANTENNA_PATTERN;
    bool pins_power =
        from_file && network->layout.sectors[sector].power_is_eirp; // it would follow the pattern's gain
    for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++)
      if (choice_of(it->plan[sector], parameter) != choice_of(it->space.original[sector], parameter) ||
          (parameter == POWER_LEVEL && pins_power))
        bytes_add_text(
            &it->overrides,
            textf("%s.%s=%s", item.text,
                  parameter == ELECTRICAL_TILT && from_file ? "pattern_tilt_deg" : parameter_keys[parameter],
                  number_text(exact_value(&it->space, sector, it->plan[sector], parameter)).text)
                .text);
  }
}

static double rounded_gain(double value) {
  return round(value * 1e6) / 1e6;
}

static void print_changes(FILE *out, const void *context) {
  const Optimisation *it = context;
  const Layout *layout = &it->original.network.layout;
  fputs("rank,sector,name", out);
  for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++)
    fprintf(out, ",old_%s,new_%s", parameter_keys[parameter], parameter_keys[parameter]);
  fputs(",cumulative_gain,gain_unit,coverage_percent,required\n", out);
  for (const Change *change = it->changes; change < it->changes + it->change_count; change++) {
    uint32_t sector = change->sector;
    fprintf(out, "%td,%u,", change - it->changes + 1, sector);
    write_csv_name(out, sector_label(layout, sector).text);
    for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++) {
      write_csv_number(out, exact_value(&it->space, sector, it->space.original[sector], parameter));
      write_csv_number(out, exact_value(&it->space, sector, it->plan[sector], parameter));
    }
    write_csv_number(out, rounded_gain(change->cumulative_gain));
    fprintf(out, ",%s", it->gains[SEARCH_GAIN].gain_unit);
    write_csv_number(out, rounded_gain(100 * change->coverage));
    fputs(it->space.start[sector] != it->space.original[sector] ? ",yes\n" : ",no\n", out);
  }
}

// Excel needs a byte-order mark to read more than ASCII.
static void print_changes_file(FILE *out, const void *context) {
  const Optimisation *it = context;
  bool is_ascii = true;
  for (const Change *change = it->changes; change < it->changes + it->change_count; change++)
    for (const char *c = it->original.network.layout.sectors[change->sector].name; c && *c; c++)
      is_ascii &= (unsigned char)*c < 0x80;
  fputs(is_ascii ? "" : "\xEF\xBB\xBF", out);
  print_changes(out, it);
}

static void print_gains(FILE *out, const void *context) {
  const Optimisation *it = context;
  fputs("check,quantity,unit,before,after,gain,gain_ci95,gain_unit,drops,ues\n", out);
  for (const Gain *gain = it->gains; gain < it->gains + it->gain_count; gain++) {
    fprintf(out, "%s,%s,%s", gain->check, gain->quantity, gain->unit);
    for (int i = 0; i < 4; i++)
      write_csv_number(out, rounded_gain((double[]){gain->before, gain->after, gain->gain, gain->ci95}[i]));
    fprintf(out, ",%s,%u,%u\n", gain->gain_unit, gain->drops, gain->ues);
  }
}

static bool write_text_as(const Optimisation *it, const char *name, const char *text, Error *error) {
  char *path = text ? plan_file(it, name, error) : NULL;
  bool written = path && write_whole_file(path, text, strlen(text), error);
  free(path);
  return written;
}

static bool write_table(const Optimisation *it, const char *name, void (*print)(FILE *, const void *),
                        Error *error) {
  char *text = print_to_text(print, it, error);
  bool written = write_text_as(it, name, text, error);
  free(text);
  return written;
}

// An earlier plan's checks must not pass for this one's.
static bool remove_checks(const Optimisation *it, Error *error) {
  bool removed = true;
  for (size_t i = 2; removed && i < COUNT_OF(own_files); i++) {
    char *path = plan_file(it, own_files[i], error);
    removed = path && remove_whole_file(path, error);
    free(path);
  }
  return removed;
}

bool write_plan(Optimisation *it, Error *error) {
  ConfigSource source;
  Network planned = {0};
  SectorNames names;
  if (!index_names(&names, &it->original.network.layout, error))
    return false;
  list_overrides(it, &names);
  free(names.sorted);
  add_antenna_folders(&it->overrides, &it->original.network.scenario, true);
  bool written =
      extend_source(&source, it, true, NULL, error) && network_load(&planned, &source, NULL, error) &&
      (it->plan_text = copy_text(planned.scenario.inputs->config_text, error)) &&
      (!it->folder || (remove_checks(it, error) && write_text_as(it, PLAN_FILE, it->plan_text, error) &&
                       write_table(it, CHANGES_FILE, print_changes_file, error)));
  network_free(&planned);
  free((void *)source.overrides);
  return written;
}

bool write_gains(const Optimisation *it, Error *error) {
  return !it->folder || write_table(it, GAINS_FILE, print_gains, error);
}

char *changes_text(const Optimisation *it, Error *error) {
  return print_to_text(print_changes, it, error);
}

char *gains_text(const Optimisation *it, Error *error) {
  return print_to_text(print_gains, it, error);
}
