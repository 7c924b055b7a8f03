#include "run/explain.h"

#include <stdlib.h>

static int stronger_first(const void *first, const void *second) {
  const TracedLink *a = first, *b = second;
  if (a->budget.received_dbm != b->budget.received_dbm)
    return a->budget.received_dbm > b->budget.received_dbm ? -1 : 1;
  return a->sector < b->sector ? -1 : 1;
}

static UplinkBudget uplink_budget(const RunPlan *plan, const TracedLink *serving) {
  const PowerControl *control = &plan->mac.power_control[OWN_NETWORK];
  float loss_db = serving->budget.coupling_loss_db, single_rb_mw = rb_power_mw(control, loss_db);
  uint32_t rbs = max_uplink_rbs(control, single_rb_mw, plan->spec.rbs);
  float noise_dbm = plan->large_scale.sectors[serving->sector].rb_noise_dbm;
  return (UplinkBudget){to_db(single_rb_mw), to_db(power_per_rb_mw(control, single_rb_mw, rbs) * (float)rbs),
                        noise_dbm, to_db(single_rb_mw) - loss_db - noise_dbm, rbs};
}

// In an uplink job the aggressors have no part in the downlink's interference.
static void add_interference(TracedLink *link, const Explanation *it) {
  const LargeScale *model = &it->plan->large_scale;
  const Sector *sector = &model->sectors[link->sector];
  float activity = model->uplink && !link->budget.may_serve ? 0.0f : sector->activity;
  if (activity > 0)
    link->interference_share =
        activity * over_noise(link->budget.received_dbm, model->noise_dbm) / it->attachment.interference;
  link->uplink_inr_db = it->uplink.rb_power_dbm - link->budget.coupling_loss_db - link->budget.isolation_db -
                        sector->rb_noise_dbm;
}

bool explain_ue(Explanation *it, const RunPlan *plan, int drop, int ue, Error *error) {
  const LargeScale *model = &plan->large_scale;
  if (ue < 0 || (uint32_t)ue >= plan->network->ues)
    return refuse(error, "explain needs --ue with a number from 0 to %u.", plan->network->ues - 1);
  if ((uint32_t)drop >= plan->spec.drops)
    return refuse(error, "--drop is %d, but must be from 0 to %u.", drop, plan->spec.drops - 1);
  TracedLink *links = allocate(model->sector_count, sizeof *links, error);
  if (!links)
    return false;
  DroppedUe dropped = drop_ue(model, (uint32_t)drop, (uint32_t)ue);
  LinkWalk walk = start_walk();
  while (next_link(model, &dropped, &walk))
    links[walk.sector] = (TracedLink){.sector = walk.sector, .path = walk.path, .budget = walk.budget};
  TracedLink serving = links[walk.best.sector]; // an aggressor may be stronger
  links[walk.best.sector] = links[0];
  links[0] = serving;
  qsort(links + 1, model->sector_count - 1, sizeof *links, stronger_first);
  *it = (Explanation){plan,
                      (uint32_t)drop,
                      (uint32_t)ue,
                      dropped.ue,
                      walk.best,
                      serving.budget.received_dbm - sir_db(&walk.best),
                      uplink_budget(plan, &serving),
                      .shown = min_u32(model->sector_count, COUNT_OF(it->links))};
  for (size_t i = 0; i < it->shown; i++) {
    it->links[i] = links[i];
    add_interference(&it->links[i], it);
  }
  free(links);
  return true;
}
