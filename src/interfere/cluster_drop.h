// The drop step of the cluster channel, as phases that run in turn. Each is a set of tasks for thread groups.
#pragma once

#include "base/hermitian.h"
#include "drop/map.h"
#include "drop/spreads.h"
#include "interfere/cluster_fading.h"

#define MAX_CLUSTER_GAIN 1e15f // over the noise; keeps the receivers' squares finite
#define MIN_SINGULAR_VALUE 1e-20f
enum { RB_SUBCARRIERS = 12 };

typedef enum {
  DROP_RAY_GAINS,       // for each UE and sector
  DROP_ATTACH,          // for each UE, on one thread; a map ends here
  DROP_LINKS,           // for each UE and link
  DROP_SINGULAR_VALUES, // for each UE
  DROP_PHASES
} DropPhase;

typedef struct {
  DropStep drop;
  ClusterModel channel;
  LinkShape shape; // a map keeps no links
  ClusterLinks links;
} ClusterDropStep;

typedef struct {
  RayPath path; // not in registers, which would hold it for all of a mast's links
  LinkScratch link;
  Spreads spreads;
} StoreScratch;

typedef struct {
  Complex taps[MAX_CLUSTER_TAPS][2 * MAX_UE_PORTS], delays[RB_SUBCARRIERS][MAX_CLUSTER_TAPS];
  Complex channel[MAX_UE_PORTS][2 * RB_SUBCARRIERS], steering[LINK_RAYS];
  Complex gram[MAX_UE_PORTS * (MAX_UE_PORTS + 1) / 2], vectors[MAX_UE_PORTS * MAX_UE_PORTS];
} SingularScratch;

// How a phase runs: a group of `threads` for each task, with that much scratch memory.
typedef struct {
  size_t tasks;
  uint32_t threads, scratch_bytes;
} PhaseShape;

MODEL PhaseShape phase_shape(size_t tasks, uint32_t threads, size_t scratch_bytes) {
  PhaseShape shape = {tasks, threads, (uint32_t)scratch_bytes};
  return shape;
}

enum { LINK_THREADS = 128 };

MODEL PhaseShape drop_phase_shape(const ClusterDropStep *step, DropPhase phase) {
  size_t ues = (size_t)step->drop.batch.drops * step->drop.batch.ues;
  switch (phase) {
  case DROP_RAY_GAINS:
    return phase_shape(ues * step->drop.large_scale.sector_count, 96,
                       step->channel.attachment_beams.rows ? sizeof(GainScratch)
                                                           : offsetof(GainScratch, beams));
  case DROP_ATTACH:
    return phase_shape(ues, 1, 0);
  case DROP_LINKS:
    return phase_shape(ues * step->shape.links, LINK_THREADS, sizeof(StoreScratch));
  default:
    return phase_shape(ues, 128, sizeof(SingularScratch));
  }
}

// The serving link, then the strongest of the others; or all of them, in order. No sector serves an
// interferer.
MODEL void choose_links(const ClusterDropStep *step, size_t at, uint32_t serving) {
  uint32_t sectors = step->drop.large_scale.sector_count, count = step->shape.links;
  const float *gains = step->links.mean_gains + at * sectors;
  int32_t *index = step->links.link_index + at * sectors;
  serving = count == sectors && serving >= sectors ? 0 : min_u32(serving, sectors);
  for (uint32_t link = 0; link < count; link++) {
    uint32_t sector = link == 0 ? serving : count == sectors ? link - (link <= serving) : sectors;
    for (uint32_t other = sector < sectors ? sectors : 0; other < sectors; other++)
      if (index[other] < 0 && (sector == sectors || gains[other] > gains[sector]))
        sector = other;
    index[sector] = (int32_t)link;
    step->links.gains[at * count + link].sector = sector;
  }
}

