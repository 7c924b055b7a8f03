// Blocks of bytes, one after another, for a message or a file. Each is aligned for any number.
#pragma once

#include "base/error.h"

// Starts zeroed. A series of additions needs one check at its end.
typedef struct {
  char *data;
  size_t size, capacity;
  bool incomplete; // memory ran out
} Bytes;

// Makes it `size` long, with what it held at the start. False if memory runs out.
bool bytes_resize(Bytes *bytes, size_t size);
bool bytes_ok(const Bytes *bytes, Error *error);
void bytes_free(Bytes *bytes);

// Adds a block, and returns where it lies, or NULL. Without `block`, the caller fills it.
void *bytes_add(Bytes *bytes, const void *block, size_t size);
void bytes_add_text(Bytes *bytes, const char *text); // which may be NULL

// Takes the blocks back in order, without copying. Once one is not as expected, all are NULL.
typedef struct {
  char *at;
  size_t left;
  bool damaged;
} BytesReader;

BytesReader bytes_reader(const Bytes *bytes);
void *bytes_take(BytesReader *reader, size_t *size);
void *bytes_take_sized(BytesReader *reader, size_t size);
void bytes_take_into(BytesReader *reader, void *target, size_t size);
char *bytes_take_text(BytesReader *reader);
