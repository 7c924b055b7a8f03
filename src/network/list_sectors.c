// A sector list is read row by row, and only the selected ones are kept, so it may cover a whole country.
#include "network/list_sectors.h"
#include "base/hash.h"
#include "network/list_carriers.h"
#include "network/list_settings.h"
#include "network/list_survey.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Sectors are counted this far for the message. To count a whole file would take many seconds.
enum { MAX_COUNTED = MAX_SECTORS + MAX_SECTORS / 20 };

enum { BUCKETS = 1 << 19 };
_Static_assert(BUCKETS >= 2 * MAX_SECTORS, "the hash table must keep empty buckets");

typedef struct {
  Scenario *scenario;
  ListFile list;
  Carriers carriers;
  SettingsReader settings;
  const char *area_key; // NULL without an area
  Box area, extent;
  Survey survey;
  size_t outside_count, excess_count;
  struct {
    size_t count, line;
    ShortText cell;
  } statuses[SECTOR_UNCLEAR + 1]; // with the first row of each
  bool keeps_off_rows;
  Error deferred;                   // the fault of a row that may yet be left out
  Cursor rows[MAX_SECTORS];         // of each sector
  uint32_t index_plus_one[BUCKETS]; // open-addressed, by a sector's values
} Import;

static SectorSettings *sectors_of(const Import *import) {
  return import->list.layout->sectors.items;
}

static bool choose_area(Import *import, Error *error) {
  LayoutSettings *layout = import->list.layout;
  // Both are there if --set gave area_m. The resolved config must hold the one that is used.
  if (layout->area_m.count && layout->area_deg.count && import->list.geographic) {
    warn(import->scenario->callbacks,
         "%s is in degrees, so %s.area_deg is used after all, and %s.area_m is not.", layout->file,
         import->list.group, import->list.group);
    free(layout->area_m.items);
    layout->area_m = (List){0};
  }
  bool degrees = layout->area_deg.count && !layout->area_m.count;
  if (!degrees && !layout->area_m.count)
    return true;
  const double *sides = degrees ? layout->area_deg.items : layout->area_m.items;
  import->area = (Box){sides[0], sides[1], sides[2], sides[3]};
  import->area_key = degrees ? "area_deg" : "area_m";
  return degrees == import->list.geographic ||
         refuse_key(import->scenario, list_key(&import->list, import->area_key).text, error,
                    "does not suit %s, which is in %s. Use %s.area_%s.", layout->file,
                    degrees ? "metres" : "degrees", import->list.group, degrees ? "m" : "deg");
}

static bool in_area(const Import *import, double east, double north) {
  Box area = import->area;
  bool spans_180 = import->list.geographic && area.west > area.east;
  return !import->area_key ||
         (north >= area.south && north <= area.north &&
          (spans_180 ? east >= area.west || east <= area.east : east >= area.west && east <= area.east));
}

typedef struct {
  double values[8];
} Numbers;

static Numbers numbers_of(const SectorSettings *sector) {
  return (Numbers){{sector->x_m, sector->y_m, sector->azimuth_deg, sector->height_m, sector->power_dbm,
                    sector->feeder_loss_db, sector->electrical_tilt_deg, sector->mechanical_tilt_deg}};
}

static const char *name_of(const SectorSettings *sector) {
  return sector->name ? sector->name : "";
}

static bool same_sector(const SectorSettings *a, const SectorSettings *b) {
  Numbers first = numbers_of(a), second = numbers_of(b);
  for (size_t i = 0; i < COUNT_OF(first.values); i++)
    if (first.values[i] != second.values[i])
      return false;
  return strcmp(name_of(a), name_of(b)) == 0 && strcmp(a->antenna, b->antenna) == 0 &&
         strcmp(a->pattern_name ? a->pattern_name : "", b->pattern_name ? b->pattern_name : "") == 0;
}

