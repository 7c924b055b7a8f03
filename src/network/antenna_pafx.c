// Planet's PAFX: a zip archive in which antenna.paf lists the patterns, and a .pap file holds the cuts of
// each. All are XML. Gains are relative to the peak, and vertical angles grow downward.
#include "network/antenna_readers.h"

#ifndef WITH_PAFX

bool read_pafx(const char *bytes, size_t size, AntennaFile *file, Error *error) {
  (void)bytes;
  (void)size;
  return refuse(
      error,
      "%s is a PAFX file, but this sectorsim was built without libzip and Expat. Install them (on Debian "
      "and Ubuntu, libzip-dev and libexpat1-dev) and build it again, or take the vendor's MSI file.",
      file->path);
}

#else

#include "base/bytes.h"
#include "base/text.h"
#include "base/text_file.h"

#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <zip.h>

typedef struct {
  AntennaFile *file;
  Error *error;
  zip_t *zip;
  size_t unpacked_bytes;
} Archive;

// ---- XML. Both kinds of file hold records at the third level, whose children are their fields.

enum { RECORD_DEPTH = 3, MAX_FIELDS = 10 };

typedef struct Records Records;
struct Records {
  Archive *archive;
  const char *member;
  const char *const *fields; // ends with NULL
  bool (*take)(Records *records, const char *element);
  Measurement *measurement; // that a .pap file fills
  bool has_principal[2];    // its horizontal cut is level; its vertical one stands ahead

  ShortText path; // of the member, for messages
  XML_Parser parser;
  int depth;
  Bytes texts[MAX_FIELDS], *open_text;
};

static void start_element(void *context, const char *name, const char **attributes) {
  (void)attributes;
  Records *records = context;
  records->open_text = NULL;
  records->depth++;
  for (size_t i = 0; records->fields[i]; i++)
    if (records->depth == RECORD_DEPTH)
      records->texts[i].size = 0;
    else if (records->depth == RECORD_DEPTH + 1 && strcmp(name, records->fields[i]) == 0)
      (records->open_text = &records->texts[i])->size = 0;
}

// Keeps the text terminated, with spaces for line ends.
static void add_text(void *context, const char *text, int length) {
  Bytes *open = ((Records *)context)->open_text;
  size_t used = open && open->size ? open->size - 1 : 0;
  if (!open || !bytes_resize(open, used + (size_t)length + 1))
    return;
  for (int i = 0; i < length; i++)
    open->data[used++] = (char)(text[i] == '\n' || text[i] == '\t' ? ' ' : text[i]);
  open->data[used] = '\0';
}

static void end_element(void *context, const char *name) {
  Records *records = context;
  Bytes *text = records->open_text;
  for (; text && text->size > 1 && text->data[text->size - 2] == ' '; text->size--)
    text->data[text->size - 2] = '\0';
  records->open_text = NULL;
  if ((text && !bytes_ok(text, records->archive->error)) ||
      (records->depth-- == RECORD_DEPTH && !records->take(records, name)))
    XML_StopParser(records->parser, XML_FALSE);
}

static const char *text_of(const Records *records, int field) {
  const Bytes *text = &records->texts[field];
  return text->size ? text->data + strspn(text->data, " ") : "";
}

static double number_of(const Records *records, int field) {
  double number;
  return parse_decimal(text_of(records, field), strlen(text_of(records, field)), &number) ? number : NAN;
}

static bool refuse_field(const Records *records, int field, const char *legal) {
  return refuse(records->archive->error, "%s:%lu: %s is \"%s\", but must be %s.", records->path.text,
                XML_GetCurrentLineNumber(records->parser), records->fields[field],
                printable(text_of(records, field), 60).text, legal);
}

static bool parse_member(Records *records, zip_file_t *member) {
  Archive *archive = records->archive;
  char block[1 << 14];
  for (zip_int64_t size = 1; size;) {
    if ((size = zip_fread(member, block, sizeof block)) < 0)
      return refuse(archive->error, "%s cannot be unpacked: %s.", records->path.text,
                    zip_file_strerror(member));
    if ((archive->unpacked_bytes += (size_t)size) > MAX_TEXT_FILE_BYTES)
      return refuse(archive->error, "%s unpacks to more than the limit of %zu MiB.", archive->file->path,
                    MAX_TEXT_FILE_BYTES >> 20);
    if (XML_Parse(records->parser, block, (int)size, !size) != XML_STATUS_OK)
      return refuse(archive->error, "%s:%lu: the XML is damaged: %s.", records->path.text,
                    XML_GetCurrentLineNumber(records->parser),
                    XML_ErrorString(XML_GetErrorCode(records->parser)));
  }
  return true;
}

static bool read_records(Records *records) {
  Archive *archive = records->archive;
  records->path = textf("%s, %s", archive->file->path, printable(records->member, 100).text);
  zip_file_t *member = zip_fopen(archive->zip, records->member, ZIP_FL_NOCASE | ZIP_FL_NODIR);
  if (!member)
    return refuse(archive->error, "%s cannot be unpacked: %s.", records->path.text,
                  zip_strerror(archive->zip));
  bool read = (records->parser = XML_ParserCreate(NULL)) || fail(archive->error, "out of host memory");
  if (read) {
    XML_SetUserData(records->parser, records);
    XML_SetElementHandler(records->parser, start_element, end_element);
    XML_SetCharacterDataHandler(records->parser, add_text);
    read = parse_member(records, member);
    XML_ParserFree(records->parser);
  }
  for (size_t i = 0; i < MAX_FIELDS; i++)
    bytes_free(&records->texts[i]);
  zip_fclose(member);
  return read;
}

