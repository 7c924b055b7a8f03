// For the register study: lean cut in two. One kernel writes SINR samples, and a second accounts for them.
#define STUDY_CHOICE account_in_kernel = false
#define lean_kernel first_kernel
#include "cuda/lean.cu"
#undef lean_kernel

namespace {

constexpr uint32_t SLOTS_AT_ONCE = 64;

// A warp for each receiver.
__global__ void account(const __grid_constant__ InterferenceStep step) {
  BitSums sums = {0, 0};
  for (uint32_t slot = 0; slot < step.batch.slots; slot++) {
    const float *samples = sinr_samples(&step, blockIdx.x * blockDim.y + threadIdx.y, slot);
    for (uint32_t rb = threadIdx.x; samples && rb < step.rbs; rb += warpSize)
      add_sample(&sums, &step.limits, samples[rb]);
  }
  Account<false>::add_bit_sums(step.bit_sums + blockIdx.x * blockDim.y + threadIdx.y, sums);
}

cudaError_t launch_both(const KernelArgs *args, const Launch *where) {
  cudaError_t outcome = launch(args, 0, where);
  account<<<batch_tiles(&args->step.batch) * TILE_UES / 4, dim3(32, 4), 0, where->stream>>>(args->step);
  return outcome != cudaSuccess ? outcome : cudaGetLastError();
}

cudaError_t launch_split(const KernelArgs *args, uint32_t, const Launch *where) {
  if (args->step.power)
    return launch(args, 0, where);
  if (args->step.sinr)
    return launch_both(args, where);
  // Kept until the program ends, so that allocating it is not timed.
  static float *scratch;
  static size_t scratch_bytes;
  const Batch &batch = args->step.batch;
  size_t bytes = sizeof(float) * batch.drops * batch.ues * SLOTS_AT_ONCE * args->step.rbs;
  cudaError_t outcome = cudaSuccess;
  if (bytes > scratch_bytes) {
    cudaFree(scratch);
    outcome = cudaMalloc(&scratch, scratch_bytes = bytes);
  }
  for (uint32_t done = 0; done < batch.slots && outcome == cudaSuccess; done += SLOTS_AT_ONCE) {
    KernelArgs part = *args;
    part.step.sinr = scratch;
    part.step.batch.first_slot += done;
    part.step.batch.slots = min_u32(SLOTS_AT_ONCE, batch.slots - done);
    outcome = launch_both(&part, where);
  }
  return outcome;
}

} // namespace

extern "C" const GpuKernel lean_kernel = {"lean",   75,           MODULO,  first_kernel.needs,
                                          function, launch_split, nullptr, &lean_clusters};
