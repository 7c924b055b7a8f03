#include "network/layout_steps.h"

#include "base/hash.h"
#include "base/maths.h"
#include "network/antenna_file.h"

#include <stdlib.h>

#define FREQUENCY_TOLERANCE 0.25

// What each of the layout's patterns was built from.
typedef struct {
  size_t measurement;
  double gain_dbi, tilt_deg;
  uint32_t other_tilts, example; // sectors that state another tilt, and the first of them
  double example_tilt_deg;
  const char *name; // for the optimiser, the pattern_name among whose patterns a tilt chooses
} Entry;

typedef struct {
  Layout *layout;
  Scenario *scenario;
  Entry *entries;
  uint32_t *next_sector; // with the same file, or 0
} Loader;

static bool is_second_network(const Layout *layout, uint32_t sector) {
  return sector >= layout->own_sectors && sector < layout->own_sectors + layout->second_sectors;
}

// The list of which a sector is a row, or NULL.
static const char *file_of(const Layout *layout, const Scenario *scenario, uint32_t sector) {
  if (sector < layout->own_sectors)
    return scenario->layout.type == LAYOUT_FILE ? scenario->layout.file : NULL;
  return is_second_network(layout, sector) && has_second_list(scenario) ? scenario->second_network.list.file
                                                                        : NULL;
}

// The resolved config drops the electrical tilt of a sector that it lists with a file, so that one cannot
// choose.
static double choosing_tilt_deg(const Scenario *scenario, const SectorSettings *sector, bool is_row) {
  return sector->states_tilt && (is_row || scenario->layout.type != LAYOUT_LIST) ? sector->electrical_tilt_deg
                                                                                 : sector->pattern_tilt_deg;
}

// In a config that --set has not changed, nothing else warns of a tilt for all the rows of a list.
static double stated_tilt_deg(const Scenario *scenario, const SectorSettings *sector, bool is_row) {
  const char *key = "sector.electrical_tilt_deg";
  if (sector->states_tilt || !isnan(sector->pattern_tilt_deg))
    return sector->states_tilt ? sector->electrical_tilt_deg : sector->pattern_tilt_deg;
  return is_row && scenario_gives(scenario, key) && !scenario_overrides(scenario, key) &&
                 scenario->sector.electrical_tilt_deg != default_sector().electrical_tilt_deg
             ? scenario->sector.electrical_tilt_deg
             : NAN;
}

static bool make_room(Loader *loader) {
  Layout *layout = loader->layout;
  size_t count = layout->pattern_count + 1;
  Pattern *patterns = realloc(layout->patterns, count * sizeof *patterns);
  layout->patterns = patterns ? patterns : layout->patterns;
  Entry *entries = realloc(loader->entries, count * sizeof *entries);
  loader->entries = entries ? entries : loader->entries;
  PatternTilt *tilts =
      loader->scenario->optimising ? realloc(layout->pattern_tilts, count * sizeof *tilts) : NULL;
  layout->pattern_tilts = tilts ? tilts : layout->pattern_tilts;
  return patterns && entries && (tilts || !loader->scenario->optimising);
}

static bool add_pattern(Loader *loader, const AntennaFile *file, Entry entry, Error *error) {
  Layout *layout = loader->layout;
  const Measurement *measurement = &file->measurements[entry.measurement];
  if (!make_room(loader))
    return fail(error, "out of host memory while reading %s", file->path);
  Pattern *pattern = &layout->patterns[layout->pattern_count];
  build_pattern(pattern, entry.gain_dbi, &measurement->horizontal, &measurement->vertical);
  entry.tilt_deg = peak_tilt_deg(pattern);
  if (layout->pattern_tilts)
    layout->pattern_tilts[layout->pattern_count] = (PatternTilt){entry.tilt_deg, layout->pattern_count};
  loader->entries[layout->pattern_count++] = entry;
  return true;
}

static bool same_name(const char *a, const char *b) {
  return a && b ? strcmp(a, b) == 0 : a == b;
}

