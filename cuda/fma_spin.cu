// The float32 ceiling that `bench` holds the kernels against.
#include "cuda/kernel.h"

namespace {

constexpr int THREADS = 512, BLOCKS_PER_SM = 64, CHAINS = 16, ROUNDS = 8192;

__device__ float sink;

__global__ void fma_spin(float factor) {
  float chains[CHAINS], total = 0.0f;
  for (int i = 0; i < CHAINS; i++)
    chains[i] = float(threadIdx.x + i);
#pragma unroll 32
  for (int round = 0; round < ROUNDS; round++)
    for (float &chain : chains)
      chain = fmaf(chain, factor, 0.5f);
  for (float chain : chains)
    total += chain;
  if (total < 0.0f) // never, but the compiler cannot know
    sink = total;
}

} // namespace

cudaError_t launch_fma_spin(int multiprocessors, cudaStream_t stream, double *operations) {
  *operations = double(multiprocessors) * BLOCKS_PER_SM * THREADS * CHAINS * ROUNDS;
  fma_spin<<<multiprocessors * BLOCKS_PER_SM, THREADS, 0, stream>>>(0.999f);
  return cudaGetLastError();
}
