// The kernels that a backend needs for the cluster channel.
#pragma once

#include "engine/backend.h"
#include "interfere/cluster_slot.h"

struct ClusterKernels {
  void (*run_drop_phase)(Session *session, const ClusterDropStep *step, DropPhase phase);
  void (*run_slot_phase)(Session *session, const ClusterStep *step, SlotPhase phase);
  void (*fade)(Session *session, const FadeStep *step);
  // The downlink's products H W. They give the covariance of each UE that has a grant or is to report, and
  // for those with a grant their own sector's layers.
  void (*apply_precoders)(Session *session, const ClusterStep *step);
  // May be NULL. Fades straight into the step's samples, or returns false and leaves that to SLOT_EXPORT.
  bool (*fade_samples)(Session *session, const FadeStep *fading, const ClusterStep *step);
  // May both be NULL. The first runs a phase beside the steps that follow it, up to the second.
  void (*run_phase_aside)(Session *session, const ClusterStep *step, SlotPhase phase);
  void (*await_aside)(Session *session);
};
