// Decides which column of a list holds which quantity, in which unit.
#pragma once

#include "network/list_quantity.h"
#include "network/list_table.h"

typedef struct {
  bool present, mapped, guessed;
  size_t index;
  const Unit *unit; // from the header or the config, or NULL
  double low, high;
  // What its cells have shown:
  unsigned habits;
  size_t empty_count, first_empty_line;
  size_t bare_line, foreign_line; // a cell without a unit, and one with another than the key's
} Column;

typedef struct {
  const Scenario *scenario;
  const char *group; // "layout" or "ue"
  const ColumnSettings *headers, *units;
  int quantity_count;
  bool prefers_metres; // if the list has both kinds of position

  Table table;
  Column columns[QUANTITIES];
  bool geographic, habits_known;
} ListFile;

// The caller sets the first five members, and closes `table` whatever the outcome.
bool open_list(ListFile *list, const char *text, const char *path, Error *error);

// Says which columns were used as what, which were not, and which keys of `defaults` fill the gaps.
void describe_columns(const ListFile *list, size_t row_count, const char *defaults);

// column 3 ("Lat")
ShortText column_label(const ListFile *list, size_t index);
