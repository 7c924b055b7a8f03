// Picks one of the patterns in an antenna file.
#include "network/antenna_file.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const AntennaFile *file;
  size_t count;
  uint16_t indices[MAX_FILE_PATTERNS];
} Left;

static const Measurement *left_at(const Left *left, size_t i) {
  return &left->file->measurements[left->indices[i]];
}

static bool refuse_choice(const Left *left, const char *cause, const char *hint, Error *error) {
  enum { SHOWN = 8 };
  error_set(error, STATUS_BAD_INPUT,
            "%s %s.%s Choose with pattern_name, by name or as \"#1\", or with pattern_tilt_deg. It has:",
            left->file->path, cause, hint);
  for (size_t i = 0; i < left->count && i < SHOWN; i++) {
    const Measurement *each = left_at(left, i);
    ShortText text = textf("#%d \"%s\"", left->indices[i] + 1, printable(each->name, 60).text);
    if (*each->other_name)
      text_append(&text, " or \"%s\"", printable(each->other_name, 60).text);
    if (!isnan(each->tilt_deg))
      text_append(&text, ", tilt %g", each->tilt_deg);
    if (!isnan(each->frequency_mhz))
      text_append(&text, ", %g MHz", each->frequency_mhz);
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, " %s%s", text.text,
             i + 1 == left->count ? "."
             : i + 1 == SHOWN     ? textf("; and %zu more.", left->count - SHOWN).text
                                  : ";");
  }
  return false;
}

static bool keep_named(Left *left, const char *name, Error *error) {
  size_t kept = 0,
         number = *name == '#' && !name[1 + strspn(name + 1, "0123456789")] ? strtoul(name + 1, NULL, 10) : 0;
  for (size_t i = 0; i < left->count; i++)
    if (i + 1 == number || strcmp(left_at(left, i)->name, name) == 0 ||
        strcmp(left_at(left, i)->other_name, name) == 0)
      left->indices[kept++] = left->indices[i];
  if (kept) {
    left->count = kept;
    return true;
  }
  Nearest nearest = nearest_to(name);
  for (size_t i = 0; i < left->count; i++)
    nearest_consider(&nearest, left_at(left, i)->name,
                     textf("\"%s\"", printable(left_at(left, i)->name, 100).text).text);
  return refuse_choice(left, textf("has no pattern named \"%s\"", printable(name, 100).text).text,
                       nearest_hint(&nearest).text, error);
}

static double distance(const Left *left, size_t i, bool of_tilt, double wanted) {
  return fabs((of_tilt ? left_at(left, i)->tilt_deg : left_at(left, i)->frequency_mhz) - wanted);
}

// False, and all stay, if none is within `most`.
static bool keep_nearest(Left *left, bool of_tilt, double wanted, double most) {
  size_t kept = 0;
  for (size_t i = 0; i < left->count; i++)
    most = fmin(most, distance(left, i, of_tilt, wanted));
  for (size_t i = 0; i < left->count; i++)
    if (distance(left, i, of_tilt, wanted) <= most)
      left->indices[kept++] = left->indices[i];
  left->count = kept ? kept : left->count;
  return kept;
}

static bool tilts_differ(const Left *left) {
  for (size_t i = 1; i < left->count; i++)
    if (distance(left, i, true, left_at(left, 0)->tilt_deg) > TILT_TOLERANCE_DEG)
      return true;
  return false;
}

bool choose_measurement(const AntennaFile *file, PatternChoice choice, size_t *index, bool *by_tilt,
                        Error *error) {
  Left left;
  left.file = file;
  for (left.count = 0; left.count < file->count; left.count++)
    left.indices[left.count] = (uint16_t)left.count;
  if (!left.count)
    return refuse(error, "%s holds no pattern.", file->path);
  if (choice.name && (file->count > 1 || *file->measurements->name) && !keep_named(&left, choice.name, error))
    return false;
  *by_tilt = !isnan(choice.tilt_deg) && tilts_differ(&left);
  if (*by_tilt && !keep_nearest(&left, true, choice.tilt_deg, TILT_TOLERANCE_DEG))
    return refuse_choice(&left,
                         textf("has no pattern with an electrical tilt of %g degrees", choice.tilt_deg).text,
                         "", error);
  keep_nearest(&left, false, choice.frequency_mhz, INFINITY);
  *index = left.indices[0];
  return left.count == 1 ||
         refuse_choice(&left, textf("holds %zu patterns that fit", left.count).text, "", error);
}

bool is_picked_by_tilt(const AntennaFile *file, PatternChoice choice, size_t index, size_t like) {
  const Measurement *each = &file->measurements[index];
  double mhz = file->measurements[like].frequency_mhz;
  if ((isnan(mhz) ? !isnan(each->frequency_mhz) : each->frequency_mhz != mhz) || isnan(each->gain_dbi) ||
      !(fabs(each->tilt_deg) <= 90) ||
      (choice.name && strcmp(each->name, choice.name) != 0 && strcmp(each->other_name, choice.name) != 0))
    return false;
  size_t picked = 0;
  bool by_tilt = false;
  choice.tilt_deg = each->tilt_deg;
  return choose_measurement(file, choice, &picked, &by_tilt, &(Error){0}) && by_tilt && picked == index;
}
