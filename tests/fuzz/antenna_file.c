// The input is an MSI file.
#include "network/antenna_file.h"

#include "base/text_file.h"
#include "fuzz.h"

#include <math.h>

// A cut may rise 1 dB above the gain.
static void require_usable_cut(const float *cut_db, size_t count, float deepest_db) {
  for (size_t i = 0; i < count; i++)
    require(cut_db[i] >= -1.001f && cut_db[i] <= deepest_db + 0.001f);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Error error = {0};
  AntennaFile file;
  char *text = decode_text((const char *)data, size, "fuzz.msi", &error);
  bool parsed = text && parse_antenna_file(text, "fuzz.msi", &file, NULL, &error);
  free(text);
  require_explained(parsed, &error);
  if (!parsed)
    return 0;
  const Pattern *pattern = &file.pattern;
  require(isfinite(pattern->gain_dbi) && isfinite(pattern->deepest_db));
  require(fabs(file.electrical_tilt_deg) <= 90);
  require(isnan(file.frequency_mhz) || (isfinite(file.frequency_mhz) && file.frequency_mhz > 0));
  require(pattern->horizontal_db[0] == pattern->horizontal_db[COUNT_OF(pattern->horizontal_db) - 1]);
  require_usable_cut(pattern->horizontal_db, COUNT_OF(pattern->horizontal_db), pattern->deepest_db);
  require_usable_cut(pattern->vertical_db, COUNT_OF(pattern->vertical_db), pattern->deepest_db);
  return 0;
}
