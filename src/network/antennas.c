#include "network/layout_steps.h"

#include "base/hash.h"
#include "network/antenna_file.h"

#include <stdlib.h>

#define TILT_TOLERANCE_DEG 0.5 // half the usual step of a cut
#define FREQUENCY_TOLERANCE 0.25

typedef struct {
  const char *path;
  double tilt_deg;
  uint32_t other_tilts, example; // sectors that state another tilt, and the first of them
} Entry;

static bool read_antenna(Layout *layout, const Scenario *scenario, Entry *entry, Error *error) {
  Pattern *grown = realloc(layout->patterns, (layout->pattern_count + 1) * sizeof *grown);
  if (!grown)
    return fail(error, "out of host memory while reading %s", entry->path);
  layout->patterns = grown;
  AntennaFile file;
  const char *text = scenario_read_file(scenario, entry->path, error);
  if (!text || !parse_antenna_file(text, entry->path, &file, scenario->callbacks, error))
    return false;
  layout->patterns[layout->pattern_count++] = file.pattern;
  entry->tilt_deg = file.electrical_tilt_deg;
  double carrier_mhz = 1e3 * scenario->carrier.frequency_ghz;
  if (fabs(file.frequency_mhz / carrier_mhz - 1) > FREQUENCY_TOLERANCE)
    warn(scenario->callbacks, "%s was measured at %g MHz; it is used as it is at %g MHz", entry->path,
         file.frequency_mhz, carrier_mhz);
  return true;
}

static bool attach_pattern(Layout *layout, const Scenario *scenario, uint32_t index, Entry *entries,
                           uint32_t *pattern_plus_one, Error *error) {
  SectorSettings *sector = &layout->sectors[index];
  size_t buckets = 2 * (size_t)layout->sector_count, bucket = hash_text(sector->antenna) % buckets;
  while (pattern_plus_one[bucket] && strcmp(entries[pattern_plus_one[bucket] - 1].path, sector->antenna) != 0)
    bucket = (bucket + 1) % buckets;
  if (!pattern_plus_one[bucket])
    pattern_plus_one[bucket] = layout->pattern_count + 1;
  sector->pattern = pattern_plus_one[bucket] - 1;
  Entry *entry = &entries[sector->pattern];
  entry->path = sector->antenna;
  if (sector->pattern == layout->pattern_count && !read_antenna(layout, scenario, entry, error))
    return false;
  if (sector->states_tilt && fabs(sector->electrical_tilt_deg - entry->tilt_deg) > TILT_TOLERANCE_DEG &&
      !entry->other_tilts++)
    entry->example = index;
  return true;
}

bool load_antennas(Layout *layout, const Scenario *scenario, Error *error) {
  Entry *entries = allocate(layout->sector_count, sizeof *entries, error);
  uint32_t *pattern_plus_one = allocate(2 * (size_t)layout->sector_count, sizeof(uint32_t), error); // by path
  bool loaded = entries && pattern_plus_one;
  for (uint32_t s = 0; loaded && s < layout->sector_count; s++)
    loaded = antenna_kind(&layout->sectors[s]) != ANTENNA_PATTERN ||
             attach_pattern(layout, scenario, s, entries, pattern_plus_one, error);
  for (const Entry *entry = entries; loaded && entry < entries + layout->pattern_count; entry++)
    if (entry->other_tilts)
      warn(scenario->callbacks,
           "%s holds an electrical tilt of %g degrees, which is used. %u of its sectors state another, as %s "
           "does with %g. "
           "Take the file for that tilt, or change mechanical_tilt_deg.",
           entry->path, entry->tilt_deg, entry->other_tilts, sector_label(layout, entry->example).text,
           layout->sectors[entry->example].electrical_tilt_deg);
  // The output shows the network as simulated.
  for (SectorSettings *sector = layout->sectors; loaded && sector < layout->sectors + layout->sector_count;
       sector++)
    if (antenna_kind(sector) == ANTENNA_PATTERN)
      sector->electrical_tilt_deg = entries[sector->pattern].tilt_deg;
    else if (antenna_kind(sector) == ANTENNA_ISOTROPIC)
      sector->electrical_tilt_deg = sector->mechanical_tilt_deg = 0;
  free(entries);
  free(pattern_plus_one);
  return loaded;
}