// The number of patterns, if it is not yet among them.
static uint32_t find_pattern(const Loader *loader, Entry wanted, uint32_t first_pattern) {
  uint32_t p = first_pattern;
  while (p < loader->layout->pattern_count &&
         (loader->entries[p].measurement != wanted.measurement ||
          loader->entries[p].gain_dbi != wanted.gain_dbi || !same_name(loader->entries[p].name, wanted.name)))
    p++;
  return p;
}

static bool add_used_pattern(Loader *loader, const AntennaFile *file, Entry entry, Error *error) {
  const Measurement *measurement = &file->measurements[entry.measurement];
  if (!add_pattern(loader, file, entry, error))
    return false;
  if (departs_from_sum(&loader->layout->patterns[loader->layout->pattern_count - 1]))
    loader->scenario->correction = "the gain between an antenna file's two cuts";
  if (file->count > 1)
    note(file->callbacks, "%s: took pattern #%zu of %zu, \"%s\", with a tilt of %g degrees%s.", file->path,
         entry.measurement + 1, file->count, printable(measurement->name, 100).text, measurement->tilt_deg,
         isnan(measurement->frequency_mhz) ? "" : textf(" at %g MHz", measurement->frequency_mhz).text);
  double carrier_mhz = 1e3 * loader->scenario->carrier.frequency_ghz;
  if (fabs(measurement->frequency_mhz / carrier_mhz - 1) > FREQUENCY_TOLERANCE)
    warn(file->callbacks, "%s was measured at %g MHz; it is used as it is at %g MHz", file->path,
         measurement->frequency_mhz, carrier_mhz);
  return true;
}

// The file's patterns start at `first_pattern`.
static bool attach_pattern(Loader *loader, const AntennaFile *file, uint32_t index, uint32_t first_pattern,
                           Error *error) {
  Layout *layout = loader->layout;
  const Scenario *scenario = loader->scenario;
  SectorSettings *sector = &layout->sectors[index];
  bool is_row = file_of(layout, scenario, index), is_copy = is_second_network(layout, index) && !is_row;
  if (is_copy && scenario->second_network.copied_overrides < 0) {
    sector->pattern = layout->sectors[index - layout->own_sectors].pattern;
    return true;
  }
  PatternChoice choice = {sector->pattern_name, choosing_tilt_deg(scenario, sector, is_row),
                          1e3 * scenario->carrier.frequency_ghz};
  Entry wanted = {.name = scenario->optimising ? sector->pattern_name : NULL};
  bool by_tilt;
  if (!choose_measurement(file, choice, &wanted.measurement, &by_tilt, error)) {
    error_append(error, "This is for %s.", sector_label(layout, index).text);
    return false;
  }
  wanted.gain_dbi = file->measurements[wanted.measurement].gain_dbi;
  if (isnan(wanted.gain_dbi) && isnan(wanted.gain_dbi = sector->pattern_gain_dbi))
    return refuse(
        error,
        "%s is a 720-line .ant file, which holds no gain. Give its peak gain in pattern_gain_dbi, as "
        "with --set sector.pattern_gain_dbi=17.",
        file->path);
  sector->pattern = find_pattern(loader, wanted, first_pattern);
  if (sector->pattern == layout->pattern_count && !add_used_pattern(loader, file, wanted, error))
    return false;
  Entry *entry = &loader->entries[sector->pattern];
  double stated_deg = stated_tilt_deg(scenario, sector, is_row);
  if (!by_tilt && !is_copy && fabs(stated_deg - entry->tilt_deg) > TILT_TOLERANCE_DEG &&
      !entry->other_tilts++) {
    entry->example = index;
    entry->example_tilt_deg = stated_deg;
  }
  return true;
}

// Links a pattern with those that pattern_tilt_deg picks in its place.
static bool link_tilts(Loader *loader, const AntennaFile *file, uint32_t pattern, uint32_t first_pattern,
                       Error *error) {
  Layout *layout = loader->layout;
  Entry own = loader->entries[pattern];
  PatternChoice choice = {own.name, NAN, 1e3 * loader->scenario->carrier.frequency_ghz};
  if (layout->pattern_tilts[pattern].next != pattern ||
      !is_picked_by_tilt(file, choice, own.measurement, own.measurement))
    return true;
  layout->pattern_tilts[pattern].tilt_deg = file->measurements[own.measurement].tilt_deg;
  for (size_t m = 0; m < file->count; m++) {
    if (m == own.measurement || !is_picked_by_tilt(file, choice, m, own.measurement))
      continue;
    Entry wanted = {m, file->measurements[m].gain_dbi, .name = own.name};
    uint32_t other = find_pattern(loader, wanted, first_pattern);
    if (other == layout->pattern_count && !add_pattern(loader, file, wanted, error))
      return false;
    layout->pattern_tilts[other] =
        (PatternTilt){file->measurements[m].tilt_deg, layout->pattern_tilts[pattern].next};
    layout->pattern_tilts[pattern].next = other;
  }
  return true;
}

