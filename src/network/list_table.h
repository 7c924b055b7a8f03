// The rows of a CSV file, one at a time, whatever its separator and whatever stands above its header.
#pragma once

#include "base/callbacks.h"

// Cells without their quotes and surrounding blanks.
typedef struct {
  size_t line, count;
  const char *source; // where it starts in the file
  char *text;
  size_t *starts;
  size_t text_capacity, start_capacity;
} Row;

typedef struct {
  const char *text;
  size_t line;
} Cursor;

typedef struct {
  const char *path;
  const Callbacks *callbacks; // for warnings; NULL in a preview
  char separator;
  Row header, row;
  size_t named_count;     // of columns, up to the last with a header
  size_t first_count;     // of cells in the first row
  size_t footer_line;     // of the first remark below the last row so far, or 0
  size_t hash_line;       // of the first row that may be meant as a comment, or 0
  size_t last_line;       // where reading stops as if at the end, but without its warnings; 0 for nowhere
  bool header_may_follow; // none was sure, and the search stopped before the end
  Cursor body, next;
} Table;

// How much a row looks like the header. The first row to reach SURE_HEADER is it, or else the best.
enum { SURE_HEADER = 1000, MAX_TITLE_LINES = 200 };
typedef int HeaderScore(const Row *row, const void *context);

typedef enum { ROW_READ, ROW_END, ROW_FAILED } RowResult;

// Close the table whatever the outcome.
bool table_open(Table *table, const char *text, const char *path, HeaderScore *score, const void *context,
                Error *error);
// For a file that has none: what was taken for its header is its first row. `header` is comma-separated.
bool table_supply_header(Table *table, const char *text, const char *header, Error *error);
// Moves `row` on, past empty rows, comments and repeats of the header.
RowResult table_next(Table *table, Error *error);
// A second reader at the first row. It has no header, does not judge rows, and needs closing too.
Table table_preview(const Table *table);
void table_close(Table *table);

static inline const char *row_cell(const Row *row, size_t column) {
  return column < row->count ? row->text + row->starts[column] : "";
}
