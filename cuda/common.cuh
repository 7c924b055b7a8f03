// What the interference kernels share. A block is TILE_UES x LANES x MODULO threads, so y and z number its
// warps. blockIdx.z is the column tile.
#pragma once

#include "cuda/kernel.h"
#include "cuda/launch.cuh"
#include "cuda/tables.h"
#include "cuda/techniques.cuh"
#include "cuda/thread_index.cuh"

#include <cuda_fp16.h>

#ifdef __CUDA_ARCH__
[[maybe_unused]] constexpr int ARCHITECTURE = __CUDA_ARCH__ / 10;
#else
[[maybe_unused]] constexpr int ARCHITECTURE = 90;
#endif

constexpr int BLOCK_THREADS = TILE_UES * LANES * MODULO;
constexpr int TAP_STEPS = MAX_TAPS / 2; // one 16-byte load brings the phasors of two taps

extern __shared__ __align__(128) unsigned char shared_array[];

template <class T> DEVICE T *shared_at(uint32_t offset) {
  return reinterpret_cast<T *>(shared_array + offset);
}

DEVICE uint32_t thread_in_block() {
  return threadIdx.x + TILE_UES * (threadIdx.y + LANES * threadIdx.z);
}

// For a value that is the same throughout a warp. The shuffle proves so to the compiler, which then keeps
// it, and all that follows from it, in the warp's uniform registers instead of each thread's.
DEVICE uint32_t uniform_value(uint32_t value) {
  return TECHNIQUES.uniform_indices ? __shfl_sync(~0u, value, 0) : value;
}

DEVICE void stage_phasors(const KernelArgs &args) {
  uint32_t count = args.layout.phasor_bytes / sizeof(uint4);
#pragma unroll 1
  for (uint32_t i = thread_in_block(); i < count; i += BLOCK_THREADS)
    shared_at<uint4>(args.layout.phasors)[i] = __ldg(args.phasors + blockIdx.z * count + i);
}

DEVICE uint32_t first_column(const KernelArgs &args) {
  return blockIdx.z * args.layout.tile_columns;
}

DEVICE uint32_t columns_in_tile(const KernelArgs &args) {
  return min(args.layout.tile_columns, args.step.rbs - first_column(args));
}

DEVICE __half2 as_halves(uint32_t word) {
  return *reinterpret_cast<__half2 *>(&word);
}
DEVICE uint32_t as_word(__half2 halves) {
  return *reinterpret_cast<uint32_t *>(&halves);
}

// place_fraction() / 1024 in both halves: as a mantissa it makes 1 + that.
DEVICE __half2 fraction_halves(uint32_t place) {
  return __hsub2(as_halves(place_fraction(place) * 0x10001 + 0x3c003c00), __float2half2_rn(1.0f));
}

struct ProcessTable {
  const uint2 *global;
  uint32_t shared_offset;
};

DEVICE ProcessTable process_of(const KernelArgs &args) {
  return {args.process, args.layout.process};
}

template <uint32_t THREADS = BLOCK_THREADS>
DEVICE void stage_process(const ProcessTable &process, uint32_t thread) {
#pragma unroll 8
  for (uint32_t first = 0; first < PROCESS_BYTES / sizeof(uint4); first += THREADS)
    shared_at<uint4>(process.shared_offset)[first + thread] =
        __ldg(reinterpret_cast<const uint4 *>(process.global) + first + thread);
}

// link_tap() as two halves. `place` comes from tap_place().
template <bool SHARED_PROCESS>
DEVICE __half2 read_tap(const ProcessTable &process, uint32_t key, uint32_t multiplier, uint32_t place,
                        __half2 fraction) {
  // The point's byte offset. Written in C, the compiler makes four instructions of these two.
  uint32_t offset = (SHARED_PROCESS ? process.shared_offset : 0) + place_bank(place) * sizeof(uint2);
  asm("{ .reg .u32 row; shr.u32 row, %1, %2; mad.lo.u32 %0, row, %3, %0; }"
      : "+r"(offset)
      : "r"(tap_row_word(key, multiplier, place)), "n"(int(ROW_SHIFT)),
        "n"(int(PROCESS_BANKS * sizeof(uint2))));
  uint2 entry =
      SHARED_PROCESS
          ? *shared_at<uint2>(offset)
          : __ldg(reinterpret_cast<const uint2 *>(reinterpret_cast<const char *>(process.global) + offset));
  return __hsub2(__hfma2(as_halves(entry.y), fraction, as_halves(entry.x)), __float2half2_rn(TAP_BIAS));
}

