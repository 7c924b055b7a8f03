// The drop step of the tapped-delay-line link model: one receiver's links, as its fading kernels read them.
#pragma once

#include "drop/drop.h"
#include "interfere/fading.h"

typedef struct {
  DropStep drop;
  Fading fading;
  LinkRow *links; // NULL if no slots follow
} TappedDropStep;

// It has no gain if the sector is the UE's own.
MODEL const Link *batch_link(const LinkRow *links, const Batch *batch, uint32_t sector_count, uint32_t drop,
                             uint32_t ue, uint32_t sector) {
  uint32_t receiver = drop * batch->stride + ue;
  return &links[first_row(receiver / TILE_UES, sector_count) + sector_row(sector)].to[receiver % TILE_UES];
}

// Kernels fade whole tiles, so padding gets links that carry nothing.
MODEL void silence_links(LinkRow *rows, uint32_t sector_count, uint32_t tile_ue) {
  Link silent = {0, 0.0f, tile_ue % PROCESS_BANKS << POINT_SHIFT, 0};
  for (uint32_t row = 0; row <= sector_count; row++)
    rows[row].to[tile_ue] = silent;
}

MODEL void move_to_serving_row(LinkRow *rows, uint32_t sector, uint32_t tile_ue) {
  rows[SERVING_ROW].to[tile_ue] = rows[sector_row(sector)].to[tile_ue];
  rows[sector_row(sector)].to[tile_ue].gain = 0.0f;
}

// NULL if no slots follow. `index` counts as batch_receiver does.
MODEL LinkRow *receiver_rows(const TappedDropStep *tapped, uint32_t index) {
  return tapped->links ? tapped->links + first_row(index / TILE_UES, tapped->drop.large_scale.sector_count)
                       : NULL;
}

MODEL void pad_receiver(const TappedDropStep *tapped, uint32_t index) {
  if (tapped->links)
    silence_links(receiver_rows(tapped, index), tapped->drop.large_scale.sector_count, index % TILE_UES);
}

// A UE, with what one of its links leaves for the next.
typedef struct {
  DroppedUe dropped;
  uint32_t index, ue; // the second counts within the drop
  size_t at;          // in [drop][ue]
  float heading_east, heading_north, approach;
  Words keys, offsets; // of four sectors
} TappedUe;

MODEL TappedUe open_tapped_ue(const TappedDropStep *tapped, uint32_t index, bool records) {
  const DropStep *step = &tapped->drop;
  Receiver receiver = batch_receiver(&step->batch, index);
  TappedUe it;
  memset(&it, 0, sizeof it);
  it.dropped = drop_batch_ue(step, receiver.drop, receiver.ue);
  it.index = index;
  it.ue = step->batch.first_ue + receiver.ue;
  it.at = (size_t)receiver.drop * step->batch.ues + receiver.ue;
  it.heading_east = sin_turns(it.dropped.ue.heading_turns);
  it.heading_north = cos_turns(it.dropped.ue.heading_turns);
  if (records)
    record_ue(&step->results, it.at, &it.dropped.ue);
  return it;
}

MODEL void store_tapped_link(const TappedDropStep *tapped, TappedUe *it, bool starting,
                             const LinkWalk *walk) {
  const LargeScale *model = &tapped->drop.large_scale;
  const Path *path = &walk->path;
  record_link(&tapped->drop, it->index, it->at, walk);
  if (!tapped->links)
    return;
  if (walk->new_path)
    it->approach = -fmaf(it->heading_east, path->east_m, it->heading_north * path->north_m) /
                   path->geometry.distance_3d_m;
  if (starting || walk->sector % 4 == 0) {
    it->keys = draw(model->seed, DRAW_FADING_KEY, it->dropped.drop, it->ue, walk->sector / 4);
    it->offsets =
        draw(model->seed, DRAW_FADING_OFFSET, it->dropped.drop, it->ue / TILE_UES, walk->sector / 4);
  }
  receiver_rows(tapped, it->index)[sector_row(walk->sector)].to[it->index % TILE_UES] = make_link(
      &tapped->fading, unit_snr(model, &it->dropped, walk), path->los && !it->dropped.ue.behind_wall,
      it->approach, word_at(it->keys, walk->sector), word_at(it->offsets, walk->sector), it->ue);
}

MODEL void attach_tapped_ue(const TappedDropStep *tapped, const TappedUe *it, const LinkWalk *walk) {
  LinkRow *rows = receiver_rows(tapped, it->index);
  record_attachment(&tapped->drop.results, it->at, walk);
  if (rows && it->dropped.home->network == EXTERNAL) // no sector serves an interferer
    silence_links(rows, 0, it->index % TILE_UES);
  else if (rows)
    move_to_serving_row(rows, walk->best.sector, it->index % TILE_UES);
}

MODEL void drop_receiver(const TappedDropStep *tapped, uint32_t index) {
  if (!batch_receiver(&tapped->drop.batch, index).real) {
    pad_receiver(tapped, index);
    return;
  }
  TappedUe it = open_tapped_ue(tapped, index, true);
  LinkWalk walk = start_walk();
  while (next_link(&tapped->drop.large_scale, &it.dropped, &walk))
    store_tapped_link(tapped, &it, false, &walk);
  attach_tapped_ue(tapped, &it, &walk);
}
