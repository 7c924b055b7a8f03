// Launches the tensor backend's kernels of the cluster channel.
#include "cuda/cluster_tensor_fading.cuh"
#include "cuda/cluster_tensor_receiver.cuh"

namespace {

FadeArgs tensor_fade_args(const FadeStep *step, const Launch *launch) {
  constexpr FadeNeeds NEEDS = {PHASORS * sizeof(Whole),
                               GROUP_ROWS * MAX_CLUSTER_TAPS * sizeof(uint2),
                               0,
                               MAX_CLUSTER_TAPS * 32 * sizeof(uint4),
                               MAX_CLUSTER_TAPS * sizeof(uint4),
                               8,
                               2};
  return fade_args(NEEDS, step, launch);
}

template <class... Samples>
cudaError_t launch_passes(const FadeArgs &args, const Launch *launch, const Samples &...samples) {
  const FadeStep *step = &args.step;
  dim3 grid(step->ues, divide_up(step->shape.links, LINKS_PER_BLOCK),
            args.column_passes * divide_up(step->shape.positions, TILE_POSITIONS));
  return launch_kernel(step->slots > 4 ? fade<MAX_SLOTS_AHEAD / 2, Samples...> : fade<2, Samples...>, grid,
                       dim3(32, WARPS), args.layout.bytes, launch, args, samples...);
}

cudaError_t launch_fade(const FadeStep *step, const Launch *launch) {
  return launch_passes(tensor_fade_args(step, launch), launch);
}

cudaError_t launch_fade_samples(const FadeStep *fading, const ClusterStep *step, const Launch *launch) {
  FadeArgs args = tensor_fade_args(fading, launch);
  LinkShape &shape = args.step.shape;
  shape.padded_positions = shape.positions;
  args.entries = 2 * channel_entries(&shape);
  args.slot_words = size_t(step->spatial.mac.batch.ues) * shape.links * shape.rbs * args.entries;
  for (uint32_t place = 0; place < MAX_SECTOR_PORTS; place++)
    args.places[place] = uint16_t(panel_place(&shape, (place & ~14u) | (place & 12) / 2 | (place & 2) * 4));
  return launch_passes(args, launch, *step);
}

cudaError_t launch_precoders(const ClusterStep *step, const Launch *launch) {
  constexpr void (*kernels[2][3])(ClusterStep, Strides) = {
      {apply_precoders<1, 1>, apply_precoders<2, 1>, apply_precoders<4, 1>},
      {apply_precoders<1, 2>, apply_precoders<2, 2>, apply_precoders<4, 2>}};
  uint32_t chunks = divide_up(padded_ports(&step->spatial.rules), PORT_CHUNK),
           subbands = step->shape.subbands;
  Strides strides = {uint32_t(subbands * precoder_words(&step->spatial.rules) * sizeof(Whole)),
                     uint32_t(subbands * sizeof(Transmission)),
                     uint32_t(subbands * channel_entries(&step->shape) * sizeof(Whole))};
  return launch_kernel(kernels[step->spatial.rules.ue.ports > 4][min_u32(chunks, 3) - 1],
                       dim3(divide_up(step_ues(step), WARPS), step->shape.subbands), dim3(32, WARPS), 0,
                       launch, *step, strides);
}

} // namespace

const ClusterVariant tensor_clusters = {launch_fade, launch_precoders, launch_fade_samples};
