// A row's position: from two cells, from one that holds both, or from degrees, minutes and seconds in
// several.
#include "network/list_cells.h"

#include "network/list_numeral.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char *part_text(const ListFile *list, Quantity quantity, int part) {
  size_t plus_one = list->columns[quantity].part_plus_one[part];
  return plus_one ? row_cell(&list->table.row, plus_one - 1) : "";
}

static bool refuse_part(const ListFile *list, Quantity quantity, int part, const char *legal, Error *error) {
  return refuse(error, "%s:%zu: %s is \"%s\", but must be %s.", list->table.path, list->table.row.line,
                column_label(list, list->columns[quantity].part_plus_one[part] - 1).text,
                printable(part_text(list, quantity, part), 80).text, legal);
}

static bool read_sixtieths(const ListFile *list, Quantity quantity, int part, double *value, Error *error) {
  const char *text = part_text(list, quantity, part);
  Numeral numeral = {.value = 0, .rest = ""};
  if (!list->columns[quantity].part_plus_one[part] ||
      (parse_numeral(text, &numeral) && fabs(numeral.value) <= 60 &&
       (!*numeral.rest || has_word("' \" '' ′ ″", numeral.rest, strlen(numeral.rest))))) {
    *value = numeral.value;
    return true;
  }
  return refuse_part(list, quantity, part,
                     part == PART_MINUTES ? "minutes, from 0 to 60" : "seconds, from 0 to 60", error);
}

static bool read_coordinate(ListFile *list, Quantity quantity, double *angle_deg, Error *error) {
  if (!read_cell(list, quantity, angle_deg, error))
    return false;
  const Column *column = &list->columns[quantity];
  const char *text = cell_text(list, quantity), *hemisphere = part_text(list, quantity, PART_HEMISPHERE);
  if (!column->part_plus_one[PART_MINUTES] && !*hemisphere)
    return true;
  // The text has the sign of -0 degrees. Degrees with a fraction are the whole coordinate already.
  bool negative = *angle_deg < 0 || (*angle_deg == 0 && has_stem(text, "- − – S W"));
  double size_deg = fabs(*angle_deg), minutes = 0, seconds = 0;
  if (size_deg == floor(size_deg) && column->part_plus_one[PART_MINUTES]) {
    if (!read_sixtieths(list, quantity, PART_MINUTES, &minutes, error) ||
        !read_sixtieths(list, quantity, PART_SECONDS, &seconds, error))
      return false;
    negative |= minutes < 0 || seconds < 0;
    size_deg = round_converted((3600 * size_deg + 60 * fabs(minutes) + fabs(seconds)) / 3600);
  }
  bool latitude = quantity == COLUMN_LATITUDE;
  if (has_word(latitude ? "s south" : "w west", hemisphere, strlen(hemisphere)))
    negative = true;
  else if (*hemisphere &&
           (negative || !has_word(latitude ? "n north" : "e east", hemisphere, strlen(hemisphere))))
    return refuse_part(list, quantity, PART_HEMISPHERE,
                       latitude ? "S, or N beside positive degrees" : "W, or E beside positive degrees",
                       error);
  double whole_deg = (negative ? -size_deg : size_deg) + 0.0;
  list->corrected |= whole_deg != *angle_deg;
  *angle_deg = whole_deg;
  return size_deg <= column->high ||
         refuse_cell(list, quantity, error, "which with its minutes and seconds is over %g degrees.",
                     column->high);
}

static bool parse_coordinate(const char *text, size_t length, bool latitude, double *angle_deg) {
  ShortText part = textf("%.*s", (int)length, text);
  return parse_sexagesimal(part.text + strspn(part.text, " "), latitude ? "NS" : "EW", angle_deg) &&
         fabs(*angle_deg) <= (latitude ? 90 : 180);
}

