#include "base/binary_text.h"

#include <string.h>

static const char prefix[] = "data:application/octet-stream;base64,";
// RFC 4648 Table 1
static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

char *binary_to_text(const char *bytes, size_t size, Error *error) {
  char *text = allocate(sizeof prefix + (size + 2) / 3 * 4, 1, error);
  if (!text)
    return NULL;
  const unsigned char *in = (const unsigned char *)bytes;
  char *out = stpcpy(text, prefix);
  for (size_t i = 0; i < size; i += 3) {
    bool has_second = i + 1 < size, has_third = i + 2 < size;
    int group = in[i] << 16 | (has_second ? in[i + 1] << 8 : 0) | (has_third ? in[i + 2] : 0);
    *out++ = digits[group >> 18];
    *out++ = digits[group >> 12 & 63];
    *out++ = (char)(has_second ? digits[group >> 6 & 63] : '=');
    *out++ = (char)(has_third ? digits[group & 63] : '=');
  }
  return text;
}

bool is_binary_text(const char *text) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

char *binary_from_text(const char *text, size_t *size, Error *error) {
  uint8_t values[256] = {0};
  for (uint8_t i = 0; i < 64; i++)
    values[(unsigned char)digits[i]] = i;
  text += strlen(prefix);
  size_t count = strspn(text, digits), length = 0;
  char *bytes = allocate(count * 3 / 4, 1, error);
  uint32_t group = 0, bits = 0;
  for (size_t i = 0; bytes && i < count; i++) {
    group = group << 6 | values[(unsigned char)text[i]];
    if ((bits += 6) >= 8)
      bytes[length++] = (char)(group >> (bits -= 8));
  }
  *size = length;
  return bytes;
}