static bool load_file(Loader *loader, uint32_t first_sector, Error *error) {
  const Layout *layout = loader->layout;
  const Callbacks *callbacks = loader->scenario->callbacks;
  const char *path = layout->sectors[first_sector].antenna,
             *text = scenario_read_antenna(loader->scenario, path, error);
  uint32_t first_pattern = layout->pattern_count, s = first_sector;
  AntennaFile file = {0};
  bool loaded = text && parse_antenna_file(text, path, &file, callbacks, error), named = false,
       given_gain = false;
  do {
    loaded = loaded && attach_pattern(loader, &file, s, first_pattern, error);
    named |= layout->sectors[s].pattern_name != NULL;
    given_gain |= !isnan(layout->sectors[s].pattern_gain_dbi);
  } while (loaded && (s = loader->next_sector[s]));
  if (loaded && named && file.count == 1 && !*file.measurements->name)
    warn(callbacks, "pattern_name has no effect on %s, which holds one pattern.", path);
  if (loaded && given_gain && !isnan(file.measurements->gain_dbi))
    warn(callbacks, "pattern_gain_dbi has no effect on %s, which gives its own gain.", path);
  for (uint32_t p = first_pattern, used = layout->pattern_count; loaded && p < used; p++) {
    const Entry *entry = &loader->entries[p];
    if (entry->other_tilts)
      warn(callbacks,
           "%s holds an electrical tilt of %g degrees, which is used. %u of its sectors state another, as %s "
           "does with %g. Take the file for that tilt, or change mechanical_tilt_deg.",
           path, entry->tilt_deg, entry->other_tilts, sector_label(layout, entry->example).text,
           entry->example_tilt_deg);
    loaded = !layout->pattern_tilts || link_tilts(loader, &file, p, first_pattern, error);
  }
  free_antenna_file(&file);
  return loaded;
}

// Chains the sectors of each file, so that only one file is held at a time.
static bool load_files(Loader *loader, Error *error) {
  const Layout *layout = loader->layout;
  size_t buckets = 2 * (size_t)layout->sector_count;
  uint32_t *first_plus_one = allocate(buckets, sizeof(uint32_t), error); // by path
  bool *is_first = allocate(layout->sector_count, sizeof(bool), error), loaded = first_plus_one && is_first;
  for (uint32_t s = layout->sector_count; loaded && s-- > 0;) {
    const char *path = layout->sectors[s].antenna;
    if (antenna_kind(&layout->sectors[s]) != ANTENNA_PATTERN)
      continue;
    size_t bucket = hash_text(path) % buckets;
    while (first_plus_one[bucket] && strcmp(layout->sectors[first_plus_one[bucket] - 1].antenna, path) != 0)
      bucket = (bucket + 1) % buckets;
    if (first_plus_one[bucket])
      is_first[loader->next_sector[s] = first_plus_one[bucket] - 1] = false;
    first_plus_one[bucket] = s + 1;
    is_first[s] = true;
  }
  for (uint32_t s = 0; loaded && s < layout->sector_count; s++)
    loaded = !is_first[s] || load_file(loader, s, error);
  free(first_plus_one);
  free(is_first);
  return loaded;
}

// A rerun's config gives every key, asked for or not.
static bool asks_for_tilt(const Layout *layout, const Scenario *scenario, uint32_t index) {
  const SectorSettings *sector = &layout->sectors[index];
  size_t first_interferer = layout->sector_count - scenario->interferers.count;
  ShortText key = index < first_interferer
                      ? textf("sector.electrical_tilt_deg")
                      : textf("interferers.[%zu].electrical_tilt_deg", index - first_interferer);
  return sector->electrical_tilt_deg != 0 &&
         (!is_second_network(layout, index) || has_second_list(scenario)) &&
         (sector->states_tilt || (scenario->rerun ? scenario_overrides : scenario_gives)(scenario, key.text));
}

