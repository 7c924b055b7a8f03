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

MODEL void drop_receiver(const TappedDropStep *tapped, uint32_t index) {
  const DropStep *step = &tapped->drop;
  const LargeScale *model = &step->large_scale;
  Receiver receiver = batch_receiver(&step->batch, index);
  LinkRow *rows = tapped->links ? tapped->links + first_row(index / TILE_UES, model->sector_count) : NULL;
  uint32_t tile_ue = index % TILE_UES;
  if (!receiver.real) {
    if (rows)
      silence_links(rows, model->sector_count, tile_ue);
    return;
  }

  uint32_t drop = step->batch.first_drop + receiver.drop, ue_index = step->batch.first_ue + receiver.ue;
  size_t at = (size_t)receiver.drop * step->batch.ues + receiver.ue;
  DroppedUe dropped = drop_batch_ue(step, receiver.drop, receiver.ue);
  record_ue(&step->results, at, &dropped.ue);
  float heading_east = sin_turns(dropped.ue.heading_turns),
        heading_north = cos_turns(dropped.ue.heading_turns);
  float approach = 0.0f;
  Words keys = {0, 0, 0, 0}, offsets = keys;
  LinkWalk walk = start_walk();
  while (next_link(model, &dropped, &walk)) {
    record_link(step, index, at, &walk);
    if (!rows)
      continue;
    const Path *path = &walk.path;
    if (walk.new_path)
      approach =
          -fmaf(heading_east, path->east_m, heading_north * path->north_m) / path->geometry.distance_3d_m;
    float snr = unit_snr(model, &dropped, &walk);
    if (walk.sector % 4 == 0) {
      keys = draw(model->seed, DRAW_FADING_KEY, drop, ue_index, walk.sector / 4);
      offsets = draw(model->seed, DRAW_FADING_OFFSET, drop, ue_index / TILE_UES, walk.sector / 4);
    }
    rows[sector_row(walk.sector)].to[tile_ue] =
        make_link(&tapped->fading, snr, path->los && !dropped.ue.behind_wall, approach,
                  word_at(keys, walk.sector), word_at(offsets, walk.sector), ue_index);
  }
  record_attachment(&step->results, at, &walk);
  if (rows && dropped.home->network == EXTERNAL) // no sector serves an interferer
    silence_links(rows, 0, tile_ue);
  else if (rows)
    move_to_serving_row(rows, walk.best.sector, tile_ue);
}
