// Who shares a subband. Layers are added one at a time, each the one that most raises the sum of the weighted
// rates, until none does. The SINRs are those that the reports predict after regularised zero-forcing.
#pragma once

#include "schedule/schedule.h"
#include "schedule/spatial_state.h"

enum {
  PRODUCT_LANES = 4
}; // port p adds to lane p mod 4 of an inner product, and the lanes are added in pairs
enum { MAX_CANDIDATES = 32 }; // the UEs that would do best alone
#define NO_CANDIDATE (-1.0f)
#define MAX_WEIGHT 1e35f // keeps the sum of the weighted rates finite

typedef struct {
  const Complex *signatures;
  uint32_t local_ue, rank, taken, resent; // layers: at most, so far, and that it must have
  float metric, weight, amplitude;        // the last is that of its power, in the uplink
  float value;                            // the sum, if its next layer joined
} Candidate;

// The arrays of Pairing follow it.
typedef struct {
  alignas(8) uint32_t count;
  uint32_t layers, ues;
  float value;
  float metrics[MAX_CANDIDATES]; // of the sector's first UEs; SpatialState has the others'
  Candidate candidates[MAX_CANDIDATES];
  float ranking[MAX_CANDIDATES]; // its value, or infinity while a resent block lacks a layer
  // By layer so far:
  uint32_t member[MAX_LAYERS], column[MAX_LAYERS];
  float power[MAX_LAYERS], weight[MAX_LAYERS], sinr[MAX_LAYERS];
  float inverse_diagonal[MAX_LAYERS]; // of (G + r I)^-1
  // By column: the place of its layer, or MAX_LAYERS until it is taken; 0 beyond the candidate's rank.
  uint8_t place[MAX_CANDIDATES * MAX_UE_LAYERS];
  float column_power[MAX_CANDIDATES * MAX_UE_LAYERS];
} PairingState;

typedef struct {
  const SpatialStep *step;
  const Cell *cell;
  uint32_t subband;
  RbGroup group;
  float power; // as Transmission.allowed_power
  PairingState *state;
  // A column is one layer of one candidate. G is the Gram matrix of the layers so far, and g a column's
  // products with them.
  Complex *cross;    // [column][layer so far]: g
  Complex *solved;   // the same: x = (G + r I)^-1 g
  Complex *outcomes; // [candidate][layer]: its SINR (re) and weighted rate (im) if the candidate joined
  Complex *lanes;    // [column][lane]
  float *residuals;  // [column]: its power, less g^H x
  uint32_t stride;   // odd, for the banks of shared memory
} Pairing;

MODEL uint32_t pairing_bytes(const SpatialRules *rules) {
  uint32_t columns = MAX_CANDIDATES * rules->ue_layers;
  return (uint32_t)(sizeof(PairingState) + sizeof(float) * columns +
                    sizeof(Complex) *
                        ((2 * columns + MAX_CANDIDATES) * (rules->max_layers | 1) + columns * PRODUCT_LANES));
}

MODEL Pairing open_pairing(const SpatialStep *step, const Cell *cell, uint32_t subband, void *scratch) {
  Pairing it;
  it.step = step;
  it.cell = cell;
  it.subband = subband;
  it.group = cell->rules->bands.groups[subband];
  it.power = step->state.transmissions[cell_subband(step, cell->index, subband)].allowed_power;
  it.state = (PairingState *)scratch;
  uint32_t columns = MAX_CANDIDATES * step->rules.ue_layers;
  it.stride = step->rules.max_layers | 1;
  it.cross = (Complex *)(it.state + 1);
  it.solved = it.cross + columns * it.stride;
  it.outcomes = it.solved + columns * it.stride;
  it.lanes = it.outcomes + MAX_CANDIDATES * it.stride;
  it.residuals = (float *)(it.lanes + columns * PRODUCT_LANES);
  return it;
}

MODEL float scheduling_rate(const MacRules *rules, float sinr) {
  float bits = strict_log2_1p(sinr);
  return rules->scheduler == PROPORTIONAL_FAIR ? usable_bits(&rules->limits, sinr, bits) : bits;
}

MODEL float scheduling_weight(const Cell *cell, const UeState *ue) {
  return min_float(chosen_weight(cell, ue) /
                       (cell->rules->scheduler == PROPORTIONAL_FAIR ? fair_divisor(cell->rules, ue) : 1.0f),
                   MAX_WEIGHT);
}