// The bucket of an equal sector, or an empty one. With `by_name`, only names count.
static uint32_t *find_bucket(Import *import, const SectorSettings *sector, bool by_name) {
  Numbers numbers = numbers_of(sector);
  uint64_t hash = hash_text(name_of(sector));
  if (!by_name)
    hash = hash_more(hash, &numbers, sizeof numbers);
  for (hash ^= hash >> 32;; hash++) {
    uint32_t *bucket = &import->index_plus_one[hash % BUCKETS];
    if (!*bucket)
      return bucket;
    const SectorSettings *other = &sectors_of(import)[*bucket - 1];
    if (by_name ? strcmp(name_of(sector), name_of(other)) == 0 : same_sector(sector, other))
      return bucket;
  }
}

// Until the projection is known, x_m and y_m hold longitude and latitude.
static bool add_sector(Import *import, double east, double north, Error *error) {
  List *sectors = &import->list.layout->sectors;
  SectorSettings sector = import->scenario->sector;
  ShortText name;
  if (!read_settings(&import->settings, &import->list, import->scenario, &sector, error) ||
      !read_name(&import->list, &name, error))
    return false;
  sector.x_m = east;
  sector.y_m = north;
  sector.name = *name.text ? name.text : NULL;
  uint32_t *bucket = find_bucket(import, &sector, false);
  if (!survey_row(&import->survey, &import->list, import->scenario, error) ||
      (*bucket && !survey_repeat(&import->survey, &import->list, import->rows[*bucket - 1], error)))
    return false;
  import->excess_count += !*bucket && sectors->count == MAX_SECTORS;
  if (*bucket || import->excess_count)
    return true;
  if ((sector.name && !(sector.name = scenario_keep_text(import->scenario, name.text, error))) ||
      !grow_list(sectors, sizeof sector, error))
    return false;
  widen_box(&import->extent, east, north);
  import->rows[sectors->count] = (Cursor){import->list.table.row.source, import->list.table.row.line};
  sectors_of(import)[sectors->count++] = sector;
  *bucket = (uint32_t)sectors->count;
  return true;
}

static bool is_in_service(Import *import) {
  SectorStatus status = read_status(&import->list);
  if (!import->statuses[status].count++) {
    import->statuses[status].line = import->list.table.row.line;
    import->statuses[status].cell = printable(cell_text(&import->list, COLUMN_STATUS), 60);
  }
  return status != SECTOR_OFF || import->keeps_off_rows;
}

// A row that any selection leaves out is not judged by its other cells.
static bool read_row(Import *import, Error *error) {
  ListFile *list = &import->list;
  double east = 0, north = 0;
  RowCarrier carrier;
  import->deferred.status = STATUS_OK;
  if (import->area_key && !position_is_given(list))
    return true;
  if (read_position(list, &east, &north, &import->deferred) && !in_area(import, east, north)) {
    import->outside_count++;
    return true;
  }
  if (read_carrier(list, &carrier, &import->deferred) && !carrier_is_selected(&import->carriers, carrier))
    return true;
  if (!is_in_service(import))
    return true;
  if (import->deferred.status != STATUS_OK)
    return refuse(error, "%s", import->deferred.message);
  return keep_carrier(&import->carriers, list, carrier, error) &&
         (import->excess_count ? ++import->excess_count : add_sector(import, east, north, error));
}

static bool check_count(const Import *import, Error *error) {
  const LayoutSettings *layout = import->list.layout;
  if (import->excess_count)
    return refuse(error, "%s has %zu sectors%s, but a run may have %d. Select fewer with %s.area_%s.",
                  layout->file, MAX_SECTORS + import->excess_count,
                  *import->list.table.next.text ? " or more" : "", MAX_SECTORS, import->list.group,
                  import->list.geographic ? "deg" : "m");
  if (layout->sectors.count)
    return true;
  if (import->statuses[SECTOR_OFF].count)
    return refuse_key(import->scenario, list_key(&import->list, "status").text, error,
                      "selects no row of %s. Line %zu has \"%s\".", layout->file,
                      import->statuses[SECTOR_OFF].line, import->statuses[SECTOR_OFF].cell.text);
  if (import->outside_count)
    return refuse_key(import->scenario, list_key(&import->list, import->area_key).text, error,
                      "selects no row of %s: all %zu lie outside. The order is [west, south, east, north].",
                      layout->file, import->outside_count);
  return refuse(error, "%s has no sectors below its header on line %zu.", layout->file,
                import->list.table.header.line);
}