LARGE_MODEL void attach_by_rays(const ClusterDropStep *step, size_t at, uint32_t drop, uint32_t ue) {
  const LargeScale *model = &step->drop.large_scale;
  const DropResults *results = &step->drop.results;
  DroppedUe dropped = drop_ue(model, drop, ue);
  dropped.ray_gains = step->links.ray_gains + at * model->sector_count;
  if (!step->shape.links) {
    map_ue(&step->drop, &dropped, (uint32_t)at);
    return;
  }
  record_ue(results, at, &dropped.ue);
  results->panel_azimuth_deg[at] = ue_azimuth_deg(model, &step->channel, &dropped);
  uint32_t receiver =
      (drop - step->drop.batch.first_drop) * step->drop.batch.stride + ue - step->drop.batch.first_ue;
  LinkWalk walk = start_walk();
  while (next_link(model, &dropped, &walk)) {
    record_link(&step->drop, receiver, at, &walk);
    step->links.mean_gains[at * model->sector_count + walk.sector] =
        min_float(unit_snr(model, &dropped, &walk), MAX_CLUSTER_GAIN);
    step->links.link_index[at * model->sector_count + walk.sector] = -1;
  }
  record_attachment(results, at, &walk);
  if (results->beam && walk.best.sector < model->sector_count) {
    results->beam[at] = (int32_t)dropped.ray_gains[walk.best.sector].beam;
    results->beam_gain_db[at] = dropped.ray_gains[walk.best.sector].beam_db;
  }
  choose_links(step, at, walk.best.sector);
}

MODEL void record_spreads(const DropResults *results, size_t at, const Spreads *spreads) {
  results->delay_spread_ns[at] = spreads->delay_ns;
  results->asd_deg[at] = spreads->angle_deg[AOD];
  results->asa_deg[at] = spreads->angle_deg[AOA];
  results->zsd_deg[at] = spreads->angle_deg[ZOD];
  results->zsa_deg[at] = spreads->angle_deg[ZOA];
}

// The antennas' gains are in H, so they are taken out of the mean gain again.
MODEL void keep_link(ThreadGroup threads, const ClusterDropStep *step, size_t at, uint32_t sector,
                     StoreScratch *scratch) {
  const RayPath *it = &scratch->path;
  const LargeScale *model = &step->drop.large_scale;
  const ClusterLinks *links = &step->links;
  size_t pair = at * model->sector_count + sector,
         link = at * step->shape.links + (size_t)links->link_index[pair];
  store_link(threads, it, &model->sectors[sector], &step->shape, links, link, &scratch->link);
  if (threads.rank == threads.size - 1)
    links->gains[link].amplitude = links->taps[link].step * sqrtf(links->mean_gains[pair]) *
                                   from_db(-0.5f * links->ray_gains[pair].gain_db);
  sync_group(threads);
  if (links->link_index[pair] > 0)
    return;
  measure_spreads(threads, &scratch->link.clusters, &scratch->spreads);
  if (threads.rank == 0)
    record_spreads(&step->drop.results, at, &scratch->spreads);
}

// A mast's sectors share their clusters, so the first of its kept links does the work of all.
MODEL void draw_links(ThreadGroup threads, const ClusterDropStep *step, size_t link, uint32_t drop,
                      uint32_t ue, StoreScratch *scratch) {
  const LargeScale *model = &step->drop.large_scale;
  uint32_t sector = step->links.gains[link].sector;
  size_t at = link / step->shape.links;
  const int32_t *index = step->links.link_index + at * model->sector_count;
  for (uint32_t other = sector; model->sectors[other].same_position; other--)
    if (index[other - 1] >= 0)
      return;
  if (threads.rank == 0)
    scratch->path = ray_path(model, &step->channel, drop, ue, sector);
  sync_group(threads);
  draw_clusters(threads, &scratch->path, &scratch->link.clusters);
  do
    if (index[sector] >= 0)
      keep_link(threads, step, at, sector, scratch);
  while (++sector < model->sector_count && model->sectors[sector].same_position);
}

