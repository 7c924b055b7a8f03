// The optimiser's kernels on the host. A visit gathers its links in blocks, so that the compiler can score a
// block with vector instructions.
#pragma once

#include "engine/cpu_device.h"
#include "engine/search_kernels.h"

enum { SEARCH_BLOCK = 256, MIN_PARALLEL_LINKS = 4 * SEARCH_BLOCK };

typedef struct {
  uint32_t count;
  const uint32_t *links;
  float east_m[SEARCH_BLOCK], north_m[SEARCH_BLOCK], up_m[SEARCH_BLOCK], gain_db[SEARCH_BLOCK];
  // Under one candidate:
  Setting aim; // its azimuth and mechanical tilt
  float azimuth_deg[SEARCH_BLOCK], elevation_deg[SEARCH_BLOCK], sin_elevation[SEARCH_BLOCK];
  float snr[SEARCH_BLOCK];
} LinkBlock;

typedef struct {
  float snr[SEARCH_BLOCK], to_beat[SEARCH_BLOCK], rest[SEARCH_BLOCK];
  uint32_t sector[SEARCH_BLOCK];
  int32_t scored[SEARCH_BLOCK];
  Weights weights[SEARCH_BLOCK];
} RivalBlock;

static inline void keep_links_on_host(Session *session, const SearchStep *step, const DropStep *drop) {
#pragma omp parallel for schedule(dynamic, TILE_UES) num_threads(session_threads(session))
  for (uint32_t at = 0; at < batch_ues(&drop->batch); at++)
    keep_links(step, drop, at);
}

// Links that are listed in order are read faster.
static inline void search_phase_on_host(Session *session, const SearchStep *step, SearchPhase phase) {
#pragma omp parallel for num_threads(session_threads(session)) if (phase != SEARCH_LIST &&                   \
                                                                   step->ue_count > MIN_PARALLEL_LINKS)
  for (uint32_t ue = 0; ue < step->ue_count; ue++)
    run_search_phase(step, phase, ue);
}

static inline void gather_links(const SearchStep *step, uint32_t first, LinkBlock *block) {
  block->count = min_u32(step->visit.entries - first, SEARCH_BLOCK);
  block->aim = UINT32_MAX;
  block->links = step->entries + step->visit.first_entry + first;
  for (uint32_t i = 0; i < block->count; i++) {
    LinkGeometry link = step->geometry[block->links[i]];
    block->east_m[i] = link.east_m;
    block->north_m[i] = link.north_m;
    block->up_m[i] = link.up_m;
    block->gain_db[i] = link.gain_db;
  }
}

// Another electrical tilt or power leaves them as they are.
static inline void fill_bearings(const Antenna *antenna, Setting setting, LinkBlock *block) {
  Setting aim = with_choice(with_choice(setting, ELECTRICAL_TILT, 0), POWER_LEVEL, 0);
  for (size_t i = 0, count = aim == block->aim ? 0 : block->count; i < count; i++) {
    Bearing bearing = antenna_bearing(antenna, block->east_m[i], block->north_m[i], block->up_m[i]);
    block->azimuth_deg[i] = bearing.azimuth_deg;
    block->elevation_deg[i] = bearing.elevation_deg;
    block->sin_elevation[i] = bearing.sin_elevation;
  }
  block->aim = aim;
}

// With a constant `kind`, the loop has no branch.
static inline void fill_gains_as(AntennaKind kind, Antenna antenna, const Pattern *patterns,
                                 LinkBlock *block) {
  antenna.kind = kind;
  for (size_t i = 0, count = block->count; i < count; i++)
    block->snr[i] =
        gain_at_bearing(&antenna, patterns,
                        (Bearing){block->azimuth_deg[i], block->elevation_deg[i], block->sin_elevation[i]});
}

