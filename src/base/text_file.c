#include "base/text_file.h"

#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Returns the length written to `out`, which has room for 3 bytes for each one in, or -1.
static ptrdiff_t convert(const char *encoding, const char *bytes, size_t size, char *out) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (converter == (iconv_t)-1) // NOLINT(performance-no-int-to-ptr): iconv's own convention
    return -1;
  char *in = (char *)bytes, *end = out;
  size_t room = 3 * size;
  size_t outcome = iconv(converter, &in, &size, &end, &room);
  iconv_close(converter);
  return outcome == (size_t)-1 ? -1 : end - out;
}

void mend_utf8(char *text) {
  while (*text) {
    size_t length = utf8_length((const unsigned char *)text);
    if (length)
      text += length;
    else
      *text++ = '?';
  }
}

// `text` has room for two more bytes.
static void normalise_lines(char *text, size_t length) {
  text[length] = '\0';
  const char *in = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0), *end = text + length;
  char *out = text;
  while (in < end) {
    const char *stop = memchr(in, '\r', (size_t)(end - in));
    size_t run = (size_t)((stop ? stop : end) - in);
    if (out != in)
      memmove(out, in, run);
    out += run;
    in += run + (stop != NULL);
    if (stop && *in != '\n')
      *out++ = '\n';
  }
  if (out == text || out[-1] != '\n')
    *out++ = '\n';
  *out = '\0';
}

bool is_encoding(const char *encoding) {
  char nothing[1] = "";
  return convert(encoding, nothing, 0, nothing) == 0;
}

char *decode_text(const char *bytes, size_t size, const char *name, Error *error) {
  return decode_text_as(bytes, size, NULL, name, &(bool){false}, error);
}

char *decode_text_as(const char *bytes, size_t size, const char *encoding, const char *name, bool *assumed,
                     Error *error) {
  char *text = allocate(3 * size + 2, 1, error);
  if (!text)
    return NULL;
  bool wide = size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
  ptrdiff_t length = convert(encoding ? encoding : wide ? "UTF-16" : "UTF-8", bytes, size, text);
  *assumed = length < 0 && !wide && !encoding;
  if (*assumed)
    length = convert("WINDOWS-1252", bytes, size, text);
  const char *nul = length < 0 ? NULL : memchr(text, '\0', (size_t)length);
  if (length >= 0 && !nul) {
    normalise_lines(text, (size_t)length);
    return text;
  }
  unsigned line = 1;
  for (const char *c = text; *c; c++)
    line += *c == '\n';
  error_set(error, STATUS_BAD_INPUT, "%s:%u: this is not a text file: it holds %s. Save it as UTF-8.", name,
            line,
            nul        ? "a NUL byte"
            : encoding ? textf("bytes that are not %s", encoding).text
                       : "bytes of no known encoding");
  free(text);
  return NULL;
}

// Grows as it reads, so that pipes work too.
static bool read_all(FILE *file, const char *path, char **bytes, size_t *size, Error *error) {
  struct stat status;
  size_t stated = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0, capacity = 1 << 16;
  bool too_large = stated > MAX_TEXT_FILE_BYTES;
  while (!too_large && capacity < stated)
    capacity *= 2;
  for (; !too_large; capacity *= 2) {
    char *grown = realloc(*bytes, capacity + 1);
    if (!grown)
      return fail(error, "out of host memory while reading %s", path);
    *bytes = grown;
    *size += fread(grown + *size, 1, capacity + 1 - *size, file);
    if (ferror(file))
      return refuse(error, "cannot read %s: %s", path, strerror(errno));
    if (*size <= capacity)
      return true;
    too_large = *size > MAX_TEXT_FILE_BYTES;
  }
  return refuse(error, "%s is larger than the limit of %zu MiB for an input file", path,
                MAX_TEXT_FILE_BYTES >> 20);
}

char *read_file_bytes(const char *path, size_t *size, Error *error) {
  FILE *file = fopen(path, "rb");
  if (!file) {
    error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    return NULL;
  }
  char *bytes = NULL;
  *size = 0;
  bool read = read_all(file, path, &bytes, size, error);
  fclose(file);
  if (read)
    return bytes;
  free(bytes);
  return NULL;
}

char *read_text_file(const char *path, Error *error) {
  size_t size;
  char *bytes = read_file_bytes(path, &size, error);
  char *text = bytes ? decode_text(bytes, size, path, error) : NULL;
  free(bytes);
  return text;
}
