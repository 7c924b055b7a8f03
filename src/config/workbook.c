#include "config/workbook.h"

#include "base/gdal.h"
#include "base/text_file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
  void *(*GDALOpenEx)(const char *path, unsigned flags, const char *const *drivers,
                      const char *const *options, const char *const *siblings);
  void (*GDALClose)(void *dataset);
  int (*GDALDatasetGetLayerCount)(void *dataset);
  void *(*GDALDatasetGetLayer)(void *dataset, int index);
  const char *(*OGR_L_GetName)(void *layer);
  void (*OGR_L_ResetReading)(void *layer);
  void *(*OGR_L_GetNextFeature)(void *layer);
  int (*OGR_F_GetFieldCount)(void *feature);
  const char *(*OGR_F_GetFieldAsString)(void *feature, int field);
  void (*OGR_F_Destroy)(void *feature);
  Gdal gdal;
} Calls;

#define CALL(name) GDAL_FUNCTION(Calls, name)
static const GdalFunction functions[] = {CALL(GDALOpenEx),
                                         CALL(GDALClose),
                                         CALL(GDALDatasetGetLayerCount),
                                         CALL(GDALDatasetGetLayer),
                                         CALL(OGR_L_GetName),
                                         CALL(OGR_L_ResetReading),
                                         CALL(OGR_L_GetNextFeature),
                                         CALL(OGR_F_GetFieldCount),
                                         CALL(OGR_F_GetFieldAsString),
                                         CALL(OGR_F_Destroy),
                                         {0}};

static const char *const drivers[] = {"XLSX", "XLS", "ODS", NULL};

typedef struct {
  const Calls *calls;
  void *layer;
} Sheet;

// The list's reader finds the header and reads the cells, as it does in any CSV file.
static void ask_for_plain_cells(const Gdal *gdal, bool wanted) {
  for (const char *const *driver = drivers; *driver; driver++) {
    gdal->CPLSetThreadLocalConfigOption(textf("OGR_%s_HEADERS", *driver).text, wanted ? "DISABLE" : NULL);
    gdal->CPLSetThreadLocalConfigOption(textf("OGR_%s_FIELD_TYPES", *driver).text, wanted ? "STRING" : NULL);
  }
}

static bool has_cells(const Calls *calls, void *layer) {
  bool found = false;
  calls->OGR_L_ResetReading(layer);
  for (void *row; !found && (row = calls->OGR_L_GetNextFeature(layer)); calls->OGR_F_Destroy(row))
    for (int i = 0; i < calls->OGR_F_GetFieldCount(row); i++)
      found |= *calls->OGR_F_GetFieldAsString(row, i) != '\0';
  return found;
}

static void *choose_sheet(const Calls *calls, void *dataset, const char *path, const char *sheet,
                          const char *sheet_key, Error *error) {
  void *chosen = NULL;
  int count = 0;
  ShortText names = {""};
  for (int i = 0; i < calls->GDALDatasetGetLayerCount(dataset); i++) {
    void *layer = calls->GDALDatasetGetLayer(dataset, i);
    const char *name = calls->OGR_L_GetName(layer);
    if (sheet && strcasecmp(name, sheet) == 0)
      return layer;
    if (sheet || has_cells(calls, layer)) {
      text_append(&names, "%s\"%s\"", count++ ? ", " : "", printable(name, 80).text);
      chosen = layer;
    }
  }
  if (count == 1 && !sheet)
    return chosen;
  if (!count)
    error_set(error, STATUS_BAD_INPUT, "%s has no sheet with anything in it.", path);
  else if (sheet)
    error_set(error, STATUS_BAD_INPUT, "%s has no sheet \"%s\". %s must be one of %s.", path,
              printable(sheet, 80).text, sheet_key, names.text);
  else
    error_set(error, STATUS_BAD_INPUT, "%s has several sheets: %s. %s", path, names.text,
              sheet_key ? textf("Name one in %s.", sheet_key).text
                        : "Save the one that is meant on its own.");
  return NULL;
}

// A line break becomes a space, so that messages count lines as the sheet does rows.
static void print_cell(FILE *out, const char *cell) {
  const char *quote = strpbrk(cell, ",;|\t\"") ? "\"" : "";
  fputs(quote, out);
  for (; *cell; cell++) {
    if (*cell == '"')
      fputc('"', out);
    fputc(*cell == '\n' || *cell == '\r' ? ' ' : *cell, out);
  }
  fputs(quote, out);
}

static void print_sheet(FILE *out, const void *context) {
  const Calls *calls = ((const Sheet *)context)->calls;
  void *layer = ((const Sheet *)context)->layer;
  calls->OGR_L_ResetReading(layer);
  for (void *row; ftell(out) <= (long)MAX_TEXT_FILE_BYTES && (row = calls->OGR_L_GetNextFeature(layer));
       calls->OGR_F_Destroy(row)) {
    for (int i = 0; i < calls->OGR_F_GetFieldCount(row); i++) {
      fputs(i ? "," : "", out);
      print_cell(out, calls->OGR_F_GetFieldAsString(row, i));
    }
    fputc('\n', out);
  }
}

static char *read_sheet(const Calls *calls, const char *path, const char *sheet, const char *sheet_key,
                        Error *error) {
  void *dataset = calls->GDALOpenEx(path, GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, drivers, NULL, NULL);
  Error cause = {0};
  void *layer = dataset ? choose_sheet(calls, dataset, path, sheet, sheet_key, &cause) : NULL;
  char *text = layer ? print_to_text(print_sheet, &(Sheet){calls, layer}, &cause) : NULL;
  if (!dataset || gdal_failed(&calls->gdal))
    error_set(
        error, STATUS_BAD_INPUT,
        "%s cannot be read as a workbook: it is damaged, has a password, or does not end in .xlsx, .xls or "
        ".ods as it should. Save the sheet as CSV. GDAL says: %s",
        path, gdal_message(&calls->gdal).text);
  else if (text && strlen(text) > MAX_TEXT_FILE_BYTES)
    error_set(error, STATUS_BAD_INPUT, "%s holds more than %s of text.", path,
              bytes_text(MAX_TEXT_FILE_BYTES).text);
  error_pass(error, &cause);
  if (dataset)
    calls->GDALClose(dataset);
  if (error->status != STATUS_OK) {
    free(text);
    return NULL;
  }
  if (text)
    mend_utf8(text);
  return text;
}

char *read_workbook(const char *path, const char *sheet, const char *sheet_key, Error *error) {
  Calls calls = {0};
  char *text = NULL;
  if (!check_local_path(path, error))
    return NULL;
  if (gdal_open(&calls.gdal, functions, &calls, textf("reading the workbook %s", path).text, error)) {
    ask_for_plain_cells(&calls.gdal, true);
    text = read_sheet(&calls, path, sheet, sheet_key, error);
    ask_for_plain_cells(&calls.gdal, false);
  } else {
    error_append(error, "Or save the sheet as CSV.");
  }
  gdal_close(&calls.gdal);
  return text;
}
