#include "base/binary_text.h"

#include <string.h>

static const char prefix[] = "data:application/octet-stream;base64,";
// RFC 4648 Table 1
static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

char *binary_to_text(const char *bytes, size_t size, Error *error) {
  char *text = allocate(sizeof prefix + (size + 2) / 3 * 4, 1, error);
  if (!text)
    return NULL;
  char *out = stpcpy(text, prefix);
  for (size_t start = 0; start < size; start += 3) {
    uint32_t group = 0;
    for (size_t i = start; i < start + 3; i++)
      group = group << 8 | (i < size ? (unsigned char)bytes[i] : 0u);
    for (size_t i = 0; i < 4; i++)
      *out++ = (char)(start + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
  }
  return text;
}

bool is_binary_text(const char *text) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

char *binary_from_text(const char *text, size_t *size, Error *error) {
  text += strlen(prefix);
  size_t count = strspn(text, digits);
  char *bytes = allocate(count, 1, error);
  uint32_t group = 0, bits = 0;
  *size = 0;
  for (size_t i = 0; bytes && i < count; i++) {
    group = group << 6 | (uint32_t)(strchr(digits, text[i]) - digits);
    if ((bits += 6) >= 8)
      bytes[(*size)++] = (char)(group >> (bits -= 8));
  }
  return bytes;
}
