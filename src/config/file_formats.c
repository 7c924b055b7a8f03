#include "config/file_formats.h"

#include <string.h>

#define ZIP "PK\3\4"
#define SAVE_SHEET "Save the sheet as CSV."
#define EXPORT_TABLE "Export its table as CSV."
#define UNPACK "Unpack it, and name the file inside."

static const struct {
  const char *start;
  const char *member; // a zip archive spells out the names of its members
  BinaryFormat format;
} formats[] = {
    {ZIP, "antenna.paf", {"a PAFX antenna file", "Name it in sector.antenna.", BINARY_PAFX}},
    {ZIP, "xl/workbook", {"an Excel workbook", SAVE_SHEET, BINARY_WORKBOOK}},
    {ZIP, "opendocument.spreadsheet", {"an OpenDocument workbook", SAVE_SHEET, BINARY_WORKBOOK}},
    {ZIP, "doc.kml", {"a KMZ file", EXPORT_TABLE, BINARY_OTHER}},
    {ZIP, "", {"a zip archive", UNPACK, BINARY_OTHER}},
    {"\xd0\xcf\x11\xe0",
     "",
     {"an Excel 97-2003 workbook, or another Office file", SAVE_SHEET, BINARY_WORKBOOK}},
    {"\x1f\x8b", "", {"a gzip archive", UNPACK, BINARY_OTHER}},
    {"7z\xbc\xaf", "", {"a 7z archive", UNPACK, BINARY_OTHER}},
    {"Rar!\x1a", "", {"a RAR archive", UNPACK, BINARY_OTHER}},
    {"%PDF-", "", {"a PDF document", "Ask its author for the data as a text file.", BINARY_OTHER}},
    {"SQLite format 3", "", {"a GeoPackage or another SQLite database", EXPORT_TABLE, BINARY_OTHER}},
    {"\x89HDF", "", {"an HDF5 file", "To rerun an output, give it in place of the config.", BINARY_OTHER}},
};

static bool has_at(const char *bytes, size_t size, size_t at, const char *text, size_t length) {
  return at + length <= size && memcmp(bytes + at, text, length) == 0;
}

static bool contains(const char *bytes, size_t size, const char *text) {
  size_t at = 0, length = strlen(text);
  while (length && at < size && (bytes[at] != *text || !has_at(bytes, size, at, text, length)))
    at++;
  return at < size;
}

BinaryFormat binary_format(const char *bytes, size_t size) {
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    if (has_at(bytes, size, 0, formats[i].start, strlen(formats[i].start)) &&
        contains(bytes, size, formats[i].member))
      return formats[i].format;
  if (has_at(bytes, size, 0, "\0\0\x27\x0a", 4))
    return (BinaryFormat){"a shapefile", EXPORT_TABLE, BINARY_OTHER};
  if (has_at(bytes, size, 0, "\0\1\0\0Standard ", 13))
    return (BinaryFormat){"an Access database, as an Atoll document is", EXPORT_TABLE, BINARY_OTHER};
  return (BinaryFormat){NULL, NULL, BINARY_OTHER};
}
