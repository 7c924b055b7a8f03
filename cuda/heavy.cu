// The register-heavy kernel: a thread keeps one link's taps and its UE's accumulators in register
// arrays, whose indices are all known at compile time. Shared memory serves only the tables.
#include "cuda/resident.cuh"

namespace {

constexpr int PAIRS = TECHNIQUES.tile_pairs, PAIR_UNROLL = TECHNIQUES.constant_indices ? PAIRS : 1;
constexpr bool IN_REGISTERS = TECHNIQUES.accumulate_in_registers;
constexpr uint32_t SUM_SETS = RESIDENT_SUM_SETS + (IN_REGISTERS ? 0 : LANES * MODULO);

template <bool SHARED_PROCESS, bool RB_POWERS> class HeavySums {
public:
  static constexpr uint32_t COLUMNS = 2 * PAIRS, PASSES = 1;
  static constexpr bool HAS_RB_POWERS = RB_POWERS;
  static constexpr bool PREFETCHES = !RB_POWERS || ARCHITECTURE < 100; // there its address would spill

  DEVICE explicit HeavySums(const KernelArgs &args) : args(args) {}

  static DEVICE uint32_t index(uint32_t column, uint32_t ue) { return column * TILE_UES + ue; }

  DEVICE void add_row(const LinkRow *row, const float *power, uint32_t slot, uint32_t) {
    const Fading &fading = args.step.fading;
    Link link = load_link(row->to + threadIdx.x);
    float2 ray = read_ray(fading, link, slot);
    uint32_t place = link_place(&fading, link.offset, slot);
    __half2 fraction = fraction_halves(place);
    float2 taps[MAX_TAPS];
#pragma unroll
    for (int tap = 0; tap < MAX_TAPS; tap++)
      taps[tap] = __half22float2(read_tap<SHARED_PROCESS>(process_of(args), link.key, fading.multipliers[tap],
                                                          tap_place(place, tap), fraction));

    const float4 *phasors = shared_at<float4>(args.layout.phasors);
#pragma unroll PAIR_UNROLL
    for (int pair = 0; pair < PAIRS; pair++) {
      PairSums sums = start_sums(ray);
#pragma unroll
      for (int step = 0; step < TAP_STEPS; step++)
        add_two_taps(sums, taps[2 * step], taps[2 * step + 1], phasors[pair * TAP_STEPS + step]);
      float2 gains = pair_gains<RB_POWERS>(link.gain, power, pair);
#pragma unroll
      for (int side = 0; side < 2; side++)
        sum(2 * pair + side) = fmaf(pair_power(sums, side), side ? gains.y : gains.x, sum(2 * pair + side));
    }
  }

  template <bool ADD> DEVICE void write_to(float *tile, uint32_t) {
#pragma unroll
    for (uint32_t column = 0; column < COLUMNS; column++) {
      float &total = tile[index(column, threadIdx.x)];
      total = ADD ? total + sum(column) : sum(column);
    }
  }

  DEVICE void clear() {
#pragma unroll
    for (uint32_t column = 0; column < COLUMNS; column++)
      sum(column) = 0.0f;
  }

private:
  DEVICE float &sum(uint32_t column) {
    uint32_t set = RESIDENT_SUM_SETS + threadIdx.y + LANES * threadIdx.z;
    if constexpr (IN_REGISTERS)
      return registers[column];
    else
      return shared_at<float>(args.layout.sums)[set * COLUMNS * SUMS_PER_COLUMN + index(column, threadIdx.x)];
  }

  const KernelArgs &args;
  float registers[COLUMNS];
};

template <bool SHARED_PROCESS, bool RB_POWERS>
__global__ void LAUNCH_BOUNDS(BLOCK_THREADS, 512 / BLOCK_THREADS)
    heavy(const __grid_constant__ KernelArgs args) {
  run_resident<HeavySums<SHARED_PROCESS, RB_POWERS>>(args);
}

template <bool RB_POWERS> const void *function_for(const SharedLayout *layout) {
  return reinterpret_cast<const void *>(layout->holds_process ? heavy<true, RB_POWERS>
                                                              : heavy<false, RB_POWERS>);
}

const void *function(const SharedLayout *layout, bool rb_powers) {
  return rb_powers ? function_for<true>(layout) : function_for<false>(layout);
}

cudaError_t launch(const KernelArgs *args, uint32_t resident_blocks, cudaStream_t stream) {

  return launch_resident(function(&args->layout, args->step.power), args, resident_blocks, stream);
}

} // namespace

const GpuKernel heavy_kernel = {
    "heavy",  75,     MODULO,  {PHASORS_AS_FLOATS, 2 * PAIRS, 2, 0, SUM_SETS, true},
    function, launch, nullptr, &heavy_clusters};
