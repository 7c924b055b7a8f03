// One sector's turn in the optimiser: score its candidates on the UEs that keep a link to it, choose one with
// a probability that grows as exp(score / temperature), and apply it to those links alone.
#pragma once

#include "drop/search_links.h"

MODEL Setting candidate_setting(const SearchStep *step, uint32_t candidate) {
  const Visit *visit = &step->visit;
  Setting present = step->plan[visit->sector];
  return candidate == PRESENT  ? present
         : candidate == TARGET ? visit->target
                               : with_choice(visit->kind == CHOOSE_NEAR_TARGET ? visit->target : present,
                                             visit->parameter, candidate - FIRST_VALUE);
}

// It is not scored, and never chosen.
MODEL bool is_repeated(const SearchStep *step, uint32_t candidate) {
  return candidate != PRESENT && candidate_setting(step, candidate) == step->plan[step->visit.sector];
}

// What a UE receives from all but the visited sector.
typedef struct {
  uint32_t sector;
  float snr, to_beat; // of the best of them
  float rest;
} Rival;

MODEL Rival rival_of(const SearchStep *step, uint32_t link, const SearchUe *ue) {
  uint32_t sector = step->visit.sector;
  Server server = ue->best.sector == sector ? ue->second : ue->best;
  bool wins_ties = sector < server.sector && server.sector != NO_SECTOR;
  Rival rival = {server.sector == NO_SECTOR ? sector : server.sector, server.snr,
                 float_of_bits(bits_of_float(server.selection) - wins_ties),
                 max_float((float)(ue->total - (double)step->signals[link].snr - (double)server.snr), 1.0f)};
  return rival;
}

MODEL bool beats(Rival rival, float snr, float bias) {
  return snr * bias > rival.to_beat;
}

MODEL Reception against_rival(Rival rival, float snr, float bias) {
  bool serves = beats(rival, snr, bias);
  return reception(serves ? snr : rival.snr, rival.rest + (serves ? rival.snr : snr));
}

MODEL Weights *taken_from(const SearchStep *step, uint32_t candidate, uint32_t sector) {
  return &step->taken[(size_t)candidate * step->sector_count + sector];
}

// What a cell's scored UEs lose by sharing it.
MODEL int64_t sharing_units(Weights cell) {
  return cell ? (int64_t)scored_of(cell) * (int32_t)(UTILITY_UNITS * LN_2 * strict_log2((float)load_of(cell)))
              : 0;
}

typedef struct {
  Weights served[MAX_VISIT_CANDIDATES];
  float scores[MAX_VISIT_CANDIDATES];
  uint32_t chosen;
} ChoiceScratch;

MODEL void charge_sharing(ThreadGroup threads, const SearchStep *step, ChoiceScratch *scratch) {
  uint32_t sectors = step->sector_count;
  FOR_STRIDED (candidate, step->visit.candidates, threads)
    scratch->served[candidate] = 0;
  sync_threads();
  FOR_STRIDED (task, step->visit.candidates * sectors, threads) {
    uint32_t candidate = task / sectors, sector = task % sectors;
    Weights taken = step->taken[task], now = step->taken[sector];
    if (taken)
      atomic_add(&scratch->served[candidate], taken);
    if (taken != now && sector != step->visit.sector)
      atomic_add(
          (uint64_t *)&step->totals->utility[candidate],
          (uint64_t)(sharing_units(step->loads[sector]) - sharing_units(step->loads[sector] + now - taken)));
  }
  sync_threads();
  FOR_STRIDED (candidate, step->visit.candidates, threads)
    step->totals->utility[candidate] -= sharing_units(scratch->served[candidate]);
  sync_threads();
}

MODEL void move_loads(ThreadGroup threads, const SearchStep *step, const ChoiceScratch *scratch) {
  FOR_STRIDED (sector, step->sector_count, threads) {
    step->loads[sector] = sector == step->visit.sector
                              ? scratch->served[scratch->chosen]
                              : step->loads[sector] + *taken_from(step, PRESENT, sector) -
                                    *taken_from(step, scratch->chosen, sector);
    for (uint32_t candidate = 0; candidate < step->visit.candidates; candidate++)
      *taken_from(step, candidate, sector) = 0;
  }
}

