// A scenario made ready to run: its network laid out and its tables built.
#ifndef SECTORSIM_ENGINE_JOB_H
#define SECTORSIM_ENGINE_JOB_H

#include "config/scenario.h"
#include "drop/drop.h"

#include "interfere/fading_tables.h"
#include "network/layout.h"
#include "schedule/build_rules.h"

typedef struct Job {
  Scenario scenario;

  uint32_t drops, slots, ues, sectors, rbs;
  double rb_hz, slot_s;
  Layout layout;
  LargeScale large_scale;
  Fading fading;
  MacRules mac;
  bool has_matrix, is_map, has_aggressors;
  // The same with the aggressors' sectors and UEs, or NULL. It shares this job's tables.
  struct Job *joint;
  MapRules map;
} Job;

// Free the job whatever the outcome.
bool job_load(Job *job, const ConfigSource *source, Error *error);
void job_free(Job *job);

static inline const Job *joint_job(const Job *job) {
  return job->joint ? job->joint : job;
}

// With the warm-up.
static inline uint32_t simulated_slots(const Job *job) {
  return job->mac.warmup_slots + job->slots;
}

// A sample is one link on one RB in one slot.
double job_samples(const Job *job);

// The text of scenario_print_fingerprint, which the caller frees; NULL on failure.
char *job_fingerprint(const Job *job, Error *error);

#endif
