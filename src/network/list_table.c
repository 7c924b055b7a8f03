// RFC 4180, widened to what spreadsheets write. A row that does not line up with the header is refused,
// because its values would land in the wrong columns.
#include "network/list_table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_COLUMNS = 16384 }; // a spreadsheet has no more columns

// The bytes of the space, tab or no-break space at `text`, or 0.
static size_t blank_length(const char *text) {
  if (*text == ' ' || *text == '\t')
    return 1;
  if (*text == '\xC2')
    return text[1] == '\xA0' ? 2 : 0;
  if (*text == '\xE2' && text[1] == '\x80') // thin, zero-width and narrow spaces
    return text[2] == '\x89' || text[2] == '\x8B' || text[2] == '\xAF' ? 3 : 0;
  return *text == '\xEF' && text[1] == '\xBB' && text[2] == '\xBF' ? 3 : 0; // the mark of a joined file
}

// Neither a blank, a quote nor a line end.
static bool is_plain(char c) {
  return (unsigned char)c > '"' && (unsigned char)c < 0xC2;
}

static const char *skip_blanks(const char *text, char separator) {
  while (*text != separator && !is_plain(*text) && blank_length(text))
    text += blank_length(text);
  return text;
}

static bool reserve(Row *row, size_t bytes, Error *error) {
  if (bytes > row->text_capacity) {
    char *text = realloc(row->text, 2 * bytes);
    if (!text)
      return fail(error, "out of memory for a row of %zu bytes", bytes);
    row->text = text;
    row->text_capacity = 2 * bytes;
  }
  if (row->count == row->start_capacity) {
    size_t capacity = 2 * row->count + 32, *starts = realloc(row->starts, capacity * sizeof *starts);
    if (!starts)
      return fail(error, "out of memory for a row of %zu cells", row->count);
    row->starts = starts;
    row->start_capacity = capacity;
  }
  return true;
}

// Returns the bytes written, with the terminator.
static size_t copy_cell(char *cell, const char *from, const char *end, bool quoted) {
  size_t length = 0, kept = 0;
  for (from = skip_blanks(from, 0); from < end;) {
    for (; from < end && is_plain(*from); kept = length)
      cell[length++] = *from++;
    if (from == end)
      break;
    size_t blank = blank_length(from);
    if (blank || *from == '\n') {
      if (length)
        cell[length++] = blank ? ' ' : '\n';
      from += blank ? blank : 1;
    } else {
      cell[length++] = *from;
      from += quoted && *from == '"' ? 2 : 1;
      kept = length;
    }
  }
  cell[kept] = '\0';
  return kept + 1;
}

// The closing quote, or the end of the text.
static const char *closing_quote(const char *text, size_t *line) {
  for (; *text && (*text != '"' || text[1] == '"'); text += *text == '"' ? 2 : 1)
    *line += *text == '\n';
  return text;
}

static bool split_row(Row *row, Cursor *cursor, char separator, const char *path, Error *error) {
  const char *at = cursor->text;
  row->line = cursor->line;
  row->source = at;
  row->count = 0;
  for (size_t used = 0;; at++) {
    at = skip_blanks(at, separator);
    at += at[0] == '=' && at[1] == '"'; // ="007" keeps a spreadsheet from dropping the zeros
    bool quoted = *at == '"';
    const char *from = at + quoted, *end = from;
    if (quoted)
      end = closing_quote(from, &cursor->line);
    else
      while (*end && *end != separator && *end != '\n')
        end++;
    at = quoted && *end ? skip_blanks(end + 1, separator) : end;
    if (quoted && (!*end || (*at && *at != separator && *at != '\n')))
      return refuse(error, "%s:%zu: column %zu opens a quote that %s. Within quotes, write a quote as \"\".",
                    path, row->line, row->count + 1, *end ? "closes before the cell ends" : "never closes");
    if (row->count == MAX_COLUMNS)
      return refuse(error, "%s:%zu: the row has more than %d cells, which is the limit on columns.", path,
                    row->line, MAX_COLUMNS);
    if (!reserve(row, used + (size_t)(end - from) + 1, error))
      return false;
    row->starts[row->count++] = used;
    used += copy_cell(row->text + used, from, end, quoted);
    if (*at != separator)
      break;
  }
  *cursor = (Cursor){at + (*at == '\n'), cursor->line + 1};
  return true;
}

// The cells up to the last that is not empty.
static size_t filled_count(const Row *row) {
  size_t count = row->count;
  while (count && !*row_cell(row, count - 1))
    count--;
  return count;
}

static Cursor next_line(Cursor cursor) {
  const char *end = cursor.text + strcspn(cursor.text, "\n");
  return (Cursor){end + (*end == '\n'), cursor.line + 1};
}

// Not #N/A, nor the ##### of a narrow column.
static bool is_comment(const char *line) {
  size_t marks = *line == '#' ? strspn(line, "#") : 0;
  return marks && (line[marks] == ' ' || line[marks] == '\n');
}

