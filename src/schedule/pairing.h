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

typedef struct {
  const Complex *signatures;
  uint32_t local_ue, rank, taken, resent; // layers: at most, so far, and that it must have
  float metric, weight, amplitude;        // the last is that of its power, in the uplink
  float power[MAX_UE_LAYERS];             // of its signatures
  float value;                            // the sum, if its next layer joined
} Candidate;

// The arrays of Pairing follow it.
typedef struct {
  alignas(8) uint32_t count;
  uint32_t layers, ues;
  float value;
  Candidate candidates[MAX_CANDIDATES];
  uint32_t member[MAX_LAYERS]; // the candidate of each layer
  float sinr[MAX_LAYERS];
} PairingState;

typedef struct {
  const SpatialStep *step;
  const Cell *cell;
  uint32_t subband;
  RbGroup group;
  PairingState *state;
  Complex *gram;  // of the layers so far
  Complex *cross; // [candidate][its layer][layer so far]
  Complex *work;  // two tables of [layer so far, then candidate][layer]
  uint32_t stride, table;
} Pairing;

// The two together also hold the lanes of all inner products.
MODEL uint32_t pairing_table(const SpatialRules *rules) {
  return (MAX_CANDIDATES + rules->max_layers) * (rules->max_layers > 8 ? rules->max_layers : 8);
}

MODEL uint32_t pairing_bytes(const SpatialRules *rules) {
  uint32_t values = triangle_size(rules->max_layers) + MAX_CANDIDATES * rules->ue_layers * rules->max_layers +
                    2 * pairing_table(rules);
  return (uint32_t)(sizeof(PairingState) + sizeof(Complex) * values);
}

