// What a sector learns of a UE's channel: a rank, and for each subband and layer a direction and its quality.
// The directions come from a noisy estimate, by sounding or from a codebook. The quality is what those
// directions give on the true channel, against this slot's interference.
#pragma once

#include "interfere/codebook_search.h"

#define MIN_QUALITY 1e-12f       // so that a signature keeps its direction
#define MAX_SOUNDING_ERROR 1e12f // far above any whole-number H, and with finite squares

// A UE sounds the whole band from each port in turn, under uplink power control.
MODEL float sounding_power_mw(const MacStep *mac, size_t at, const Sector *serving, uint32_t rbs) {
  const PowerControl *control = &mac->rules.power_control[serving->network != OWN_NETWORK];
  return power_per_rb_mw(control,
                         rb_power_mw(control, serving->p0_offset_db, mac->dropped.coupling_loss_db[at]), rbs);
}

// TR 36.897: the error is 1 / (SINR x gain). A sector's UEs sound apart, and each shares its resource with
// one UE of every other sector, which counts at the mean of that sector's UEs.
MODEL void plan_sounding(const ClusterStep *step, const Cell *cell) {
  const MacStep *mac = cell->step;
  const Sector *own = &mac->sectors[cell->sector];
  float to_uplink = mac->rules.uplink ? 1.0f : from_db(step->noise_dbm - own->power_dbm - own->rb_noise_dbm);
  float noise = 1.0f;
  for (uint32_t ue = 0; ue < mac->batch.ues; ue++) {
    size_t at = ue_at(cell, ue);
    uint32_t serving = (uint32_t)mac->dropped.serving_sector[at];
    if (serving != cell->sector && mac->sectors[serving].network != EXTERNAL)
      noise += step->links.mean_gains[ue_sector(step, at, cell->sector)] * to_uplink *
               sounding_power_mw(mac, at, &mac->sectors[serving], mac->rules.rbs) /
               (float)mac->state.sectors[cell_of(step, at, serving)].ue_count;
  }
  for (uint32_t local_ue = 0; local_ue < cell->ue_count; local_ue++) {
    size_t at = ue_at(cell, cell->ues[local_ue].ue);
    float amplitude = link_gain(step, at, 0).amplitude;
    float signal = amplitude * amplitude * to_uplink * sounding_power_mw(mac, at, own, mac->rules.rbs) *
                   step->spatial.rules.sounding_gain;
    step->soundings[at].error = min_float(noise / max_float(signal, 1e-30f), MAX_SOUNDING_ERROR);
    step->soundings[at].power_mw = sounding_power_mw(mac, at, own, mac->rules.bands.groups[0].rbs);
  }
}

// An MRC receiver takes the interference for white.
MODEL void whiten(const ReportWork *it, uint32_t subband, Complex *vector) {
  const ClusterStep *step = it->step;
  size_t cell = cell_of(step, it->at, link_gain(step, it->at, 0).sector);
  const Complex *factor =
      it->uplink ? uplink_factor(step, cell, subband) : part_of(it, subband, it->layout.gram);
  if (step->spatial.rules.irc) {
    solve_lower(factor, it->receivers, vector);
    return;
  }
  float noise =
      it->uplink ? step->spatial.state.noise_rise[cell_subband(&step->spatial, cell, subband)] : 1.0f;
  for (uint32_t port = 0; !it->uplink && port < it->receivers; port++)
    noise += factor[triangle_at(port, port)].re / (float)it->receivers;
  for (uint32_t port = 0; port < it->receivers; port++)
    vector[port] = scaled(vector[port], 1.0f / sqrtf(noise));
}

// A sector that sounds the downlink does not know the interference at the UE. A UE that measures it does, and
// its estimate's error is that interference.
MODEL void estimate_column(const ReportWork *it, const SlotDraws *draws, uint32_t subband, uint32_t sender) {
  const ClusterStep *step = it->step;
  const SpatialRules *rules = &step->spatial.rules;
  const Whole *row = channel_row(step, it->at, subband_row(&step->shape, 0, subband));
  Complex *whitened = part_of(it, subband, it->layout.whitened) + sender * it->receivers,
          *known = part_of(it, subband, it->layout.known) + sender * it->receivers;
  bool sounded = it->uplink || rules->precoding == PRECODING_RECIPROCITY;
  float deviation = sqrtf(sounded ? step->soundings[it->at].error
                                  : min_float(1.0f / (rules->estimation_gain * it->amplitude * it->amplitude),
                                              MAX_SOUNDING_ERROR));
  for (uint32_t port = 0; port < it->receivers; port++)
    whitened[port] = known[port] =
        channel_entry(step, row, it->uplink ? sender : port, it->uplink ? port : sender);
  whiten(it, subband, whitened);
  for (uint32_t port = 0; port < it->receivers; port++) {
    Complex value = sounded ? known[port] : whitened[port];
    known[port] =
        rules->realistic
            ? scale_add(entry_noise(draws, DRAW_REPORT_ERROR, subband, sender * it->receivers + port),
                        deviation, value)
            : value;
  }
  if (it->uplink)
    whiten(it, subband, known);
}