// A site or sector number alone makes names only if it tells the sectors apart.
static void check_names(Import *import) {
  Column *columns = import->list.columns;
  SectorSettings *sectors = sectors_of(import);
  size_t count = import->list.layout->sectors.count, s = 0;
  uint32_t *bucket = NULL;
  memset(import->index_plus_one, 0, sizeof import->index_plus_one);
  for (; s < count; s++)
    if (sectors[s].name) {
      if (*(bucket = find_bucket(import, &sectors[s], true)))
        break;
      *bucket = (uint32_t)s + 1;
    }
  if (s == count)
    return;
  if (columns[COLUMN_SITE_ID].present == columns[COLUMN_SECTOR_ID].present) {
    warn(import->scenario->callbacks,
         "%s:%zu: the name \"%s\" is also on line %zu, with other values. Both sectors are kept.",
         import->list.table.path, import->rows[s].line, sectors[s].name, import->rows[*bucket - 1].line);
    return;
  }
  columns[COLUMN_SITE_ID].present = columns[COLUMN_SECTOR_ID].present = false;
  for (s = 0; s < count; s++)
    sectors[s].name = NULL;
}

static void warn_of_status(Import *import) {
  ListFile *list = &import->list;
  const char *outcomes[] = {[SECTOR_OFF] =
                                import->keeps_off_rows ? "kept, as no other is in service," : "left out",
                            [SECTOR_UNCLEAR] = "kept, as its meaning is not known,"};
  bool chosen = import->list.layout->status != NULL;
  for (int status = SECTOR_OFF; status <= SECTOR_UNCLEAR; status++)
    if (import->statuses[status].count)
      send_message(import->scenario->callbacks, chosen ? SEVERITY_NOTE : SEVERITY_WARNING,
                   "%s:%zu: %s is \"%s\". The row is %s with %zu more.%s", list->table.path,
                   import->statuses[status].line, column_label(list, list->columns[COLUMN_STATUS].index).text,
                   import->statuses[status].cell.text, outcomes[status], import->statuses[status].count - 1,
                   chosen
                       ? ""
                       : textf(" Name the values to keep in %s.status, or set %s.columns.status = \"none\".",
                               list->group, list->group)
                             .text);
  list->corrected |= import->statuses[SECTOR_OFF].count && !import->keeps_off_rows;
}

// Atoll adds this tilt to the one in the pattern, so it does not say which pattern is meant.
static void warn_of_additional_tilt(Import *import) {
  const ListFile *list = &import->list;
  if (!has_stem(plain_column(list, COLUMN_ELECTRICAL_TILT).text, "additional"))
    return;
  size_t count = 0;
  for (SectorSettings *sector = sectors_of(import);
       sector < sectors_of(import) + import->list.layout->sectors.count; sector++)
    if (*sector->antenna == '/' && sector->states_tilt) {
      count += sector->electrical_tilt_deg != 0;
      sector->states_tilt = false;
    }
  if (count)
    warn(import->scenario->callbacks,
         "%s: %s comes on top of an antenna file's own tilt, but is not added: %zu sector%s only the file's. "
         "Take "
         "the pattern for the sum of the two.",
         list->table.path, column_label(list, list->columns[COLUMN_ELECTRICAL_TILT].index).text, count,
         count == 1 ? " has" : "s have");
}

static bool needs_column(const Import *import, bool needed, const char *key, Quantity quantity,
                         Error *error) {
  return !needed || import->list.columns[quantity].present ||
         refuse_key(import->scenario, list_key(&import->list, key).text, error,
                    "needs a column, but %s has none. Name it in %s.columns.%s.", import->list.table.path,
                    import->list.group, quantity_key(quantity));
}