// How many layers a resent block has on the subband.
MODEL uint32_t resent_layers(const SpatialStep *step, const Cell *cell, uint32_t local_ue, uint32_t subband) {
  return is_resending(cell, local_ue) ? block_layers(step, ue_at(cell, cell->ues[local_ue].ue))[subband] : 0;
}

// On each RB, if the UE gets this group too.
MODEL float offered_power_mw(const Cell *cell, const UeState *ue, RbGroup group) {
  return power_per_rb_mw(cell_power_control(cell), ue->single_rb_mw, ue->rbs + group.rbs);
}

// With the subband to itself, one layer and a power of 1.
MODEL float unit_sinr(const SpatialStep *step, const Cell *cell, const UeState *ue, uint32_t subband) {
  return vector_power(signature(step, ue_at(cell, ue->ue), subband, 0), step->rules.sector.ports);
}

MODEL float lone_sinr(const SpatialStep *step, const Cell *cell, const UeState *ue, uint32_t subband,
                      float downlink_power) {
  return unit_sinr(step, cell, ue, subband) *
         (cell->rules->uplink ? offered_power_mw(cell, ue, cell->rules->bands.groups[subband])
                              : downlink_power);
}

// A queue is not worth RBs that would carry nothing.
MODEL float lone_metric(const Pairing *it, uint32_t local_ue) {
  const Cell *cell = it->cell;
  const UeState *ue = &cell->ues[local_ue];
  if (!ue->wants_rbs)
    return resent_layers(it->step, cell, local_ue, it->subband) ? INFINITY : NO_CANDIDATE;
  float sinr = lone_sinr(it->step, cell, ue, it->subband, it->power);
  return has_queues(cell) && sinr < cell->rules->limits.min_sinr
             ? NO_CANDIDATE
             : scheduling_rate(cell->rules, sinr) * scheduling_weight(cell, ue);
}

MODEL float *metric_of(const Pairing *it, uint32_t local_ue) {
  if (local_ue < MAX_CANDIDATES)
    return &it->state->metrics[local_ue];
  return &it->step->state
              .metrics[ue_subband(it->step, ue_at(it->cell, it->cell->ues[local_ue].ue), it->subband)];
}

MODEL void shortlist_ue(PairingState *state, uint32_t local_ue, float metric) {
  uint32_t place = state->count;
  if (place == MAX_CANDIDATES) {
    place = 0;
    for (uint32_t other = 1; other < MAX_CANDIDATES; other++)
      place = state->candidates[other].metric < state->candidates[place].metric ? other : place;
    if (metric <= state->candidates[place].metric)
      return;
  } else {
    state->count++;
  }
  state->candidates[place].local_ue = local_ue;
  state->candidates[place].metric = metric;
}

// The sector's own third is for cell-edge UEs, if any wants it. The list starts from the UE whose turn it is,
// which so wins ties; round robin takes no other.
MODEL void shortlist(const Pairing *it) {
  const Cell *cell = it->cell;
  bool edge = is_edge_band(cell, it->group), in_rotation = cell->rules->scheduler == ROUND_ROBIN;
  uint32_t at_edge = 0, others = 0;
  for (uint32_t local_ue = 0; local_ue < cell->ue_count; local_ue++) {
    float metric = *metric_of(it, local_ue);
    if (metric == INFINITY)
      shortlist_ue(it->state, local_ue, metric);
    at_edge += metric >= 0.0f && metric < INFINITY && cell->ues[local_ue].cell_edge;
    others += metric >= 0.0f && metric < INFINITY && !cell->ues[local_ue].cell_edge;
  }
  edge = edge && at_edge;
  uint32_t count = edge ? at_edge : others,
           skip = count ? (uint32_t)(turn_of_group(cell, it->subband) % count) : 0;
  uint32_t wanted = in_rotation ? min_u32(count, 1) : count;
  for (uint32_t local_ue = 0; wanted; local_ue = local_ue + 1 < cell->ue_count ? local_ue + 1 : 0) {
    float metric = *metric_of(it, local_ue);
    if (metric < 0.0f || metric == INFINITY || cell->ues[local_ue].cell_edge != edge)
      continue;
    if (skip) {
      skip--;
    } else {
      shortlist_ue(it->state, local_ue, metric);
      wanted--;
    }
  }
}

