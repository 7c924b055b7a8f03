#include "base/bytes.h"

#include <stdlib.h>
#include <string.h>

// A block is its length in one word, its bytes, and zeros up to a whole word.
enum { WORD = sizeof(uint64_t) };

static size_t padded(size_t size) {
  return (size + WORD - 1) / WORD * WORD;
}

bool bytes_resize(Bytes *bytes, size_t size) {
  if (!bytes->incomplete && size > bytes->capacity) {
    size_t capacity = size + bytes->size / 2;
    char *data = realloc(bytes->data, capacity);
    bytes->incomplete = !data;
    if (data)
      bytes->data = data, bytes->capacity = capacity;
  }
  if (!bytes->incomplete)
    bytes->size = size;
  return !bytes->incomplete;
}

bool bytes_ok(const Bytes *bytes, Error *error) {
  return !bytes->incomplete || fail(error, "out of host memory");
}

void bytes_free(Bytes *bytes) {
  free(bytes->data);
  *bytes = (Bytes){0};
}

void *bytes_add(Bytes *bytes, const void *block, size_t size) {
  size_t start = bytes->size + WORD;
  if (!bytes_resize(bytes, start + padded(size)))
    return NULL;
  char *place = bytes->data + start;
  memcpy(place - WORD, &(uint64_t){size}, WORD);
  memset(place + size, 0, padded(size) - size);
  return block ? memcpy(place, block, size) : place;
}

void bytes_add_text(Bytes *bytes, const char *text) {
  bytes_add(bytes, text, text ? strlen(text) + 1 : 0);
}

BytesReader bytes_reader(const Bytes *bytes) {
  return (BytesReader){bytes->data, bytes->size, bytes->incomplete};
}

void *bytes_take(BytesReader *reader, size_t *size) {
  uint64_t length = 0;
  reader->damaged |= reader->left < WORD;
  if (!reader->damaged)
    memcpy(&length, reader->at, WORD);
  reader->damaged |= length > reader->left || WORD + padded(length) > reader->left;
  *size = reader->damaged ? 0 : length;
  if (reader->damaged)
    return NULL;
  char *block = reader->at + WORD;
  reader->at = block + padded(length);
  reader->left -= WORD + padded(length);
  return block;
}

void *bytes_take_sized(BytesReader *reader, size_t size) {
  size_t found;
  void *block = bytes_take(reader, &found);
  reader->damaged |= found != size;
  return reader->damaged ? NULL : block;
}

void bytes_take_into(BytesReader *reader, void *target, size_t size) {
  const void *block = bytes_take_sized(reader, size);
  if (block)
    memcpy(target, block, size);
}

char *bytes_take_text(BytesReader *reader) {
  size_t size;
  char *text = bytes_take(reader, &size);
  reader->damaged |= size && text[size - 1];
  return size && !reader->damaged ? text : NULL;
}
