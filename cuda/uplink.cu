// Uplink interference. A warp takes one lane of senders for 32 receiving sectors, on a tile of RBs. It draws
// the taps of each scheduled UE once, for all the RBs that the UE has there. blockIdx.y is the tile.
#include "cuda/common.cuh"

namespace {

constexpr uint32_t THREADS = 512, WARPS = THREADS / 32, BLOCK_ITEMS = WARPS / LANES;
constexpr uint32_t PHASOR_BYTES_PER_RB = MAX_TAPS * sizeof(float2),
                   SUM_BYTES_PER_RB = THREADS * sizeof(float);

struct UplinkArgs {
  UplinkStep step;
  ProcessTable process;
  uint32_t tile_rbs;      // at most one for each thread of a warp
  uint32_t phasors, sums; // in shared memory: [rb][tap], and [warp][rb][receiver]
};

DEVICE uint32_t first_rb(const UplinkArgs &args) {
  return blockIdx.y * args.tile_rbs;
}
DEVICE uint32_t rbs_in_tile(const UplinkArgs &args) {
  return min_u32(args.tile_rbs, args.step.rbs - first_rb(args));
}

// One UE, as the thread's sector hears it.
struct Heard {
  const Link *link;
  uint32_t rbs; // a bit for each of the tile's; none after the lane's last UE
  float power;  // on the RB whose place in the tile is the thread's in the warp
  bool counts;
};

DEVICE Heard hear(const UplinkStep &step, uint32_t drop, uint32_t sender, uint32_t ue, uint32_t receiver,
                  uint32_t rbs, float power) {
  return {uplink_link(&step, drop, ue, min_u32(receiver, step.linked_sectors - 1)), rbs, power,
          receiver < step.linked_sectors && !leaks_in_steps(step.stepped, sender, receiver)};
}

// The scheduled UEs of one lane, sector by sector. The next sector's grants are always on their way.
class LaneUes {
public:
  DEVICE LaneUes(const UplinkArgs &args, uint32_t drop, uint32_t first_receiver, uint32_t lane)
      : args(args), drop(drop), receiver(first_receiver + threadIdx.x) {
    load_ahead(first_sender(&args.step, first_receiver, lane));
  }

  DEVICE Heard next() {
    const UplinkStep &step = args.step;
    while (!left) {
      if (ahead.sector >= step.sector_count)
        return {args.step.links->to, 0, 0.0f, false};
      current = ahead;
      load_ahead(current.next_sector);
      left = __ballot_sync(~0u, current.grant.local_ue >= 0 && threadIdx.x < rbs_in_tile(args));
    }
    uint32_t ue = __shfl_sync(~0u, current.grant.ue, int(lowest_bit(left)));
    uint32_t rbs = __ballot_sync(~0u, current.grant.ue == ue) & left;
    left &= ~rbs;
    return hear(step, drop, current.sector, ue, receiver, rbs, current.grant.power);
  }

private:
  struct Sender {
    uint32_t sector, next_sector;
    Grant grant;
  };

  DEVICE void load_ahead(uint32_t sector) {
    uint32_t place =
        min_u32(sector, args.step.sector_count - 1); // a load with a condition would be waited for here
    ahead = {
        sector, next_sender(&args.step, drop, place),
        sector_grants(&args.step, drop, place)[first_rb(args) + min_u32(threadIdx.x, rbs_in_tile(args) - 1)]};
  }