MODEL void describe_candidate(const Pairing *it, uint32_t index) {
  Candidate *candidate = &it->state->candidates[index];
  const UeState *ue = &it->cell->ues[candidate->local_ue];
  uint32_t rank = it->step->report.rank[ue_at(it->cell, ue->ue)];
  candidate->resent = min_u32(resent_layers(it->step, it->cell, candidate->local_ue, it->subband), rank);
  candidate->rank = candidate->resent ? candidate->resent : rank;
  candidate->taken = 0;
  candidate->signatures = signature(it->step, ue_at(it->cell, ue->ue), it->subband, 0);
  candidate->weight = scheduling_weight(it->cell, ue);
  float power =
      it->cell->rules->uplink ? offered_power_mw(it->cell, ue, it->group) / (float)candidate->rank : 1.0f;
  candidate->amplitude = sqrtf(power);
  for (uint32_t layer = 0, ports = it->step->rules.sector.ports; layer < it->step->rules.ue_layers; layer++) {
    uint32_t column = index * it->step->rules.ue_layers + layer;
    it->state->place[column] = layer < candidate->rank ? MAX_LAYERS : 0;
    it->residuals[column] = it->state->column_power[column] =
        layer < candidate->rank ? power * vector_power(candidate->signatures + layer * ports, ports) : 0.0f;
  }
}

MODEL bool may_add_layer(const Pairing *it, const Candidate *candidate) {
  return candidate->taken < candidate->rank && (candidate->taken || it->state->ues < it->step->rules.max_ues);
}

MODEL uint32_t next_column(const Pairing *it, uint32_t index) {
  return index * it->step->rules.ue_layers + it->state->candidates[index].taken;
}

// In the downlink the layers share the sector's power equally, and the signatures are for a power of 1.
MODEL float noise_for(const Pairing *it, uint32_t layers) {
  return it->cell->rules->uplink ? 1.0f : (float)layers / it->power;
}

// The loading r is the noise, but for a number of layers that is rounded up to a power of two or to the
// limit. Most new layers then only update the inverse.
MODEL uint32_t loaded_layers(const Pairing *it, uint32_t layers) {
  uint32_t rounded_up = layers <= 2 ? 2 : layers <= 4 ? 4 : layers <= 8 ? 8 : MAX_LAYERS;
  return it->cell->rules->uplink ? 0 : min_u32(rounded_up, it->step->rules.max_layers);
}

// Brings one more layer into the inverse, by its Schur complement.
MODEL void invert_layer(const Pairing *it, uint32_t layer, float loading) {
  PairingState *state = it->state;
  uint32_t own = state->column[layer];
  const Complex *own_cross = it->cross + own * it->stride, *own_solved = it->solved + own * it->stride;
  float reciprocal = 1.0f / (max_float(it->residuals[own], PIVOT_PRECISION * state->power[layer]) + loading);
  FOR_STRIDED (column, state->count * it->step->rules.ue_layers, it->cell->threads) {
    if (state->place[column] <= layer)
      continue;
    Complex *x = it->solved + column * it->stride;
    Complex rest =
        scale_add(inner_product(own_cross, x, layer), -1.0f, it->cross[column * it->stride + layer]);
    Complex last = scaled(rest, reciprocal);
    add_multiple(x, negated(last), own_solved, layer);
    x[layer] = last;
    it->residuals[column] =
        max_float(it->residuals[column] - fmaf(rest.re, last.re, rest.im * last.im), 0.0f);
  }
  FOR_STRIDED (i, layer + 1, it->cell->threads)
    state->inverse_diagonal[i] =
        i < layer ? fmaf(power_of(own_solved[i]), reciprocal, state->inverse_diagonal[i]) : reciprocal;
  sync_group(it->cell->threads);
}

// Before the candidates for one more layer are weighed.
MODEL void update_inverse(const Pairing *it, uint32_t layers, float loading) {
  bool afresh = loaded_layers(it, layers + 1) != loaded_layers(it, layers);
  if (afresh) {
    FOR_STRIDED (column, it->state->count * it->step->rules.ue_layers, it->cell->threads)
      it->residuals[column] = it->state->column_power[column];
    sync_group(it->cell->threads);
  }
  for (uint32_t layer = afresh ? 0 : layers - 1; layer < layers; layer++)
    invert_layer(it, layer, loading);
}

