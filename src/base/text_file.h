// Reads a text file as editors save it.
#pragma once

#include "base/error.h"

#define MAX_TEXT_FILE_BYTES ((size_t)256 << 20)

// The file as UTF-8, without a byte-order mark, every line ended by one \n. The caller frees it.
// UTF-16 needs its mark; bytes that are not UTF-8 are taken as Windows-1252.
char *read_text_file(const char *path, Error *error);

// The same for bytes in memory. `name` is for messages.
char *decode_text(const char *bytes, size_t size, const char *name, Error *error);

// The same from an encoding as iconv spells it, or as above if that is NULL. `assumed` tells whether the
// bytes were taken as Windows-1252 for want of one.
char *decode_text_as(const char *bytes, size_t size, const char *encoding, const char *name, bool *assumed,
                     Error *error);
bool is_encoding(const char *encoding);

// The file as it is. The caller frees it.
char *read_file_bytes(const char *path, size_t *size, Error *error);

// Replaces each byte that is not part of a UTF-8 character with a question mark.
void mend_utf8(char *text);
