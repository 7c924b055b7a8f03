// A binary file as text, so that it travels wherever an input file does: a data URL (RFC 2397) in base64.
#pragma once

#include "base/error.h"

// The caller frees what these return.
char *binary_to_text(const char *bytes, size_t size, Error *error);
bool is_binary_text(const char *text);
char *binary_from_text(const char *text, size_t *size, Error *error);