  const UplinkArgs &args;
  uint32_t drop, receiver, left = 0;
  Sender current, ahead;
};

struct Faded {
  float2 ray, taps[MAX_TAPS];
  float gain;
};

template <bool SHARED_PROCESS> DEVICE Faded fade(const UplinkArgs &args, const Link &link, bool counts) {
  const Fading &fading = args.step.fading;
  uint32_t slot = args.step.batch.first_slot, place = link_place(&fading, link.offset, slot);
  __half2 fraction = fraction_halves(place);
  Faded faded = {read_ray(fading, link, slot), {}, counts ? link.gain : 0.0f};
#pragma unroll
  for (int tap = 0; tap < MAX_TAPS; tap++)
    faded.taps[tap] = __half22float2(read_tap<SHARED_PROCESS>(args.process, link.key, fading.multipliers[tap],
                                                              tap_place(place, tap), fraction));
  return faded;
}

// `rb` counts within the tile.
DEVICE float faded_power(const UplinkArgs &args, const Faded &faded, uint32_t rb) {
  PairSums sums = start_sums(faded.ray);
#pragma unroll
  for (int step = 0; step < TAP_STEPS; step++) {
    float4 two = shared_at<float4>(args.phasors)[rb * TAP_STEPS + step];
    add_tap(sums, faded.taps[2 * step], two.x, two.y);
    add_tap(sums, faded.taps[2 * step + 1], two.z, two.w);
  }
  return pair_power(sums, 0);
}

DEVICE void add_rbs(const UplinkArgs &args, const Heard &heard, const Faded &faded, float *sums) {
#pragma unroll 1
  for (uint32_t rbs = heard.rbs; rbs; rbs &= rbs - 1) {
    uint32_t rb = lowest_bit(rbs);
    sums[32 * rb] = fmaf(faded_power(args, faded, rb), faded.gain * __shfl_sync(~0u, heard.power, int(rb)),
                         sums[32 * rb]);
  }
}

// The next UE's link loads meanwhile.
template <bool SHARED_PROCESS> DEVICE void sum_lane(const UplinkArgs &args, LaneUes ues, float *sums) {
  Heard heard = ues.next();
  Link link = load_link(heard.link);
  while (heard.rbs) {
    Heard following = ues.next();
    Link next_link = load_link(following.link);
    add_rbs(args, heard, fade<SHARED_PROCESS>(args, link, heard.counts), sums);
    heard = following;
    link = next_link;
  }
}

// An RB above the carrier gets the conjugate, and so counts as the first of its pair.
template <bool SHARED_PROCESS> DEVICE void stage_tables(const UplinkArgs &args) {
  uint32_t thread = 32 * threadIdx.y + threadIdx.x;
  for (uint32_t i = thread; i < rbs_in_tile(args) * MAX_TAPS; i += THREADS) {
    uint32_t column = column_of_rb(first_rb(args) + i / MAX_TAPS, args.step.rbs);
    Phasor phasor = args.step.fading.phasors[column / 2 * MAX_TAPS + i % MAX_TAPS];
    shared_at<float2>(args.phasors)[i] = make_float2(phasor.cos, column % 2 ? -phasor.sin : phasor.sin);
  }
  if (SHARED_PROCESS)
    stage_process<THREADS>(args.process, thread);
  __syncthreads();
}

DEVICE float *interference_at(const UplinkArgs &args, uint32_t drop, uint32_t receiver) {
  const UplinkStep &step = args.step;
  return step.interference + (size_t(drop) * step.sector_count + receiver) * step.rbs + first_rb(args);
}

template <bool SHARED_PROCESS>
__global__ void __launch_bounds__(THREADS, 1) uplink(const __grid_constant__ UplinkArgs args) {
  const UplinkStep &step = args.step;
  const uint32_t warp = uniform_value(threadIdx.y), lane = warp % LANES, apart = 32 * args.tile_rbs;
  stage_tables<SHARED_PROCESS>(args);
  await_earlier_kernels();

  auto sync_lanes = [&] {
    asm volatile("bar.sync %0, %1;" ::"r"(1 + warp / LANES), "n"(32 * LANES) : "memory");
  };
  float *sums = shared_at<float>(args.sums) + warp * apart + threadIdx.x;
  const uint32_t groups = divide_up(step.sector_count, 32);
  for (uint32_t item = warp / LANES * gridDim.x + blockIdx.x; item < step.batch.drops * groups;
       item += gridDim.x * BLOCK_ITEMS) {
    uint32_t drop = item / groups, first_receiver = item % groups * 32,
             receiver = first_receiver + threadIdx.x;
    for (uint32_t rb = 0; rb < rbs_in_tile(args); rb++)
      sums[32 * rb] = 0.0f;
    sum_lane<SHARED_PROCESS>(args, LaneUes(args, drop, first_receiver, lane), sums);
    sync_lanes();
    for (uint32_t rb = lane; rb < rbs_in_tile(args) && receiver < step.sector_count; rb += LANES) {
      const float *first = sums - lane * apart + 32 * rb;
      interference_at(args, drop, receiver)[rb] =
          add_lanes(first[0], first[apart], first[2 * apart], first[3 * apart]);
    }
    sync_lanes();
  }
}

// For so little work that an SM can take one RB of 32 receivers. All warps fade senders, and leave the two
// factors of each term. The first adds them in order.
__global__ void __launch_bounds__(THREADS, 1) split_uplink(const __grid_constant__ UplinkArgs args) {
  const UplinkStep &step = args.step;
  const uint32_t groups = divide_up(step.sector_count, 32), drop = blockIdx.x / groups,
                 receiver = blockIdx.x % groups * 32 + threadIdx.x;
  float2 *terms = shared_at<float2>(args.sums) + threadIdx.x;
  stage_tables<true>(args);
  await_earlier_kernels();
#pragma unroll 1
  for (uint32_t sender = uniform_value(threadIdx.y); sender < step.sector_count; sender += WARPS) {
    Grant grant = sector_grants(&step, drop, sender)[first_rb(args)];
    terms[32 * sender] = {0.0f, 0.0f};
    if (grant.local_ue < 0)
      continue;
    Heard heard = hear(step, drop, sender, grant.ue, receiver, 1, grant.power);
    Faded faded = fade<true>(args, load_link(heard.link), heard.counts);
    terms[32 * sender] = {faded_power(args, faded, 0), faded.gain * heard.power};
  }
  __syncthreads();
  if (threadIdx.y > 0 || receiver >= step.sector_count)
    return;
  float lanes[LANES] = {};
  for (uint32_t first = 0; first < step.sector_count; first += LANES)
#pragma unroll
    for (uint32_t lane = 0; lane < LANES; lane++)
      if (first + lane < step.sector_count)
        lanes[lane] = fmaf(terms[32 * (first + lane)].x, terms[32 * (first + lane)].y, lanes[lane]);
  *interference_at(args, drop, receiver) = add_lanes(lanes[0], lanes[1], lanes[2], lanes[3]);
}

__global__ void aggressor_energy(const __grid_constant__ AggressorStep step, size_t cells) {
  size_t cell = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (cell < cells)
    sum_aggressor_energy(&step, cell);
}

} // namespace

