// The register-heavy kernel: a thread keeps one link's taps and its UE's accumulators in register
// arrays, whose indices are all known at compile time. Shared memory serves only the tables.
#include "cuda/resident.cuh"

namespace {

// A tile is done in two halves by one copy of the unrolled code.
constexpr int HALF_PAIRS = TILE_PAIRS / 2, HALF_COLUMNS = 2 * HALF_PAIRS;
constexpr int PAIR_UNROLL = TECHNIQUES.pair_unroll, HALF_UNROLL = TECHNIQUES.half_unroll;
constexpr bool IN_REGISTERS = TECHNIQUES.accumulate_in_registers;
constexpr uint32_t SUM_SETS = RESIDENT_SUM_SETS + (IN_REGISTERS ? 0 : LANES * MODULO);

template <bool SHARED_PROCESS> class HeavySums {
public:
  DEVICE explicit HeavySums(const KernelArgs &args) : args(args) {}

  static DEVICE uint32_t index(uint32_t column, uint32_t ue) { return column * TILE_UES + ue; }

  DEVICE void add_row(const LinkRow *row, uint32_t slot) {
    const Fading &fading = args.step.fading;
    Link link = load_link(row, threadIdx.x);
    Complex ray = link_ray(&fading, link, slot);
    uint32_t place = link_place(&fading, link.offset, slot);
    __half2 fraction = fraction_halves(place);
    float2 taps[MAX_TAPS];
#pragma unroll
    for (int tap = 0; tap < MAX_TAPS; tap++)
      taps[tap] = __half22float2(
          read_tap<SHARED_PROCESS>(args, link.key, fading.multipliers[tap], tap_place(place, tap), fraction));

#pragma unroll HALF_UNROLL
    for (uint32_t half = 0; half < 2; half++) {
      if (half * HALF_COLUMNS < columns_in_tile(args))
        add_half(half, taps, ray, link.gain);
      swap_halves();
    }
  }

  template <bool ADD> DEVICE void write_to(float *tile) {
#pragma unroll
    for (int column = 0; column < TILE_COLUMNS; column++) {
      float &total = tile[index(column, threadIdx.x)];
      total = ADD ? total + sum(column) : sum(column);
    }
  }

  DEVICE void clear() {
#pragma unroll
    for (int column = 0; column < TILE_COLUMNS; column++)
      sum(column) = 0.0f;
  }

private:
  DEVICE float &sum(uint32_t column) {
    uint32_t set = RESIDENT_SUM_SETS + threadIdx.y + LANES * threadIdx.z;
    if constexpr (IN_REGISTERS)
      return registers[column];
    else
      return shared_at<float>(args.layout.sums)[set * TILE_SUMS + index(column, threadIdx.x)];
  }

  DEVICE void add_half(uint32_t half, const float2 (&taps)[MAX_TAPS], Complex ray, float gain) {
    const float4 *phasors = shared_at<float4>(args.layout.phasors) + half * HALF_PAIRS * TAP_STEPS;
#pragma unroll PAIR_UNROLL
    for (int pair = 0; pair < HALF_PAIRS; pair++) {
      PairSums sums = {ray.re, ray.im, 0.0f, 0.0f};
#pragma unroll
      for (int step = 0; step < TAP_STEPS; step++)
        add_two_taps(sums, taps[2 * step], taps[2 * step + 1], phasors[pair * TAP_STEPS + step]);
#pragma unroll
      for (int side = 0; side < 2; side++) {
        float &total = sum((IN_REGISTERS ? 0 : half * HALF_COLUMNS) + 2 * pair + side);
        total = fmaf(pair_power(sums, side), gain, total);
      }
    }
  }

  // Registers cannot be indexed by `half`, so the halves take turns in the first places.
  DEVICE void swap_halves() {
#pragma unroll
    for (int column = 0; IN_REGISTERS && column < HALF_COLUMNS; column++) {
      float first = registers[column];
      registers[column] = registers[HALF_COLUMNS + column];
      registers[HALF_COLUMNS + column] = first;
    }
  }

  const KernelArgs &args;
  float registers[TILE_COLUMNS];
};

template <bool SHARED_PROCESS>
__global__ void LAUNCH_BOUNDS(BLOCK_THREADS, 512 / BLOCK_THREADS)
    heavy(const __grid_constant__ KernelArgs args) {
  run_resident<HeavySums<SHARED_PROCESS>>(args);
}

const void *function(const SharedLayout *layout) {
  return reinterpret_cast<const void *>(layout->holds_process ? heavy<true> : heavy<false>);
}

cudaError_t launch(const KernelArgs *args, uint32_t resident_blocks, cudaStream_t stream) {
  return launch_resident(function(&args->layout), args, resident_blocks, stream);
}

} // namespace

const GpuKernel heavy_kernel = {"heavy",  75,    MODULO, {PHASORS_AS_FLOATS, 0, SUM_SETS, true},
                                function, launch};
