#include "run/explain.h"

#include "drop/cluster_tables.h"
#include "drop/ray_gain.h"
#include "engine/cluster_model.h"

#include <stdlib.h>

static int stronger_first(const void *first, const void *second) {
  const TracedLink *a = first, *b = second;
  if (a->budget.received_dbm != b->budget.received_dbm)
    return a->budget.received_dbm > b->budget.received_dbm ? -1 : 1;
  return a->sector < b->sector ? -1 : 1;
}

static UplinkBudget uplink_budget(const RunPlan *plan, const TracedLink *serving) {
  const PowerControl *control = &plan->mac.power_control[OWN_NETWORK];
  const Sector *sector = &plan->large_scale.sectors[serving->sector];
  float loss_db = serving->budget.coupling_loss_db,
        single_rb_mw = rb_power_mw(control, sector->p0_offset_db, loss_db);
  uint32_t rbs = max_uplink_rbs(control, single_rb_mw, plan->spec.rbs);
  float noise_dbm = sector->rb_noise_dbm;
  return (UplinkBudget){to_db(single_rb_mw), to_db(power_per_rb_mw(control, single_rb_mw, rbs) * (float)rbs),
                        noise_dbm, to_db(single_rb_mw) - loss_db - noise_dbm, rbs};
}

// In an uplink job the aggressors have no part in the downlink's interference.
static void add_interference(TracedLink *link, const Explanation *it) {
  const LargeScale *model = &it->plan->large_scale;
  const Sector *sector = &model->sectors[link->sector];
  float activity = model->uplink && !link->budget.may_serve ? 0.0f : sector->activity;
  if (activity > 0)
    link->interference_share =
        activity * over_noise(link->budget.received_dbm, model->noise_dbm) / it->attachment.interference;
  link->uplink_inr_db = it->uplink.rb_power_dbm - link->budget.coupling_loss_db - link->budget.isolation_db -
                        sector->rb_noise_dbm;
}

// The sine of the angle at which a beam's phase step, `turns` from port to port, cancels a ray's.
static float beam_sine(float turns, float spacing_wavelengths) {
  return clamp_float((round_float(turns) - turns) / spacing_wavelengths, -1.0f, 1.0f);
}

// Where UEs attach by port 0, the grid is that of mimo.precoding = "beams" by default.
static void explain_rays(Explanation *it, GainScratch *scratch) {
  const LargeScale *model = &it->plan->large_scale;
  const Sector *sector = &model->sectors[it->attachment.sector];
  ClusterModel channel = host_constants(it->plan)->channel;
  BeamGrid grid = channel.attachment_beams = channel.attachment_beams.rows
                                                 ? channel.attachment_beams
                                                 : beam_grid(&channel.sector, MAX_BEAM_OVERSAMPLING);
  RayPath path = ray_path(model, &channel, it->drop, it->index, it->attachment.sector);
  RayExplanation *rays = &it->rays;
  prepare_ray_gains(one_thread(), &path, scratch);
  sum_ray_gain(one_thread(), &path, sector, scratch, &rays->beam);
  rays->clusters = scratch->clusters;
  rays->constants = ray_constants(&path, &scratch->clusters);
  rays->panel_azimuth_deg = ue_azimuth_deg(model, &channel, &path.dropped);
  uint32_t across = rays->beam.beam / grid.rows;
  float left = beam_sine((float)across / (float)grid.columns,
                         (float)channel.sector.subarray_columns * channel.sector.column_spacing_wavelengths);
  // Of the rows' lobes, that nearest to the sub-array's own beam.
  float row_spacing = sector->antenna.elements * sector->antenna.spacing_wavelengths,
        tilt = sector->antenna.kind == ANTENNA_ISOTROPIC ? 0.0f : sector->antenna.sin_electrical_tilt;
  float up = grid.rows > 1
                 ? beam_sine((float)(rays->beam.beam % grid.rows) / (float)grid.rows - tilt * row_spacing,
                             row_spacing) -
                       tilt
                 : -tilt;
  float level = sqrtf(max_float(1.0f - up * up, 0.0f));
  rays->beam_azimuth_deg = atan2_deg(0.0f - left, sqrtf(max_float(level * level - left * left, 0.0f)));
  rays->beam_elevation_deg = atan2_deg(up, level);
}

static void explain_links(Explanation *it, const RunPlan *plan, uint32_t drop, uint32_t ue, TracedLink *links,
                          const RayGain *ray_gains, TerrainPath *paths) {
  const LargeScale *model = &plan->large_scale;
  DroppedUe dropped = drop_ue(model, drop, ue);
  dropped.ray_gains = ray_gains;
  for (uint32_t mast = 0; mast < model->terrain.mast_count; mast++)
    paths[mast] = trace_terrain(&model->terrain, model->terrain.masts[mast], dropped.ue.position);
  dropped.terrain_paths = model->terrain.mast_count ? paths : NULL;
  dropped.path_stride = 1;
  LinkWalk walk = start_walk();
  while (next_link(model, &dropped, &walk))
    links[walk.sector] = (TracedLink){.sector = walk.sector, .path = walk.path, .budget = walk.budget};
  TracedLink serving = links[walk.best.sector]; // an aggressor may be stronger
  links[walk.best.sector] = links[0];
  links[0] = serving;
  qsort(links + 1, model->sector_count - 1, sizeof *links, stronger_first);
  uint32_t count = model->sector_count;
  while (model->sectors[links[count - 1].sector].switched_off)
    count--;
  *it = (Explanation){plan,
                      drop,
                      ue,
                      dropped.ue,
                      walk.best,
                      serving.budget.received_dbm - sir_db(&walk.best),
                      uplink_budget(plan, &serving),
                      .shown = min_u32(count, COUNT_OF(it->links))};
  for (size_t i = 0; i < it->shown; i++) {
    it->links[i] = links[i];
    add_interference(&it->links[i], it);
  }
}

bool explain_ue(Explanation *it, const RunPlan *plan, int drop, int ue, Error *error) {
  const LargeScale *model = &plan->large_scale;
  if (ue < 0 || (uint32_t)ue >= plan->network->ues)
    return refuse(error, "explain needs --ue with a number from 0 to %u.", plan->network->ues - 1);
  if ((uint32_t)drop >= plan->spec.drops)
    return refuse(error, "--drop is %d, but must be from 0 to %u.", drop, plan->spec.drops - 1);
  bool has_rays = has(&plan->spec, HAS_CLUSTERS);
  TracedLink *links = allocate(model->sector_count, sizeof *links, error);
  RayGain *gains = allocate(model->sector_count, sizeof *gains, error);
  GainScratch *scratch = allocate(1, sizeof *scratch, error);
  TerrainPath *paths = allocate(model->sector_count, sizeof *paths, error);
  bool allocated = paths && links && gains && scratch;
  for (uint32_t sector = 0; allocated && has_rays && sector < model->sector_count; sector++)
    sum_mast_gains(one_thread(), model, &host_constants(plan)->channel, (uint32_t)drop, (uint32_t)ue, sector,
                   scratch, gains);
  if (allocated)
    explain_links(it, plan, (uint32_t)drop, (uint32_t)ue, links, has_rays ? gains : NULL, paths);
  if (allocated && has_rays)
    explain_rays(it, scratch);
  free(links);
  free(gains);
  free(paths);
  free(scratch);
  return allocated;
}