// What is left of a layer's power after the nulls: 1 / [(G + r I)^-1]_ii - r, with the new column in G.
MODEL float nulled_power(const Pairing *it, uint32_t column, uint32_t layer, bool is_new, float loading) {
  float schur = it->residuals[column] + loading;
  return is_new ? it->residuals[column]
                : max_float(schur / fmaf(it->state->inverse_diagonal[layer], schur,
                                         power_of(it->solved[column * it->stride + layer])) -
                                loading,
                            0.0f);
}

// Without nulls, a layer hears the others through its own channel in the downlink, and its own filter in the
// uplink.
MODEL float unnulled_sinr(const Pairing *it, uint32_t column, uint32_t layer, float noise) {
  const PairingState *state = it->state;
  uint32_t last = state->layers;
  float own = layer == last ? state->column_power[column] : state->power[layer];
  for (uint32_t other = 0; other <= last; other++) {
    uint32_t later = other > layer ? other : layer, earlier = other + layer - later;
    if (other == layer)
      continue;
    float norm = it->cell->rules->uplink ? own
                 : other == last         ? state->column_power[column]
                                         : state->power[other];
    noise +=
        power_of(scaled(it->cross[(later == last ? column : state->column[later]) * it->stride + earlier],
                        1.0f / sqrtf(max_float(norm, 1e-20f))));
  }
  return own / noise;
}

MODEL void weigh_candidates(const Pairing *it) {
  ThreadGroup threads = it->cell->threads;
  PairingState *state = it->state;
  uint32_t layers = state->layers, rows = layers + 1;
  float noise = noise_for(it, rows), loading = noise_for(it, loaded_layers(it, rows)),
        over_noise = 1.0f / noise;
  bool nulls = it->step->rules.nulls;
  if (nulls && layers)
    update_inverse(it, layers, loading);
  FOR_STRIDED (task, state->count * rows, threads) {
    uint32_t index = task / rows, layer = task - index * rows, column = next_column(it, index);
    if (!may_add_layer(it, &state->candidates[index]))
      continue;
    float sinr = nulls ? nulled_power(it, column, layer, layer == layers, loading) * over_noise
                       : unnulled_sinr(it, column, layer, noise);
    float weight = layer == layers ? state->candidates[index].weight : state->weight[layer];
    it->outcomes[index * it->stride + layer] =
        complex_of(sinr, weight * scheduling_rate(it->cell->rules, sinr));
  }
  sync_group(threads);
  FOR_STRIDED (index, state->count, threads) {
    bool possible = may_add_layer(it, &state->candidates[index]);
    float value = possible ? 0.0f : NO_CANDIDATE;
    for (uint32_t layer = 0; possible && layer <= layers; layer++)
      value += it->outcomes[index * it->stride + layer].im;
    state->candidates[index].value = value;
    state->ranking[index] =
        state->candidates[index].taken < state->candidates[index].resent ? INFINITY : value;
  }
  sync_group(threads);
}

// Resent blocks come first, by their ranking. A full buffer takes an empty subband even for nothing, and so
// keeps the load up.
MODEL int32_t best_candidate(const PairingState *state) {
  int32_t best = -1;
  float best_value = state->layers ? state->value : NO_CANDIDATE;
  for (uint32_t index = 0; index < state->count; index++) {
    float rank = state->ranking[index];
    best = rank > best_value ? (int32_t)index : best;
    best_value = max_float(best_value, rank);
  }
  return best;
}

// One lane of a new layer's inner product with a column. `task` counts [column][lane].
MODEL Complex product_lane(const Pairing *it, const Complex *added, uint32_t task) {
  uint32_t ue_layers = it->step->rules.ue_layers, column = task / PRODUCT_LANES,
           ports = it->step->rules.sector.ports;
  const Complex *own = it->state->candidates[column / ue_layers].signatures + column % ue_layers * ports;
  Complex sum = complex_zero();
  for (uint32_t port = it->state->place[column] == MAX_LAYERS ? task % PRODUCT_LANES : ports; port < ports;
       port += PRODUCT_LANES)
    sum = multiply_add(conjugate(added[port]), own[port], sum);
  return sum;
}

