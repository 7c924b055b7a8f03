// A link model turns a drop's links, and the powers that are sent, into SINR. It alone knows how its links
// are stored, and which kernels fade them.
#pragma once

#include "engine/runner.h"

// Of a scheduled slot. A caller that steps acts between them, and so does engine/coexistence_loop.c.
typedef enum {
  UP_TO_SCHEDULING = 1,
  OBSERVATION = 2,
  SCHEDULING = 4,
  MEASURING = 8,
  RECEIVING = 16,
  REPORTING = 32,
  FROM_SCHEDULING = SCHEDULING | MEASURING | RECEIVING | REPORTING
} SlotPart;

struct LinkModel {
  const char *name; // for messages
  bool (*runs_on)(const Kernels *kernels);
  // Its tables on the host, as plan->link_tables. `release` frees them, whatever the outcome.
  bool (*build)(RunPlan *plan, Error *error);
  void (*release)(void *tables);
  void (*describe)(const RunPlan *plan, OutputSpec *spec); // adds its own datasets and axes; may be NULL
  // The device memory for a batch's links, which the runner allocates as `links`.
  size_t (*link_bytes)(const RunPlan *plan, const Batch *batch);
  // Returns its tables as the device sees them, in host memory that the runner frees as `link_tables`.
  void *(*upload)(const Runner *runner, Error *error);

  // These queue work. The first attaches the UEs, fills in step->results and keeps the links.
  void (*drop)(const Runner *runner, const DropStep *step);
  // Slots in which every sector sends on every RB, into results->bit_sums and results->sinr.
  void (*interfere)(const Runner *runner, const Batch *batch, const Results *results);
  // A scheduled slot needs one of these two. The first measures it under the grants and powers in
  // step->state. The second queues whole SlotParts, for a model whose grants are more than an owner and a
  // power.
  void (*measure)(const Runner *runner, const MacStep *step, Measurement into);
  void (*slot)(const Runner *runner, const MacStep *step, const Results *results, unsigned parts,
               Feedback feedback);
  // After PHASE_FINISH: the counters that need the links.
  void (*finish)(const Runner *runner, const MacStep *step);
  // Shows the steps of coexistence what the MacState lacks: its own grants, and the uplink's mean gains.
  void (*share_state)(const Runner *runner, const Batch *batch, struct CoexistenceStep *step);
  double (*fma_per_sample)(const RunPlan *plan); // in plain float32, for `bench`
};

// A tapped delay line for each link, with one antenna port at each end.
extern const LinkModel tapped_model;
// Clusters of rays between panels, which also serves maps.
extern const LinkModel cluster_model;
// Large-scale gains alone. It keeps no links, and has only `runs_on` and `drop`.
extern const LinkModel map_model;
// ITU-R M.2101, with those two members too.
extern const LinkModel snapshot_model;
