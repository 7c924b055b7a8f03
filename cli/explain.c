// sectorsim explain
#include "run/explain.h"
#include "cli/command.h"
#include "cli/explain_rays.h"

static void print_serving_link(const Explanation *it) {
  const TracedLink *link = &it->links[0];
  const Sector *sector = &it->plan->large_scale.sectors[link->sector];
  const char *name = it->plan->network->layout.sectors[link->sector].name;
  printf("Serving sector %u%s, %.1f m away, %s (probability %.3f)\n", link->sector,
         name ? textf(" (%s)", name).text : "", link->path.geometry.distance_2d_m,
         link->path.los ? "line of sight" : "no line of sight", link->path.los_probability);
  printf("    path loss         %8.2f dB\n", link->path.path_loss_db);
  printf("  + penetration loss  %8.2f dB\n", it->ue.penetration_loss_db);
  printf("  + shadowing         %8.2f dB\n", link->path.shadowing_db);
  printf("  + feeder loss       %8.2f dB\n", sector->feeder_loss_db);
  printf("  - antenna gain      %8.2f dB\n", link->budget.antenna_gain_db);
  printf("  = coupling loss     %8.2f dB%s\n\n", link->budget.coupling_loss_db,
         link->budget.coupling_loss_db == MAX_COUPLING_LOSS_DB ? " (the cap)" : "");
  printf("Downlink\n    transmit power    %8.2f dBm over %u RBs\n", sector->power_dbm, it->plan->spec.rbs);
  printf("    received power    %8.2f dBm\n", link->budget.received_dbm);
  if (sector->selection_bias_db != 0)
    printf("    selection bias    %8.2f dB, for attachment alone\n", sector->selection_bias_db);
  printf("    interference      %8.2f dBm at full load\n", it->interference_dbm);
  printf("    noise             %8.2f dBm\n", it->plan->large_scale.noise_dbm);
  printf("    SIR               %8.2f dB\n", sir_db(&it->attachment));
  printf("    geometry (SINR)   %8.2f dB\n", geometry_db(&it->attachment));
}

static void print_uplink(const Explanation *it) {
  const Scenario *scenario = &it->plan->network->scenario;
  const PowerControl *control = &it->plan->mac.power_control[OWN_NETWORK];
  UplinkBudget budget = it->uplink;
  float loss_db = it->links[0].budget.coupling_loss_db;
  printf("\nUplink, on one RB alone\n");
  printf("    P0                %8.2f dBm in 180 kHz\n", scenario->uplink.p0_dbm);
  float offset_db = it->plan->large_scale.sectors[it->links[0].sector].p0_offset_db;
  if (offset_db != 0)
    printf("  + sector's offset   %8.2f dB\n", offset_db);
  printf("  + RB width          %8.2f dB\n", control->rb_p0_dbm - scenario->uplink.p0_dbm);
  printf("  + alpha x loss      %8.2f dB\n", control->alpha * loss_db);
  printf("  = transmit power    %8.2f dBm, at most %g\n", budget.rb_power_dbm, scenario->ue.max_power_dbm);
  printf("  - coupling loss     %8.2f dB\n", loss_db);
  printf("  - noise             %8.2f dBm\n", budget.noise_dbm);
  printf("  = SNR               %8.2f dB\n", budget.snr_db);
  printf("  It gets up to %u RBs, on which it sends %.2f dBm in all.\n", budget.max_rbs, budget.power_dbm);
  if (it->shown > 1)
    printf("\nIts interference at those sectors, on one RB alone\n  sector  over noise dB\n");
  for (const TracedLink *link = it->links + 1; link < it->links + it->shown; link++)
    printf("  %6u %14.2f\n", link->sector, link->uplink_inr_db);
}

static void uplink_as_json(Json *json, const Explanation *it) {
  const Scenario *scenario = &it->plan->network->scenario;
  UplinkBudget budget = it->uplink;
  json_object(json, "uplink");
  json_number(json, "p0_dbm", scenario->uplink.p0_dbm);
  json_number(json, "p0_offset_db", it->plan->large_scale.sectors[it->links[0].sector].p0_offset_db);
  json_number(json, "alpha", scenario->uplink.alpha);
  json_number(json, "rb_power_dbm", budget.rb_power_dbm);
  json_number(json, "max_power_dbm", scenario->ue.max_power_dbm);
  json_number(json, "max_rbs", budget.max_rbs);
  json_number(json, "power_dbm", budget.power_dbm);
  json_number(json, "noise_dbm", budget.noise_dbm);
  json_number(json, "snr_db", budget.snr_db);
  json_end(json);
}

