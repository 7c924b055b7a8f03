// Uplink interference. The transmitter changes from RB to RB, so RBs cannot share a link's taps: four
// threads, one a lane, take one RB of one receiving sector, and keep that RB's phasors in registers.
#include "cuda/common.cuh"

namespace {

constexpr uint32_t THREADS = 512;

template <bool SHARED_PROCESS>
DEVICE float sum_lane(const UplinkStep &step, const ProcessTable &process, uint32_t drop, uint32_t receiver,
                      uint32_t rb) {
  const Fading &fading = step.fading;
  uint32_t column = column_of_rb(rb, step.rbs), slot = step.batch.first_slot;
  float2 phasors[MAX_TAPS];
#pragma unroll
  for (int tap = 0; tap < MAX_TAPS; tap++) {
    short2 phasor = __ldg(reinterpret_cast<const short2 *>(fading.phasors) + column / 2 * MAX_TAPS + tap);
    phasors[tap] = make_float2(phasor.x, phasor.y);
  }

  float sum = 0.0f;
  for (uint32_t sector = first_sender(&step, receiver, threadIdx.x % LANES), next; sector < step.sector_count;
       sector = next) {
    next = next_sender(&step, drop, sector);
    Grant grant = sector_grants(&step, drop, sector)[rb];
    if (grant.local_ue < 0 || leaks_in_steps(step.stepped, sector, receiver))
      continue;
    Link link = load_link(uplink_link(&step, drop, grant.ue, receiver));
    uint32_t place = link_place(&fading, link.offset, slot);
    __half2 fraction = fraction_halves(place);
    PairSums sums = start_sums(read_ray(fading, link, slot));
#pragma unroll
    for (int tap = 0; tap < MAX_TAPS; tap++) {
      __half2 value = read_tap<SHARED_PROCESS>(process, link.key, fading.multipliers[tap],
                                               tap_place(place, tap), fraction);
      add_tap(sums, __half22float2(value), phasors[tap].x, phasors[tap].y);
    }
    sum = fmaf(pair_power(sums, column % 2), link.gain * grant.power, sum);
  }
  return sum;
}

template <bool SHARED_PROCESS>
__global__ void __launch_bounds__(THREADS, 1)
    uplink(const __grid_constant__ UplinkStep step, const ProcessTable process) {
  if (SHARED_PROCESS) {
    stage_process<THREADS>(process, threadIdx.x);
    __syncthreads();
  }
  const size_t count = size_t(step.batch.drops) * step.sector_count * step.rbs;
  for (size_t first = size_t(blockIdx.x) * (THREADS / LANES); first < count;
       first += gridDim.x * (THREADS / LANES)) {
    size_t at = first + threadIdx.x / LANES;
    uint32_t cell = uint32_t(at / step.rbs);
    float lane = at < count ? sum_lane<SHARED_PROCESS>(step, process, cell / step.sector_count,
                                                       cell % step.sector_count, uint32_t(at % step.rbs))
                            : 0.0f;
    auto from = [lane](int source) { return __shfl_sync(~0u, lane, source, LANES); };
    float total = add_lanes(from(0), from(1), from(2), from(3));
    if (at < count && threadIdx.x % LANES == 0)
      step.interference[at] = total;
  }
}

__global__ void aggressor_energy(const __grid_constant__ AggressorStep step, size_t cells) {
  size_t cell = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (cell < cells)
    sum_aggressor_energy(&step, cell);
}

} // namespace

cudaError_t launch_aggressor_energy(const AggressorStep *step, cudaStream_t stream) {
  size_t cells = size_t(step->uplink.batch.drops) * step->uplink.sector_count;
  aggressor_energy<<<uint32_t((cells + 63) / 64), 64, 0, stream>>>(*step, cells);
  return cudaGetLastError();
}

cudaError_t launch_uplink(const UplinkStep *step, const KernelArgs *args, int multiprocessors,
                          cudaStream_t stream) {
  size_t blocks =
      (size_t(step->batch.drops) * step->sector_count * step->rbs * LANES + THREADS - 1) / THREADS;
  bool shared = args->layout.limit_bytes >= PROCESS_BYTES;
  auto kernel = shared ? uplink<true> : uplink<false>;
  cudaError_t outcome =
      cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared ? PROCESS_BYTES : 0);
  kernel<<<uint32_t(min(blocks, size_t(multiprocessors))), THREADS, shared ? PROCESS_BYTES : 0, stream>>>(
      *step, {args->process, 0});
  return outcome != cudaSuccess ? outcome : cudaGetLastError();
}
