// The frame of the kernels that keep their accumulators in registers, one block to an SM.
//
// A work item is a warp's UEs in one slot. The warp sums their four lanes one after another, and so waits for
// no other. Only where the items are too few to fill the GPU does each lane get a warp.
//
// `Sums` holds a thread's accumulators for one lane, and has:
//   FORM                        the KernelForm that it is compiled for
//   UES, COLUMNS                how many a thread sums for
//   PARTS, first_ue(part)       the items in a tile of UEs, and the thread's first UE in one of them
//   first_column(), offset(i)   their sum is the column of the tile that accumulator i is for
//   at(ue, index)               an accumulator
//   add_rows(rows, slot)        adds gain |H|^2 of those links
#pragma once

#include "cuda/common.cuh"

constexpr uint32_t WARPS = LANES * MODULO, ITEM_WARPS = LANES + 1; // the second is for FEW_ITEMS

// Every fourth row of links, from one on.
struct Rows {
  const Link *links;  // the thread's first
  const float *power; // of the first, from the tile's first column
  uint32_t count;
};

DEVICE uint32_t own_warp() {
  return fresh_thread_y() + LANES * fresh_thread_z();
}

// The same value, but the compiler cannot keep what followed from it before.
DEVICE uint32_t fresh(uint32_t value) {
  return __shfl_sync(~0u, value + fresh_thread_x(), 0);
}

struct Item {
  uint32_t tile, slot, part;
};

MODEL uint32_t item_count(const Batch &batch, uint32_t parts) {
  return batch_tiles(&batch) * batch.slots * parts;
}

template <class Sums> DEVICE Item item_at(const Batch &batch, uint32_t index) {
  uint32_t rest = index / Sums::PARTS, tile = rest / batch.slots;
  return {tile, rest - tile * batch.slots, index % Sums::PARTS};
}

// Calls `function` with each accumulator and its index.
template <class Sums, class Function> DEVICE void for_each_sum(Sums &sums, Function function) {
#pragma unroll
  for (uint32_t i = 0; i < Sums::UES * Sums::COLUMNS; i++)
    function(sums.at(i / Sums::COLUMNS, i % Sums::COLUMNS), i);
}

// The thread's part of a warp's sums in shared memory. They lie 32 apart.
template <class Sums> DEVICE float *shared_sums(const KernelArgs &args, uint32_t warp) {
  return shared_at<float>(args.layout.sums) + warp * (Sums::UES * Sums::COLUMNS * 32) + fresh_thread_x();
}

// The lane after the last is the serving row alone.
template <class Sums>
DEVICE void sum_lane(const KernelArgs &args, Sums &sums, const Item &item, uint32_t lane) {
  const InterferenceStep &step = args.step;
  uint32_t row = lane < LANES ? sector_row(lane) : SERVING_ROW;
  Rows rows = {step.links[first_row(item.tile, step.sector_count) + row].to + Sums::first_ue(item.part),
               nullptr, lane < LANES ? (step.interfering_sectors + LANES - 1 - lane) / LANES : 1};
  if (Sums::FORM != FULL_LOAD)
    rows.power = tile_power(&step, item.tile) + first_column(args) + row * power_stride(step.rbs);
  for_each_sum(sums, [](float &sum, uint32_t) { sum = 0.0f; });
  if (rows.count)
    sums.add_rows(rows, step.batch.first_slot + item.slot);
}

// The accumulators hold the signals. A column beyond the tile counts with an SINR of 0, which adds nothing.
template <class Sums>
DEVICE void account_item(const KernelArgs &args, Sums &sums, const Item &item, const float *interference) {
  const uint32_t first = Sums::first_column(), left = max_u32(columns_in_tile(args), first) - first;
#pragma unroll
  for (uint32_t ue = 0; ue < Sums::UES; ue++) {
    Account<Sums::FORM != FULL_LOAD> account(args, item.tile * TILE_UES + Sums::first_ue(item.part) + ue,
                                             item.slot);
#pragma unroll
    for (uint32_t i = 0; i < Sums::COLUMNS; i++) {
      float &sinr = sums.at(ue, i);
      bool exists = Sums::offset(i) < left;
      sinr =
          sinr_of(exists ? sinr : 1.0f, interference[32 * (ue * Sums::COLUMNS + i)]); // 0 would divide slowly
      account.count(exists ? sinr : 0.0f);
    }
    account.flush();
    if (account.keeps_samples())
#pragma unroll
      for (uint32_t i = 0; i < Sums::COLUMNS; i++)
        if (Sums::offset(i) < left)
          account.keep(first + Sums::offset(i), sums.at(ue, i));
  }
}

