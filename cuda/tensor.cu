// The tensor kernel: as heavy, with the tap-to-RB product on tensor cores. Its operands are whole
// numbers that halves hold exactly, and its sums stay below 2^24, so it rounds nothing.
//
// A product's rows are the real and imaginary taps of 8 links, and its columns the cosines and sines of
// 4 pairs, which stay in registers. Thread 4g + c works for UEs 4g to 4g + 3, a few in each pass: it draws
// taps c, c + 4, ... of each, and receives the PairSums of pairs c, c + 4, ... of each.
#include "cuda/resident.cuh"

namespace {

constexpr int WIDE_GROUPS = 7, NARROW_GROUPS = 4, GROUP_COLUMNS = 2 * GROUP_PAIRS;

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

template <bool SHARED_PROCESS, bool RB_POWERS, int GROUPS> class TensorSums {
public:
  static constexpr uint32_t COLUMNS = WIDE_GROUPS * GROUP_COLUMNS;

  // More UEs at once would spill registers; so would two with more to load, or on other architectures.
  static constexpr int THREAD_UES =
      SHARED_PROCESS && !RB_POWERS && ARCHITECTURE == 90 ? TECHNIQUES.ues_per_pass : 1;
  static constexpr uint32_t PASSES = 4 / THREAD_UES;
  static constexpr bool HAS_RB_POWERS = RB_POWERS;
  // Without powers, the block's other slots have usually brought the row in.
  static constexpr bool PREFETCHES = RB_POWERS;

  DEVICE explicit TensorSums(const KernelArgs &args)
      : args(args), multiplier(args.step.fading.multipliers[quarter()]) {
#pragma unroll
    for (int i = 0; i < GROUPS * GROUP_WORDS; i++)
      phasors[i / GROUP_WORDS][i % GROUP_WORDS] =
          shared_at<uint32_t>(args.layout.phasors)[32 * i + threadIdx.x];
  }

  // The padding spreads the four pairs that a warp writes at once over all banks.
  static DEVICE uint32_t index(uint32_t column, uint32_t ue) {
    return column * TILE_UES + column / 2 + ue;
  }

  DEVICE void add_row(const LinkRow *row, const float *power, uint32_t slot, uint32_t pass) {
#pragma unroll
    for (int ue = 0; ue < THREAD_UES; ue++) {
      Link link = load_link(row->to + first_ue(pass) + ue);
      // With its zeros: the compiler would rebuild constant ones for every product.
      PairSums ray = *link_ray(&args.step.fading, link, slot);
      TapWords taps = draw_taps(link, slot);
#pragma unroll
      for (int group = 0; group < GROUPS; group++) {
        PairSums pair = multiply(taps, phasors[group], ray);
        float2 gains = pair_gains<RB_POWERS>(link.gain, power, group * GROUP_PAIRS + quarter());
#pragma unroll
        for (int side = 0; side < 2; side++)
          sums[group][side][ue] =
              fmaf(pair_power(pair, side), side ? gains.y : gains.x, sums[group][side][ue]);
      }
    }
  }

  template <bool ADD> DEVICE void write_to(float *tile, uint32_t pass) {
#pragma unroll
    for (int column = 0; column < 2 * GROUPS; column++)
#pragma unroll
      for (int ue = 0; ue < THREAD_UES; ue++) {
        float &total =
            tile[index(2 * quarter(), first_ue(pass)) + index(column / 2 * GROUP_COLUMNS + column % 2, ue)];
        total = ADD ? total + sums[column / 2][column % 2][ue] : sums[column / 2][column % 2][ue];
      }
  }

  DEVICE void clear() {
    memset(sums, 0, sizeof sums);
  }

private:
  static DEVICE uint32_t quarter() {
    return threadIdx.x % 4;
  }
  static DEVICE uint32_t first_ue(uint32_t pass) {
    return threadIdx.x / 4 * 4 + pass * THREAD_UES;
  }

  DEVICE TapWords draw_taps(Link link, uint32_t slot) const {
    uint32_t place = tap_place(link_place(&args.step.fading, link.offset, slot), quarter());
    __half2 fraction = fraction_halves(place);
    const uint32_t key = link.key * multiplier, *multipliers = args.step.fading.multipliers;
    TapWords words;
#pragma unroll
    for (int word = 0; word < GROUP_WORDS; word++) {
      __half2 first = read_tap<SHARED_PROCESS>(process_of(args), key, multipliers[8 * word], place, fraction);
      __half2 second =
          read_tap<SHARED_PROCESS>(process_of(args), key, multipliers[8 * word + 4], place, fraction);
      words.re[word] = as_word(__lows2half2(first, second));
      words.im[word] = as_word(__highs2half2(first, second));
    }
    return words;
  }

  const KernelArgs &args;
  uint32_t multiplier, phasors[GROUPS][GROUP_WORDS];
  float sums[GROUPS][2][THREAD_UES];
};

template <bool SHARED_PROCESS, bool RB_POWERS, int GROUPS>
__global__ void LAUNCH_BOUNDS(BLOCK_THREADS, 512 / BLOCK_THREADS)
    tensor(const __grid_constant__ KernelArgs args) {
  run_resident<TensorSums<SHARED_PROCESS, RB_POWERS, GROUPS>>(args);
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

template <bool RB_POWERS> const void *function_for(const SharedLayout *layout) {
  bool shared = layout->holds_process;
  if (layout->tile_columns <= NARROW_GROUPS * GROUP_COLUMNS)
    return reinterpret_cast<const void *>(shared ? tensor<true, RB_POWERS, NARROW_GROUPS>
                                                 : tensor<false, RB_POWERS, NARROW_GROUPS>);
  return reinterpret_cast<const void *>(shared ? tensor<true, RB_POWERS, WIDE_GROUPS>
                                               : tensor<false, RB_POWERS, WIDE_GROUPS>);
}

const void *function(const SharedLayout *layout, bool rb_powers) {
  return rb_powers ? function_for<true>(layout) : function_for<false>(layout);
}

cudaError_t launch(const KernelArgs *args, uint32_t resident_blocks, cudaStream_t stream) {
  return launch_resident(function(&args->layout, args->step.power), args, resident_blocks, stream);
}

constexpr SharedNeeds NEEDS = {
    PHASORS_AS_FRAGMENTS, WIDE_GROUPS *GROUP_COLUMNS, 2, 0, RESIDENT_SUM_SETS, true};

} // namespace

const GpuKernel tensor_kernel = {"tensor", 80,     MODULO,       NEEDS,
                                 function, launch, launch_cases, &tensor_clusters};
