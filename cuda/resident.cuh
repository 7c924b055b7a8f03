// The frame of the kernels that keep their accumulators in registers, one block to an SM.
//
// A work item is a tile of UEs in one slot. The modulo index takes every MODULO-th item, and its
// four warps, one a lane, wait only at their own barrier, so the other warps compute meanwhile.
//
// `Sums` holds a lane's accumulators, in whatever arrangement suits it, and has:
//   COLUMNS, PASSES                  the widest tile, and in how many passes it covers a tile's UEs
//   HAS_RB_POWERS                        whether the step has powers
//   PREFETCHES                       whether it pays to ask for the next row early
//   add_row(row, power, slot, pass)  adds gain |H|^2 of a row of links
//   write_to<ADD>(tile, pass)        stores or adds the accumulators to shared memory, at index(column, ue)
//   clear()
#pragma once

#include "cuda/common.cuh"

constexpr uint32_t RESIDENT_SUM_SETS = 2 * MODULO; // signal and interference

DEVICE void sync_lanes(Warp warp) {
  asm volatile("bar.sync %0, %1;" ::"r"(1 + warp.modulo), "n"(TILE_UES * LANES) : "memory");
}

template <class Sums> DEVICE float *signal_tile(const KernelArgs &args, Warp warp) {
  return shared_at<float>(args.layout.sums) + 2 * warp.modulo * Sums::COLUMNS * SUMS_PER_COLUMN;
}

template <class Sums> DEVICE float *interference_tile(const KernelArgs &args, Warp warp) {
  return signal_tile<Sums>(args, warp) + Sums::COLUMNS * SUMS_PER_COLUMN;
}

template <class Sums>
DEVICE void sum_lane(const KernelArgs &args, Warp warp, Sums &sums, uint32_t tile, uint32_t slot,
                     uint32_t pass) {
  const LinkRow *rows = args.step.links + first_row(tile, args.step.sector_count);
  const float *power = Sums::HAS_RB_POWERS ? tile_power(&args.step, tile) + first_column(args) : nullptr;
  const uint32_t last_row = Sums::HAS_RB_POWERS ? args.step.interfering_sectors : args.step.sector_count;
  // The last lane never has more sectors than another, so it starts with the serving links.
  static_assert(SERVING_ROW == 0);
  for (uint32_t row = sector_row(warp.lane) % LANES; row <= last_row; row += LANES) {
    if (Sums::PREFETCHES && row + LANES <= last_row)
      asm volatile("prefetch.global.L1 [%0];" ::"l"(rows[row + LANES].to + threadIdx.x));
    sums.add_row(rows + row, Sums::HAS_RB_POWERS ? power + row * power_stride(args.step.rbs) : nullptr,
                 args.step.batch.first_slot + slot, pass);
    // It runs once for the serving row. As an `if` it would be predicated, and cost every row its
    // instructions.
#pragma unroll 1
    for (uint32_t turn = row; turn <= SERVING_ROW; turn += args.step.sector_count) {
      sums.template write_to<false>(signal_tile<Sums>(args, warp), pass);
      sums.clear();
    }
  }
}

template <class Sums>
DEVICE void add_lanes_in_order(const KernelArgs &args, Warp warp, Sums &sums, uint32_t pass) {
  // A lane without sectors adds zeros, which changes nothing.
  if (warp.lane == 0)
    sums.template write_to<false>(interference_tile<Sums>(args, warp), pass);
  sync_lanes(warp);
#pragma unroll 1
  for (uint32_t lane = 1; lane < LANES; lane++) {
    if (warp.lane == lane)
      sums.template write_to<true>(interference_tile<Sums>(args, warp), pass);
    sync_lanes(warp);
  }
}

template <class Sums>
DEVICE void account_item(const KernelArgs &args, Warp warp, uint32_t tile, uint32_t slot) {
  Account<Sums::HAS_RB_POWERS> account(args, tile * TILE_UES + threadIdx.x, slot);
#pragma unroll 2
  for (uint32_t column = warp.lane; column < columns_in_tile(args); column += LANES) {
    uint32_t at = Sums::index(column, threadIdx.x);
    account.add(column, sinr_of(signal_tile<Sums>(args, warp)[at], interference_tile<Sums>(args, warp)[at]));
  }
  account.flush();
}

template <class Sums> DEVICE void run_resident(const KernelArgs &args) {

  stage_phasors(args);
  if (args.layout.holds_process)
    stage_process(process_of(args), thread_in_block());
  __syncthreads();

  const Warp warp = this_warp();
  Sums sums(args);
  const uint32_t slots = args.step.batch.slots, items = batch_tiles(&args.step.batch) * slots;
  // Neighbouring slots share their links, so they go to one block. With powers there is one slot, and
  // perhaps few items, which then spread over the SMs first.
  const uint32_t first =
      Sums::HAS_RB_POWERS ? warp.modulo * gridDim.x + blockIdx.x : blockIdx.x * MODULO + warp.modulo;
  for (uint32_t item = first; item < items; item += gridDim.x * MODULO) {
    uint32_t tile = uniform_value(item / slots), slot = item - tile * slots;
#pragma unroll 1
    for (uint32_t pass = 0; pass < Sums::PASSES; pass++) {
      sums.clear();
      sum_lane(args, warp, sums, tile, slot, pass);
      add_lanes_in_order(args, warp, sums, pass);
    }
    account_item<Sums>(args, warp, tile, slot);
    sync_lanes(warp);
  }
}

inline cudaError_t launch_resident(const void *function, const KernelArgs *args, uint32_t resident_blocks,
                                   cudaStream_t stream) {
  uint32_t items = batch_tiles(&args->step.batch) * args->step.batch.slots;
  dim3 grid(min_u32(args->step.power ? items : divide_up(items, MODULO), resident_blocks), 1,
            args->layout.column_tiles);
  return launch_blocks(function, grid, args, stream);
}
