// The frame of the kernels that keep their accumulators in registers, one block to an SM.
//
// A piece of work is a tile of UEs in one slot. The modulo index takes every MODULO-th piece, and its
// four warps, one a lane, meet only at their own barrier, so the other warps compute meanwhile.
//
// `Sums` holds a lane's accumulators, in whatever arrangement suits it, and has:
//   add_row(row, slot)   adds gain |H|^2 of a row of links
//   write_to<ADD>(tile)  stores or adds them to TILE_SUMS shared floats
//   clear()
//   index(column, ue)    says where in that tile
#pragma once

#include "cuda/common.cuh"

constexpr uint32_t RESIDENT_SUM_SETS = 2 * MODULO; // signal and interference

DEVICE void meet_other_lanes() {
  asm volatile("bar.sync %0, %1;" ::"r"(1 + threadIdx.z), "n"(TILE_UES * LANES) : "memory");
}

DEVICE float *signal_tile(const KernelArgs &args) {
  return shared_at<float>(args.layout.sums) + 2 * threadIdx.z * TILE_SUMS;
}
DEVICE float *interference_tile(const KernelArgs &args) {
  return signal_tile(args) + TILE_SUMS;
}

template <class Sums> DEVICE void sum_lane(const KernelArgs &args, Sums &sums, uint32_t tile, uint32_t slot) {
  const LinkRow *rows = args.step.links + first_row(tile, args.step.sector_count);
  // The last lane never has more sectors than another, so it starts with the serving links.
  static_assert(SERVING_ROW == 0);
  for (uint32_t row = sector_row(threadIdx.y) % LANES; row <= args.step.sector_count; row += LANES) {
    // Each thread asks for one 16-byte piece of the next row.
    if (row + LANES <= args.step.sector_count)
      asm volatile("prefetch.global.L1 [%0];" ::"l"(reinterpret_cast<const uint4 *>(rows + row + LANES) +
                                                    threadIdx.x));
    sums.add_row(rows + row, args.step.batch.first_slot + slot);
    if (row == SERVING_ROW) {
      sums.template write_to<false>(signal_tile(args));
      sums.clear();
    }
  }
}

template <class Sums> DEVICE void add_lanes_in_order(const KernelArgs &args, Sums &sums) {
  if (threadIdx.y == 0)
    sums.template write_to<false>(interference_tile(args));
  meet_other_lanes();
#pragma unroll 1
  for (uint32_t lane = 1; lane < LANES; lane++) {
    if (threadIdx.y == lane)
      sums.template write_to<true>(interference_tile(args));
    meet_other_lanes();
  }
}

template <class Sums> DEVICE void account_piece(const KernelArgs &args, uint32_t tile, uint32_t slot) {
  Account account(args, tile * TILE_UES + threadIdx.x, slot);
#pragma unroll 4
  for (uint32_t column = threadIdx.y; column < columns_in_tile(args); column += LANES) {
    uint32_t at = Sums::index(column, threadIdx.x);
    account.add(column, sinr_of(signal_tile(args)[at], interference_tile(args)[at]));
  }
  account.settle();
}

template <class Sums> DEVICE void run_resident(const KernelArgs &args) {
  stage_phasors(args);
  if (args.layout.holds_process)
    copy_to_shared(args.layout.process, reinterpret_cast<const uint4 *>(args.process), PROCESS_BYTES);
  __syncthreads();

  const uint32_t slots = args.step.batch.slots, pieces = batch_tiles(&args.step.batch) * slots;
  for (uint32_t piece = blockIdx.x * MODULO + threadIdx.z; piece < pieces; piece += gridDim.x * MODULO) {
    Sums sums(args);
    sums.clear();
    sum_lane(args, sums, piece / slots, piece % slots);
    add_lanes_in_order(args, sums);
    account_piece<Sums>(args, piece / slots, piece % slots);
    meet_other_lanes();
  }
}

inline cudaError_t launch_resident(const void *function, const KernelArgs *args, uint32_t resident_blocks,
                                   cudaStream_t stream) {
  uint32_t pieces = batch_tiles(&args->step.batch) * args->step.batch.slots;
  dim3 grid(min_u32(divide_up(pieces, MODULO), resident_blocks), 1, args->layout.column_tiles);
  return launch_blocks(function, grid, args, stream);
}
