#include "network/antenna_readers.h"

#include "base/binary_text.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

Measurement *add_measurement(AntennaFile *file, Error *error) {
  if (file->count == MAX_FILE_PATTERNS) {
    error_set(error, STATUS_BAD_INPUT, "%s: an antenna file may hold %d patterns.", file->path,
              MAX_FILE_PATTERNS);
    return NULL;
  }
  Measurement *grown = realloc(file->measurements, (file->count + 1) * sizeof *grown);
  if (!grown) {
    error_set(error, STATUS_FAILED, "out of host memory while reading %s", file->path);
    return NULL;
  }
  file->measurements = grown;
  grown[file->count] = (Measurement){.gain_dbi = NAN,
                                     .frequency_mhz = NAN,
                                     .tilt_deg = NAN,
                                     .horizontal = {.name = "horizontal"},
                                     .vertical = {.name = "vertical"}};
  return &grown[file->count++];
}

bool finish_measurement(const AntennaFile *file, Measurement *measurement, Error *error) {
  ShortText name = printable(measurement->name, 100);
  if (!measurement->horizontal.count || !measurement->vertical.count)
    return refuse(error, "%s: the pattern \"%s\" has no %s cut.", file->path, name.text,
                  measurement->horizontal.count ? "vertical" : "horizontal");
  if (fabs(measurement->gain_dbi) > MAX_GAIN_DBI)
    return refuse(error, "%s: the pattern \"%s\" has a gain of %g dBi, but it must be from %g to %g dBi.",
                  file->path, name.text, measurement->gain_dbi, -MAX_GAIN_DBI, MAX_GAIN_DBI);
  if (measurement->frequency_mhz <= 0)
    measurement->frequency_mhz = NAN;
  return finish_cut(&measurement->horizontal, file->path, file->callbacks, error) &&
         finish_cut(&measurement->vertical, file->path, file->callbacks, error);
}

static const char *foreign_format(const char *text, const char *path) {
  static const struct {
    const char *ending, *name;
  } formats[] = {{".pat", "an EDX pattern"},
                 {".pap", "one member of a PAFX archive"},
                 {".paf", "the index of a PAFX archive, or a Planet antenna file"},
                 {".az", "a SPLAT! azimuth pattern"},
                 {".el", "a SPLAT! elevation pattern"},
                 {".ffe", "a Feko far field"},
                 {".ffd", "an HFSS far field"},
                 {".ffs", "a CST far field"},
                 {".uan", "a Remcom pattern"},
                 {".apa", "a WinProp 3D pattern"},
                 {".nec", "an NEC model"}};
  const char *ending = strrchr(path, '.');
  for (size_t i = 0; ending && i < COUNT_OF(formats); i++)
    if (strcasecmp(ending, formats[i].ending) == 0)
      return formats[i].name;
  text += strspn(text, " \t\n");
  return *text == '<' ? "an XML file" : *text == '{' ? "a JSON file" : NULL;
}

static bool read_any(const char *text, AntennaFile *file, Error *error) {
  if (!text[strspn(text, " \t\v\f\n")])
    return refuse(error, "%s: the antenna file is empty.", file->path);
  if (is_binary_text(text)) {
    size_t size;
    char *bytes = binary_from_text(text, &size, error);
    bool read = bytes && read_pafx(bytes, size, file, error);
    free(bytes);
    return read;
  }
  if (is_msi(text))
    return read_msi(text, file, error);
  if (is_nsma(text))
    return read_nsma(text, file, error);
  const char *foreign = foreign_format(text, file->path);
  if (foreign)
    return refuse(
        error, "%s is %s, which is not read. Convert it to MSI, or take the vendor's MSI, NSMA or PAFX file.",
        file->path, foreign);
  return (is_atoll(text) ? read_atoll : is_ant(text) ? read_ant : read_msi)(text, file, error);
}

// A stated tilt that is missing, or the same for all, does not tell the patterns apart. Their cuts do.
static bool measure_tilts(AntennaFile *file, Error *error) {
  Measurement *first = file->measurements, *end = first + file->count;
  bool stated = false;
  for (const Measurement *each = first; each < end; each++)
    stated |= fabs(each->tilt_deg - first->tilt_deg) > 0;
  Pattern *pattern = allocate(1, sizeof *pattern, error);
  for (Measurement *each = first; pattern && each < end; each++)
    if (!stated || isnan(each->tilt_deg)) {
      build_pattern(pattern, 0, &each->horizontal, &each->vertical);
      each->tilt_deg = peak_tilt_deg(pattern);
    }
  bool measured = pattern != NULL;
  free(pattern);
  return measured;
}

bool parse_antenna_file(const char *text, const char *path, AntennaFile *file, const Callbacks *callbacks,
                        Error *error) {
  *file = (AntennaFile){.path = path, .callbacks = callbacks};
  return read_any(text, file, error) && (file->count == 1 || measure_tilts(file, error));
}

void free_antenna_file(AntennaFile *file) {
  for (size_t i = 0; i < file->count; i++) {
    free(file->measurements[i].horizontal.rows);
    free(file->measurements[i].vertical.rows);
  }
  free(file->measurements);
}
