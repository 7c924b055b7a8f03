#include "engine/change_order.h"

#include <stdlib.h>

static int best_first(const void *first, const void *second) {
  const Rated *a = first, *b = second;
  return a->rating != b->rating ? (a->rating > b->rating ? -1 : 1)
                                : (a->sector > b->sector) - (a->sector < b->sector);
}

void sort_best_first(Rated *rated, uint32_t count) {
  qsort(rated, count, sizeof *rated, best_first);
}

// While many are left, several are taken at once, which keeps the time linear.
static bool take_in_order(SearchTable *table, const Setting *best, Rated *left, uint32_t count,
                          float *ratings, uint32_t *sectors, Error *error) {
  enum { PASSES = 16 };
  while (count) {
    for (uint32_t i = 0; i < count; i++)
      queue_visit(table, RATE_TARGET, left[i].sector, PARAMETERS, best[left[i].sector]);
    if (!read_ratings(table, ratings, error) || !may_continue(table->callbacks, error))
      return false;
    for (uint32_t i = 0; i < count; i++)
      left[i].rating = table->space->start[left[i].sector] != table->space->original[left[i].sector]
                           ? INFINITY
                           : ratings[left[i].sector];
    sort_best_first(left, count);
    for (uint32_t taken = divide_up(count, PASSES); taken > 0; taken--, count--, left++) {
      queue_visit(table, TAKE_TARGET, left->sector, PARAMETERS, best[left->sector]);
      *sectors++ = left->sector;
    }
  }
  return true;
}

bool order_changes(SearchTable *table, const Setting *best, uint32_t *sectors, Error *error) {
  const SearchSpace *space = table->space;
  Rated *left = allocate(space->sector_count, sizeof *left, error);
  float *ratings = allocate(space->sector_count, sizeof *ratings, error);
  uint32_t count = 0;
  for (uint32_t s = 0; left && s < space->sector_count; s++)
    if (best[s] != space->original[s])
      left[count++].sector = s;
  SearchRules *rules = &table->step.rules;
  *rules = (SearchRules){.score_per_unit = rules->score_per_unit,
                         .max_changes = UINT32_MAX,
                         .min_angle_deg = rules->min_angle_deg};
  bool ordered = left && ratings && set_plan(table, space->original, error) &&
                 take_in_order(table, best, left, count, ratings, sectors, error);
  free(left);
  free(ratings);
  return ordered;
}