// Neighbouring items share their links, so they go to one block.
template <class Sums> DEVICE void run_items(const KernelArgs &args, Sums &sums, uint32_t warp) {
  for (uint32_t index = blockIdx.x * WARPS + warp; index < item_count(args.step.batch, Sums::PARTS);
       index += gridDim.x * WARPS) {
#pragma unroll 1
    for (uint32_t lane = 0; lane <= LANES; lane++) {
      sum_lane(args, sums, item_at<Sums>(args.step.batch, fresh(index)), lane);
      float *totals = shared_sums<Sums>(args, own_warp());
      if (lane == 0)
        for_each_sum(sums, [&](float sum, uint32_t i) { totals[32 * i] = sum; });
      else if (lane < LANES)
        for_each_sum(sums, [&](float sum, uint32_t i) { totals[32 * i] += sum; });
    }
    account_item(args, sums, item_at<Sums>(args.step.batch, fresh(index)),
                 shared_sums<Sums>(args, own_warp()));
  }
}

// Five warps take one item's lanes and its serving row, and then share its divisions.
template <class Sums> DEVICE void run_split_item(const KernelArgs &args, Sums &sums, uint32_t warp) {
  static_assert(Sums::UES == 1);
  uint32_t place = warp / ITEM_WARPS, lane = warp % ITEM_WARPS, index = place * gridDim.x + blockIdx.x;
  if (place >= WARPS / ITEM_WARPS || index >= item_count(args.step.batch, Sums::PARTS))
    return;
  Item item = item_at<Sums>(args.step.batch, index);
  sum_lane(args, sums, item, lane);
  for_each_sum(sums, [&](float sum, uint32_t i) { shared_sums<Sums>(args, warp)[32 * i] = sum; });
  Account<true> account(args, item.tile * TILE_UES + Sums::first_ue(item.part), item.slot);
  asm volatile("bar.sync %0, %1;" ::"r"(1 + place), "n"(32 * ITEM_WARPS) : "memory");
  for (uint32_t i = lane; i < Sums::COLUMNS && Sums::first_column() + Sums::offset(i) < columns_in_tile(args);
       i += ITEM_WARPS) {
    auto of = [&](uint32_t other) { return shared_sums<Sums>(args, warp - lane + other)[32 * i]; };
    account.add(Sums::first_column() + Sums::offset(i),
                sinr_of(of(LANES), add_lanes(of(0), of(1), of(2), of(3))));
  }
}

template <class Sums> DEVICE void run_resident(const KernelArgs &args) {
  stage_phasors(args);
  if (args.layout.holds_process)
    stage_process(process_of(args), thread_in_block());
  __syncthreads();
  Sums sums(args);
  uint32_t warp = uniform_value(threadIdx.y + LANES * threadIdx.z);
  await_earlier_kernels();
  if constexpr (Sums::FORM == FEW_ITEMS)
    run_split_item(args, sums, warp);
  else
    run_items(args, sums, warp);
}

// `parts` is the most that any form has.
inline cudaError_t launch_resident(const void *(*function)(const SharedLayout *, KernelForm), uint32_t parts,
                                   const KernelArgs *args, uint32_t resident_blocks, const Launch *where) {
  uint32_t items = item_count(args->step.batch, parts), tiles = args->layout.column_tiles;
  KernelForm form = plain_form(args);
  if (form == RB_POWERS && args->layout.holds_process &&
      items <= resident_blocks / tiles * (WARPS / ITEM_WARPS))
    form = FEW_ITEMS;
  uint32_t blocks = form == FEW_ITEMS ? min_u32(items, resident_blocks / tiles)
                                      : min_u32(divide_up(items, WARPS), resident_blocks);
  return launch_blocks(function(&args->layout, form), dim3(blocks, 1, tiles), args, where);
}
