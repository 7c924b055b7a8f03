// The tensor kernel: as heavy, with the tap-to-RB product on tensor cores. Its operands are whole
// numbers that halves hold exactly, and its sums stay below 2^24, so it rounds nothing.
//
// A product's rows are the real and imaginary taps of 8 links, and its columns the cosines and sines of
// 4 pairs, which stay in registers. Thread 4g + c works for some of UEs 4g to 4g + 3: it draws taps c,
// c + 4, ... of each, and receives the PairSums of pairs c, c + 4, ... of each.
#include "cuda/resident.cuh"

#include <algorithm>

namespace {

constexpr uint32_t MOST_GROUPS = 9, GROUP_COLUMNS = 2 * GROUP_PAIRS;
constexpr uint32_t COMMON_GROUPS = 7; // holds 50 to 52 RBs, and their multiples

// Two taps to a word.
struct TapWords {
  uint32_t re[GROUP_WORDS], im[GROUP_WORDS];
};

// 24 taps take one product of 16 and one of 8.
DEVICE PairSums multiply(const TapWords &taps, const uint32_t (&phasors)[GROUP_WORDS], PairSums sums) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sums.re_cos), "+f"(sums.re_sin), "+f"(sums.im_cos), "+f"(sums.im_sin)
      : "r"(taps.re[0]), "r"(taps.im[0]), "r"(taps.re[1]), "r"(taps.im[1]), "r"(phasors[0]), "r"(phasors[1]));
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+f"(sums.re_cos), "+f"(sums.re_sin), "+f"(sums.im_cos), "+f"(sums.im_sin)
      : "r"(taps.re[2]), "r"(taps.im[2]), "r"(phasors[2]));
#else
  __trap(); // the host first checks what this was compiled for
#endif
  return sums;
}

DEVICE uint32_t quarter() {
  return threadIdx.x % 4;
}

template <bool SHARED_PROCESS, KernelForm ITS_FORM, uint32_t GROUPS> class TensorSums {
public:
  static constexpr KernelForm FORM = ITS_FORM;
  // At the common width, two UEs would spill from sm_100 on, or with the process in global memory.
  static constexpr uint32_t UES =
      GROUPS <= COMMON_GROUPS - (ARCHITECTURE >= 100 || !SHARED_PROCESS) && FORM != FEW_ITEMS
          ? TECHNIQUES.ues_per_pass
          : 1;
  static constexpr uint32_t COLUMNS = 2 * GROUPS, PARTS = 4 / UES;

  DEVICE explicit TensorSums(const KernelArgs &args)
      : args(args), multiplier(args.step.fading.multipliers[quarter()]) {
#pragma unroll
    for (uint32_t i = 0; i < GROUPS * GROUP_WORDS; i++)
      phasors[i / GROUP_WORDS][i % GROUP_WORDS] =
          shared_at<uint32_t>(args.layout.phasors)[32 * i + threadIdx.x];
  }

  static DEVICE uint32_t first_ue(uint32_t part) {
    return fresh_thread_x() / 4 * 4 + part * UES;
  }
  static DEVICE uint32_t first_column() {
    return 2 * (fresh_thread_x() % 4);
  }
  static DEVICE uint32_t offset(uint32_t index) {
    return index / 2 * GROUP_COLUMNS + index % 2;
  }

  DEVICE float &at(uint32_t ue, uint32_t index) {
    return sums[ue][index];
  }

  // A UE's next link loads as soon as the taps of this one are drawn.
  DEVICE void add_rows(Rows rows, uint32_t slot) {
    Link links[UES];
#pragma unroll
    for (uint32_t ue = 0; ue < UES; ue++)
      links[ue] = load_link(rows.links + ue);
#pragma unroll 1
    do {
      rows.links += LANES * TILE_UES;
      rows.count--;
      if (FORM != FULL_LOAD && rows.count > 1)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(rows.links + LANES * TILE_UES));
#pragma unroll
      for (uint32_t ue = 0; ue < UES; ue++) {
        Link link = links[ue];
        // With its zeros: the compiler would rebuild constant ones for every product.
        PairSums ray = *link_ray(&args.step.fading, link, slot);
        TapWords taps = draw_taps(link, slot);
        if (rows.count)
          links[ue] = load_link(rows.links + ue);
        add_link(sums[ue], ray, taps, link.gain, rows.power);
      }
      rows.power += FORM == FULL_LOAD ? 0 : LANES * power_stride(args.step.rbs);
    } while (rows.count);
  }

