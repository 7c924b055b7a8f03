// The least angle between a site's sectors.
#include "drop/search_space.h"

#include <stdlib.h>

enum { MAX_SITE_SECTORS = 64, MAX_TRIALS = 2000000 };

typedef struct {
  SearchSpace *space;
  float min_angle_deg;
  uint32_t count, sectors[MAX_SITE_SECTORS], trials;
} Site;

static float azimuth_in(const SearchSpace *space, uint32_t sector, Setting setting) {
  return space->values[space->sectors[sector].first_value[AZIMUTH] + choice_of(setting, AZIMUTH)].value;
}

// Places the sectors from `next` on, with at most `changes` more of them changed, each as near its start as
// can be.
static bool place_from(Site *site, uint32_t next, uint32_t changes) {
  if (next == site->count)
    return true;
  SearchSpace *space = site->space;
  uint32_t sector = site->sectors[next], count = space->sectors[sector].value_count[AZIMUTH];
  Setting start = space->start[sector];
  for (uint32_t trial = 0; trial < 2 * count && site->trials < MAX_TRIALS; trial++, site->trials++) {
    uint32_t choice = choice_of(start, AZIMUTH) + (trial % 2 ? (trial + 1) / 2 : 0 - trial / 2);
    uint32_t cost = trial > 0 && start == space->original[sector];
    bool fits = choice < count && cost <= changes;
    space->start[sector] = fits ? with_choice(start, AZIMUTH, choice) : start;
    for (const uint32_t *other = site->sectors; fits && other < site->sectors + next; other++)
      fits = are_apart(azimuth_in(space, sector, space->start[sector]),
                       azimuth_in(space, *other, space->start[*other]), site->min_angle_deg);
    if (fits && place_from(site, next + 1, changes - cost))
      return true;
  }
  space->start[sector] = start;
  return false;
}

static bool separate_site(SearchSpace *space, const Network *network, uint32_t first, Error *error) {
  const Scenario *scenario = &network->scenario;
  Site site = {.space = space, .min_angle_deg = (float)scenario->optimise.min_angle_deg};
  ShortText label = sector_label(&network->layout, first);
  uint32_t sector = first;
  do
    site.sectors[site.count++] = sector;
  while ((sector = space->sectors[sector].next_on_site) != first && site.count < MAX_SITE_SECTORS);
  if (sector != first || site.count * scenario->optimise.min_angle_deg > 360)
    return refuse_key(scenario, "optimise.min_angle_deg", error,
                      "leaves no room for the sectors on the site of %s.", label.text);
  for (uint32_t changes = 0; changes <= site.count; changes++)
    if (place_from(&site, 0, changes))
      return true;
  return refuse_key(scenario, "optimise.min_angle_deg", error,
                    "is not kept on the site of %s, and no turn of its %u sectors within "
                    "optimise.azimuth_change_deg was found that keeps it.",
                    label.text, site.count);
}

bool separate_sectors(SearchSpace *space, const Network *network, Error *error) {
  const Layout *layout = &network->layout;
  if (network->scenario.optimise.min_angle_deg == 0)
    return true;
  uint32_t *last_plus_one = allocate(layout->site_count, sizeof *last_plus_one, error);
  bool separated = last_plus_one;
  for (uint32_t s = 0; separated && s < space->sector_count; s++) {
    const SectorSettings *settings = &layout->sectors[s];
    uint32_t *last = &last_plus_one[settings->site];
    if (settings->state == SWITCHED_OFF || antenna_kind(settings) == ANTENNA_ISOTROPIC)
      continue;
    if (*last) {
      space->sectors[s].next_on_site = space->sectors[*last - 1].next_on_site;
      space->sectors[*last - 1].next_on_site = s;
    }
    *last = s + 1;
  }
  for (uint32_t site = 0; separated && site < layout->site_count; site++)
    separated = !last_plus_one[site] ||
                separate_site(space, network, space->sectors[last_plus_one[site] - 1].next_on_site, error);
  free(last_plus_one);
  return separated;
}

bool keeps_all_angles(const SearchSpace *space, const Setting *plan, double min_angle_deg) {
  SearchStep on_host = {
      .sectors = space->sectors, .values = space->values, .rules.min_angle_deg = (float)min_angle_deg};
  for (uint32_t s = 0; s < space->sector_count; s++)
    if (!keeps_angles(&on_host, plan, s, plan[s]))
      return false;
  return true;
}