DEVICE Link load_link(const Link *link) {
  uint4 words = __ldg(reinterpret_cast<const uint4 *>(link));
  return Link{words.x, __uint_as_float(words.y), words.z, words.w};
}

DEVICE float2 read_ray(const Fading &fading, Link link, uint32_t slot) {
  const PairSums *ray = link_ray(&fading, link, slot);
  return make_float2(__ldg(&ray->re_cos), __ldg(&ray->im_cos));
}

DEVICE PairSums start_sums(float2 ray) {
  return PairSums{ray.x, 0.0f, ray.y, 0.0f};
}

DEVICE void add_tap(PairSums &sums, float2 tap, float cos, float sin) {
  sums.re_cos = fmaf(tap.x, cos, sums.re_cos);
  sums.im_cos = fmaf(tap.y, cos, sums.im_cos);
  sums.re_sin = fmaf(tap.x, sin, sums.re_sin);
  sums.im_sin = fmaf(tap.y, sin, sums.im_sin);
}

// A link's gain in the two columns of a pair. `power` is its row's, from the tile's first column.
template <bool HAS_POWERS> DEVICE float2 pair_gains(float gain, const float *power, uint32_t pair) {
  if constexpr (!HAS_POWERS)
    return make_float2(gain, gain);
  float2 factors = __ldg(reinterpret_cast<const float2 *>(power) + pair);
  return make_float2(gain * factors.x, gain * factors.y);
}

// Takes some of one receiver's SINR values in one slot. With powers, the MAC layer does the accounting.
template <bool HAS_POWERS> class Account {
public:
  DEVICE Account(const KernelArgs &args, uint32_t receiver, uint32_t slot)
      : args(args), receiver(receiver), samples(sinr_samples(&args.step, receiver, slot)) {}

  DEVICE void count(float sinr) {
    if constexpr (TECHNIQUES.account_in_kernel && !HAS_POWERS)
      add_sample(&sums, &args.step.limits, sinr);
  }

  DEVICE bool keeps_samples() const { return samples; }

  DEVICE void keep(uint32_t column_in_tile, float sinr) {
    samples[rb_of_column(first_column(args) + column_in_tile, args.step.rbs)] = sinr;
  }

  DEVICE void add(uint32_t column_in_tile, float sinr) {
    count(sinr);
    if (keeps_samples())
      keep(column_in_tile, sinr);
  }

  DEVICE void flush() {
    if constexpr (TECHNIQUES.account_in_kernel && !HAS_POWERS)
      add_bit_sums(args.step.bit_sums + receiver, sums);
  }

  static DEVICE void add_bit_sums(BitSums *total, BitSums part) {
    atomicAdd(reinterpret_cast<unsigned long long *>(&total->capacity), part.capacity);
    atomicAdd(reinterpret_cast<unsigned long long *>(&total->usable), part.usable);
  }

private:
  const KernelArgs &args;
  uint32_t receiver;
  float *samples;
  BitSums sums = {0, 0};
};

inline KernelForm plain_form(const KernelArgs *args) {
  return args->step.power ? RB_POWERS : FULL_LOAD;
}

inline cudaError_t launch_blocks(const void *function, dim3 grid, const KernelArgs *args,
                                 const Launch *where) {
  return launch_early(reinterpret_cast<void (*)(KernelArgs)>(function), grid, dim3(TILE_UES, LANES, MODULO),
                      args->layout.bytes, where, *args);
}
