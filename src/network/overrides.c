#include "network/overrides.h"

static void override_sector(Layout *layout, const Scenario *scenario, uint32_t index,
                            const SectorSettings *override) {
  SectorSettings *sector = &layout->sectors[index];
  apply_sector_override(sector, override);
  if (layout->projection.known && !(isnan(override->x_m) && isnan(override->y_m))) {
    Geographic moved = unproject(&layout->projection, sector->x_m, sector->y_m);
    sector->latitude_deg = moved.latitude_deg;
    sector->longitude_deg = moved.longitude_deg;
    sector->true_north_deg = project(&layout->projection, moved).true_north_deg;
  }
  warn_of_idle_override(scenario, sector, override, sector_label(layout, index).text);
}

// Every sector of that name is changed.
static bool override_by_name(Layout *layout, const Scenario *scenario, const SectorSettings *override,
                             const char *origin, Error *error) {
  Nearest nearest = nearest_to(override->name);
  bool found = false;
  for (uint32_t s = 0; s < layout->sector_count; s++)
    if (layout->sectors[s].name && strcmp(layout->sectors[s].name, override->name) == 0) {
      override_sector(layout, scenario, s, override);
      found = true;
    }
  for (uint32_t s = 0; !found && s < layout->sector_count; s++)
    if (layout->sectors[s].name)
      nearest_consider(&nearest, layout->sectors[s].name, layout->sectors[s].name);
  return found || refuse(error, "%s: no sector is named \"%s\".%s", origin, override->name,
                         nearest_hint(&nearest).text);
}

bool apply_overrides(Layout *layout, const Scenario *scenario, Error *error) {
  const SectorSettings *overrides = scenario->layout.overrides.items;
  for (size_t i = 0; i < scenario->layout.overrides.count; i++) {
    const SectorSettings *override = &overrides[i];
    Phrase origin = scenario_origin(scenario, phrase("layout.overrides.[%zu]", i).text);
    if (override->index >= layout->sector_count)
      return refuse(error, "%s: there is no sector %lld: the index must be from 0 to %u.", origin.text,
                    (long long) override->index, layout->sector_count - 1);
    if (override->index < 0 && !override->name)
      return refuse(error, "%s: layout.overrides[%zu] needs the name or the index of a sector.", origin.text,
                    i);
    if (override->index >= 0)
      override_sector(layout, scenario, (uint32_t) override->index, override);
    else if (!override_by_name(layout, scenario, override, origin.text, error))
      return false;
  }
  return true;
}