cudaError_t launch_aggressor_energy(const AggressorStep *step, cudaStream_t stream) {
  size_t cells = size_t(step->uplink.batch.drops) * step->uplink.sector_count;
  aggressor_energy<<<uint32_t((cells + 63) / 64), 64, 0, stream>>>(*step, cells);
  return cudaGetLastError();
}

// Tiles are as wide as fits, unless the GPU would then be short of work.
cudaError_t launch_uplink(const UplinkStep *step, const uint2 *process, const Launch *launch) {
  constexpr uint32_t RB_BYTES = PHASOR_BYTES_PER_RB + SUM_BYTES_PER_RB;
  bool shared = launch->shared_limit >= PROCESS_BYTES + 8 * RB_BYTES;
  uint32_t first = shared ? PROCESS_BYTES : 0, items = step->batch.drops * divide_up(step->sector_count, 32);
  uint32_t split_bytes =
      PROCESS_BYTES + PHASOR_BYTES_PER_RB + step->sector_count * 32 * uint32_t(sizeof(float2));
  if (size_t(items) * step->rbs <= 2 * launch->multiprocessors && split_bytes <= launch->shared_limit)
    return launch_early(
        split_uplink, dim3(items, step->rbs), dim3(32, WARPS), split_bytes, launch,
        UplinkArgs{*step, {process, 0}, 1, PROCESS_BYTES, PROCESS_BYTES + PHASOR_BYTES_PER_RB});
  uint32_t widest = max_u32(min_u32((launch->shared_limit - first) / RB_BYTES, 32), 1);
  uint32_t busy_items =
      step->batch.drops * divide_up(step->linked_sectors, 32); // interferers receive nothing
  uint32_t width = divide_up(
      step->rbs, max_u32(divide_up(step->rbs, widest), launch->multiprocessors * BLOCK_ITEMS / busy_items));
  uint32_t tiles = divide_up(step->rbs, width);
  UplinkArgs args = {*step, {process, 0}, width, first, first + width * PHASOR_BYTES_PER_RB};
  return launch_early(shared ? uplink<true> : uplink<false>,
                      dim3(min_u32(items, max_u32(launch->multiprocessors / tiles, 1)), tiles),
                      dim3(32, WARPS), first + width * RB_BYTES, launch, args);
}
