// The steps that have no vector form. Each CPU backend compiles them for its own instruction set.
#pragma once

#include "drop/map.h"
#include "drop/matrix.h"
#include "drop/terrain_step.h"
#include "engine/cpu_device.h"
#include "engine/cpu_scalar_fading.h"
#include "interfere/coexistence_phases.h"
#include "schedule/phases.h"

static inline void drop_on_host(Session *session, const TappedDropStep *step) {
#pragma omp parallel for schedule(dynamic, TILE_UES) num_threads(session_threads(session))
  for (uint32_t receiver = 0; receiver < batch_tiles(&step->drop.batch) * TILE_UES; receiver++)
    if (!session_stopped(session))
      drop_receiver(step, receiver);
}

// Flattened, so that the loops over a profile lose their tests for a given one.
__attribute__((flatten)) static inline void trace_on_host(const DropStep *step, size_t path) {
  trace_to_ue(step, (uint32_t)(path / batch_ues(&step->batch)), (uint32_t)(path % batch_ues(&step->batch)));
}

static inline void terrain_on_host(Session *session, const DropStep *step) {
  uint32_t ues = batch_ues(&step->batch);
#pragma omp parallel for num_threads(session_threads(session))
  for (uint32_t at = 0; at < ues; at++)
    locate_ue(step, at);
#pragma omp parallel for schedule(dynamic, TILE_UES) num_threads(session_threads(session))
  for (size_t path = 0; path < (size_t)ues * step->large_scale.terrain.mast_count; path++)
    if (!session_stopped(session))
      trace_on_host(step, path);
}

static inline void map_on_host(Session *session, const DropStep *step) {
#pragma omp parallel for schedule(dynamic, TILE_UES) num_threads(session_threads(session))
  for (uint32_t pixel = 0; pixel < step->batch.ues; pixel++)
    if (!session_stopped(session))
      map_pixel(step, pixel);
}

static inline void matrix_on_host(Session *session, const DropStep *step) {
#pragma omp parallel for num_threads(session_threads(session))
  for (uint32_t interferer = 0; interferer < step->large_scale.sector_count; interferer++)
    if (!session_stopped(session))
      for (uint32_t tile = 0; tile < batch_tiles(&step->batch); tile++)
        add_to_matrix(step, tile, interferer);
}

static inline void phase_on_host(Session *session, const MacStep *step, Phase phase) {
#pragma omp parallel for num_threads(session_threads(session)) if (cell_count(step) > 3)
  for (size_t cell = 0; cell < cell_count(step); cell++) {
    Scratch scratch;
    if (!session_stopped(session))
      run_phase(step, phase, cell, (ThreadGroup){0, 1}, &scratch);
  }
}

static inline void coexist_on_host(Session *session, const struct CoexistenceStep *step, int phase) {
  size_t tasks = coexistence_tasks(step, (CoexistencePhase)phase);
#pragma omp parallel for schedule(dynamic, 256) num_threads(session_threads(session)) if (tasks > 256)
  for (size_t task = 0; task < tasks; task++)
    if (!session_stopped(session))
      run_coexistence_task(step, (CoexistencePhase)phase, task);
}

// Adds what one sector's UEs send. Each UE's taps are drawn once, for all its RBs.
static inline void add_sector_uplink(const UplinkStep *step, uint32_t drop, uint32_t sender,
                                     uint32_t receiver, float *sums) {
  const Grant *grants = sector_grants(step, drop, sender);
  bool added[MAX_RBS] = {false};
  for (uint32_t first = 0; first < step->rbs; first++) {
    if (grants[first].local_ue < 0 || added[first])
      continue;
    Link link = *uplink_link(step, drop, grants[first].ue, receiver);
    FadedLink faded = fade_link(&step->fading, link, step->batch.first_slot);
    for (uint32_t rb = first; rb < step->rbs; rb++)
      if (grants[rb].local_ue == grants[first].local_ue) {
        sums[rb] =
            fmaf(faded_power(&step->fading, &faded, rb, step->rbs), link.gain * grants[rb].power, sums[rb]);
        added[rb] = true;
      }
  }
}

static inline void uplink_on_host(Session *session, const UplinkStep *step) {
  size_t cells = (size_t)step->batch.drops * step->sector_count;
#pragma omp parallel for num_threads(session_threads(session)) if (cells > 3)
  for (size_t cell = 0; cell < cells; cell++) {
    if (session_stopped(session))
      continue;
    uint32_t drop = (uint32_t)(cell / step->sector_count), receiver = (uint32_t)(cell % step->sector_count);
    float lanes[LANES][MAX_RBS] = {{0}};
    for (uint32_t lane = 0; lane < LANES; lane++)
      for (uint32_t sender = first_sender(step, receiver, lane); sender < step->sector_count;
           sender = next_sender(step, drop, sender))
        if (sender != receiver && !leaks_in_steps(step->stepped, sender, receiver))
          add_sector_uplink(step, drop, sender, receiver, lanes[lane]);
    for (uint32_t rb = 0; rb < step->rbs; rb++)
      step->interference[cell * step->rbs + rb] =
          add_lanes(lanes[0][rb], lanes[1][rb], lanes[2][rb], lanes[3][rb]);
  }
}

static inline void aggressors_on_host(Session *session, const AggressorStep *step) {
#pragma omp parallel for num_threads(session_threads(session))
  for (size_t cell = 0; cell < (size_t)step->uplink.batch.drops * step->uplink.sector_count; cell++)
    if (!session_stopped(session))
      sum_aggressor_energy(step, cell);
}
