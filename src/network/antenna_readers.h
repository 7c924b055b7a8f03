// The formats of antenna files. Each reader adds at least one measurement to the file, with finished cuts.
#pragma once

#include "network/antenna_file.h"

bool is_msi(const char *text);
bool is_nsma(const char *text);
bool is_atoll(const char *text);
bool is_ant(const char *text);

bool read_msi(const char *text, AntennaFile *file, Error *error);
bool read_nsma(const char *text, AntennaFile *file, Error *error);
bool read_atoll(const char *text, AntennaFile *file, Error *error);
bool read_ant(const char *text, AntennaFile *file, Error *error);
bool read_pafx(const char *bytes, size_t size, AntennaFile *file, Error *error);

// An empty one, which stays where it is until the next is added; or NULL.
Measurement *add_measurement(AntennaFile *file, Error *error);
// Checks that it has both cuts and a gain in range, and finishes the cuts.
bool finish_measurement(const AntennaFile *file, Measurement *measurement, Error *error);

// Whether the first `length` bytes are one number between blanks, with a decimal point or comma.
bool parse_decimal(const char *text, size_t length, double *number);
