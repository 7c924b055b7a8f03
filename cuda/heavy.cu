// The register-heavy kernel: a thread keeps one link's taps and its UE's accumulators in register
// arrays, whose indices are all known at compile time. Shared memory holds the tables and the finished lanes.
#include "cuda/resident.cuh"

namespace {

constexpr int PAIRS = TECHNIQUES.tile_pairs,
              PAIR_UNROLL = TECHNIQUES.accumulators == Memory::LOCAL ? 1 : PAIRS;
constexpr bool IN_REGISTERS = TECHNIQUES.accumulators != Memory::SHARED;

template <bool SHARED_PROCESS, KernelForm ITS_FORM> class HeavySums {
public:
  static constexpr KernelForm FORM = ITS_FORM;
  static constexpr uint32_t UES = 1, COLUMNS = 2 * PAIRS, PARTS = 1;

  DEVICE explicit HeavySums(const KernelArgs &args) : args(args) {}

  static DEVICE uint32_t first_ue(uint32_t) { return threadIdx.x; }
  static DEVICE uint32_t first_column() { return 0; }
  static DEVICE uint32_t offset(uint32_t index) { return index; }

  DEVICE float &at(uint32_t, uint32_t index) {
    if constexpr (IN_REGISTERS)
      return registers[index];
    else
      return shared_sums<HeavySums>(args, WARPS + threadIdx.y + LANES * threadIdx.z)[32 * index];
  }

  // The next link loads as soon as the taps of this one are drawn.
  DEVICE void add_rows(Rows rows, uint32_t slot) {
    const Fading &fading = args.step.fading;
    Link link = load_link(rows.links);
#pragma unroll 1
    do {
      float2 ray = read_ray(fading, link, slot), taps[MAX_TAPS];
      float gain = link.gain;
      uint32_t place = link_place(&fading, link.offset, slot);
      __half2 fraction = fraction_halves(place);
#pragma unroll
      for (int tap = 0; tap < MAX_TAPS; tap++)
        taps[tap] = __half22float2(read_tap<SHARED_PROCESS>(
            process_of(args), link.key, fading.multipliers[tap], tap_place(place, tap), fraction));
      if (--rows.count)
        link = load_link(rows.links += LANES * TILE_UES);
      add_link(ray, taps, gain, rows.power);
      rows.power += FORM == FULL_LOAD ? 0 : LANES * power_stride(args.step.rbs);
    } while (rows.count);
  }

private:
  DEVICE void add_link(float2 ray, const float2 (&taps)[MAX_TAPS], float gain, const float *power) {
    const float4 *phasors = shared_at<float4>(args.layout.phasors);
    asm volatile("" ::
                     : "memory"); // or the compiler would load the phasors once for all links, and spill them
#pragma unroll PAIR_UNROLL
    for (int pair = 0; pair < PAIRS; pair++) {
      PairSums sums = start_sums(ray);
#pragma unroll
      for (int step = 0; step < TAP_STEPS; step++) {
        float4 two = phasors[pair * TAP_STEPS + step];
        add_tap(sums, taps[2 * step], two.x, two.y);
        add_tap(sums, taps[2 * step + 1], two.z, two.w);
      }
      float2 gains = pair_gains<FORM != FULL_LOAD>(gain, power, pair);
#pragma unroll
      for (int side = 0; side < 2; side++)
        at(0, 2 * pair + side) =
            fmaf(pair_power(sums, side), side ? gains.y : gains.x, at(0, 2 * pair + side));
    }
  }

  const KernelArgs &args;
  float registers[COLUMNS];
};

template <bool SHARED_PROCESS, KernelForm FORM>
__global__ void LAUNCH_BOUNDS(BLOCK_THREADS, 512 / BLOCK_THREADS)
    heavy(const __grid_constant__ KernelArgs args) {
  run_resident<HeavySums<SHARED_PROCESS, FORM>>(args);
}

const void *function(const SharedLayout *layout, KernelForm form) {
  constexpr void (*kernels[2][KERNEL_FORMS])(KernelArgs) = {
      {heavy<false, FULL_LOAD>, heavy<false, RB_POWERS>, heavy<false, RB_POWERS>},
      {heavy<true, FULL_LOAD>, heavy<true, RB_POWERS>, heavy<true, FEW_ITEMS>}};
  return reinterpret_cast<const void *>(kernels[layout->holds_process][form]);
}

cudaError_t launch(const KernelArgs *args, uint32_t resident_blocks, const Launch *where) {
  return launch_resident(function, 1, args, resident_blocks, where);
}

constexpr SharedNeeds NEEDS = {
    PHASORS_AS_FLOATS, 2 * PAIRS, 2, 0, (IN_REGISTERS ? 1 : 2) * BLOCK_THREADS * 2 * PAIRS, true};

} // namespace

const GpuKernel heavy_kernel = {"heavy", 75, MODULO, NEEDS, function, launch, nullptr, &heavy_clusters};
