// Who shares a subband. Layers are added one at a time, each the one that most raises the sum of the weighted
// rates, until none does. The SINRs are those that the reports predict after regularised zero-forcing.
#pragma once

#include "schedule/schedule.h"
#include "schedule/spatial_state.h"

enum { MAX_CANDIDATES = 32 }; // the UEs that would do best alone
#define NO_CANDIDATE (-1.0f)

typedef struct {
  uint32_t local_ue, rank, taken, resent; // layers: at most, so far, and that it must have
  float metric, weight, amplitude;        // the last is that of its power, in the uplink
  float power[MAX_UE_LAYERS];             // of its signatures
  float residual, value;                  // if its next layer joined: what is left of it, and the sum
} Candidate;

// The arrays of Pairing follow it.
typedef struct {
  alignas(8) uint32_t count;
  uint32_t layers, ues;
  float value;
  Candidate candidates[MAX_CANDIDATES];
  uint32_t member[MAX_LAYERS]; // the candidate of each layer
  float inverse_diagonal[MAX_LAYERS], sinr[MAX_LAYERS];
} PairingState;

typedef struct {
  const SpatialStep *step;
  const Cell *cell;
  uint32_t subband;
  RbGroup group;
  PairingState *state;
  Complex *gram, *factor; // of the layers so far
  Complex *cross;         // [candidate][its layer][layer so far]
  Complex *work;          // [candidate, then layer so far][layer]
  uint32_t stride;        // of both; odd, for the banks of shared memory
} Pairing;

MODEL uint32_t pairing_bytes(const SpatialRules *rules) {
  uint32_t rows = MAX_CANDIDATES * (rules->ue_layers + 1) + rules->max_layers;
  return (uint32_t)(sizeof(PairingState) + sizeof(Complex) * (2 * triangle_size(rules->max_layers) +
                                                              rows * (rules->max_layers | 1)));
}

MODEL Pairing open_pairing(const SpatialStep *step, const Cell *cell, uint32_t subband, void *scratch) {
  Pairing it;
  it.step = step;
  it.cell = cell;
  it.subband = subband;
  it.group = cell->rules->bands.groups[subband];
  it.state = (PairingState *)scratch;
  it.stride = step->rules.max_layers | 1;
  it.gram = (Complex *)(it.state + 1);
  it.factor = it.gram + triangle_size(step->rules.max_layers);
  it.cross = it.factor + triangle_size(step->rules.max_layers);
  it.work = it.cross + MAX_CANDIDATES * step->rules.ue_layers * it.stride;
  return it;
}

MODEL float scheduling_rate(const MacRules *rules, float sinr) {
  float bits = strict_log2_1p(sinr);
  return rules->scheduler == PROPORTIONAL_FAIR ? usable_bits(&rules->limits, sinr, bits) : bits;
}

MODEL float scheduling_weight(const Cell *cell, const UeState *ue) {
  return cell->rules->scheduler == PROPORTIONAL_FAIR ? 1.0f / max_float(ue->average_rate, MIN_AVERAGE_RATE)
                                                     : 1.0f;
}

// How many layers a resent block has on the subband.
MODEL uint32_t resent_layers(const SpatialStep *step, const Cell *cell, uint32_t local_ue, RbGroup group) {
  const int32_t *owner = step->state.block_owner + current_block(step, ue_at(cell, cell->ues[local_ue].ue)) +
                         group.first_rb * step->rules.ue_layers;
  uint32_t layers = 0;
  while (is_resending(cell, local_ue) && layers < step->rules.ue_layers && owner[layers] >= 0)
    layers++;
  return layers;
}

// Uplink: a UE's power on each RB, if it gets this subband too.
MODEL float power_with_subband_mw(const Pairing *it, const UeState *ue) {
  return power_per_rb_mw(cell_power_control(it->cell), ue->single_rb_mw, ue->rbs + it->group.rbs);
}

// With one layer. A queue is not worth RBs that would carry nothing.
MODEL float lone_metric(const Pairing *it, uint32_t local_ue) {
  const Cell *cell = it->cell;
  const UeState *ue = &cell->ues[local_ue];
  if (!ue->wants_rbs)
    return resent_layers(it->step, cell, local_ue, it->group) ? INFINITY : NO_CANDIDATE;
  float sinr =
      vector_power(signature(it->step, ue_at(cell, ue->ue), it->subband, 0), it->step->rules.sector.ports) *
      (cell->rules->uplink ? power_with_subband_mw(it, ue) : band_power(cell, it->group));
  return has_queues(cell) && sinr < cell->rules->limits.min_sinr
             ? NO_CANDIDATE
             : scheduling_rate(cell->rules, sinr) * scheduling_weight(cell, ue);
}

