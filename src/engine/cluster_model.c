#include "engine/cluster_model.h"

#include "drop/cluster_tables.h"
#include "engine/link_model.h"
#include "interfere/coexistence_step.h"
#include "schedule/build_rules.h"

#include <stdlib.h>

typedef struct {
  ClusterConstants constants;
  ClusterTables statistics;
  FadingTables fading;
  Complex beams[MAX_CODEBOOK_BEAMS * MAX_SECTOR_PORTS / 2];
} HostTables;

const ClusterConstants *host_constants(const RunPlan *plan) {
  return &((const HostTables *)plan->link_tables)->constants;
}

static bool runs_on(const Kernels *kernels) {
  return kernels->clusters;
}

static void build_fading(FadingTables *tables, const MacRules *mac) {
  for (uint32_t i = 0; i < PHASORS; i++) {
    tables->phasors[i] = rounded(scaled(phasor_of((float)i / PHASORS), PHASOR_AMPLITUDE));
    tables->host_phasors[i] = pack_whole(tables->phasors[i]);
  }
  for (uint32_t row = 0; row < mac->rbs + mac->bands.group_count; row++) {
    RbGroup group = row < mac->rbs ? (RbGroup){(uint16_t)row, 1, 0} : mac->bands.groups[row - mac->rbs];
    tables->frequencies[row] = RB_SUBCARRIERS * (2 * group.first_rb + group.rbs - (int32_t)mac->rbs);
  }
}

// The other precodings have one beam, which they do not use.
static Codebook build_codebook(Complex *beams, const Scenario *scenario, const SpatialRules *rules) {
  bool is_grid = rules->precoding == PRECODING_BEAMS,
       is_standard = rules->precoding == PRECODING_TYPE1 || rules->precoding == PRECODING_TYPE2;
  Codebook book = {scenario->direction == UPLINK ? rules->ue : rules->sector, {1, 1}, is_grid, beams};
  if (scenario->slots && (is_grid || is_standard))
    book.grid =
        beam_grid(&book.panel, is_grid ? (uint32_t)scenario->mimo.beam_oversampling : CODEBOOK_OVERSAMPLING);
  for (uint32_t position = 0; position < book.panel.positions; position++)
    for (uint32_t beam = 0; beam < beam_count(&book); beam++) {
      uint32_t across = position / book.panel.rows * (beam / book.grid.rows) % book.grid.columns,
               up = position % book.panel.rows * (beam % book.grid.rows) % book.grid.rows;
      *beams++ = phasor_of((float)across / (float)book.grid.columns + (float)up / (float)book.grid.rows);
    }
  return book;
}

static bool build(RunPlan *plan, Error *error) {
  HostTables *tables = plan->link_tables = allocate(1, sizeof *tables, error);
  if (!tables || !cluster_model_build(&tables->constants.channel, &tables->statistics, plan->network, error))
    return false;
  ClusterConstants *constants = &tables->constants;
  build_fading(&tables->fading, &plan->mac);
  constants->fading = &tables->fading;
  constants->rules =
      spatial_rules(&plan->network->scenario, &plan->mac, &constants->channel.sector, &constants->channel.ue);
  constants->codebook = build_codebook(tables->beams, &plan->network->scenario, &constants->rules);
  return true;
}

static void describe(const RunPlan *plan, OutputSpec *spec) {
  const SpatialRules *rules = &host_constants(plan)->rules;
  const Scenario *scenario = &plan->network->scenario;
  spec->contents |= HAS_CLUSTERS | (rules->precoding == PRECODING_BEAMS ? HAS_BEAMS : 0);
  spec->sector_ports = rules->sector.ports;
  spec->ue_ports = rules->ue.ports;
  spec->layers = rules->max_layers;
  spec->subbands = rules->subbands;
  spec->links_per_ue = (uint32_t)scenario->mimo.links_per_ue;
}

static void *upload(const Runner *runner, Error *error) {
  ClusterConstants *constants = allocate(1, sizeof *constants, error);
  if (!constants)
    return NULL;
  *constants = *host_constants(&runner->plan);
  Codebook *book = &constants->codebook;
  constants->channel.tables = upload_table(runner, constants->channel.tables, sizeof(ClusterTables));
  constants->fading = upload_table(runner, constants->fading, sizeof(FadingTables));
  book->beams = upload_table(runner, book->beams, sizeof(Complex) * beam_count(book) * book->panel.positions);
  return constants;
}

#define RESERVE(array, count) ((array) = reserve(memory, &it->bytes, count, sizeof *(array)))

static void lay_out_links(ClusterMemory *it, size_t ues, size_t sectors, char *memory) {
  size_t links = ues * it->shape.links;
  RESERVE(it->links.ray_gains, ues * sectors);
  RESERVE(it->links.mean_gains, links ? ues * sectors : 0);
  RESERVE(it->links.link_index, links ? ues * sectors : 0);
  RESERVE(it->links.gains, links);
  RESERVE(it->links.taps, links);
  RESERVE(it->links.phases, links * LINK_RAYS);
  RESERVE(it->links.coefficients, links * LINK_RAYS * it->shape.columns);
}