private:
  DEVICE TapWords draw_taps(const Link &link, uint32_t slot) const {
    uint32_t place = tap_place(link_place(&args.step.fading, link.offset, slot), quarter());
    __half2 fraction = fraction_halves(place);
    const uint32_t key = link.key * multiplier, *multipliers = args.step.fading.multipliers;
    TapWords taps;
#pragma unroll
    for (int word = 0; word < GROUP_WORDS; word++) {
      __half2 first = read_tap<SHARED_PROCESS>(process_of(args), key, multipliers[8 * word], place, fraction);
      __half2 second =
          read_tap<SHARED_PROCESS>(process_of(args), key, multipliers[8 * word + 4], place, fraction);
      taps.re[word] = as_word(__lows2half2(first, second));
      taps.im[word] = as_word(__highs2half2(first, second));
    }
    return taps;
  }

  DEVICE void add_link(float (&own)[COLUMNS], PairSums ray, const TapWords &taps, float gain,
                       const float *power) const {
#pragma unroll
    for (uint32_t group = 0; group < GROUPS; group++) {
      float2 gains = pair_gains<FORM != FULL_LOAD>(gain, power, group * GROUP_PAIRS + quarter());
      PairSums pair = multiply(taps, phasors[group], ray);
#pragma unroll
      for (int side = 0; side < 2; side++)
        own[2 * group + side] = fmaf(pair_power(pair, side), side ? gains.y : gains.x, own[2 * group + side]);
    }
  }

  const KernelArgs &args;
  uint32_t multiplier, phasors[GROUPS][GROUP_WORDS];
  float sums[UES][COLUMNS];
};

template <bool SHARED_PROCESS, KernelForm FORM, uint32_t GROUPS>
__global__ void LAUNCH_BOUNDS(BLOCK_THREADS, 1) tensor(const __grid_constant__ KernelArgs args) {
  run_resident<TensorSums<SHARED_PROCESS, FORM, GROUPS>>(args);
}

// A warp for each case.
__global__ void multiply_cases(ProductCase *cases) {
  auto &thread = cases[blockIdx.x].threads[threadIdx.x];
  TapWords taps;
  uint32_t phasors[GROUP_WORDS];
  for (int word = 0; word < GROUP_WORDS; word++)
    taps.re[word] = thread.re[word], taps.im[word] = thread.im[word], phasors[word] = thread.phasors[word];
  thread.sums = multiply(taps, phasors, thread.sums);
}

cudaError_t launch_cases(ProductCase *cases, uint32_t count, cudaStream_t stream) {
  multiply_cases<<<count, 32, 0, stream>>>(cases);
  return cudaGetLastError();
}

// The first of these widths that holds the tile.
template <bool SHARED_PROCESS, KernelForm FORM, uint32_t GROUPS, uint32_t... WIDER>
const void *narrowest(const SharedLayout *layout) {
  if constexpr (sizeof...(WIDER) > 0)
    if (layout->tile_columns > GROUPS * GROUP_COLUMNS)
      return narrowest<SHARED_PROCESS, FORM, WIDER...>(layout);
  return reinterpret_cast<const void *>(tensor<SHARED_PROCESS, FORM, GROUPS>);
}

const void *function(const SharedLayout *layout, KernelForm form) {
  if (!layout->holds_process)
    return form == FULL_LOAD ? narrowest<false, FULL_LOAD, 4, COMMON_GROUPS, MOST_GROUPS>(layout)
                             : narrowest<false, RB_POWERS, 4, COMMON_GROUPS, MOST_GROUPS>(layout);
  return form == FULL_LOAD   ? narrowest<true, FULL_LOAD, 3, 4, 5, COMMON_GROUPS, MOST_GROUPS>(layout)
         : form == RB_POWERS ? narrowest<true, RB_POWERS, 4, COMMON_GROUPS, MOST_GROUPS>(layout)
                             : narrowest<true, FEW_ITEMS, COMMON_GROUPS, MOST_GROUPS>(layout);
}

cudaError_t launch(const KernelArgs *args, uint32_t resident_blocks, const Launch *where) {
  return launch_resident(function, 4, args, resident_blocks, where);
}

constexpr SharedNeeds NEEDS = {PHASORS_AS_FRAGMENTS,
                               MOST_GROUPS *GROUP_COLUMNS,
                               2,
                               0,
                               BLOCK_THREADS * 2 *
                                   std::max(MOST_GROUPS, COMMON_GROUPS *TECHNIQUES.ues_per_pass),
                               true};

} // namespace

const GpuKernel tensor_kernel = {"tensor", 80,     MODULO,       NEEDS,
                                 function, launch, launch_cases, &tensor_clusters};
