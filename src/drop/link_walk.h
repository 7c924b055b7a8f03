// The one walk over a UE's links, in sector order, which attaches it to the strongest on the way.
#pragma once

#include "drop/link_budget.h"

// The strongest sector so far, and the sum of the others. Powers are relative to the noise.
typedef struct {
  uint32_t sector;
  float selection_dbm, received_dbm, coupling_loss_db, signal;
  double interference, from_aggressors; // the aggressors' part, at their mean activity, counts in both
} Attachment;

// Sectors come in ascending order; a tie goes to the first.
MODEL void consider_sector(const LargeScale *model, Attachment *best, uint32_t sector,
                           const LinkBudget *budget, float snr) {
  if (!budget->may_serve) {
    double from_aggressors = model->uplink ? 0.0 : (double)(snr * model->sectors[sector].activity);
    best->interference += from_aggressors;
    best->from_aggressors += from_aggressors;
    return;
  }
  bool stronger = budget->selection_dbm > best->selection_dbm;
  best->interference += (double)(stronger ? best->signal : snr);
  if (stronger) {
    best->sector = sector;
    best->selection_dbm = budget->selection_dbm;
    best->received_dbm = budget->received_dbm;
    best->coupling_loss_db = budget->coupling_loss_db;
    best->signal = snr;
  }
}

MODEL float geometry_db(const Attachment *best) {
  return to_db(best->signal) - to_db((float)(best->interference + 1.0));
}

MODEL float inr_db(double from_aggressors) {
  return max_float(to_db(max_float((float)from_aggressors, 1e-30f)), MIN_LINK_SNR_DB);
}

MODEL float sir_db(const Attachment *best) {
  return best->interference > 0.0 ? to_db(best->signal) - to_db(max_float((float)best->interference, 1e-30f))
                                  : INFINITY;
}

typedef struct {
  // The current link:
  uint32_t sector;
  Path path;
  bool new_path, in_range;
  LinkBudget budget;
  float snr;
  // Over the links so far:
  Attachment best;
  uint32_t out_of_range; // of those on which the network itself receives
} LinkWalk;

// Use as: for (LinkWalk walk = start_walk(); next_link(model, &dropped, &walk);)
MODEL LinkWalk start_walk(void) {
  LinkWalk walk;
  memset(&walk, 0, sizeof walk);
  walk.sector = UINT32_MAX;
  walk.best.selection_dbm = -INFINITY;
  return walk;
}

// The walk's sector, which is `sector`. A walk that is `starting` has no path to reuse.
MODEL void weigh_link(const LargeScale *model, const Sector *sector, const DroppedUe *dropped, bool starting,
                      LinkWalk *walk) {
  walk->new_path = starting || !sector->same_position;
  if (walk->new_path) {
    walk->path = trace_path(model, sector, dropped);
    adjust_path(model, sector, dropped, &walk->path);
    walk->in_range =
        distance_in_range(&model->propagation.traits.range, &walk->path.geometry, walk->path.los);
  }
  walk->budget = link_budget(model, sector, dropped, &walk->path);
  walk->snr = over_noise(walk->budget.received_dbm, model->noise_dbm);
  walk->out_of_range += (model->uplink ? sector : dropped->home)->network == OWN_NETWORK && !walk->in_range;
}

MODEL void end_walk(const LargeScale *model, const DroppedUe *dropped, LinkWalk *walk) {
  if (dropped->home->network == EXTERNAL) // its own sector lies beyond the linked ones
    walk->best.sector = (uint32_t)(dropped->home - model->sectors);
}

MODEL bool next_link(const LargeScale *model, const DroppedUe *dropped, LinkWalk *walk) {
  if (++walk->sector == model->sector_count) {
    end_walk(model, dropped, walk);
    return false;
  }
  weigh_link(model, &model->sectors[walk->sector], dropped, false, walk);
  consider_sector(model, &walk->best, walk->sector, &walk->budget, walk->snr);
  return true;
}

// The current link's SNR at a power of 1: in the uplink 1 mW on an RB, and in the downlink the sector's own.
MODEL float unit_snr(const LargeScale *model, const DroppedUe *dropped, const LinkWalk *walk) {
  return model->uplink ? over_noise(uplink_gain_db(model, dropped, &walk->path, &walk->budget),
                                    model->sectors[walk->sector].rb_noise_dbm)
                       : walk->snr;
}