MODEL float *metric_of(const Pairing *it, uint32_t local_ue) {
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

MODEL const Complex *candidate_signature(const Pairing *it, uint32_t index, uint32_t layer) {
  const UeState *ue = &it->cell->ues[it->state->candidates[index].local_ue];
  return signature(it->step, ue_at(it->cell, ue->ue), it->subband, layer);
}

MODEL void describe_candidate(const Pairing *it, uint32_t index) {
  Candidate *candidate = &it->state->candidates[index];
  const UeState *ue = &it->cell->ues[candidate->local_ue];
  uint32_t rank = it->step->report.rank[ue_at(it->cell, ue->ue)];
  candidate->resent = min_u32(resent_layers(it->step, it->cell, candidate->local_ue, it->group), rank);
  candidate->rank = candidate->resent ? candidate->resent : rank;
  candidate->taken = 0;
  candidate->weight = scheduling_weight(it->cell, ue);
  float power = it->cell->rules->uplink ? power_with_subband_mw(it, ue) / (float)candidate->rank : 1.0f;
  candidate->amplitude = sqrtf(power);
  for (uint32_t layer = 0; layer < candidate->rank; layer++)
    candidate->power[layer] =
        power * vector_power(candidate_signature(it, index, layer), it->step->rules.sector.ports);
}

MODEL bool may_add_layer(const Pairing *it, const Candidate *candidate) {
  return candidate->taken < candidate->rank && (candidate->taken || it->state->ues < it->step->rules.max_ues);
}

MODEL Complex *cross_products(const Pairing *it, uint32_t index, uint32_t layer) {
  return it->cross + (index * it->step->rules.ue_layers + layer) * it->stride;
}

// By the Schur complement, a new layer with the products g raises entry i of the diagonal of (G + r I)^-1 by
// |x_i|^2 / (residual + r), where x = (G + r I)^-1 g. A task past the candidates finds an entry as it is now.
MODEL void project_layer(const Pairing *it, uint32_t task) {
  PairingState *state = it->state;
  uint32_t layers = state->layers;
  bool is_candidate = task < state->count;
  Candidate *candidate = &state->candidates[is_candidate ? task : 0];
  if (is_candidate && !may_add_layer(it, candidate))
    return;
  Complex *x = it->work + task * it->stride;
  for (uint32_t i = 0; i < layers; i++)
    x[i] = is_candidate ? cross_products(it, task, candidate->taken)[i]
                        : complex_of(i == task - state->count ? 1.0f : 0.0f, 0.0f);
  solve_lower(it->factor, layers, x);
  float power = vector_power(x, layers);
  if (is_candidate) {
    candidate->residual = max_float(candidate->power[candidate->taken] - power, 0.0f);
    solve_upper(it->factor, layers, x);
  } else {
    state->inverse_diagonal[task - state->count] = power;
  }
}

// Without nulls, a layer hears the others through its own channel in the downlink, and its own filter in the
// uplink.
MODEL float unnulled_sinr(const Pairing *it, uint32_t index, uint32_t layer, float loading) {
  const Candidate *candidate = &it->state->candidates[index];
  const Complex *cross = cross_products(it, index, candidate->taken);
  uint32_t last = it->state->layers;
  float own = layer == last ? candidate->power[candidate->taken] : it->gram[triangle_at(layer, layer)].re,
        noise = loading;
  for (uint32_t other = 0; other <= last; other++) {
    uint32_t later = other > layer ? other : layer, earlier = other + layer - later;
    if (other == layer)
      continue;
    float norm = it->cell->rules->uplink ? own
                 : other == last         ? candidate->power[candidate->taken]
                                         : it->gram[triangle_at(other, other)].re;
    noise += power_of(scaled(later == last ? cross[earlier] : it->gram[triangle_at(later, earlier)],
                             1.0f / sqrtf(max_float(norm, 1e-20f))));
  }
  return own / noise;
}

// Leaves each layer's SINR in the real parts of the candidate's work row.
MODEL void weigh_candidate(const Pairing *it, uint32_t index, float loading) {
  const PairingState *state = it->state;
  Candidate *candidate = &it->state->candidates[index];
  Complex *x = it->work + index * it->stride;
  candidate->value = NO_CANDIDATE;
  if (!may_add_layer(it, candidate))
    return;
  float value = 0.0f, share = it->step->rules.nulls ? 1.0f / (candidate->residual + loading) : 0.0f;
  for (uint32_t layer = 0; layer <= state->layers; layer++) {
    bool is_new = layer == state->layers;
    float sinr =
        !it->step->rules.nulls ? unnulled_sinr(it, index, layer, loading)
        : is_new
            ? candidate->residual / loading
            : max_float(1.0f / (loading * fmaf(power_of(x[layer]), share, state->inverse_diagonal[layer])) -
                            1.0f,
                        0.0f);
    x[layer].re = sinr;
    value = fmaf(state->candidates[is_new ? index : state->member[layer]].weight,
                 scheduling_rate(it->cell->rules, sinr), value);
  }
  candidate->value = value;
}

// In the downlink the layers share the sector's power equally.
MODEL void weigh_candidates(const Pairing *it) {
  ThreadGroup threads = it->cell->threads;
  const PairingState *state = it->state;
  float loading =
      it->cell->rules->uplink ? 1.0f : (float)(state->layers + 1) / band_power(it->cell, it->group);
  if (it->step->rules.nulls) {
    FOR_STRIDED (place, triangle_size(state->layers), threads)
      it->factor[place] = it->gram[place];
    sync_group(threads);
    factorise(threads, it->factor, state->layers, loading);
    FOR_STRIDED (task, state->count + state->layers, threads)
      project_layer(it, task);
    sync_group(threads);
  }
  FOR_STRIDED (index, state->count, threads)
    weigh_candidate(it, index, loading);
  sync_group(threads);
}

// Resent blocks come first. A full buffer takes an empty subband even for nothing, and so keeps the load up.
MODEL int32_t best_candidate(const PairingState *state) {
  int32_t best = -1;
  float best_value = state->layers ? state->value : NO_CANDIDATE;
  for (uint32_t index = 0; index < state->count; index++) {
    const Candidate *candidate = &state->candidates[index];
    if (candidate->taken < candidate->resent)
      return (int32_t)index;
    best = candidate->value > best_value ? (int32_t)index : best;
    best_value = max_float(best_value, candidate->value);
  }
  return best;
}

MODEL void add_layer(const Pairing *it, uint32_t chosen) {
  ThreadGroup threads = it->cell->threads;
  PairingState *state = it->state;
  Candidate *winner = &state->candidates[chosen];
  uint32_t layers = state->layers, ue_layers = it->step->rules.ue_layers;
  const Complex *added = candidate_signature(it, chosen, winner->taken);
  FOR_STRIDED (task, state->count * ue_layers, threads) {
    uint32_t index = task / ue_layers, layer = task % ue_layers;
    const Candidate *candidate = &state->candidates[index];
    if (layer >= candidate->taken && layer < candidate->rank)
      cross_products(it, index, layer)[layers] =
          scaled(inner_product(added, candidate_signature(it, index, layer), it->step->rules.sector.ports),
                 winner->amplitude * candidate->amplitude);
  }
  FOR_STRIDED (layer, layers + 1, threads) {
    it->gram[triangle_at(layers, layer)] = layer < layers
                                               ? conjugate(cross_products(it, chosen, winner->taken)[layer])
                                               : complex_of(winner->power[winner->taken], 0.0f);
    state->sinr[layer] = it->work[chosen * it->stride + layer].re;
  }
  sync_group(threads);
  if (threads.rank == 0) {
    state->ues += winner->taken++ == 0;
    state->member[state->layers++] = chosen;
    state->value = winner->value;
  }
  sync_group(threads);
}

// Writes each UE's number of layers on the subband.
MODEL void pair_subband(const Pairing *it) {
  const SpatialStep *step = it->step;
  const Cell *cell = it->cell;
  PairingState *state = it->state;
  bool allowed = step->state.transmissions[cell_subband(step, cell->index, it->subband)].allowed_power > 0.0f;
  FOR_STRIDED (local_ue, cell->ue_count, cell->threads) {
    *metric_of(it, local_ue) = allowed ? lone_metric(it, local_ue) : NO_CANDIDATE;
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