// The config's own checks see neither a list's rows nor the number of elements.
static void warn_of_idle_tilts(const Layout *layout, const Scenario *scenario) {
  uint32_t counts[2] = {0}, examples[2] = {0}; // of single elements, and of isotropic antennas
  for (uint32_t s = 0; s < layout->sector_count; s++) {
    const SectorSettings *sector = &layout->sectors[s];
    bool isotropic = antenna_kind(sector) == ANTENNA_ISOTROPIC;
    bool idle = isotropic ? file_of(layout, scenario, s) &&
                                ((sector->states_tilt && sector->electrical_tilt_deg != 0) ||
                                 (sector->mechanical_tilt_deg != 0 && !has_clusters(scenario)))
                          : antenna_kind(sector) == ANTENNA_3GPP && sector->elements == 1 &&
                                asks_for_tilt(layout, scenario, s);
    if (idle && !counts[isotropic]++)
      examples[isotropic] = s;
  }
  if (counts[0])
    warn(scenario->callbacks,
         "electrical_tilt_deg has no effect with %s, as on %s and %u more: it steers a column of elements. "
         "Set antenna = \"tr36814\", whose pattern has a tilt of its own, or use mechanical_tilt_deg.",
         has_clusters(scenario) ? "one row behind each port" : "elements = 1",
         sector_label(layout, examples[0]).text, counts[0] - 1);
  if (counts[1])
    warn(scenario->callbacks, "%s: a tilt has no effect on an isotropic antenna, as on %s and %u more.",
         file_of(layout, scenario, examples[1]), sector_label(layout, examples[1]).text, counts[1] - 1);
}

double peak_gain_dbi(const SectorSettings *sector, const Pattern *patterns) {
  switch (antenna_kind(sector)) {
  case ANTENNA_3GPP:
    return sector->element_gain_dbi + to_db((float)sector->elements);
  case ANTENNA_TR36814:
    return sector->tr36814_gain_dbi;
  case ANTENNA_PATTERN:
    return patterns[sector->pattern].gain_dbi;
  default:
    return 0;
  }
}

static bool convert_eirp(const Layout *layout, uint32_t index, Error *error) {
  SectorSettings *sector = &layout->sectors[index];
  double low, high;
  sector_key_range("power_dbm", &low, &high);
  sector->power_dbm += sector->feeder_loss_db - peak_gain_dbi(sector, layout->patterns);
  return (sector->power_dbm >= low && sector->power_dbm <= high) ||
         refuse(error, "the EIRP of %s needs a power of %g dBm, but power_dbm must be from %g to %g.",
                sector_label(layout, index).text, sector->power_dbm, low, high);
}

bool load_antennas(Layout *layout, Scenario *scenario, Error *error) {
  bool has_panels = has_clusters(scenario);
  Loader loader = {layout, scenario, allocate(1, sizeof(Entry), error),
                   allocate(layout->sector_count, sizeof(uint32_t), error)};
  bool loaded = loader.entries && loader.next_sector && load_files(&loader, error);
  if (loaded)
    warn_of_idle_tilts(layout, scenario);
  // The output shows the network as simulated.
  for (uint32_t s = 0; loaded && s < layout->sector_count; s++) {
    SectorSettings *sector = &layout->sectors[s];
    if (antenna_kind(sector) == ANTENNA_PATTERN)
      sector->electrical_tilt_deg = loader.entries[sector->pattern].tilt_deg;
    else if (antenna_kind(sector) == ANTENNA_ISOTROPIC)
      sector->electrical_tilt_deg = 0;
    if (antenna_kind(sector) == ANTENNA_ISOTROPIC && !has_panels) // a panel's ports and slants turn with it
      sector->mechanical_tilt_deg = 0;
    loaded = !sector->power_is_eirp || convert_eirp(layout, s, error);
  }
  free(loader.entries);
  free(loader.next_sector);
  return loaded;
}
