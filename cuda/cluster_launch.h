// The interface between the host code and the kernels of the cluster channel.
#pragma once

#include "cuda/cluster_layout.h"
#include "cuda/launch.h"

#ifdef __cplusplus
extern "C" {
#endif

// The steps that each GPU backend does in its own way.
typedef struct {
  cudaError_t (*fade)(const FadeStep *step, const Launch *launch);
  cudaError_t (*apply_precoders)(const ClusterStep *step, const Launch *launch);
  // May be NULL. For an even number of positions.
  cudaError_t (*fade_samples)(const FadeStep *fading, const ClusterStep *step, const Launch *launch);
} ClusterVariant;

extern const ClusterVariant lean_clusters, heavy_clusters, tensor_clusters;

cudaError_t launch_drop_phase(const ClusterDropStep *step, DropPhase phase, const Launch *launch);
cudaError_t launch_slot_phase(const ClusterStep *step, SlotPhase phase, const Launch *launch);

#ifdef __cplusplus
}
#endif