MODEL void estimate_channel(const ReportWork *it) {
  FOR_STRIDED (subband, it->uplink ? 0 : it->subbands, it->threads) {
    load_covariance(it->step, it->at, subband, part_of(it, subband, it->layout.gram));
    if (it->step->spatial.rules.irc)
      factorise(one_thread(), part_of(it, subband, it->layout.gram), it->receivers, 1.0f);
  }
  sync_group(it->threads);
  const MacStep *mac = &it->step->spatial.mac;
  SlotDraws draws = slot_draws(mac, it->at, mac->batch.ues);
  FOR_STRIDED (task, it->subbands * it->senders, it->threads)
    estimate_column(it, &draws, task / it->senders, task % it->senders);
  sync_group(it->threads);
}

// The fewest layers that give the highest rate over the band.
MODEL uint32_t choose_rank(const ReportWork *it) {
  uint32_t best = 1;
  float most = -1.0f;
  for (uint32_t rank = 1; rank <= it->step->spatial.rules.ue_layers; rank++) {
    predict_sinrs(it, it->layout.whitened, NULL, rank);
    FOR_STRIDED (subband, it->subbands, it->threads)
      *best_rate(it, subband) = subband_rate(it, subband, rank);
    float rate = wideband_rate(it);
    best = rate > most ? rank : best;
    most = max_float(most, rate);
  }
  return best;
}

// Returns the rank.
MODEL uint32_t choose_directions(const ReportWork *it, Precoding precoding, SearchScratch *scratch) {
  uint32_t layers = it->step->spatial.rules.ue_layers;
  if (precoding == PRECODING_TYPE1 || precoding == PRECODING_BEAMS)
    return search_type1(it, scratch);
  if (precoding == PRECODING_TYPE2) {
    search_type2(it, scratch);
  } else if (precoding == PRECODING_RECIPROCITY) {
    find_singular_vectors(it, it->layout.known, it->senders, it->layout.directions);
  } else {
    FOR_STRIDED (task, it->subbands * layers, it->threads)
      set_unit_vector(part_of(it, task / layers, it->layout.directions) + task % layers * it->senders,
                      it->senders, task % layers);
    sync_group(it->threads);
  }
  return choose_rank(it);
}

MODEL void report_downlink(const ReportWork *it, uint32_t rank) {
  predict_sinrs(it, it->layout.whitened, NULL, rank);
  FOR_STRIDED (task, it->subbands * rank * it->senders, it->threads) {
    uint32_t subband = task / (rank * it->senders), layer = task / it->senders % rank,
             port = task % it->senders;
    signature(&it->step->spatial, it->at, subband, layer)[port] =
        scaled(part_of(it, subband, it->layout.directions)[layer * it->senders + port],
               sqrtf(max_float((float)rank * figures_of(it, subband)[layer], MIN_QUALITY)));
  }
}

// A signature is where the estimate puts the layer among the sector's ports, at the power that truly arrives.
MODEL void report_uplink(const ReportWork *it, uint32_t rank) {
  const SpatialStep *spatial = &it->step->spatial;
  respond(it, it->layout.whitened, NULL, rank, it->amplitude);
  FOR_STRIDED (task, it->subbands * rank, it->threads)
    figures_of(it, task / rank)[task % rank] = vector_power(
        part_of(it, task / rank, it->layout.responses) + task % rank * it->receivers, it->receivers);
  sync_group(it->threads);
  respond(it, it->layout.known, NULL, rank, 1.0f);
  FOR_STRIDED (task, it->subbands * rank, it->threads) {
    uint32_t subband = task / rank, layer = task % rank;
    Complex *response = part_of(it, subband, it->layout.responses) + layer * it->receivers;
    normalise(response, it->receivers, layer);
    for (uint32_t port = 0; port < it->receivers; port++)
      signature(spatial, it->at, subband, layer)[port] =
          scaled(response[port], sqrtf(max_float(figures_of(it, subband)[layer], MIN_QUALITY)));
    for (uint32_t port = 0; port < it->senders; port++)
      ue_direction(spatial, it->at, subband, layer)[port] =
          part_of(it, subband, it->layout.directions)[layer * it->senders + port];
  }
}

MODEL void make_report(ThreadGroup threads, const ClusterStep *step, size_t at, SearchScratch *scratch) {
  ReportWork it = open_report(threads, step, at, scratch->jacobi);
  estimate_channel(&it);
  uint32_t rank = choose_directions(&it, step->spatial.rules.precoding, scratch);
  if (threads.rank == 0)
    step->spatial.report.rank[at] = (uint8_t)rank;
  if (it.uplink)
    report_uplink(&it, rank);
  else
    report_downlink(&it, rank);
}