MODEL void add_layer(const Pairing *it, uint32_t chosen) {
  ThreadGroup threads = it->cell->threads;
  PairingState *state = it->state;
  Candidate *winner = &state->candidates[chosen];
  uint32_t layers = state->layers, ue_layers = it->step->rules.ue_layers, own = next_column(it, chosen);
  uint32_t columns = layers + 1 < it->step->rules.max_layers ? state->count * ue_layers : 0;
  const Complex *added = winner->signatures + winner->taken * it->step->rules.sector.ports;
  FOR_STRIDED (task, columns * PRODUCT_LANES, threads)
    it->lanes[task] = product_lane(it, added, task);
  sync_group(threads);
  FOR_STRIDED (column, columns, threads) {
    const Complex *lanes = it->lanes + column * PRODUCT_LANES;
    Complex sum = scale_add(scale_add(lanes[0], 1.0f, lanes[1]), 1.0f, scale_add(lanes[2], 1.0f, lanes[3]));
    it->cross[column * it->stride + layers] =
        scaled(sum, winner->amplitude * state->candidates[column / ue_layers].amplitude);
  }
  FOR_STRIDED (layer, layers + 1, threads)
    state->sinr[layer] = it->outcomes[chosen * it->stride + layer].re;
  if (threads.rank == threads.size - 1) {
    state->ues += winner->taken++ == 0;
    state->member[layers] = chosen;
    state->column[layers] = own;
    state->power[layers] = state->column_power[own];
    state->weight[layers] = winner->weight;
    state->place[own] = (uint8_t)layers;
    state->layers = layers + 1;
    state->value = winner->value;
  }
  sync_group(threads);
}

// Writes each UE's number of layers on the subband.
MODEL void pair_subband(const Pairing *it) {
  const SpatialStep *step = it->step;
  const Cell *cell = it->cell;
  PairingState *state = it->state;

  FOR_STRIDED (local_ue, cell->ue_count, cell->threads) {
    *metric_of(it, local_ue) = it->power > 0.0f ? lone_metric(it, local_ue) : NO_CANDIDATE;
    subband_grant(step, ue_at(cell, cell->ues[local_ue].ue), it->subband)->layers = 0;
  }
  sync_group(cell->threads);
  if (cell->threads.rank == 0) {
    state->count = state->layers = state->ues = 0;
    shortlist(it);
  }
  sync_group(cell->threads);
  FOR_STRIDED (index, state->count, cell->threads)
    describe_candidate(it, index);
  sync_group(cell->threads);
  while (state->count && state->layers < step->rules.max_layers) {
    weigh_candidates(it);
    int32_t chosen = best_candidate(state);
    if (chosen < 0)
      break;
    add_layer(it, (uint32_t)chosen);
  }
  FOR_STRIDED (index, state->count, cell->threads) {
    const Candidate *candidate = &state->candidates[index];
    subband_grant(step, ue_at(cell, cell->ues[candidate->local_ue].ue), it->subband)->layers =
        (uint8_t)candidate->taken;
  }
}

// A UE stops asking once its queue is covered, or its power spent.
MODEL void count_subband(const Pairing *it, uint32_t index) {
  const PairingState *state = it->state;
  UeState *ue = &it->cell->ues[state->candidates[index].local_ue];
  ue->rbs += state->candidates[index].taken ? it->group.rbs : 0;
  for (uint32_t layer = 0; layer < state->layers; layer++) {
    float bits = strict_log2_1p(state->sinr[layer]), rbs = it->group.rbs;
    GroupRate rate = {bits * rbs, usable_bits(&it->cell->rules->limits, state->sinr[layer], bits) * rbs};
    ue->planned_bits += state->member[layer] == index ? expected_bits(it->cell, ue, it->group, rate) : 0;
  }
  ue->wants_rbs = ue->wants_rbs && has_room(it->cell, ue, ue->rbs, ue->planned_bits);
}

// From a random subband, or the weak UEs of all sectors would meet at the same end of the band.
MODEL void pair_subbands_in_turn(const SpatialStep *step, const Cell *cell, void *scratch) {
  uint32_t subbands = step->rules.subbands,
           start = uniform_below(cell_draw(cell, DRAW_LOAD, cell->sector).c, subbands);
  for (uint32_t turn = 0; turn < subbands; turn++) {
    Pairing it = open_pairing(step, cell, (start + turn) % subbands, scratch);
    pair_subband(&it);
    FOR_STRIDED (index, it.state->count, cell->threads)
      count_subband(&it, index);
    sync_group(cell->threads);
  }
}
