// The large-scale steps: a thread for each UE or pixel, or where UEs are too few to fill a GPU, four.
#include "cuda/kernel.h"
#include "drop/map.h"

namespace {

constexpr uint32_t THREADS = 128, PARTS = THREADS / TILE_UES, FEW_TILES = 4096;

__global__ void __launch_bounds__(THREADS, 4) drop(const __grid_constant__ TappedDropStep step) {
  uint32_t receiver = blockIdx.x * THREADS + threadIdx.x;
  if (receiver < batch_tiles(&step.drop.batch) * TILE_UES)
    drop_receiver(&step, receiver);
}

// What the choice of a serving sector needs of a tile's links to one sector.
struct Offers {
  float snr[TILE_UES], selection_dbm[TILE_UES], coupling_loss_db[TILE_UES];
};

constexpr uint32_t SECTOR_BYTES = sizeof(Sector) + sizeof(Offers),
                   MOST_SPLIT_SECTORS = 47 * 1024 / SECTOR_BYTES;

// Other architectures would spill with a fifth block on an SM.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 900
[[maybe_unused]] constexpr int SPLIT_BLOCKS = 5;
#else
[[maybe_unused]] constexpr int SPLIT_BLOCKS = 4;
#endif

// A block takes a tile of UEs, and each warp a run of sectors. The first then attaches the UEs, since the sum
// of their interference has an order.
__global__ void __launch_bounds__(THREADS, SPLIT_BLOCKS)
    split_drop(const __grid_constant__ TappedDropStep step, uint32_t part_sectors) {
  extern __shared__ uint4 shared_words[];
  __shared__ uint32_t out_of_range[PARTS][TILE_UES];
  const LargeScale *model = &step.drop.large_scale;
  const uint32_t count = model->sector_count, tile_ue = threadIdx.x, part = __shfl_sync(~0u, threadIdx.y, 0),
                 index = blockIdx.x * TILE_UES + tile_ue;
  Sector *sectors = reinterpret_cast<Sector *>(shared_words);
  Offers *offers = reinterpret_cast<Offers *>(sectors + count);
  for (uint32_t i = TILE_UES * part + tile_ue; i < count * (sizeof(Sector) / sizeof(uint4)); i += THREADS)
    shared_words[i] = reinterpret_cast<const uint4 *>(model->sectors)[i];
  __syncthreads();

  const bool real = batch_receiver(&step.drop.batch, index).real;
  TappedUe ue;
  LinkWalk walk = start_walk();
  if (real) {
    ue = open_tapped_ue(&step, index, part == 0);
    const uint32_t first = part * part_sectors;
    for (walk.sector = first; walk.sector < min_u32(first + part_sectors, count); walk.sector++) {
      weigh_link(model, &sectors[walk.sector], &ue.dropped, walk.sector == first, &walk);
      store_tapped_link(&step, &ue, walk.sector == first, &walk);
      offers[walk.sector].snr[tile_ue] = walk.snr;
      offers[walk.sector].selection_dbm[tile_ue] = walk.budget.selection_dbm;
      offers[walk.sector].coupling_loss_db[tile_ue] = walk.budget.coupling_loss_db;
    }
    out_of_range[part][tile_ue] = walk.out_of_range;
  }
  __syncthreads();
  if (part > 0)
    return;
  if (!real)
    return pad_receiver(&step, index);
  for (uint32_t sector = 0; sector < count; sector++) {
    LinkBudget budget = {};
    budget.may_serve = may_serve(&sectors[sector], &ue.dropped);
    budget.selection_dbm = offers[sector].selection_dbm[tile_ue];
    budget.coupling_loss_db = offers[sector].coupling_loss_db[tile_ue];
    consider_sector(model, &walk.best, sector, &budget, offers[sector].snr[tile_ue]);
  }
  for (uint32_t other = 1; other < PARTS; other++)
    walk.out_of_range += out_of_range[other][tile_ue];
  end_walk(model, &ue.dropped, &walk);
  attach_tapped_ue(&step, &ue, &walk);
}

__global__ void __launch_bounds__(THREADS, 4) map(const __grid_constant__ DropStep step) {
  uint32_t pixel = blockIdx.x * THREADS + threadIdx.x;
  if (pixel < step.batch.ues)
    map_pixel(&step, pixel);
}

} // namespace

// A warp's run is a multiple of three sectors, which most masts have, so that few paths are traced twice.
cudaError_t launch_drop(const TappedDropStep *step, cudaStream_t stream) {
  uint32_t tiles = batch_tiles(&step->drop.batch), sectors = step->drop.large_scale.sector_count;
  if (tiles <= FEW_TILES && sectors <= MOST_SPLIT_SECTORS)
    split_drop<<<tiles, dim3(TILE_UES, PARTS), sectors * SECTOR_BYTES, stream>>>(
        *step, 3 * divide_up(sectors, 3 * PARTS));
  else
    drop<<<divide_up(tiles, PARTS), THREADS, 0, stream>>>(*step);
  return cudaGetLastError();
}

cudaError_t launch_map(const DropStep *step, cudaStream_t stream) {
  map<<<divide_up(step->batch.ues, THREADS), THREADS, 0, stream>>>(*step);
  return cudaGetLastError();
}
