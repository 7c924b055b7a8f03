#include "network/layout_steps.h"

#include <stdlib.h>

typedef struct {
  const char *name;
  uint32_t sector;
} Named;

// Sorted by name and then by sector, so that an override for each of many sectors stays quick.
typedef struct {
  Named *items;
  size_t count;
} Names;

static int compare_named(const void *first, const void *second) {
  const Named *a = first, *b = second;
  int order = strcmp(a->name, b->name);
  return order ? order : (a->sector > b->sector) - (a->sector < b->sector);
}

static Named named(const Layout *layout, uint32_t sector) {
  return (Named){layout->sectors[sector].name ? layout->sectors[sector].name : "", sector};
}

static bool sort_names(Names *names, const Layout *layout, Error *error) {
  if (!(names->items = allocate(layout->own_sectors, sizeof *names->items, error)))
    return false;
  for (uint32_t s = 0; s < layout->own_sectors; s++)
    names->items[names->count++] = named(layout, s);
  qsort(names->items, names->count, sizeof *names->items, compare_named);
  return true;
}

static size_t count_before(const Names *names, Named sought) {
  size_t low = 0, high = names->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (compare_named(&names->items[middle], &sought) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void rename_sector(Names *names, Named old, const char *name) {
  Named renamed = {name, old.sector}, *items = names->items;
  size_t from = count_before(names, old), to = count_before(names, renamed);
  if (to > from)
    memmove(items + from, items + from + 1, (--to - from) * sizeof *items);
  else
    memmove(items + to + 1, items + to, (from - to) * sizeof *items);
  items[to] = renamed;
}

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
static bool override_by_name(Layout *layout, const Scenario *scenario, Names *names,
                             const SectorSettings *override, const char *origin, Error *error) {
  if (!names->items && !sort_names(names, layout, error))
    return false;
  Nearest nearest = nearest_to(override->name);
  bool found = false;
  for (size_t i = count_before(names, (Named){override->name, 0});
       i < names->count && strcmp(names->items[i].name, override->name) == 0; i++) {
    override_sector(layout, scenario, names->items[i].sector, override);
    found = true;
  }
  for (uint32_t s = 0; !found && s < layout->own_sectors; s++)
    if (layout->sectors[s].name)
      nearest_consider(&nearest, layout->sectors[s].name, layout->sectors[s].name);
  return found || refuse(error, "%s: no sector is named \"%s\".%s", origin, override->name,
                         nearest_hint(&nearest).text);
}

static bool apply_each(Layout *layout, const Scenario *scenario, Names *names, size_t first, size_t end,
                       Error *error) {
  const SectorSettings *overrides = scenario->layout.overrides.items;
  for (size_t i = first; i < end; i++) {
    const SectorSettings *override = &overrides[i];
    ShortText origin = scenario_origin(scenario, textf("layout.overrides.[%zu]", i).text);
    if (override->index >= layout->own_sectors)
      return refuse(error, "%s: there is no sector %lld: the index must be from 0 to %u.", origin.text,
                    (long long) override->index, layout->own_sectors - 1);
    if (override->index < 0 && !override->name)
      return refuse(error, "%s: layout.overrides[%zu] needs the name or the index of a sector.", origin.text,
                    i);
    if (override->index >= 0) {
      if (override->name && names->items)
        rename_sector(names, named(layout, (uint32_t) override->index), override->name);
      override_sector(layout, scenario, (uint32_t) override->index, override);
    } else if (!override_by_name(layout, scenario, names, override, origin.text, error)) {
      return false;
    }
  }
  return true;
}

bool apply_overrides(Layout *layout, const Scenario *scenario, size_t first, size_t end, Error *error) {
  Names names = {0};
  bool applied = apply_each(layout, scenario, &names, first, end, error);
  free(names.items);
  return applied;
}