// As link_snr, step by step.
__attribute__((flatten, noinline)) static void fill_snrs(const SearchStep *step, uint32_t candidate,
                                                         LinkBlock *block) {
  Setting setting = candidate_setting(step, candidate);
  Transmitter from = transmitter_at(step, step->visit.sector, setting);
  fill_bearings(&from.antenna, setting, block);
  if (from.antenna.kind == ANTENNA_3GPP)
    fill_gains_as(ANTENNA_3GPP, from.antenna, step->patterns, block);
  else if (from.antenna.kind == ANTENNA_TR36814)
    fill_gains_as(ANTENNA_TR36814, from.antenna, step->patterns, block);
  else if (from.antenna.kind == ANTENNA_PATTERN)
    fill_gains_as(ANTENNA_PATTERN, from.antenna, step->patterns, block);
  else
    memset(block->snr, 0, sizeof block->snr);
  for (size_t i = 0, count = block->count; i < count; i++)
    block->snr[i] = snr_with_gain(&from, block->gain_db[i], block->snr[i]);
}

static inline Rival rival_in(const RivalBlock *rivals, size_t i) {
  return (Rival){0, rivals->snr[i], rivals->to_beat[i], rivals->rest[i]};
}

static inline void add_utility_as(Objective objective, const SearchStep *step, uint32_t candidate,
                                  const LinkBlock *block, const RivalBlock *rivals) {
  Goal goal = step->goal;
  goal.objective = objective;
  float bias = step->sectors[step->visit.sector].bias;
  int64_t utility = 0;
  int32_t covering = 0;
  for (size_t i = 0; i < block->count; i++) {
    Reception it = against_rival(rival_in(rivals, i), block->snr[i], bias);
    utility += (int64_t)rivals->scored[i] * utility_units(&goal, it);
    covering += rivals->scored[i] & -(int32_t)is_covered(&goal, it);
  }
  atomic_add((uint64_t *)&step->totals->utility[candidate], (uint64_t)utility);
  atomic_add((uint64_t *)&step->totals->covering[candidate], (uint64_t)covering);
}

__attribute__((flatten)) static inline void score_block(const SearchStep *step, LinkBlock *block) {
  RivalBlock rivals;
  for (uint32_t i = 0; i < block->count; i++) {
    const SearchUe *ue = &step->ues[block->links[i] / step->links_per_ue];
    Rival rival = rival_of(step, block->links[i], ue);
    rivals.sector[i] = rival.sector;
    rivals.snr[i] = rival.snr;
    rivals.to_beat[i] = rival.to_beat;
    rivals.rest[i] = rival.rest;
    rivals.scored[i] = (int32_t)scored_of(rivals.weights[i] = ue->weights);
  }
  float bias = step->sectors[step->visit.sector].bias;
  for (uint32_t candidate = 0; candidate < step->visit.candidates; candidate++) {
    if (is_repeated(step, candidate))
      continue;
    fill_snrs(step, candidate, block);
    if (step->goal.objective == MEAN_SINR)
      add_utility_as(MEAN_SINR, step, candidate, block, &rivals);
    else if (step->goal.objective == FAIR_THROUGHPUT)
      add_utility_as(FAIR_THROUGHPUT, step, candidate, block, &rivals);
    else
      add_utility_as(COVERAGE, step, candidate, block, &rivals);
    for (uint32_t i = 0; step->loads && i < block->count; i++)
      if (beats(rival_in(&rivals, i), block->snr[i], bias))
        atomic_add(taken_from(step, candidate, rivals.sector[i]), rivals.weights[i]);
  }
}

static inline void visit_on_host(Session *session, const SearchStep *step) {
  uint32_t entries = step->visit.entries;
#pragma omp parallel num_threads(session_threads(session)) if (entries > MIN_PARALLEL_LINKS)
  {
    LinkBlock block;
#pragma omp for schedule(dynamic)
    for (uint32_t first = 0; first < entries; first += SEARCH_BLOCK) {
      gather_links(step, first, &block);
      score_block(step, &block);
    }
#pragma omp single
    choose_candidate(one_thread(), step, &(ChoiceScratch){0});
#pragma omp for schedule(dynamic) nowait
    for (uint32_t first = 0; first < (step->totals->moved ? entries : 0); first += SEARCH_BLOCK) {
      gather_links(step, first, &block);
      fill_snrs(step, PRESENT, &block);
      for (uint32_t i = 0; i < block.count; i++)
        apply_to_link(step, block.links[i], block.snr[i]);
    }
  }
}

static const struct SearchKernels host_search_kernels = {keep_links_on_host, search_phase_on_host,
                                                         visit_on_host};
