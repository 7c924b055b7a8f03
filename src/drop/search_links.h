// The optimiser's steps with a task for each UE: keeping its links, and working out what it receives.
#pragma once

#include "base/thread_group.h"
#include "drop/drop.h"
#include "drop/search_state.h"

MODEL float planned_snr(const SearchStep *step, uint32_t sector, LinkGeometry link) {
  Transmitter from = transmitter_at(step, sector, step->plan[sector]);
  return link_snr(&from, step->patterns, link);
}

MODEL Server planned_server(const SearchStep *step, uint32_t sector, LinkGeometry link) {
  float snr = planned_snr(step, sector, link);
  Server server = {sector, snr, snr * step->sectors[sector].bias};
  return server;
}

// A tie goes to the first sector, as in the drop step.
MODEL bool is_preferred(Server a, Server b) {
  return a.selection > b.selection || (a.selection == b.selection && a.sector < b.sector);
}

MODEL uint32_t weakest_link(const LinkSignal *signals, uint32_t count) {
  uint32_t weakest = 0;
  float least = signals[0].snr;
  for (uint32_t link = 1; link < count; link++)
    if (signals[link].snr < least) {
      least = signals[link].snr;
      weakest = link;
    }
  return weakest;
}

// Links are ranked with half of the antenna's gain, as another plan may turn it towards the UE. `snr` holds
// that rank until refresh_ue. `at` counts in the batch's [drop][ue].
MODEL void keep_links(const SearchStep *step, const DropStep *drop, uint32_t at) {
  const LargeScale *model = &drop->large_scale;
  const Batch *batch = &drop->batch;
  uint32_t index = batch->first_ue + at % batch->ues, count = step->links_per_ue, weakest = 0;
  size_t ue = (size_t)(batch->first_drop + at / batch->ues - step->first_drop) * step->ues_per_drop + index;
  DroppedUe dropped = drop_batch_ue(drop, at / batch->ues, at % batch->ues);
  LinkGeometry *geometry = step->geometry + ue * count;
  LinkSignal *signals = step->signals + ue * count, none = {NO_SECTOR, -INFINITY};
  for (uint32_t link = 0; link < count; link++)
    signals[link] = none;
  double fixed = 1.0;
  LinkGeometry spare_link = {0.0f, 0.0f, 0.0f, 0.0f};
  Server spare = {NO_SECTOR, 0.0f, 0.0f}; // the best of those left out
  for (LinkWalk walk = start_walk(); next_link(model, &dropped, &walk);) {
    const Sector *sector = &model->sectors[walk.sector];
    const Path *path = &walk.path;
    if (!walk.budget.may_serve || sector->switched_off) {
      fixed += (double)(walk.snr * sector->activity);
      continue;
    }
    LinkGeometry link = {
        path->east_m, path->north_m, path->up_m,
        -(path->path_loss_db + dropped.ue.penetration_loss_db + path->shadowing_db + sector->feeder_loss_db) -
            model->noise_dbm};
    LinkSignal signal = {walk.sector, fmaf(-0.5f, walk.budget.antenna_gain_db, walk.budget.selection_dbm)};
    if (signal.snr > signals[weakest].snr) {
      LinkGeometry left_link = geometry[weakest];
      LinkSignal left = signals[weakest];
      geometry[weakest] = link;
      signals[weakest] = signal;
      weakest = left.sector == NO_SECTOR && weakest + 1 < count ? weakest + 1 : weakest_link(signals, count);
      link = left_link;
      signal = left;
    }
    if (signal.sector == NO_SECTOR)
      continue;
    Server left_out = planned_server(step, signal.sector, link);
    fixed += (double)left_out.snr;
    if (is_preferred(left_out, spare)) {
      spare = left_out;
      spare_link = link;
    }
  }
  // It takes the last place if the plan prefers it, so that the serving link is always kept.
  Server last = planned_server(step, signals[weakest].sector, geometry[weakest]);
  if (is_preferred(spare, last)) {
    fixed += (double)last.snr - (double)spare.snr;
    geometry[weakest] = spare_link;
    signals[weakest].sector = spare.sector;
  }
  for (uint32_t link = 0; link < count; link++)
    fetch_and_increment(&step->entry_ends[signals[link].sector]);
  step->ues[ue].fixed = fixed;
  step->ues[ue].weights =
      weights_at(step->area, dropped.ue.position.x_m, dropped.ue.position.y_m, step->ue_weights[index]);
}

// The host has turned the counts in entry_ends into starts.
MODEL void list_links(const SearchStep *step, uint32_t ue) {
  for (uint32_t link = ue * step->links_per_ue; link < (ue + 1) * step->links_per_ue; link++)
    step->entries[fetch_and_increment(&step->entry_ends[step->signals[link].sector])] = link;
}

MODEL void find_servers(const SearchStep *step, uint32_t ue) {
  Server best = {NO_SECTOR, 0.0f, 0.0f}, second = best;
  const LinkSignal *signals = step->signals + (size_t)ue * step->links_per_ue;
  for (uint32_t link = 0; link < step->links_per_ue; link++) {
    Server server = {signals[link].sector, signals[link].snr,
                     signals[link].snr * step->sectors[signals[link].sector].bias};
    second = is_preferred(server, best) ? best : is_preferred(server, second) ? server : second;
    best = is_preferred(server, best) ? server : best;
  }
  step->ues[ue].best = best;
  step->ues[ue].second = second;
}

// After the host has replaced the plan.
MODEL void refresh_ue(const SearchStep *step, uint32_t ue) {
  double total = step->ues[ue].fixed;
  for (uint32_t link = ue * step->links_per_ue; link < (ue + 1) * step->links_per_ue; link++) {
    step->signals[link].snr = planned_snr(step, step->signals[link].sector, step->geometry[link]);
    total += (double)step->signals[link].snr;
  }
  step->ues[ue].total = total;
  find_servers(step, ue);
}

MODEL void measure_ue(const SearchStep *step, uint32_t index) {
  const SearchUe *ue = &step->ues[index];
  step->outcomes[index] = outcome_of(
      &step->goal, reception(ue->best.snr, max_float((float)(ue->total - (double)ue->best.snr), 1.0f)),
      ue->best.sector, ue->weights);
}

typedef enum { SEARCH_LIST, SEARCH_REFRESH, SEARCH_MEASURE } SearchPhase;

MODEL void run_search_phase(const SearchStep *step, SearchPhase phase, uint32_t ue) {
  if (phase == SEARCH_LIST)
    list_links(step, ue);
  else if (phase == SEARCH_REFRESH)
    refresh_ue(step, ue);
  else
    measure_ue(step, ue);
}
