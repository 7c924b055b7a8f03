// The interface between the host code, which is C, and the kernels.
#pragma once

#include "cuda/cluster_launch.h"
#include "cuda/layout.h"
#include "cuda/tables.h"
#include "drop/search_visit.h"
#include "interfere/coexistence_phases.h"
#include "interfere/uplink.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  InterferenceStep step;
  SharedLayout layout;
  const uint2 *process; // halves: the value plus TAP_BIAS, then the slope
  const uint4 *phasors; // layout.phasor_bytes for each column tile
} KernelArgs;

// A kernel is compiled for each. The last has powers too, and so little work that its lanes run side by side.
typedef enum { FULL_LOAD, RB_POWERS, FEW_ITEMS, KERNEL_FORMS } KernelForm;

typedef struct GpuKernel GpuKernel;
struct GpuKernel {
  const char *name;
  int min_architecture;
  uint32_t modulo;
  SharedNeeds needs;
  const void *(*function)(const SharedLayout *layout, KernelForm form);
  // `resident_blocks` is how many the whole device runs at once.
  cudaError_t (*launch)(const KernelArgs *args, uint32_t resident_blocks, const Launch *launch);
  // Replaces the sums of each case in device memory with the kernel's own product. NULL without tensor cores.
  cudaError_t (*multiply)(ProductCase *cases, uint32_t count, cudaStream_t stream);
  const ClusterVariant *clusters;
};

extern const GpuKernel lean_kernel, heavy_kernel, tensor_kernel;

cudaError_t launch_drop(const TappedDropStep *step, cudaStream_t stream);
cudaError_t launch_terrain(const DropStep *step, cudaStream_t stream);
cudaError_t launch_map(const DropStep *step, cudaStream_t stream);
cudaError_t launch_matrix(const DropStep *step, const Launch *launch);
cudaError_t launch_aggressor_energy(const AggressorStep *step, cudaStream_t stream);

cudaError_t launch_keep_links(const SearchStep *step, const DropStep *drop, cudaStream_t stream);
cudaError_t launch_search_phase(const SearchStep *step, SearchPhase phase, cudaStream_t stream);
cudaError_t launch_visit(const SearchStep *step, cudaStream_t stream);

cudaError_t launch_coexistence(const CoexistenceStep *step, CoexistencePhase phase, cudaStream_t stream);

cudaError_t launch_phase(const MacStep *step, Phase phase, const Launch *launch);
cudaError_t launch_receive_and_schedule(const MacStep *ending, const MacStep *next, const Launch *launch);
cudaError_t launch_uplink(const UplinkStep *step, const uint2 *process, const Launch *launch);

// Runs multiply-adds at full rate, and says how many.
cudaError_t launch_fma_spin(int multiprocessors, cudaStream_t stream, double *operations);

#ifdef __cplusplus
}
#endif
