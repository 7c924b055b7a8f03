// The columns of a drive test that hold the cell and its level.
#pragma once

#include "network/list_columns.h"

typedef struct {
  bool has_cell, is_rsrp;
  size_t cell, level;
  const Unit *unit; // of the level, or NULL
} DriveColumns;

// Among those that the list has not taken for the position.
bool find_drive_columns(DriveColumns *columns, const ListFile *list, uint32_t sectors, Error *error);
void describe_drive_columns(const DriveColumns *columns, const ListFile *list, size_t rows);