MODEL Pairing open_pairing(const SpatialStep *step, const Cell *cell, uint32_t subband, void *scratch) {
  Pairing it;
  it.step = step;
  it.cell = cell;
  it.subband = subband;
  it.group = cell->rules->bands.groups[subband];
  it.state = (PairingState *)scratch;
  it.stride = step->rules.max_layers;
  it.table = pairing_table(&step->rules);
  it.gram = (Complex *)(it.state + 1);
  it.cross = it.gram + triangle_size(it.stride);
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
MODEL uint32_t resent_layers(const SpatialStep *step, const Cell *cell, uint32_t local_ue, uint32_t subband) {
  return is_resending(cell, local_ue) ? block_layers(step, ue_at(cell, cell->ues[local_ue].ue))[subband] : 0;
}

// On each RB, if the UE gets this group too.
MODEL float offered_power(const Cell *cell, const UeState *ue, RbGroup group) {
  return cell->rules->uplink
             ? power_per_rb_mw(cell_power_control(cell), ue->single_rb_mw, ue->rbs + group.rbs)
             : band_power(cell, group);
}

// With the subband to itself, and one layer.
MODEL float lone_sinr(const SpatialStep *step, const Cell *cell, const UeState *ue, uint32_t subband) {
  return vector_power(signature(step, ue_at(cell, ue->ue), subband, 0), step->rules.sector.ports) *
         offered_power(cell, ue, cell->rules->bands.groups[subband]);
}

// A queue is not worth RBs that would carry nothing.
MODEL float lone_metric(const Pairing *it, uint32_t local_ue) {
  const Cell *cell = it->cell;
  const UeState *ue = &cell->ues[local_ue];
  if (!ue->wants_rbs)
    return resent_layers(it->step, cell, local_ue, it->subband) ? INFINITY : NO_CANDIDATE;
  float sinr = lone_sinr(it->step, cell, ue, it->subband);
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
  return it->state->candidates[index].signatures + layer * it->step->rules.sector.ports;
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
      it->cell->rules->uplink ? offered_power(it->cell, ue, it->group) / (float)candidate->rank : 1.0f;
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

// Runs over the rows of each column of a table, without a division.
// NOLINTBEGIN(bugprone-macro-parentheses): the indices are declared here
#define FOR_TABLE(column, columns, row, rows, threads)                                                       \
  for (uint32_t across = (threads).size > MAX_LAYERS ? MAX_LAYERS : 1, column = (threads).rank / across;     \
       column < (columns); column += (threads).size / across)                                                \
    for (uint32_t row = (threads).rank % across; row < (rows); row += across)
// NOLINTEND(bugprone-macro-parentheses)

// [G + r I | g]: a column for each layer so far, and one for each candidate's next layer, with its power
// below.
MODEL void fill_table(const Pairing *it, float loading, Complex *table) {
  const PairingState *state = it->state;
  uint32_t layers = state->layers;
  FOR_TABLE (column, layers + state->count, row, layers + 1, it->cell->threads) {
    Complex value = complex_zero();
    if (column >= layers) {
      const Candidate *candidate = &state->candidates[column - layers];
      if (may_add_layer(it, candidate))
        value = row < layers ? cross_products(it, column - layers, candidate->taken)[row]
                             : complex_of(candidate->power[candidate->taken], 0.0f);
    } else if (row < layers) {
      value =
          row > column ? it->gram[triangle_at(row, column)] : conjugate(it->gram[triangle_at(column, row)]);
      value.re += row == column ? loading : 0.0f;
    }
    table[column * it->stride + row] = value;
  }
  sync_group(it->cell->threads);
}

// One step of Gauss-Jordan elimination. After the last, the table holds (G + r I)^-1, and for each candidate
// x = (G + r I)^-1 g with its residual power below: the Schur complement, less r.
MODEL void eliminate(const Pairing *it, uint32_t pivot, float loading, const Complex *from, Complex *to) {
  uint32_t layers = it->state->layers;
  const Complex *multipliers = from + pivot * it->stride;
  float least = max_float(loading, PIVOT_PRECISION * it->gram[triangle_at(pivot, pivot)].re);
  float reciprocal = 1.0f / max_float(multipliers[pivot].re, least);
  FOR_TABLE (column, layers + it->state->count, row, layers + 1, it->cell->threads) {
    const Complex *own = from + column * it->stride;
    Complex head = column == pivot ? complex_of(reciprocal, 0.0f) : scaled(own[pivot], reciprocal);
    Complex multiplier = row == layers ? conjugate(own[pivot]) : multipliers[row];
    Complex rest = multiply_add(negated(multiplier), head, column == pivot ? complex_zero() : own[row]);
    to[column * it->stride + row] = row == pivot ? head : rest;
  }
  sync_group(it->cell->threads);
}

// A new layer raises entry i of the inverse's diagonal by |x_i|^2 / (residual + r).
MODEL float nulled_sinr(const Pairing *it, const Complex *table, uint32_t index, uint32_t layer,
                        float loading) {
  uint32_t layers = it->state->layers;
  const Complex *x = table + (layers + index) * it->stride;
  float residual = max_float(x[layers].re, 0.0f), schur = residual + loading;
  if (layer == layers)
    return residual / loading;
  return max_float(
      schur / (loading * fmaf(table[layer * it->stride + layer].re, schur, power_of(x[layer]))) - 1.0f, 0.0f);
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

// For each candidate and layer: its SINR (re) and weighted rate (im). It is the table that the last step did
// not write.
MODEL Complex *outcomes(const Pairing *it) {
  return it->work + (it->state->layers + 1) % 2 * it->table;
}

// In the downlink the layers share the sector's power equally.
MODEL void weigh_candidates(const Pairing *it) {
  ThreadGroup threads = it->cell->threads;
  PairingState *state = it->state;
  uint32_t layers = state->layers;
  float loading = it->cell->rules->uplink ? 1.0f : (float)(layers + 1) / band_power(it->cell, it->group);
  bool nulls = it->step->rules.nulls;
  if (nulls)
    fill_table(it, loading, it->work);
  for (uint32_t pivot = 0; nulls && pivot < layers; pivot++)
    eliminate(it, pivot, loading, it->work + pivot % 2 * it->table, it->work + (pivot + 1) % 2 * it->table);
  Complex *outcome = outcomes(it);
  FOR_TABLE (index, state->count, layer, layers + 1, threads) {
    if (!may_add_layer(it, &state->candidates[index]))
      continue;
    float sinr = nulls ? nulled_sinr(it, it->work + layers % 2 * it->table, index, layer, loading)
                       : unnulled_sinr(it, index, layer, loading);
    float weight = state->candidates[layer == layers ? index : state->member[layer]].weight;
    outcome[index * it->stride + layer] = complex_of(sinr, weight * scheduling_rate(it->cell->rules, sinr));
  }
  sync_group(threads);
  FOR_STRIDED (index, state->count, threads) {
    bool possible = may_add_layer(it, &state->candidates[index]);
    float value = possible ? 0.0f : NO_CANDIDATE;
    for (uint32_t layer = 0; possible && layer <= layers; layer++)
      value += outcome[index * it->stride + layer].im;
    state->candidates[index].value = value;
  }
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

// One lane of a new layer's inner product with a layer of a candidate. `task` counts
// [candidate][layer][lane].
MODEL Complex product_lane(const Pairing *it, const Complex *added, uint32_t task) {
  uint32_t ue_layers = it->step->rules.ue_layers, index = task / PRODUCT_LANES / ue_layers,
           layer = task / PRODUCT_LANES % ue_layers;
  const Candidate *candidate = &it->state->candidates[index];
  const Complex *own = candidate_signature(it, index, layer);
  uint32_t ports = layer >= candidate->taken && layer < candidate->rank ? it->step->rules.sector.ports : 0;
  Complex sum = complex_zero();
  for (uint32_t port = task % PRODUCT_LANES; port < ports; port += PRODUCT_LANES)
    sum = multiply_add(conjugate(added[port]), own[port], sum);
  return sum;
}

MODEL void add_layer(const Pairing *it, uint32_t chosen) {
  ThreadGroup threads = it->cell->threads;
  PairingState *state = it->state;
  Candidate *winner = &state->candidates[chosen];
  uint32_t layers = state->layers, ue_layers = it->step->rules.ue_layers;
  FOR_STRIDED (layer, layers + 1, threads) {
    it->gram[triangle_at(layers, layer)] = layer < layers
                                               ? conjugate(cross_products(it, chosen, winner->taken)[layer])
                                               : complex_of(winner->power[winner->taken], 0.0f);
    state->sinr[layer] = outcomes(it)[chosen * it->stride + layer].re;
  }
  sync_group(threads);
  const Complex *added = candidate_signature(it, chosen, winner->taken);
  FOR_STRIDED (task, layers + 1 < it->step->rules.max_layers ? state->count * ue_layers * PRODUCT_LANES : 0,
               threads)
    it->work[task] = product_lane(it, added, task);
  sync_group(threads);
  FOR_STRIDED (task, state->count * ue_layers, threads) {
    const Complex *lanes = it->work + task * PRODUCT_LANES;
    Complex sum = scale_add(scale_add(lanes[0], 1.0f, lanes[1]), 1.0f, scale_add(lanes[2], 1.0f, lanes[3]));
    it->cross[task * it->stride + layers] =
        scaled(sum, winner->amplitude * state->candidates[task / ue_layers].amplitude);
  }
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