static void print_text(const Explanation *it) {
  const Ue *ue = &it->ue;
  Origin origin = it->plan->network->layout.origin;
  printf("UE %u of drop %u at x = %.1f m, y = %.1f m, %.1f m high, %s\n\n", it->index, it->drop,
         origin.x_m + ue->position.x_m, origin.y_m + ue->position.y_m, ue->position.height_m,
         ue->behind_wall ? textf("%.1f m inside a %s-loss building", ue->indoor_distance_m,
                                 ue->high_loss ? "high" : "low")
                               .text
         : ue->in_car ? "in a car"
         : ue->indoor ? "indoors"
                      : "outdoors");
  print_serving_link(it);
  if (it->shown > 1)
    printf("\nStrongest interferers in the downlink\n  sector  distance m  LOS  path dB  shadow dB  antenna "
           "dB  coupling dB  "
           "received dBm  share\n");
  for (const TracedLink *link = it->links + 1; link < it->links + it->shown; link++)
    printf("  %6u %11.1f %4s %8.2f %10.2f %11.2f %12.2f %13.2f %5.1f%%\n", link->sector,
           link->path.geometry.distance_2d_m, link->path.los ? "yes" : "no", link->path.path_loss_db,
           link->path.shadowing_db, link->budget.antenna_gain_db, link->budget.coupling_loss_db,
           link->budget.received_dbm, 100 * link->interference_share);
  if (has(&it->plan->spec, HAS_AGGRESSORS))
    printf("  Sectors from %u on are aggressors, received less their ACIR; the interference counts their "
           "mean activity.\n",
           it->plan->network->layout.own_sectors);
  if (it->plan->mac.uplink)
    print_uplink(it);
  if (has(&it->plan->spec, HAS_CLUSTERS))
    print_rays(&it->rays);
}

static void link_as_json(Json *json, const char *name, const Explanation *it, const TracedLink *link) {
  const Sector *sector = &it->plan->large_scale.sectors[link->sector];
  json_object(json, name);
  json_number(json, "sector", link->sector);
  if (it->plan->network->layout.sectors[link->sector].name)
    json_text(json, "name", it->plan->network->layout.sectors[link->sector].name);
  json_number(json, "distance_2d_m", link->path.geometry.distance_2d_m);
  json_number(json, "distance_3d_m", link->path.geometry.distance_3d_m);
  json_flag(json, "los", link->path.los);
  json_number(json, "los_probability", link->path.los_probability);
  json_number(json, "power_dbm", sector->power_dbm);
  json_number(json, "path_loss_db", link->path.path_loss_db);
  json_number(json, "penetration_loss_db", it->ue.penetration_loss_db);
  json_number(json, "shadowing_db", link->path.shadowing_db);
  json_number(json, "feeder_loss_db", sector->feeder_loss_db);
  json_number(json, "antenna_gain_db", link->budget.antenna_gain_db);
  json_number(json, "coupling_loss_db", link->budget.coupling_loss_db);
  json_number(json, "isolation_db", link->budget.isolation_db);
  json_number(json, "received_dbm", link->budget.received_dbm);
  if (it->plan->mac.uplink)
    json_number(json, "uplink_over_noise_db", link->uplink_inr_db);
  json_end(json);
}

static void print_json(const Explanation *it) {
  Json json = {0};
  json_object(&json, NULL);
  json_number(&json, "drop", it->drop);
  json_number(&json, "ue", it->index);
  json_number(&json, "x_m", it->plan->network->layout.origin.x_m + it->ue.position.x_m);
  json_number(&json, "y_m", it->plan->network->layout.origin.y_m + it->ue.position.y_m);
  json_number(&json, "height_m", it->ue.position.height_m);
  json_flag(&json, "indoor", it->ue.indoor);
  link_as_json(&json, "serving", it, &it->links[0]);
  json_array(&json, "interferers");
  for (size_t i = 1; i < it->shown; i++)
    link_as_json(&json, NULL, it, &it->links[i]);
  json_end(&json);
  json_number(&json, "noise_dbm", it->plan->large_scale.noise_dbm);
  json_number(&json, "interference_dbm", it->interference_dbm);
  json_number(&json, "geometry_db", geometry_db(&it->attachment));
  json_number(&json, "sir_db", sir_db(&it->attachment));
  if (it->plan->mac.uplink)
    uplink_as_json(&json, it);
  if (has(&it->plan->spec, HAS_CLUSTERS))
    rays_as_json(&json, &it->rays);
  json_end(&json);
}

static bool explain(const Arguments *arguments, sectorsim *simulator, Error *error) {
  Run run;
  Explanation it;
  bool done = load_and_plan(&run, &simulator->source, plan_run, &simulator->context.callbacks, error) &&
              explain_ue(&it, &run.job.plan, arguments->drop, arguments->ue, error);
  if (done)
    (arguments->json ? print_json : print_text)(&it);
  run_free(&run);
  return done;
}

const Command explain_command = {.name = "explain",
                                 .usage = "[CONFIG] --ue N [--drop D]",
                                 .summary =
                                     "Show one UE's link budget, term by term, and its strongest interferers",
                                 .options = OPTION_UE | OPTION_SET | OPTION_BACKEND,
                                 .max_operands = 1,
                                 .execute = explain};
