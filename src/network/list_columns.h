// Decides which column of a list holds which quantity, in which unit.
#pragma once

#include "network/list_quantity.h"
#include "network/list_table.h"

#define NO_COLUMN "none"

// What further columns add to the degrees of a coordinate.
enum { PART_MINUTES, PART_SECONDS, PART_HEMISPHERE, PARTS };

typedef struct {
  bool present, mapped, guessed;
  size_t index;
  size_t part_plus_one[PARTS];
  const Unit *unit; // from the header or the config, or NULL
  double low, high;
  // What its cells have shown:
  unsigned habits;
  size_t empty_count, first_empty_line;
  size_t doubtful_line;           // a cell such as 1.250 that was read as a decimal for want of evidence
  size_t bare_line, foreign_line; // a cell without a unit, and one with another than the key's
} Column;

typedef struct {
  const Scenario *scenario;
  const char *group;      // of its keys, such as "layout"
  LayoutSettings *layout; // that group, for a list of sectors
  const ColumnSettings *headers, *units;
  int quantity_count;
  int first_for_optimiser, end_for_optimiser; // its further quantities
  bool prefers_metres;                        // if the list has both kinds of position

  Table table;
  Column columns[QUANTITIES];
  bool geographic, habits_known;
  bool corrected;     // it is read otherwise than 0.2.0 read it
  bool assumed_order; // of two coordinates in one cell
} ListFile;

static inline bool is_second_list(const ListFile *list) {
  return list->layout == &list->scenario->second_network.list;
}

// The optimiser leaves a second network as it is.
static inline bool is_optimised(const ListFile *list) {
  return list->scenario->optimising && !is_second_list(list);
}

// GROUP.name
static inline ShortText list_key(const ListFile *list, const char *name) {
  return textf("%s.%s", list->group, name);
}

// The caller sets the members before `table`, and closes `table` whatever the outcome.
bool open_list(ListFile *list, const char *text, const char *path, Error *error);

// Says which columns were used as what, which were not, and which keys of `defaults` fill the gaps.
void describe_columns(const ListFile *list, size_t row_count, const char *defaults);
void warn_of_columns(const ListFile *list, const char *defaults); // its warnings alone

// column 3 ("Lat")
ShortText column_label(const ListFile *list, size_t index);
ShortText header_text(const ListFile *list, size_t index); // in quotes, and cut short
ShortText all_headers(const ListFile *list);
// The whole header, as a config spells it.
ShortText header_literal(const ListFile *list, size_t index);
// The plain header of the quantity's column; empty if it has none.
ShortText plain_column(const ListFile *list, Quantity quantity);

// The quantity that a column holds, or holds a part of; or -1.
int quantity_at(const ListFile *list, size_t index);
// Whether a column gives the quantity, itself or in another form.
bool is_supplied(const ListFile *list, Quantity quantity);
bool has_default(Quantity quantity);
bool has_carrier_column(const ListFile *list);
