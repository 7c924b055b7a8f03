#include "network/drive_columns.h"

#include <string.h>

#define RSRP_HEADERS "rsrp ssrsrp ssbrsrp nrrsrp nrssrsrp ltersrp servingrsrp servingcellrsrp pcellrsrp"
#define RX_HEADERS "rx prx rxlev rxlevel rxlevsub rxlevfull rxpower receivedpower receivedlevel received"
// Some tools put the RSRP under these, and an RSSI includes the other cells.
#define VAGUE_HEADERS "level signal signallevel signalstrength rss rssi dbm"
#define NEIGHBOUR_STEMS "neigh nbr ncell scell detected n1 n2 n3"

typedef int HeaderFit(const char *plain);

static bool is_level(const char *headers, const char *plain) {
  for (size_t length = strlen(plain); length; length--)
    if (has_word(headers, plain, length) &&
        (!plain[length] || find_unit(plain + length, POWER) || find_unit(plain + length, LOSS)))
      return true;
  return false;
}

static int rsrp_fit(const char *plain) {
  return is_level(RSRP_HEADERS, plain)                                  ? FIT_SURE
         : has_stem(plain, "rsrp") && !has_stem(plain, NEIGHBOUR_STEMS) ? FIT_LIKELY
                                                                        : FIT_NONE;
}

static int rx_fit(const char *plain) {
  return is_level(RX_HEADERS, plain) ? FIT_SURE : is_level(VAGUE_HEADERS, plain) ? FIT_GUESS : FIT_NONE;
}

static int cell_fit(const char *plain) {
  size_t length = strlen(plain);
  return has_word("cell cellname sectorname servingcellname", plain, length)                      ? FIT_SURE
         : has_word("sector servingcell servingsector server transmitter txname", plain, length)  ? FIT_LIKELY
         : has_word("cellid sectorid servingcellid cellidentity eci nci cid name", plain, length) ? FIT_WORDS
         : has_word("pci servingpci", plain, length)                                              ? FIT_GUESS
                                                                                                  : FIT_NONE;
}

typedef struct {
  int fit;
  size_t index;
} Found;

static bool find_column(Found *found, const ListFile *list, const char *key, const char *mapping,
                        HeaderFit *fit_of, Error *error) {
  const Table *table = &list->table;
  size_t rival = 0;
  *found = (Found){FIT_NONE, 0};
  for (size_t i = 0; i < table->named_count; i++) {
    const char *header = row_cell(&table->header, i);
    ShortText plain = plain_header(header);
    int fit = quantity_at(list, i) >= 0 || !*header                 ? FIT_NONE
              : !mapping                                            ? fit_of(plain.text)
              : strcmp(header, mapping) == 0                        ? FIT_SURE
              : strcmp(plain.text, plain_header(mapping).text) == 0 ? FIT_LIKELY
                                                                    : FIT_NONE;
    rival = fit >= found->fit ? i : rival;
    if (fit > found->fit)
      *found = (Found){fit, i};
  }
  if (found->fit && rival != found->index)
    return refuse(error, "%s:%zu: %s and %s could both be %s. Choose one with measurements.columns.%s.",
                  table->path, table->header.line, column_label(list, found->index).text,
                  column_label(list, rival).text, key, key);
  return found->fit || !mapping ||
         refuse_key(list->scenario, textf("measurements.columns.%s", key).text, error,
                    "is not a free header on line %zu of %s.", table->header.line, table->path);
}

bool find_drive_columns(DriveColumns *columns, const ListFile *list, uint32_t sectors, Error *error) {
  const ColumnSettings *headers = list->headers;
  const Table *table = &list->table;
  Found cell, level = {FIT_NONE, 0};
  if (headers->rsrp_dbm && headers->rx_dbm)
    return refuse_key(list->scenario, "measurements.columns.rx_dbm", error,
                      "cannot be used beside measurements.columns.rsrp_dbm. Remove one.");
  if (!find_column(&cell, list, "cell", headers->cell, cell_fit, error) ||
      (!headers->rx_dbm && !find_column(&level, list, "rsrp_dbm", headers->rsrp_dbm, rsrp_fit, error)))
    return false;
  bool is_rsrp = level.fit;
  if (!is_rsrp && !find_column(&level, list, "rx_dbm", headers->rx_dbm, rx_fit, error))
    return false;
  if (!level.fit)
    return refuse(error,
                  "%s:%zu: found no column rsrp_dbm or rx_dbm. Name one in measurements.columns.rsrp_dbm or "
                  "measurements.columns.rx_dbm.",
                  table->path, table->header.line);
  if (!cell.fit && sectors > 1)
    return refuse(error,
                  "%s:%zu: found no column cell, with the name of the sector that was measured. Name one in "
                  "measurements.columns.cell.",
                  table->path, table->header.line);
  if (level.fit == FIT_GUESS)
    warn(table->callbacks,
         "%s: took %s for rx_dbm, the cell's whole power. Confirm it with measurements.columns.rx_dbm, or "
         "name it in measurements.columns.rsrp_dbm.",
         table->path, column_label(list, level.index).text);
  if (cell.fit == FIT_GUESS)
    warn(table->callbacks,
         "%s: took %s for the sectors' names, or without names their indices. Confirm it with "
         "measurements.columns.cell.",
         table->path, column_label(list, cell.index).text);
  *columns = (DriveColumns){cell.fit, is_rsrp, cell.index, level.index,
                            inner_unit(row_cell(&table->header, level.index), POWER)};
  return true;
}

void describe_drive_columns(const DriveColumns *columns, const ListFile *list, size_t rows) {
  const Table *table = &list->table;
  ShortText used = {""}, ignored = {""};
  for (size_t i = 0; i < table->named_count; i++) {
    const char *header = row_cell(&table->header, i);
    int quantity = quantity_at(list, i);
    const char *key = quantity >= 0                             ? quantity_key(quantity)
                      : i == columns->level                     ? (columns->is_rsrp ? "rsrp_dbm" : "rx_dbm")
                      : columns->has_cell && i == columns->cell ? "cell"
                                                                : NULL;
    if (key)
      text_append(&used, "%s\"%s\" as %s", *used.text ? ", " : "", printable(header, 60).text, key);
    else if (*header)
      text_append(&ignored, "%s\"%s\"", *ignored.text ? ", " : " Ignored: ", printable(header, 60).text);
    // A receiver's log gives its height above the sea.
    if (!key && !list->headers->height_m && match_header(header, COLUMN_HEIGHT).fit)
      warn(table->callbacks,
           "%s: %s is not read, and every row is at ue.height_m. If it is the height above the ground, name "
           "it in measurements.columns.height_m.",
           table->path, column_label(list, i).text);
  }
  note(table->callbacks, "%s: %zu measurements. Read %s.%s%s", table->path, rows, used.text,
       printable(ignored.text, 400).text, *ignored.text ? "." : "");
  warn_of_columns(list, "ue");
}
