// Queues the cluster channel's kernels.
#include "cuda/session.h"

static void check_launch(GpuSession *session, cudaError_t outcome, const char *doing) {
  if (outcome == LACKS_SHARED_MEMORY)
    error_set(&session->base.error, STATUS_BAD_INPUT,
              "the cluster channel needs more than %u bytes of shared memory a block",
              session->launch.shared_limit);
  gpu_check(session, outcome, doing);
}

static void run_drop(Session *session, const ClusterDropStep *step, DropPhase phase) {
  check_launch(gpu(session), launch_drop_phase(step, phase, &gpu(session)->launch),
               "launching the drop step");
}

static void run_slot(Session *session, const ClusterStep *step, SlotPhase phase) {
  check_launch(gpu(session), launch_slot_phase(step, phase, &gpu(session)->launch),
               "launching a slot's phase");
}

static void run_aside(Session *base, const ClusterStep *step, SlotPhase phase) {
  GpuSession *session = gpu(base);
  const char *doing = "launching a slot's phase";
  Launch aside = session->launch;
  aside.stream = session->aside;
  gpu_check(session, cudaEventRecord(session->forked, session->compute), doing);
  gpu_check(session, cudaStreamWaitEvent(session->aside, session->forked, 0), doing);
  check_launch(session, launch_slot_phase(step, phase, &aside), doing);
  gpu_check(session, cudaEventRecord(session->joined, session->aside), doing);
}

static void await_aside(Session *base) {
  GpuSession *session = gpu(base);
  gpu_check(session, cudaStreamWaitEvent(session->compute, session->joined, 0), "launching a slot's phase");
}

static void fade(Session *session, const FadeStep *step) {
  check_launch(gpu(session), gpu(session)->kernel->clusters->fade(step, &gpu(session)->launch),
               "launching the fading kernel");
}

static void apply_precoders(Session *session, const ClusterStep *step) {
  check_launch(gpu(session), gpu(session)->kernel->clusters->apply_precoders(step, &gpu(session)->launch),
               "launching the covariance kernel");
}

static bool fade_samples(Session *session, const FadeStep *fading, const ClusterStep *step) {
  const ClusterVariant *variant = gpu(session)->kernel->clusters;
  if (!variant->fade_samples || fading->shape.positions % 2)
    return false;
  check_launch(gpu(session), variant->fade_samples(fading, step, &gpu(session)->launch),
               "launching the fading kernel");
  return true;
}

const struct ClusterKernels gpu_cluster_kernels = {run_drop,     run_slot,  fade,       apply_precoders,
                                                   fade_samples, run_aside, await_aside};