// Each separator in turn, until one parts the text in exactly one way.
static bool split_pair(const char *text, bool latitude_first, double *east, double *north) {
  static const char *const separators[] = {";", "/", ", ", " ", ","};
  size_t usable = COUNT_OF(separators) - (text[strspn(text, "+-0123456789,")] == '\0'); // 46,51 is one number
  for (size_t i = 0; i < usable; i++) {
    int ways = 0;
    for (const char *at = text; (at = strstr(at, separators[i])); at++) {
      double first, second;
      if (at > text && at[-1] != ' ' && parse_coordinate(text, (size_t)(at - text), latitude_first, &first) &&
          parse_coordinate(at + 1, strlen(at + 1), !latitude_first, &second)) {
        ways++;
        *north = latitude_first ? first : second;
        *east = latitude_first ? second : first;
      }
    }
    if (ways)
      return ways == 1;
  }
  return false;
}

static bool read_pair(ListFile *list, Quantity quantity, double *east, double *north, Error *error) {
  enum { LONGEST = 100 };
  const char *text = cell_text(list, quantity);
  bool is_wkt = strncasecmp(text, "POINT", 5) == 0; // which has the longitude first
  text += is_wkt ? 5 : 0;
  text += strspn(text, " ([");
  size_t length = strcspn(text, ")]");
  ShortText pair = textf("%.*s", (int)length, text);
  bool latitude_first = quantity == COLUMN_LATITUDE_LONGITUDE && !is_wkt,
       lettered = strpbrk(pair.text, "NSEWnsew");
  if (length > LONGEST || text[length + strspn(text + length, ")] ")] ||
      !(split_pair(pair.text, latitude_first, east, north) ||
        (lettered && split_pair(pair.text, !latitude_first, east, north))))
    return refuse_cell(list, quantity, error,
                       "but must be a %s, such as \"%s\". Or split it into two columns.",
                       latitude_first ? "latitude and then a longitude" : "longitude and then a latitude",
                       latitude_first ? "52.6, 10.2" : "10.2, 52.6");
  if (latitude_first && !lettered && !list->assumed_order && !list->columns[quantity].mapped)
    list->assumed_order = !has_stem(plain_column(list, quantity).text, "lat");
  return true;
}

// The column that holds both coordinates, or else that of the northward one.
static Quantity north_column(const ListFile *list) {
  return list->columns[COLUMN_LATITUDE_LONGITUDE].present   ? COLUMN_LATITUDE_LONGITUDE
         : list->columns[COLUMN_LONGITUDE_LATITUDE].present ? COLUMN_LONGITUDE_LATITUDE
         : list->geographic                                 ? COLUMN_LATITUDE
                                                            : COLUMN_Y;
}

bool position_is_given(ListFile *list) {
  return *cell_text(list, list->geographic ? COLUMN_LONGITUDE : COLUMN_X) ||
         cell_is_given(list, north_column(list));
}

bool read_position(ListFile *list, double *east, double *north, Error *error) {
  if (!list->geographic)
    return read_cell(list, COLUMN_X, east, error) && read_cell(list, COLUMN_Y, north, error);
  if (north_column(list) != COLUMN_LATITUDE)
    return read_pair(list, north_column(list), east, north, error);
  return read_coordinate(list, COLUMN_LATITUDE, north, error) &&
         read_coordinate(list, COLUMN_LONGITUDE, east, error);
}

bool project_row(const ListFile *list, const Projection *projection, PositionSettings *at, Error *error) {
  Projected point = project(projection, (Geographic){.latitude_deg = at->y_m, .longitude_deg = at->x_m});
  if (!(point.x_m * point.x_m + point.y_m * point.y_m <= TOO_FAR_M * TOO_FAR_M))
    return refuse(
        error,
        "%s:%zu: latitude %g, longitude %g is over 1,500 km from the middle of the network, at %g, %g.",
        list->table.path, list->table.row.line, at->y_m, at->x_m, projection->origin.latitude_deg,
        projection->origin.longitude_deg);
  at->x_m = point.x_m;
  at->y_m = point.y_m;
  return true;
}
