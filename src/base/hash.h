// 64-bit FNV-1a, for checksums and hash tables. It is no defence against forgery.
#pragma once

#include <stdint.h>
#include <string.h>

#define EMPTY_HASH UINT64_C(0xcbf29ce484222325)

static inline uint64_t hash_more(uint64_t hash, const void *bytes, size_t count) {
  for (size_t i = 0; i < count; i++)
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
  return hash;
}

static inline uint64_t hash_text(const char *text) {
  return hash_more(EMPTY_HASH, text, strlen(text));
}