static void lay_out_slots(ClusterMemory *it, const RunPlan *plan, size_t ues, size_t cells, char *memory) {
  const SpatialRules *rules = &host_constants(plan)->rules;
  size_t up = plan->mac.uplink, down = !up, subbands = rules->subbands, rbs = plan->spec.rbs,
         reports = plan->mac.reports;
  size_t entries = ues * rbs * rules->ue_layers, ue_ports = rules->ue.ports;

  RESERVE(it->state, 0);
  SpatialState *state = &it->step.spatial.state;
  RESERVE(state->grants, ues * subbands);
  RESERVE(state->metrics, ues * subbands);
  RESERVE(state->transmissions, cells * subbands);
  RESERVE(state->precoders, down * cells * subbands * precoder_words(rules));
  RESERVE(state->ue_precoders, up * cells * subbands * rules->max_layers * ue_ports);
  RESERVE(state->planned_sinr, ues * subbands * rules->ue_layers);
  RESERVE(state->sinr, entries);
  RESERVE(state->block_layers, ues * subbands * rules->processes);
  RESERVE(state->sums, ues * subbands);
  RESERVE(state->block_sinr, entries * rules->processes);
  RESERVE(state->noise_rise, up * cells * subbands);
  it->rank_values = ues;
  it->signature_values = ues * subbands * rules->ue_layers * rules->sector.ports;
  it->direction_values = up * ues * subbands * rules->ue_layers * ue_ports;
  RESERVE(it->reports.rank, reports * it->rank_values);
  RESERVE(it->reports.signatures, reports * it->signature_values);
  RESERVE(it->reports.directions, reports * it->direction_values);
  RESERVE(it->step.soundings, ues);
  RESERVE(it->step.report_work, ues * subbands * report_layout(rules, up).size);
  RESERVE(it->step.covariance, down * ues * subbands * ue_ports * ue_ports);
  RESERVE(it->step.mean_interference, down * ues * subbands);
  RESERVE(it->step.own_layers, down * ues * rbs * rules->max_layers * ue_ports);
  RESERVE(it->step.factors, up * cells * subbands * triangle_size(rules->sector.ports));
}

ClusterMemory lay_out_clusters(const RunPlan *plan, const Batch *batch, char *memory) {
  const SpatialRules *rules = &host_constants(plan)->rules;
  const OutputSpec *spec = &plan->spec;
  uint32_t columns = rules->ue.ports * rules->sector.polarisations;
  size_t ues = (size_t)batch->drops * batch->ues;
  ClusterMemory it = {.shape = {faded_links(spec), columns, rules->padded_positions, rules->sector.rows,
                                rules->sector.positions, spec->rbs, rules->subbands},
                      .slots_ahead = min_u32(batch->slots, MAX_SLOTS_AHEAD)};
  lay_out_links(&it, ues, linked_sectors(spec), memory);
  it.channels = reserve(memory, &it.bytes, it.slots_ahead * ues * ue_channel_words(&it.shape), sizeof(Whole));
  if (has(spec, HAS_MAC))
    lay_out_slots(&it, plan, ues, (size_t)batch->drops * spec->sectors, memory);
  return it;
}

static size_t link_bytes(const RunPlan *plan, const Batch *batch) {
  return lay_out_clusters(plan, batch, NULL).bytes;
}

static void drop(const Runner *runner, const DropStep *step) {
  const ClusterConstants *constants = runner->link_tables;
  ClusterMemory memory = lay_out_clusters(&runner->plan, &runner->largest, runner->links);
  ClusterDropStep clusters = {*step, constants->channel, memory.shape, memory.links};
  for (int phase = 0; phase < (memory.shape.links ? DROP_PHASES : DROP_ATTACH + 1); phase++)
    runner->kernels->clusters->run_drop_phase(runner->session, &clusters, (DropPhase)phase);
  if (memory.state)
    runner->device->clear(runner->session, memory.state,
                          memory.bytes - (size_t)(memory.state - (char *)runner->links));
}

static void share_state(const Runner *runner, const Batch *batch, CoexistenceStep *step) {
  (void)batch;
  ClusterMemory memory = lay_out_clusters(&runner->plan, &runner->largest, runner->links);
  const SpatialState *spatial = &memory.step.spatial.state;
  DirectionState *state = runner->mac.uplink ? &step->up : &step->down;
  state->transmissions = spatial->transmissions;
  state->precoders = spatial->precoders;
  state->ue_precoders = spatial->ue_precoders;
  if (runner->mac.uplink) {
    step->mean_gains = memory.links.mean_gains;
    step->linked_sectors = runner->mac.linked_sectors;
  }
}

// Of a link with 12 clusters: rays to 16 taps, taps to subbands, and all layers through each.
static double fma_per_sample(const RunPlan *plan) {
  const OutputSpec *spec = &plan->spec;
  return 4.0 * spec->sector_ports * spec->ue_ports *
         (12 * CLUSTER_RAYS + (16 + spec->layers) * spec->subbands) * faded_links(spec) / spec->sectors /
         spec->rbs;
}

const LinkModel cluster_model = {.name = "clusters",
                                 .runs_on = runs_on,
                                 .build = build,
                                 .release = free,
                                 .describe = describe,
                                 .link_bytes = link_bytes,
                                 .upload = upload,
                                 .drop = drop,
                                 .slot = queue_cluster_slot,
                                 .finish = queue_cluster_finish,
                                 .share_state = share_state,
                                 .fma_per_sample = fma_per_sample};
