// The values in a list's current row.
#pragma once

#include "network/list_columns.h"
#include "network/projection.h"

// From a projection's origin. At the first, it stretches distances by 0.08%.
#define WIDE_M 250e3
#define TOO_FAR_M 1500e3

// Empty if the list has no such column.
const char *cell_text(const ListFile *list, Quantity quantity);

// Whether the cell has a value. An empty one is counted for describe_columns.
bool cell_is_given(ListFile *list, Quantity quantity);

// In the unit of the quantity's key, and within its range. An empty cell is refused.
bool read_cell(ListFile *list, Quantity quantity, double *value, Error *error);

// x and y in metres, or longitude and latitude.
bool read_position(ListFile *list, double *east, double *north, Error *error);
// From the longitude and latitude that it holds to metres.
bool project_row(const ListFile *list, const Projection *projection, PositionSettings *at, Error *error);
// False if its cells are empty, which is counted as by cell_is_given.
bool position_is_given(ListFile *list);

// Refuses positions in columns without a unit that span so little that they must be degrees.
typedef struct {
  double west, south, east, north;
} Box;
#define EMPTY_BOX ((Box){INFINITY, INFINITY, -INFINITY, -INFINITY})
void widen_box(Box *box, double east, double north);
bool check_metres(const ListFile *list, Box box, Error *error);

// "FILE:LINE: column 3 ("Lat") is "TEXT", <the rest>".
void blame_cell(const ListFile *list, Quantity quantity, Error *error, const char *format, ...)
    PRINTF_LIKE(4);
#define refuse_cell(...) (blame_cell(__VA_ARGS__), false)

// Room for one more item.
bool grow_list(List *list, size_t item_size, Error *error);

// A file that an option names, by measurements.encoding and measurements.sheet. It joins the scenario's
// inputs.
const char *read_command_list(const Scenario *scenario, const char *path, Error *error);
