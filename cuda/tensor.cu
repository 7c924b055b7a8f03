// The tensor kernel: as heavy, with the tap-to-RB product on tensor cores. Its operands are whole
// numbers that halves hold exactly, and its sums stay below 2^24, so it rounds nothing.
//
// mma.m16n8k16 spreads a matrix over the warp. Thread 4g + c works for UEs 4g to 4g + 3; it draws taps
// c, c + 4, ... of each, and receives columns c, c + 4, ... of each.
#include "cuda/resident.cuh"

namespace {

constexpr int THREAD_UES = 4, THREAD_TAPS = MAX_TAPS / 4, GROUPS = TILE_COLUMNS / FRAGMENT_COLUMNS;

// H of two UEs in one column.
struct TwoResponses {
  Complex first, second;
};

// Adds 8 taps' products. Each UE's taps and the phasors are two words a thread.
DEVICE TwoResponses multiply_add(const uint32_t *first, const uint32_t *second, uint2 phasors,
                                 TwoResponses sum) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(sum.first.re), "+f"(sum.first.im), "+f"(sum.second.re), "+f"(sum.second.im)
      : "r"(first[0]), "r"(second[0]), "r"(first[1]), "r"(second[1]), "r"(phasors.x), "r"(phasors.y));
#else
  __trap(); // the host checks min_architecture first
#endif
  return sum;
}

template <class T> DEVICE void load_four(const T *source, T (&target)[THREAD_UES]) {
  uint4 words = __ldg(reinterpret_cast<const uint4 *>(source));
  memcpy(target, &words, sizeof words);
}

template <bool SHARED_PROCESS> class TensorSums {
public:
  DEVICE explicit TensorSums(const KernelArgs &args) : args(args) {
#pragma unroll
    for (int i = 0; i < THREAD_TAPS; i++)
      multipliers[i] = args.step.fading.multipliers[4 * i + quarter()];
  }

  // The exclusive or spreads the four columns that a warp writes at once over all banks.
  static DEVICE uint32_t index(uint32_t column, uint32_t ue) {
    return column * TILE_UES + (ue ^ (column % 4 * 8));
  }

  DEVICE void add_row(const LinkRow *row, uint32_t slot) {
    uint32_t keys[THREAD_UES], offsets[THREAD_UES], ray_steps[THREAD_UES], taps[THREAD_UES][THREAD_TAPS];
    float gains[THREAD_UES];
    Complex rays[THREAD_UES];
    load_four(row->key + first_ue(), keys);
    load_four(row->offset + first_ue(), offsets);
    load_four(row->ray_step + first_ue(), ray_steps);
    load_four(row->gain + first_ue(), gains);
#pragma unroll
    for (int ue = 0; ue < THREAD_UES; ue++) {
      rays[ue] = link_ray(&args.step.fading, Link{keys[ue], gains[ue], offsets[ue], ray_steps[ue]}, slot);
      uint32_t place = tap_place(link_place(&args.step.fading, offsets[ue], slot), quarter());
      __half2 fraction = fraction_halves(place);
#pragma unroll
      for (int i = 0; i < THREAD_TAPS; i++)
        taps[ue][i] = as_word(read_tap<SHARED_PROCESS>(args, keys[ue], multipliers[i], place, fraction));
    }

#pragma unroll
    for (int group = 0; group < GROUPS; group++) {
      // Narrow tiles leave early, at a few points only: each one is a fence to the instruction scheduler.
      if ((group == 7 || group == 10) && group * FRAGMENT_COLUMNS >= columns_in_tile(args))
        break;
      add_group(group, taps, rays, gains);
    }
  }

  template <bool ADD> DEVICE void write_to(float *tile) {
#pragma unroll
    for (int group = 0; group < GROUPS; group++) {
      float4 &total = *reinterpret_cast<float4 *>(tile + index(quarter(), first_ue()) + index(4 * group, 0));
      const float *own = sums[group];
      total = ADD ? make_float4(total.x + own[0], total.y + own[1], total.z + own[2], total.w + own[3])
                  : make_float4(own[0], own[1], own[2], own[3]);
    }
  }

  DEVICE void clear() {
#pragma unroll
    for (int i = 0; i < GROUPS * THREAD_UES; i++)
      sums[i / THREAD_UES][i % THREAD_UES] = 0.0f;
  }

private:
  static DEVICE uint32_t quarter() {
    return threadIdx.x % 4;
  }
  static DEVICE uint32_t first_ue() {
    return threadIdx.x / 4 * THREAD_UES;
  }

  DEVICE void add_group(int group, const uint32_t (&taps)[THREAD_UES][THREAD_TAPS],
                        const Complex (&rays)[THREAD_UES], const float (&gains)[THREAD_UES]) {
    const uint32_t *fragments = shared_at<uint32_t>(args.layout.phasors) + group * FRAGMENT_WORDS * 32;
    uint4 early = reinterpret_cast<const uint4 *>(fragments)[threadIdx.x];
    uint2 late = reinterpret_cast<const uint2 *>(fragments + 4 * 32)[threadIdx.x];
#pragma unroll
    for (int ue = 0; ue < THREAD_UES; ue += 2) {
      TwoResponses h = {rays[ue], rays[ue + 1]};
      h = multiply_add(taps[ue], taps[ue + 1], make_uint2(early.x, early.y), h);
      h = multiply_add(taps[ue] + 2, taps[ue + 1] + 2, make_uint2(early.z, early.w), h);
      h = multiply_add(taps[ue] + 4, taps[ue + 1] + 4, late, h);
      sums[group][ue] = fmaf(squared_norm(h.first.re, h.first.im), gains[ue], sums[group][ue]);
      sums[group][ue + 1] = fmaf(squared_norm(h.second.re, h.second.im), gains[ue + 1], sums[group][ue + 1]);
    }
  }

  const KernelArgs &args;
  uint32_t multipliers[THREAD_TAPS];
  float sums[GROUPS][THREAD_UES];
};

template <bool SHARED_PROCESS>
__global__ void LAUNCH_BOUNDS(BLOCK_THREADS, 512 / BLOCK_THREADS)
    tensor(const __grid_constant__ KernelArgs args) {
  run_resident<TensorSums<SHARED_PROCESS>>(args);
}

const void *function(const SharedLayout *layout) {
  return reinterpret_cast<const void *>(layout->holds_process ? tensor<true> : tensor<false>);
}

cudaError_t launch(const KernelArgs *args, uint32_t resident_blocks, cudaStream_t stream) {
  return launch_resident(function(&args->layout), args, resident_blocks, stream);
}

} // namespace

const GpuKernel tensor_kernel = {"tensor", 80,    MODULO, {PHASORS_AS_FRAGMENTS, 0, RESIDENT_SUM_SETS, true},
                                 function, launch};
