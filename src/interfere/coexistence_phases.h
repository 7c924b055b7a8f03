// Coexistence as phases, whose tasks each take one thread. engine/coexistence_loop.c gives the order.
#pragma once

#include "interfere/cross_link.h"
#include "interfere/leakage.h"
#include "interfere/snapshots.h"

typedef enum {
  // In the drop step:
  PLACE_UES,
  LINK_UES,
  LINK_MASTS,
  LINK_SECTORS_TO_VICTIMS,
  LINK_UES_TO_VICTIMS,
  // In a slot:
  HEAR_UES,
  FIND_EDGES,
  HEAR_BEAMS,
  HEAR_AT_SECTORS,
  SUM_BEAM_COVARIANCE,
  HEAR_CELLS,
  SUM_AT_VICTIMS,
  // After the last:
  TOTAL_AT_UES,
  TOTAL_AT_SECTORS,
  // Snapshots, which end with SUM_AT_VICTIMS:
  ATTACH_IN_SNAPSHOTS,
  CHOOSE_UES,
  STEER_BEAMS,
  HEAR_SNAPSHOTS,
  COEXISTENCE_PHASES
} CoexistencePhase;

// A drop's tasks have up to three indices, of which the last runs fastest.
typedef struct {
  uint32_t i, j, k;
} TaskIndex;

MODEL TaskIndex task_index(uint32_t i, uint32_t j, uint32_t k) {
  TaskIndex index = {i, j, k};
  return index;
}

MODEL TaskIndex coexistence_shape(const CoexistenceStep *step, CoexistencePhase phase) {
  uint32_t ues = step->own_ues + step->second_ues, sectors = step->own_sectors + step->second_sectors,
           victims = step->model.victim_count;
  switch (phase) {
  case PLACE_UES:
  case TOTAL_AT_UES:
  case ATTACH_IN_SNAPSHOTS:
    return task_index(ues, 1, 1);
  case LINK_UES:
    return task_index(step->own_ues, step->second_ues, 1);
  case LINK_MASTS:
    return task_index(step->own_sectors, step->second_sectors, 1);
  case LINK_UES_TO_VICTIMS:
    return task_index(victims, step->own_ues, 1);
  case HEAR_UES:
    return task_index(ues, step->bands, 1);
  case HEAR_BEAMS:
    return task_index(sectors, step->bands, max_u32(step->own_sectors, step->second_sectors));
  case HEAR_AT_SECTORS:
    return task_index(sectors, step->bands, 1);
  case SUM_BEAM_COVARIANCE:
    return task_index(sectors, step->bands, triangle_size(step->spatial.sector.ports));
  case LINK_SECTORS_TO_VICTIMS:
  case HEAR_CELLS:
  case HEAR_SNAPSHOTS:
    return task_index(victims, step->own_sectors, 1);
  case SUM_AT_VICTIMS:
    return task_index(victims, 1, 1);
  case STEER_BEAMS:
    return task_index(sectors, step->model.snapshots.beams, 1);
  default:
    return task_index(sectors, 1, 1);
  }
}

MODEL size_t coexistence_tasks(const CoexistenceStep *step, CoexistencePhase phase) {
  TaskIndex shape = coexistence_shape(step, phase);
  return (size_t)step->drop.batch.drops * shape.i * shape.j * shape.k;
}

MODEL float mean_inr_db(double sum, const DirectionState *direction) {
  return inr_db(direction->band_slots > 0 ? sum / direction->band_slots : 0.0);
}

MODEL void total_at_sector(const CoexistenceStep *step, size_t cell) {
  if (step->results.sector_cross_inr_db)
    step->results.sector_cross_inr_db[cell] =
        mean_inr_db(sum_over_bands(step, step->arrays.sector_cross_sums, cell), &step->up);
  if (step->leaks)
    step->sector_counters[cell].aggressor_energy += sum_over_bands(step, step->arrays.leakage_sums, cell);
}

MODEL void run_coexistence_task(const CoexistenceStep *step, CoexistencePhase phase, size_t task) {
  const CoexistenceArrays *arrays = &step->arrays;
  TaskIndex shape = coexistence_shape(step, phase);
  uint32_t k = (uint32_t)(task % shape.k), j = (uint32_t)(task / shape.k % shape.j),
           i = (uint32_t)(task / shape.k / shape.j % shape.i),
           drop = (uint32_t)(task / shape.k / shape.j / shape.i);
  switch (phase) {
  case PLACE_UES:
    arrays->placed[task] = place_any_ue(&step->drop.large_scale, step->drop.batch.first_drop + drop, i).ue;
    break;
  case LINK_UES:
    link_ues(step, drop, i, j);
    break;
  case LINK_MASTS:
    link_masts(step, drop, i, j);
    break;
  case LINK_SECTORS_TO_VICTIMS:
    link_sector_to_victim(step, drop, i, j);
    break;
  case LINK_UES_TO_VICTIMS:
    arrays->ue_to_victim[task] = ue_to_victim(step, drop, i, placed_ue(step, drop, j), j);
    break;
  case HEAR_UES:
    hear_ues(step, drop, i, j);
    break;
  case FIND_EDGES:
    find_edges(step, drop, i);
    break;
  case HEAR_BEAMS:
    hear_beam(step, drop, i, j, k);
    break;
  case HEAR_AT_SECTORS:
    arrays->further.at_sectors[sector_band(step, drop, i, j)] =
        hear_sectors(step, drop, i, j) + (step->leaks ? hear_leakage(step, drop, i, j) : 0.0f);
    break;
  case SUM_BEAM_COVARIANCE:
    sum_beam_covariance(step, drop, i, j, k);
    break;
  case HEAR_CELLS:
    hear_cell(step, drop, i, j);
    break;
  case SUM_AT_VICTIMS:
    sum_at_victim(step, drop, i);
    break;
  case TOTAL_AT_UES:
    step->results.ue_cross_inr_db[task] =
        mean_inr_db(sum_over_bands(step, arrays->ue_cross_sums, task), &step->down);
    break;
  case TOTAL_AT_SECTORS:
    total_at_sector(step, (size_t)drop * step->sectors + i);
    break;
  case ATTACH_IN_SNAPSHOTS:
    attach_in_snapshot(step, drop, i);
    break;
  case CHOOSE_UES:
    choose_ues(step, drop, i);
    break;
  case STEER_BEAMS:
    steer_beam(step, drop, i, j);
    break;
  default:
    hear_snapshot(step, drop, i, j);
  }
}
