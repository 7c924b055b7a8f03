// Sectors share line of sight and shadowing only if they stand at exactly one spot, but surveyed lists put
// the antennas of a mast or a roof a little apart.
#include "network/layout_steps.h"

#include "base/hash.h"
#include "base/random.h"

#include <stdlib.h>

#define WIDE_SITE_M 100.0 // no roof is wider, so sectors with one ID that far apart are doubtful
#define NO_SECTOR UINT32_MAX

// The first sector of each site, chained by a hash of its ID or of its square of the map.
typedef struct {
  const SectorSettings *sectors;
  size_t buckets;
  uint32_t *first_plus_one, *next_plus_one;
  double radius_m;
} Sites;

static double distance_m(const SectorSettings *a, const SectorSettings *b) {
  return sqrt((a->x_m - b->x_m) * (a->x_m - b->x_m) + (a->y_m - b->y_m) * (a->y_m - b->y_m));
}

static size_t square_bucket(const Sites *sites, const SectorSettings *sector, int east, int north) {
  int64_t column = (int64_t)floor(sector->x_m / sites->radius_m) + east;
  int64_t row = (int64_t)floor(sector->y_m / sites->radius_m) + north;
  return philox((Words){(uint32_t)column, (uint32_t)row, 0, 0}, 0).a % sites->buckets;
}

static uint32_t nearest_site(const Sites *sites, const SectorSettings *sector) {
  uint32_t best = NO_SECTOR;
  double best_m = sites->radius_m;
  for (int square = 0; square < 9; square++)
    for (uint32_t plus_one =
             sites->first_plus_one[square_bucket(sites, sector, square % 3 - 1, square / 3 - 1)];
         plus_one; plus_one = sites->next_plus_one[plus_one - 1]) {
      double apart_m = distance_m(sector, &sites->sectors[plus_one - 1]);
      if (apart_m < best_m || (apart_m == best_m && plus_one - 1 < best)) {
        best = plus_one - 1;
        best_m = apart_m;
      }
    }
  return best;
}

// The first sector of its site. If that is itself, it is added.
static uint32_t find_site(const Sites *sites, uint32_t index, bool by_id) {
  const SectorSettings *sector = &sites->sectors[index];
  if (by_id && !sector->site_id)
    return index;
  size_t bucket = by_id ? hash_text(sector->site_id) % sites->buckets : square_bucket(sites, sector, 0, 0);
  uint32_t found = by_id ? NO_SECTOR : nearest_site(sites, sector);
  for (uint32_t plus_one = sites->first_plus_one[bucket]; by_id && plus_one;
       plus_one = sites->next_plus_one[plus_one - 1])
    if (strcmp(sites->sectors[plus_one - 1].site_id, sector->site_id) == 0)
      found = plus_one - 1;
  if (found != NO_SECTOR)
    return found;
  sites->next_plus_one[index] = sites->first_plus_one[bucket];
  sites->first_plus_one[bucket] = index + 1;
  return index;
}

static void move_to(SectorSettings *sector, const SectorSettings *site) {
  sector->x_m = site->x_m;
  sector->y_m = site->y_m;
  sector->latitude_deg = site->latitude_deg;
  sector->longitude_deg = site->longitude_deg;
  sector->true_north_deg = site->true_north_deg;
}

bool group_sites(Layout *layout, const Scenario *scenario, const LayoutSettings *settings, const char *group,
                 Error *error) {
  Choice rule = settings->group_sites;
  if (rule == SITES_BY_POSITION)
    return true;
  if (rule == SITES_BY_ID && settings->type == LAYOUT_LIST)
    return refuse_key(scenario, "layout.group_sites", error,
                      "needs a layout.file with a column of site IDs.");
  size_t buckets = 2 * (size_t)layout->sector_count;
  Sites sites = {layout->sectors, buckets, allocate(buckets, sizeof(uint32_t), error),
                 allocate(layout->sector_count, sizeof(uint32_t), error), settings->site_radius_m};
  bool allocated = sites.first_plus_one && sites.next_plus_one;
  uint32_t apart = 0, farthest[2] = {0};
  double farthest_m = 0;
  for (uint32_t s = 0; allocated && s < layout->sector_count; s++) {
    uint32_t site = find_site(&sites, s, rule == SITES_BY_ID);
    double apart_m = distance_m(&layout->sectors[s], &layout->sectors[site]);
    apart += apart_m > 0;
    if (apart_m > farthest_m) {
      farthest_m = apart_m;
      farthest[0] = s;
      farthest[1] = site;
    }
    if (rule >= 0)
      move_to(&layout->sectors[s], &layout->sectors[site]);
  }
  free(sites.first_plus_one);
  free(sites.next_plus_one);
  ShortText example = textf("%s is %.3g m from %s", sector_label(layout, farthest[0]).text, farthest_m,
                            sector_label(layout, farthest[1]).text);
  if (apart && rule < 0)
    warn(scenario->callbacks,
         "%u sector%s within %g m of another, but as a separate site, with its own line of sight and "
         "shadowing: "
         "%s. Set %s.group_sites to \"distance\" or \"id\" to join them, or to \"position\" to keep them "
         "apart.",
         apart, apart == 1 ? " stands" : "s stand", sites.radius_m, example.text, group);
  else if (apart)
    send_message(scenario->callbacks,
                 rule == SITES_BY_ID && farthest_m > WIDE_SITE_M ? SEVERITY_WARNING : SEVERITY_NOTE,
                 "%s.group_sites moves %u sector%s to the first of the same site. The farthest, %s.", group,
                 apart, apart == 1 ? "" : "s", example.text);
  return allocated;
}