static bool read_rows(Import *import, const char *text, size_t last_line, Error *error) {
  ListFile *list = &import->list;
  const LayoutSettings *layout = import->list.layout;
  if (!open_list(list, text, layout->file, error) || !choose_area(import, error) ||
      !start_carriers(&import->carriers, list, error) || !start_survey(&import->survey, list, error) ||
      !needs_column(import, layout->status, "status", COLUMN_STATUS, error) ||
      !needs_column(import, layout->group_sites == SITES_BY_ID, "group_sites", COLUMN_SITE, error))
    return false;
  if (list->columns[COLUMN_SITE].present && layout->group_sites != SITES_BY_ID)
    return refuse_key(import->scenario, list_key(list, "columns.site").text, error,
                      "needs %s.group_sites = \"id\".", list->group);
  start_settings(&import->settings, list);
  list->table.last_line = last_line;
  for (RowResult result; MAX_SECTORS + import->excess_count < MAX_COUNTED &&
                         (result = table_next(&list->table, error)) != ROW_END;)
    if (result == ROW_FAILED || !read_row(import, error))
      return false;
  return true;
}

static bool finish_list(Import *import, Projection *projection, Error *error) {
  ListFile *list = &import->list;
  const LayoutSettings *layout = import->list.layout;
  if (!check_carriers(&import->carriers, list, error) || !check_count(import, error) ||
      !check_metres(list, import->extent, error) ||
      (is_second_list(list) && !check_same_coordinates(list, projection, error)))
    return false;
  check_names(import);
  describe_columns(list, layout->sectors.count, "sector");
  warn_of_status(import);
  warn_of_additional_tilt(import);
  if (is_second_list(list))
    compare_carrier(&import->carriers, list);
  return (!list->geographic || project_sectors(list, import->rows, projection, error)) &&
         (is_second_list(list) || adopt_carrier(&import->carriers, list, import->scenario, error)) &&
         report_survey(&import->survey, list, import->scenario, "sector", error);
}

static Import *start_import(Scenario *scenario, const ListFile *list, Error *error) {
  Import *import = allocate(1, sizeof *import, error);
  if (!import)
    return NULL;
  free(list->layout->sectors.items);
  list->layout->sectors = (List){0};
  import->scenario = scenario;
  import->extent = EMPTY_BOX;
  import->list = *list;
  return import;
}

static void end_import(Import *import) {
  if (import) {
    end_survey(&import->survey);
    table_close(&import->list.table);
  }
  free(import);
}

static bool has_lines(const char *text, size_t count) {
  for (; count && (text = strchr(text, '\n')); count--)
    text++;
  return !count;
}

// One doubtful cell, such as 1.250, has the whole file searched for its habits. So the start of a long list
// is first read alone, in case it has too many sectors already. Any other fault is left to the full reading.
static bool check_start(Scenario *scenario, const ListFile *list, const char *text, Error *error) {
  if (!has_lines(text, (size_t)2 * MAX_COUNTED))
    return true;
  Import *import = start_import(scenario, list, error);
  Error ignored = {0};
  bool fits =
      import && (!read_rows(import, text, MAX_COUNTED, &ignored) || !import->excess_count ||
                 (check_carriers(&import->carriers, &import->list, error) && check_count(import, error)));
  end_import(import);
  return fits;
}

bool read_sector_list(Scenario *scenario, const ListFile *list, const char *text, Projection *projection,
                      Error *error) {
  Import *import = check_start(scenario, list, text, error) ? start_import(scenario, list, error) : NULL;
  bool done = import && read_rows(import, text, 0, error);
  // A list of nothing but planned sectors is the plan to be simulated.
  if (done && !list->layout->sectors.count && import->statuses[SECTOR_OFF].count && !list->layout->status) {
    end_import(import);
    if ((import = start_import(scenario, list, error)))
      import->keeps_off_rows = true;
    done = import && read_rows(import, text, 0, error);
  }
  done = done && finish_list(import, projection, error);
  end_import(import);
  return done;
}
