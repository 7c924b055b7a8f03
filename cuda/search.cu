// The optimiser's kernels. A visit is three in turn, so that the host never waits for a choice.
#include "cuda/kernel.h"

namespace {

constexpr uint32_t THREADS = 128, CHOICE_THREADS = 512;

__global__ void __launch_bounds__(THREADS, 2)
    keep(const __grid_constant__ SearchStep step, const __grid_constant__ DropStep drop) {
  uint32_t at = blockIdx.x * THREADS + threadIdx.x;
  if (at < batch_ues(&drop.batch))
    keep_links(&step, &drop, at);
}

__global__ void __launch_bounds__(THREADS)
    each_ue(const __grid_constant__ SearchStep step, SearchPhase phase) {
  uint32_t ue = blockIdx.x * THREADS + threadIdx.x;
  if (ue < step.ue_count)
    run_search_phase(&step, phase, ue);
}

__device__ void add_over_warp(int64_t *sum, int64_t value) {
  for (int distance = 16; distance; distance /= 2)
    value += __shfl_down_sync(~0u, value, distance);
  if (threadIdx.x % 32 == 0 && value)
    atomic_add(reinterpret_cast<uint64_t *>(sum), uint64_t(value));
}

// The grid's x divides the links, and its y is the candidate.
__global__ void __launch_bounds__(THREADS) score(const __grid_constant__ SearchStep step) {
  uint32_t entry = blockIdx.x * THREADS + threadIdx.x, candidate = blockIdx.y;
  if (is_repeated(&step, candidate))
    return;
  int64_t utility = 0, covering = 0;
  if (entry < step.visit.entries) {
    uint32_t link = step.entries[step.visit.first_entry + entry];
    const SearchUe *ue = &step.ues[link / step.links_per_ue];
    Rival rival = rival_of(&step, link, ue);
    Transmitter from = transmitter_at(&step, step.visit.sector, candidate_setting(&step, candidate));
    float snr = link_snr(&from, step.patterns, step.geometry[link]);
    Reception it = against_rival(rival, snr, from.bias);
    utility = int64_t(scored_of(ue->weights)) * utility_units(&step.goal, it);
    covering = is_covered(&step.goal, it) ? scored_of(ue->weights) : 0;
    if (step.loads && beats(rival, snr, from.bias))
      atomic_add(taken_from(&step, candidate, rival.sector), ue->weights);
  }
  add_over_warp(&step.totals->utility[candidate], utility);
  add_over_warp(&step.totals->covering[candidate], covering);
}

__global__ void __launch_bounds__(CHOICE_THREADS) choose(const __grid_constant__ SearchStep step) {
  __shared__ ChoiceScratch scratch;
  choose_candidate(ThreadGroup{threadIdx.x, blockDim.x}, &step, &scratch);
}

__global__ void __launch_bounds__(THREADS) apply(const __grid_constant__ SearchStep step) {
  uint32_t entry = blockIdx.x * THREADS + threadIdx.x;
  if (entry >= step.visit.entries || !step.totals->moved)
    return;
  uint32_t link = step.entries[step.visit.first_entry + entry];
  apply_to_link(&step, link, planned_snr(&step, step.visit.sector, step.geometry[link]));
}

} // namespace

cudaError_t launch_keep_links(const SearchStep *step, const DropStep *drop, cudaStream_t stream) {
  keep<<<divide_up(batch_ues(&drop->batch), THREADS), THREADS, 0, stream>>>(*step, *drop);
  return cudaGetLastError();
}

cudaError_t launch_search_phase(const SearchStep *step, SearchPhase phase, cudaStream_t stream) {
  each_ue<<<divide_up(step->ue_count, THREADS), THREADS, 0, stream>>>(*step, phase);
  return cudaGetLastError();
}

cudaError_t launch_visit(const SearchStep *step, cudaStream_t stream) {
  uint32_t blocks = step->visit.entries / THREADS + 1;
  score<<<dim3(blocks, step->visit.candidates), THREADS, 0, stream>>>(*step);
  choose<<<1, step->loads ? CHOICE_THREADS : 32, 0, stream>>>(*step);
  if (step->visit.kind != RATE_TARGET)
    apply<<<blocks, THREADS, 0, stream>>>(*step);
  return cudaGetLastError();
}
