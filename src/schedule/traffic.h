// What there is to send: a full buffer, or FTP model 3 (TR 36.872 Annex A.1), in which files of one size
// reach each UE as a Poisson process. Every bit offered is delivered, queued or dropped.
#pragma once

#include "schedule/state.h"

MODEL bool has_queues(const Cell *cell) {
  return cell->rules->traffic.kind == FTP && cell->network == OWN_NETWORK;
}

// The second network has a fixed load of its own.
MODEL float cell_load(const Cell *cell) {
  if (cell->network != OWN_NETWORK)
    return cell->step->sectors[cell->sector].load;
  return cell->rules->traffic.kind == PARTIAL_LOAD ? cell->rules->traffic.load : 1.0f;
}

MODEL uint32_t *arrival_slot(const Cell *cell, uint32_t local_ue, uint32_t place) {
  uint32_t size = cell->rules->traffic.queue_files;
  return cell->step->state.arrivals + (cell->first_ue + local_ue) * size +
         (cell->ues[local_ue].queue.head + place) % size;
}

MODEL uint32_t arriving_files(const Cell *cell, const UeState *ue) {
  uint32_t word = cell_draw(cell, DRAW_ARRIVALS, ue->ue).a, files = 0;
  while (files < MAX_ARRIVALS && word < cell->rules->traffic.arrival_tail[files])
    files++;
  return files;
}

MODEL void receive_files(const Cell *cell, uint32_t local_ue) {
  const Traffic *traffic = &cell->rules->traffic;
  UeState *ue = &cell->ues[local_ue];
  for (uint32_t files = arriving_files(cell, ue); files > 0; files--) {
    ue->counters.offered_bits += traffic->file_bits;
    if (ue->queue.files == traffic->queue_files) {
      ue->counters.dropped_bits += traffic->file_bits;
    } else {
      *arrival_slot(cell, local_ue, ue->queue.files++) = cell->step->slot;
      ue->queue.unsent_bits += traffic->file_bits;
    }
  }
}

// As many bits as there are, up to `room`.
MODEL uint32_t take_bits(const Cell *cell, UeState *ue, uint32_t room) {
  if (!has_queues(cell)) {
    ue->counters.offered_bits += room;
    return room;
  }
  uint32_t bits = ue->queue.unsent_bits < room ? (uint32_t)ue->queue.unsent_bits : room;
  ue->queue.unsent_bits -= bits;
  return bits;
}

// From the start of the slot in which it arrived to the end of this one.
MODEL void count_file(const Cell *cell, UeCounters *counters, uint32_t arrival, uint64_t bits) {
  double slots = (double)(cell->step->slot + 1 - arrival);
  counters->files++;
  counters->file_slots += slots;
  counters->file_bits_per_slot += (double)bits / slots;
}

// Files complete in the order they came.
MODEL void deliver_bits(const Cell *cell, uint32_t local_ue, uint32_t bits) {
  UeState *ue = &cell->ues[local_ue];
  uint64_t file_bits = cell->rules->traffic.file_bits;
  ue->counters.delivered_bits += bits;
  if (!has_queues(cell))
    return;
  for (ue->queue.head_delivered_bits += bits; ue->queue.head_delivered_bits >= file_bits;
       ue->queue.head_delivered_bits -= file_bits) {
    count_file(cell, &ue->counters, *arrival_slot(cell, local_ue, 0), file_bits);
    ue->queue.head = (ue->queue.head + 1) % cell->rules->traffic.queue_files;
    ue->queue.files--;
  }
}

// HARQ has given up. A file's bits go back in the queue, as RLC's acknowledged mode would have it.
MODEL void lose_bits(const Cell *cell, UeState *ue, uint32_t bits) {
  if (has_queues(cell))
    ue->queue.unsent_bits += bits;
  else
    ue->counters.dropped_bits += bits;
}

// Not yet sent, or waiting to be sent again.
MODEL uint64_t backlog_bits(const Cell *cell, uint32_t local_ue) {
  uint64_t bits = cell->ues[local_ue].queue.unsent_bits;
  for (uint32_t process = 0; process < cell->rules->link.harq_slots; process++)
    bits += harq_processes(cell, local_ue)[process].transmissions
                ? harq_processes(cell, local_ue)[process].bits
                : 0;
  return bits;
}

// Leaving them out would flatter an overloaded network.
MODEL void count_unfinished_files(const Cell *cell, uint32_t local_ue, UeCounters *counters) {
  const Queue *queue = &cell->ues[local_ue].queue;
  for (uint32_t place = 0; place < queue->files; place++)
    count_file(cell, counters, *arrival_slot(cell, local_ue, place), place ? 0 : queue->head_delivered_bits);
}

// A partial load: switches off all but a share of the groups, counting those already taken by resent
// blocks. The rest are consecutive from a random start, so each is as likely to be on as any other.
MODEL void limit_load(const Cell *cell) {
  int32_t *owner = cell->scratch->owner;
  uint32_t count = cell->rules->bands.group_count, allowed = 0, used = 0;
  for (uint32_t group = 0; group < count; group++) {
    allowed += owner[group] != OWNER_OFF;
    used += owner[group] >= 0;
  }
  Words words = cell_draw(cell, DRAW_LOAD, cell->sector);
  float target = cell_load(cell) * (float)allowed;
  uint32_t wanted = (uint32_t)target + (uniform(words.a) <= target - floorf(target));
  uint32_t vacant = allowed - used, place = uniform_below(words.b, vacant);
  for (uint32_t group = 0; vacant && group < count; group++)
    if (owner[group] == OWNER_NONE && used + place++ % vacant >= wanted)
      owner[group] = OWNER_OFF;
}
