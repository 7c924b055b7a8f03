// Binary formats that users mistake for a list or an antenna file, known by their first bytes.
#pragma once

#include "base/error.h"

typedef struct {
  const char *name;   // completes "FILE is ..."; NULL for anything else
  const char *remedy; // a sentence
  bool is_pafx;
} BinaryFormat;

BinaryFormat binary_format(const char *bytes, size_t size);