MODEL float change_cost(const SearchRules *rules, Setting setting, Setting original) {
  float cost = setting == original ? 0.0f : rules->sector_cost;
  for (uint32_t parameter = 0; parameter < PARAMETERS; parameter++)
    cost += choice_of(setting, parameter) == choice_of(original, parameter) ? 0.0f : rules->parameter_cost;
  return cost;
}

// A plan that is over a limit may stay there, but not go further. The largest of scores with Gumbel noise is
// a draw from their Boltzmann distribution.
MODEL float candidate_score(const SearchStep *step, uint32_t candidate) {
  const SearchRules *rules = &step->rules;
  const SearchTotals *totals = step->totals;
  const Visit *visit = &step->visit;
  Setting setting = candidate_setting(step, candidate), present = step->plan[visit->sector],
          original = step->sectors[visit->sector].original;
  int64_t more_covered = totals->covering[candidate] - totals->covering[PRESENT];
  if (candidate != PRESENT &&
      (is_repeated(step, candidate) || (present == original && totals->changes >= rules->max_changes) ||
       (more_covered < 0 && totals->covered + more_covered < rules->min_covered) ||
       !keeps_angles(step, step->plan, visit->sector, setting)))
    return -INFINITY;
  float chance = uniform(draw(step->seed, DRAW_SEARCH, visit->index, candidate, 0).a);
  float noise = -LN_2 * strict_log2(max_float(-LN_2 * strict_log2(chance), 1e-9f));
  return (float)(totals->utility[candidate] - totals->utility[PRESENT]) * rules->score_per_unit +
         (change_cost(rules, present, original) - change_cost(rules, setting, original)) +
         rules->temperature * noise;
}

MODEL void adopt_best(const SearchStep *step, ChoiceScratch *scratch) {
  const Visit *visit = &step->visit;
  SearchTotals *totals = step->totals;
  uint32_t chosen = visit->kind == TAKE_TARGET && !is_repeated(step, TARGET) ? TARGET : PRESENT;
  for (uint32_t candidate = 0; visit->kind <= CHOOSE_NEAR_TARGET && candidate < visit->candidates;
       candidate++)
    chosen = scratch->scores[candidate] > scratch->scores[chosen] ? candidate : chosen;
  step->ratings[visit->sector] = scratch->scores[TARGET];
  Setting setting = candidate_setting(step, chosen), present = step->plan[visit->sector],
          original = step->sectors[visit->sector].original;
  totals->covered += totals->covering[chosen] - totals->covering[PRESENT];
  totals->changes += (uint32_t)(setting != original) - (uint32_t)(present != original);
  totals->moves += totals->moved = setting != present;
  step->plan[visit->sector] = setting;
  scratch->chosen = chosen;
}

// Leaves the sums at 0 for the next visit.
MODEL void choose_candidate(ThreadGroup threads, const SearchStep *step, ChoiceScratch *scratch) {
  if (step->loads)
    charge_sharing(threads, step, scratch);
  FOR_STRIDED (candidate, step->visit.candidates, threads)
    scratch->scores[candidate] = candidate_score(step, candidate);
  sync_threads();
  if (threads.rank == 0)
    adopt_best(step, scratch);
  sync_threads();
  FOR_STRIDED (candidate, step->visit.candidates, threads)
    step->totals->utility[candidate] = step->totals->covering[candidate] = 0;
  if (step->loads)
    move_loads(threads, step, scratch);
}

// `snr` is the link's new one.
MODEL void apply_to_link(const SearchStep *step, uint32_t link, float snr) {
  uint32_t index = link / step->links_per_ue, sector = step->visit.sector;
  SearchUe *ue = &step->ues[index];
  Server server = {sector, snr, snr * step->sectors[sector].bias};
  ue->total += (double)snr - (double)step->signals[link].snr;
  step->signals[link].snr = snr;
  if (ue->best.sector == sector && is_preferred(server, ue->second))
    ue->best = server;
  else if (ue->best.sector == sector || ue->second.sector == sector || is_preferred(server, ue->second))
    find_servers(step, index);
}