// ---- Cuts

enum { START, END, STEP, GAINS, INCLINATION, ORIENTATION };
static const char *const cut_fields[] = {"StartAngle",  "EndAngle",    "Step", "Gains",
                                         "Inclination", "Orientation", NULL};

static bool read_gains(const Records *records, Cut *cut) {
  enum { MAX_ROWS = 36001 };
  double start_deg = number_of(records, START), step_deg = number_of(records, STEP), gain_db;
  double rows = round((number_of(records, END) - start_deg) / step_deg) + 1;
  if (!(step_deg > 0 && rows >= 1 && rows <= MAX_ROWS))
    return refuse_field(records,
                        isnan(start_deg)                 ? START
                        : isnan(number_of(records, END)) ? END
                                                         : STEP,
                        "a number, and Step must lead from StartAngle to EndAngle in at most 36,000 steps");
  cut->line = XML_GetCurrentLineNumber(records->parser);
  cut->count = 0;
  const char *at = text_of(records, GAINS);
  for (size_t length; (double)cut->count < rows && parse_decimal(at, length = strcspn(at, ";"), &gain_db);
       at += length + (at[length] == ';'))
    if (!add_gain_row(cut, start_deg + (double)cut->count * step_deg, gain_db, records->path.text, cut->line,
                      records->archive->error))
      return false;
  return (!*at && (double)cut->count == rows) ||
         refuse_field(records, GAINS, textf("%g numbers between semicolons, one for each angle", rows).text);
}

// Of several cuts in a plane, the one at 0 degrees is taken.
static bool take_cut(Records *records, const char *element) {
  bool upright = strcmp(element, "VerticalPattern") == 0;
  if (!upright && strcmp(element, "HorizontalPattern") != 0)
    return true;
  Cut *cut = upright ? &records->measurement->vertical : &records->measurement->horizontal;
  bool principal = number_of(records, upright ? ORIENTATION : INCLINATION) == 0;
  if (cut->count && (!principal || records->has_principal[upright]))
    return true;
  records->has_principal[upright] = principal;
  return read_gains(records, cut);
}

// ---- The index

enum { NAME, POLARISATION, KIND, GAIN, GAIN_UNIT, ENTRY, TILT, MEASURED_AT, LOWEST, HIGHEST };
static const char *const pattern_fields[MAX_FIELDS + 1] = {"Name",
                                                           "Polarization",
                                                           "PolarizationType",
                                                           "BoresightGain",
                                                           "BoresightGainUnit",
                                                           "AntennaPatternsEntryName",
                                                           "ElectricalTiltDegrees",
                                                           "MeasurementFrequencyMHz",
                                                           "MinimumFrequencyMHz",
                                                           "MaximumFrequencyMHz",
                                                           NULL};

static bool take_pattern(Records *records, const char *element) {
  const char *kind = text_of(records, KIND), *unit = text_of(records, GAIN_UNIT);
  if (strcmp(element, "Pattern") != 0 || (*kind && strncasecmp(kind, "Co", 2) != 0))
    return true;
  if (isnan(number_of(records, GAIN)))
    return refuse_field(records, GAIN, "a number");
  if (strcasecmp(unit, "dBi") != 0 && strcasecmp(unit, "dBd") != 0)
    return refuse_field(records, GAIN_UNIT, "dBi or dBd");
  Archive *archive = records->archive;
  Measurement *measurement = add_measurement(archive->file, archive->error);
  if (!measurement)
    return false;
  snprintf(measurement->name, sizeof measurement->name, "%s", text_of(records, NAME));
  snprintf(measurement->other_name, sizeof measurement->other_name, "%s", text_of(records, POLARISATION));
  measurement->gain_dbi = number_of(records, GAIN) + (strcasecmp(unit, "dBd") == 0 ? DIPOLE_GAIN_DBI : 0);
  measurement->tilt_deg = number_of(records, TILT);
  measurement->frequency_mhz = number_of(records, MEASURED_AT);
  if (!(measurement->frequency_mhz > 0))
    measurement->frequency_mhz = number_of(records, LOWEST) / 2 + number_of(records, HIGHEST) / 2;
  return read_records(&(Records){.archive = archive,
                                 .member = text_of(records, ENTRY),
                                 .fields = cut_fields,
                                 .take = take_cut,
                                 .measurement = measurement}) &&
         finish_measurement(archive->file, measurement, archive->error);
}

bool read_pafx(const char *bytes, size_t size, AntennaFile *file, Error *error) {
  zip_error_t fault;
  zip_error_init(&fault);
  zip_source_t *source = zip_source_buffer_create(bytes, size, 0, &fault);
  Archive archive = {file, error, source ? zip_open_from_source(source, ZIP_RDONLY, &fault) : NULL, 0};
  bool read =
      archive.zip
          ? read_records(&(Records){
                .archive = &archive, .member = "antenna.paf", .fields = pattern_fields, .take = take_pattern})
          : refuse(error, "%s: the PAFX archive cannot be opened: %s.", file->path,
                   zip_error_strerror(&fault));
  if (archive.zip)
    zip_discard(archive.zip);
  else
    zip_source_free(source);
  zip_error_fini(&fault);
  return read &&
         (file->count || refuse(error, "%s: the PAFX archive lists no co-polar pattern.", file->path));
}

#endif
