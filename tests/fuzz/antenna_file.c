// The input is an antenna file of any format.
#include "network/antenna_file.h"

#include "base/binary_text.h"
#include "base/text_file.h"
#include "config/file_formats.h"
#include "fuzz.h"

#include <math.h>

// A cut may rise 1 dB above the gain.
static void require_usable_cut(const float *cut_db, size_t count, float deepest_db) {
  for (size_t i = 0; i < count; i++)
    require(cut_db[i] >= -1.001f && cut_db[i] <= deepest_db + 0.001f);
}

static void require_usable(const Measurement *measurement) {
  static Pattern pattern;
  require(!(fabs(measurement->gain_dbi) > MAX_GAIN_DBI));
  require(isnan(measurement->frequency_mhz) ||
          (isfinite(measurement->frequency_mhz) && measurement->frequency_mhz > 0));
  build_pattern(&pattern, 0, &measurement->horizontal, &measurement->vertical);
  require(pattern.shared_db >= 0 && pattern.least_db <= pattern.deepest_db && isfinite(pattern.deepest_db));
  require(fabs(peak_tilt_deg(&pattern)) <= 90 && fabsf(pattern.plane_deg) <= 180);
  require(pattern.horizontal_db[0] == pattern.horizontal_db[COUNT_OF(pattern.horizontal_db) - 1]);
  require_usable_cut(pattern.horizontal_db, COUNT_OF(pattern.horizontal_db), pattern.deepest_db);
  require_usable_cut(pattern.vertical_db, COUNT_OF(pattern.vertical_db), pattern.deepest_db);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Error error = {0};
  AntennaFile file = {0};
  const char *bytes = (const char *)data;
  char *text = binary_format(bytes, size).kind == BINARY_PAFX ? binary_to_text(bytes, size, &error)
                                                              : decode_text(bytes, size, "fuzz.msi", &error);
  size_t index = 0;
  bool chosen = text && parse_antenna_file(text, "fuzz.msi", &file, NULL, &error) &&
                choose_measurement(&file, (PatternChoice){NULL, 4, 1800}, &index, &(bool){false}, &error);
  require_explained(chosen, &error);
  if (chosen)
    require_usable(&file.measurements[index]);
  free_antenna_file(&file);
  free(text);
  return 0;
}
