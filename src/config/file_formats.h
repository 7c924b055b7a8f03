// Binary formats that users mistake for a list or an antenna file, known by their first bytes.
#pragma once

#include "base/error.h"

typedef enum { BINARY_OTHER, BINARY_PAFX, BINARY_WORKBOOK } BinaryKind;

typedef struct {
  const char *name;   // completes "FILE is ..."; NULL for anything else
  const char *remedy; // a sentence
  BinaryKind kind;
} BinaryFormat;

BinaryFormat binary_format(const char *bytes, size_t size);
