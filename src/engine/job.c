#include "engine/job.h"

#include "drop/large_scale.h"
#include "drop/matrix.h"
#include "network/aggressors.h"
#include "network/carrier.h"
#include "network/lists.h"

#include <stdlib.h>

// Far above real use, and low enough that no size or count overflows 64 bits.
#define MAX_RESULT_ROWS 1e11
#define MAX_JOB_SAMPLES 1e18

static bool count_work(Job *job, Error *error) {
  const Scenario *scenario = &job->scenario;
  job->drops = (uint32_t)scenario->drops;
  job->slots = (uint32_t)scenario->slots;
  job->sectors = job->layout.own_sectors;
  int64_t ues = scenario->ue.positions.count ? (int64_t)scenario->ue.positions.count
                                             : scenario->ue.per_sector * job->sectors;
  if (ues > MAX_UES)
    return refuse_key(scenario, "ue.per_sector", error,
                      "must be from 1 to %u with %u sectors: a drop holds at most %d UEs.",
                      MAX_UES / job->sectors, job->sectors, MAX_UES);
  job->ues = (uint32_t)ues;
  double widest = fmax(job->ues, job->sectors);
  if (job->drops * widest > MAX_RESULT_ROWS)
    return refuse_key(scenario, "drops", error,
                      "must be from 1 to %.0f here: a job holds at most %g UEs or sectors over all drops.",
                      floor(MAX_RESULT_ROWS / widest), MAX_RESULT_ROWS);
  int64_t second_ues = scenario->second_network.layout == SECOND_NONE
                           ? 0
                           : scenario->second_network.ues_per_sector * job->sectors;
  if (second_ues > MAX_UES)
    return refuse_key(scenario, "second_network.ues_per_sector", error, "makes more than %d UEs in a drop.",
                      MAX_UES);
  // The job that is run holds the aggressors too. Without slots, a link counts as one sample.
  double links = (double)job->drops * ((double)(ues + second_ues) + (double)scenario->interferers.count) *
                 job->layout.sector_count;
  double samples = links * fmax((double)simulated_slots(job) * job->rbs, 1);
  if (samples > MAX_JOB_SAMPLES)
    return refuse_key(scenario, job->slots ? "slots" : "drops", error,
                      "makes %.3g samples (drops x slots x UEs x sectors x RBs%s); the limit is %g.", samples,
                      job->layout.sector_count > job->sectors ? ", with the aggressors" : "",
                      MAX_JOB_SAMPLES);
  return true;
}

static void empty_list(List *list) {
  free(list->items);
  *list = (List){0};
}

static bool import_lists(Scenario *scenario, Projection *projection, Error *error) {
  bool imported = true;
  if (scenario->layout.type == LAYOUT_FILE) {
    const char *text = scenario_read_file(scenario, scenario->layout.file, error);
    empty_list(&scenario->layout.sectors);
    imported = text && import_sectors(scenario, text, projection, error);
  }
  if (imported && scenario->ue.file) {
    const char *text = scenario_read_file(scenario, scenario->ue.file, error);
    empty_list(&scenario->ue.positions);
    imported = text && import_ues(scenario, text, projection, error);
  }
  if (imported) {
    warn_of_frequency(scenario);
    warn_of_idle_defaults(scenario);
  }
  return imported;
}

static void print_config(FILE *out, const void *scenario) {
  scenario_print(scenario, out);
}

static void print_fingerprint(FILE *out, const void *scenario) {
  scenario_print_fingerprint(scenario, out);
}

// Until now the world and the layout hold the aggressors; afterwards only the joint job's do.
static bool split_off_aggressors(Job *job, Error *error) {
  const Scenario *scenario = &job->scenario;
  Aggressors *aggressors = &job->large_scale.aggressors;
  int64_t second_ues =
      scenario->second_network.ues_per_sector * (aggressors->first_external - aggressors->first_sector);
  aggressors->first_ue = job->ues;
  aggressors->first_external_ue = job->ues + (uint32_t)second_ues;
  job->has_aggressors = job->layout.sector_count > job->sectors;
  if (!job->has_aggressors)
    return true;
  Job *joint = allocate(1, sizeof *joint, error);
  if (!joint)
    return false;
  *joint = *job;
  joint->sectors = joint->mac.sector_count = job->layout.sector_count;
  joint->ues = aggressors->first_external_ue + (uint32_t)scenario->interferers.count;
  joint->mac.scheduled |= job->slots && aggressors_vary(&job->large_scale, job->rbs);
  job->joint = joint;
  job->large_scale.sector_count = job->layout.sector_count = job->sectors;
  return true;
}

static bool build(Job *job, const ConfigSource *source, Error *error) {
  const Scenario *scenario = &job->scenario;
  Projection projection = {0};
  if (!scenario_load(&job->scenario, source, error) || !import_lists(&job->scenario, &projection, error) ||
      !count_resource_blocks(scenario, &job->rbs, error) ||
      !layout_build(&job->layout, scenario, projection, error) ||
      !mac_rules_build(&job->mac, scenario, job->layout.own_sectors, job->rbs, error) ||
      !count_work(job, error))
    return false;
  job->has_matrix = scenario->output.interference_matrix && job->sectors <= MAX_MATRIX_SECTORS;
  if (scenario->output.interference_matrix && !job->has_matrix)
    warn(
        "no interference matrix is kept for more than %d sectors; output.interference_matrix = false says so",
        MAX_MATRIX_SECTORS);
  job->rb_hz = rb_bandwidth_hz(&scenario->carrier);
  job->slot_s = slot_seconds(&scenario->carrier);
  return large_scale_build(&job->large_scale, scenario, &job->layout, job->rbs, error) &&
         fading_build(&job->fading, scenario, job->rbs, error) &&
         (scenario->inputs->config_text = print_to_text(print_config, scenario, error)) &&
         split_off_aggressors(job, error);
}

bool job_load(Job *job, const ConfigSource *source, Error *error) {
  *job = (Job){0};
  bool loaded = build(job, source, error);
  job->scenario.rerun = NULL;
  return loaded;
}

void job_free(Job *job) {
  mac_rules_free(&job->mac);
  fading_free(&job->fading);
  large_scale_free(&job->large_scale);
  layout_free(&job->layout);
  scenario_free(&job->scenario);

  free(job->joint);
}

double job_samples(const Job *job) {
  return (double)job->drops * simulated_slots(job) * job->ues * job->sectors * job->rbs;
}

char *job_fingerprint(const Job *job, Error *error) {
  return print_to_text(print_fingerprint, &job->scenario, error);
}
