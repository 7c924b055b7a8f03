// A network made ready to run or to map: the plan of what is computed, and the outputs that are kept.
#pragma once

#include "drop/coexistence.h"
#include "results/output_spec.h"
#include "schedule/rules.h"

typedef struct LinkModel LinkModel;

// The tables that a backend reads, and what one pass over the drops computes from them.
typedef struct RunPlan {
  const Network *network;
  LargeScale large_scale;
  MacRules mac;
  const LinkModel *link_model;
  void *link_tables;
  OutputSpec spec;
  Coexistence coexistence;
  TddPattern patterns[2];       // of the network and of the second
  const struct RunPlan *uplink; // with TDD: that direction's tables. Its spec follows from this one's
} RunPlan;

typedef struct {
  RunPlan plan;             // with the aggressors' sectors and UEs
  OutputSpec output;        // without them
  OutputSpec baseline;      // of the second pass that a run with aggressors makes
  struct UplinkJob *uplink; // with TDD
} Job;

// The network must outlive the job. Free the job whatever the outcome.
typedef bool Planner(Job *job, const Network *network, const Callbacks *callbacks, Error *error);
Planner plan_run, plan_map;
// For engine/stepper.h: a run that its caller steps, and the cluster channel on every RB without a scheduler.
Planner plan_steps, plan_channels;
void job_free(Job *job);

// Another pass with the same tables.
static inline RunPlan plan_for(const RunPlan *plan, OutputSpec spec) {
  RunPlan pass = *plan;
  pass.spec = spec;
  return pass;
}

static inline RunPlan uplink_plan(const RunPlan *both) {
  return plan_for(both->uplink, uplink_spec(&both->spec));
}