bool table_open(Table *table, const char *text, const char *path, HeaderScore *score, const void *context,
                Error *error) {
  *table = (Table){.path = path};
  Cursor best = {text, 1};
  int best_score = -1;
  Error too_wide = {0};
  Cursor line = best;
  for (; *line.text && line.line <= MAX_TITLE_LINES; line = next_line(line)) {
    for (const char *separator = ",;\t|"; *separator; separator++) {
      Error ignored = {0}; // a title need not be well quoted
      Cursor cursor = line;
      bool split = split_row(&table->row, &cursor, *separator, path, &ignored);
      if (!split && table->row.count == MAX_COLUMNS)
        error_pass(&too_wide, &ignored);
      if (!split || !filled_count(&table->row))
        continue;
      int points = score(&table->row, context);
      // NumPy writes the header as a comment, but a comment may also describe the header below it.
      if (points >= SURE_HEADER && is_comment(line.text))
        points = SURE_HEADER - 1;
      if (points > best_score) {
        best = line;
        best_score = points;
        table->separator = *separator;
      }
    }
    if (best_score >= SURE_HEADER)
      break;
  }
  if (best_score < SURE_HEADER && !error_pass(error, &too_wide))
    return false;
  table->header_may_follow = best_score < SURE_HEADER && *line.text;
  if (best_score < 0)
    return refuse(error, "%s: found no header row. The file must have one, such as x_m,y_m.", path);
  if (!split_row(&table->header, &best, table->separator, path, error))
    return false;
  table->named_count = filled_count(&table->header);
  table->body = table->next = best;
  return true;
}

bool table_supply_header(Table *table, const char *text, const char *header, Error *error) {
  // A damaged first row must not pass for a title.
  Cursor first = {text, 1};
  while (first.text < table->header.source && !(split_row(&table->row, &(Cursor){first.text, first.line},
                                                          table->separator, table->path, &(Error){0}) &&
                                                filled_count(&table->row) > table->header.count / 2))
    first = next_line(first);
  table->body = table->next = first;
  bool split = split_row(&table->header, &(Cursor){header, table->header.line}, ',', table->path, error);
  table->named_count = table->header.count;
  return split;
}

static bool repeats_header(const Table *table) {
  for (size_t column = 0; column < table->named_count; column++)
    if (strcmp(row_cell(&table->row, column), row_cell(&table->header, column)) != 0)
      return false;
  return true;
}

// Words alone in the first cell, such as "Exported on Monday".
static bool is_remark(const Row *row) {
  const char *text = row_cell(row, 0);
  return filled_count(row) == 1 && strchr(text, ' ') && !strchr("+-.0123456789", *text) &&
         !strpbrk(text, ";|");
}

// Only as the last row, since a site may have such a name.
static bool is_total(const Table *table) {
  static const char *const labels[] = {"total", "total:", "totals", "grand total", "sum"};
  for (size_t i = 0; i < COUNT_OF(labels); i++)
    if (strcasecmp(row_cell(&table->row, 0), labels[i]) == 0)
      return !table->next.text[strspn(table->next.text, ",;\t| \n")];
  return false;
}

static bool lines_up(Table *table) {
  const Row *row = &table->row;
  size_t filled = filled_count(row);
  if (row->count < table->named_count || (filled > table->named_count && row->count != table->header.count))
    return false;
  if (table->separator != ',')
    return true;
  // An unquoted decimal comma pushes a number, or an empty cell, past the last header.
  if (filled > table->named_count && strchr("+-0123456789", *row_cell(row, filled - 1)))
    return false;
  if (!table->first_count)
    table->first_count = row->count;
  return row->count == table->first_count ||
         (row->count <= table->header.count && table->first_count <= table->header.count);
}

static bool check_row(Table *table, Error *error) {
  const Row *row = &table->row;
  if (table->footer_line)
    return refuse(error, "%s:%zu: the row has text in column 1 only. Start the line with \"# \" to skip it.",
                  table->path, table->footer_line);
  if (*row_cell(row, 0) == '#' && !table->hash_line)
    table->hash_line = row->line;
  if (lines_up(table))
    return true;
  bool too_long = row->count > table->named_count;
  if (!too_long && row->count == table->named_count)
    return refuse(error,
                  "%s:%zu: the row has %zu cells, but the first row has %zu. A decimal comma needs quotes.",
                  table->path, row->line, row->count, table->first_count);
  return refuse(
      error, "%s:%zu: the row has %zu cell%s, but the header on line %zu names %zu columns.%s", table->path,
      row->line, row->count, row->count == 1 ? "" : "s", table->header.line, table->named_count,
      too_long && table->separator == ',' ? " A decimal comma, or a comma in a name, needs quotes." : "");
}

RowResult table_next(Table *table, Error *error) {
  while (*table->next.text) {
    if (table->last_line && table->next.line > table->last_line)
      return ROW_END;
    if (is_comment(table->next.text)) {
      table->next = next_line(table->next);
      continue;
    }
    if (!split_row(&table->row, &table->next, table->separator, table->path, error))
      return ROW_FAILED;
    if (!filled_count(&table->row))
      continue;
    if (!table->named_count)
      return ROW_READ;
    if (is_remark(&table->row) || is_total(table))
      table->footer_line = table->footer_line ? table->footer_line : table->row.line;
    else if (!repeats_header(table))
      return check_row(table, error) ? ROW_READ : ROW_FAILED;
  }
  if (table->hash_line)
    warn(table->callbacks, "%s:%zu: the row starts with #, but is read. Start a line with \"# \" to skip it.",
         table->path, table->hash_line);
  if (table->footer_line)
    warn(table->callbacks, "%s:%zu: skipped the text or total below the last row.", table->path,
         table->footer_line);
  return ROW_END;
}

Table table_preview(const Table *table) {
  return (Table){
      .path = table->path, .separator = table->separator, .last_line = table->last_line, .next = table->body};
}

void table_close(Table *table) {
  free(table->header.text);
  free(table->header.starts);
  free(table->row.text);
  free(table->row.starts);
}
