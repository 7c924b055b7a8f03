// Reads a text file as editors save it.
#pragma once

#include "base/error.h"

#define MAX_TEXT_FILE_BYTES ((size_t)256 << 20)

// The file as UTF-8, without a byte-order mark, every line ended by one \n. The caller frees it.
// UTF-16 needs its mark; bytes that are not UTF-8 are taken as Windows-1252.
char *read_text_file(const char *path, Error *error);

// The same for bytes in memory. `name` is for messages.
char *decode_text(const char *bytes, size_t size, const char *name, Error *error);

// Replaces each byte that is not part of a UTF-8 character with a question mark.
void mend_utf8(char *text);
