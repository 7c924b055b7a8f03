// The terrain's part of the large-scale model.
#include "drop/large_scale.h"

#include <stdlib.h>

static bool list_class_losses(Terrain *terrain, const List *classes, Error *error) {
  const ClutterClassSettings *given = classes->items;
  size_t first = 0;
  while (first < classes->count && given[first].loss_db == 0)
    first++;
  if (first == classes->count || !terrain->grid.cover)
    return true;
  float *losses_db = allocate(MAX_CLUTTER_CLASSES, sizeof *losses_db, error);
  for (size_t i = 0; losses_db && i < classes->count; i++)
    losses_db[i] = (float)given[i].loss_db;
  return (terrain->class_loss_db = losses_db);
}

// Masts are numbered as they first appear, and chained by site.
static bool number_masts(Terrain *terrain, Sector *sectors, const Layout *layout, Error *error) {
  Position *masts = allocate(layout->sector_count, sizeof *masts, error);
  uint32_t *last_plus_one = allocate(layout->site_count, sizeof *last_plus_one, error);
  uint32_t *before_plus_one = allocate(layout->sector_count, sizeof *before_plus_one, error);
  bool allocated = masts && last_plus_one && before_plus_one;
  for (Sector *sector = sectors; allocated && sector < sectors + layout->sector_count; sector++) {
    uint32_t plus_one = last_plus_one[sector->site];
    while (plus_one && masts[plus_one - 1].height_m != sector->position.height_m)
      plus_one = before_plus_one[plus_one - 1];
    if (!plus_one) {
      masts[terrain->mast_count] = sector->position;
      before_plus_one[terrain->mast_count] = last_plus_one[sector->site];
      plus_one = last_plus_one[sector->site] = ++terrain->mast_count;
    }
    sector->mast = plus_one - 1;
  }
  terrain->masts = masts;
  free(last_plus_one);
  free(before_plus_one);
  return allocated;
}

bool build_terrain(LargeScale *model, const Network *network, Error *error) {
  const Scenario *scenario = &network->scenario;
  const PropagationSettings *settings = &scenario->propagation;
  const Projection *projection = &network->layout.projection;
  Terrain *terrain = &model->terrain;
  terrain->grid = network->terrain;
  if (!list_class_losses(terrain, &scenario->terrain.classes, error))
    return false;
  if (settings->model != MODEL_P1812)
    return true;
  terrain->p1812 =
      p1812_constants(model->propagation.frequency_ghz, (float)settings->time_percent,
                      (float)settings->delta_n, (float)settings->n0, settings->polarisation == VERTICAL);
  terrain->step_m = (float)scenario->terrain.step_m;
  terrain->clutter_m = (float)scenario->terrain.clutter_m;
  bool follows_network = isnan(settings->latitude_deg) && projection->known;
  terrain->latitude_deg = (float)(follows_network                 ? projection->origin.latitude_deg
                                  : isnan(settings->latitude_deg) ? DEFAULT_LATITUDE_DEG
                                                                  : settings->latitude_deg);
  terrain->deg_per_m = follows_network ? DEG_PER_M_NORTH : 0.0f;
  return number_masts(terrain, (Sector *)model->sectors, &network->layout, error);
}

uint32_t masts_of(const LargeScale *model, uint32_t sectors) {
  uint32_t count = 0;
  for (uint32_t s = 0; model->terrain.mast_count && s < sectors; s++)
    count += model->sectors[s].mast == count;
  return count;
}
