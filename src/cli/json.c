#include "cli/json.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

// Of the UTF-8 character at `c`, or 0 if it is malformed (RFC 3629, section 4).
static size_t character_length(const unsigned char *c) {
  size_t length = *c < 0x80 ? 1 : *c < 0xc2 ? 0 : *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : *c < 0xf5 ? 4 : 0;
  int low = *c == 0xe0 ? 0xa0 : *c == 0xf0 ? 0x90 : 0x80, high = *c == 0xed ? 0x9f : *c == 0xf4 ? 0x8f : 0xbf;
  for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
    if (c[i] < low || c[i] > high)
      return 0;
  return length;
}

// JSON must be UTF-8, which a file name need not be: a stray byte becomes the replacement character.
static void put_string(const char *text) {
  putchar('"');
  for (const unsigned char *c = (const unsigned char *)text; *c;) {
    size_t length = character_length(c);
    if (!length)
      fputs("\\ufffd", stdout);
    else if (*c == '"' || *c == '\\' || *c == '\n')
      printf("\\%c", *c == '\n' ? 'n' : *c);
    else if (*c < ' ')
      printf("\\u%04x", *c);
    else
      fwrite(c, 1, length, stdout);
    c += length ? length : 1;
  }
  putchar('"');
}

static void begin_value(Json *json, const char *name) {
  if (json->depth)
    printf("%s\n%*s", json->after_value ? "," : "", 2 * json->depth, "");
  if (name) {
    put_string(name);
    fputs(": ", stdout);
  }
  json->after_value = true;
}

static void begin_container(Json *json, const char *name, const char brackets[2]) {
  begin_value(json, name);
  putchar(brackets[0]);
  json->closers[json->depth++] = brackets[1];
  json->after_value = false;
}

void json_object(Json *json, const char *name) {
  begin_container(json, name, "{}");
}
void json_array(Json *json, const char *name) {
  begin_container(json, name, "[]");
}

void json_end(Json *json) {
  json->depth--;
  if (json->after_value)
    printf("\n%*s", 2 * json->depth, "");
  printf("%c%s", json->closers[json->depth], json->depth ? "" : "\n");
  json->after_value = true;
}

void json_text(Json *json, const char *name, const char *text) {
  begin_value(json, name);
  put_string(text);
}

void json_number(Json *json, const char *name, double number) {
  begin_value(json, name);
  fputs(isfinite(number) ? phrase_number(number).text : "null", stdout);
}

void json_flag(Json *json, const char *name, bool flag) {
  begin_value(json, name);
  fputs(flag ? "true" : "false", stdout);
}
