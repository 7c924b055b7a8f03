// A sheet of an Excel or OpenDocument workbook as CSV text, through GDAL.
#pragma once

#include "base/error.h"

// Without a `sheet`, the only one that is not empty. `sheet_key` is the key that names one, or NULL if there
// is none. The caller frees the text, whose lines are the sheet's rows.
char *read_workbook(const char *path, const char *sheet, const char *sheet_key, Error *error);