// Adds one position of the sector's panel to the sum of H H^H over the subcarriers. Only its rays are
// rounded.
MODEL void add_position(ThreadGroup threads, const ClusterDropStep *step, size_t link, uint32_t position,
                        SingularScratch *scratch) {
  const LinkShape *shape = &step->shape;
  uint32_t taps = step->links.taps[link].count, columns = shape->columns,
           sides = step->channel.sector.polarisations;
  FOR_STRIDED (ray, taps * CLUSTER_RAYS, threads) {
    uint32_t steps = step->links.phases[link * LINK_RAYS + ray].steps, place = panel_place(shape, position);
    scratch->steering[ray] =
        phasor_of(turns_of_16_bits(steps * (place & 0xff) + (steps >> 16) * (place >> 8)));
  }
  sync_group(threads);
  FOR_STRIDED (task, taps * columns, threads) {
    uint32_t tap = task / columns, column = task % columns;
    Complex sum = complex_zero();
    const Whole *coefficients = tap_coefficients(&step->links, shape, link, tap, column);
    for (uint32_t ray = 0; ray < CLUSTER_RAYS; ray++)
      sum = multiply_add(unpack_whole(coefficients[ray]), scratch->steering[tap * CLUSTER_RAYS + ray], sum);
    scratch->taps[tap][column] = sum;
  }
  sync_group(threads);
  FOR_STRIDED (task, RB_SUBCARRIERS * columns, threads) {
    uint32_t subcarrier = task / columns, column = task % columns;
    Complex sum = complex_zero();
    for (uint32_t tap = 0; tap < taps; tap++)
      sum = multiply_add(scratch->taps[tap][column], scratch->delays[subcarrier][tap], sum);
    scratch->channel[column / sides][subcarrier * sides + column % sides] = sum;
  }
  sync_group(threads);
  FOR_STRIDED (place, triangle_size(step->channel.ue.ports), threads) {
    uint32_t row = triangle_row(place);
    scratch->gram[place] =
        scale_add(inner_product(scratch->channel[row], scratch->channel[place - triangle_size(row)],
                                RB_SUBCARRIERS * sides),
                  1.0f / RB_SUBCARRIERS, position ? scratch->gram[place] : complex_zero());
  }
}

// Clause 7.8.2: the eigenvalues of the mean of H H^H over one RB, here the one about the carrier, at time 0.
MODEL void find_singular_values(ThreadGroup threads, const ClusterDropStep *step, size_t at,
                                SingularScratch *scratch) {
  size_t link = at * step->shape.links;
  const LinkTaps *taps = &step->links.taps[link];
  FOR_STRIDED (task, RB_SUBCARRIERS * taps->count, threads) {
    uint32_t subcarrier = task % RB_SUBCARRIERS, tap = task / RB_SUBCARRIERS;
    float turns = (float)(int32_t)(taps->delay[tap] * (2 * subcarrier + 1 - RB_SUBCARRIERS)) * 0x1p-32f;
    scratch->delays[subcarrier][tap] = scaled(phasor_of(turns), taps->weight[tap] * taps->step / TAP_DIVISOR);
  }
  for (uint32_t position = 0; position < step->shape.positions; position++)
    add_position(threads, step, link, position, scratch);
  sync_group(threads);
  if (threads.rank > 0)
    return;
  uint32_t count = min_u32(step->channel.ue.ports, step->channel.sector.ports);
  diagonalise(scratch->gram, scratch->vectors, step->channel.ue.ports);
  for (uint32_t i = 0; i < count; i++)
    step->drop.results.singular_values_db[at * count + i] =
        to_db(max_float(scratch->gram[triangle_at(i, i)].re, MIN_SINGULAR_VALUE));
}

MODEL void run_drop_phase(const ClusterDropStep *step, DropPhase phase, size_t task, ThreadGroup threads,
                          void *scratch) {
  const Batch *batch = &step->drop.batch;
  uint32_t sectors = step->drop.large_scale.sector_count;
  size_t at = task / (phase == DROP_RAY_GAINS ? sectors : phase == DROP_LINKS ? step->shape.links : 1);
  uint32_t drop = batch->first_drop + (uint32_t)at / batch->ues,
           ue = batch->first_ue + (uint32_t)at % batch->ues;
  if (phase == DROP_RAY_GAINS)
    sum_mast_gains(threads, &step->drop.large_scale, &step->channel, drop, ue,
                   (uint32_t)(task - at * sectors), (GainScratch *)scratch,
                   step->links.ray_gains + at * sectors);
  else if (phase == DROP_ATTACH)
    attach_by_rays(step, at, drop, ue);
  else if (phase == DROP_LINKS)
    draw_links(threads, step, task, drop, ue, (StoreScratch *)scratch);
  else
    find_singular_values(threads, step, at, (SingularScratch *)scratch);
}
