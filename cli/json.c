#include "cli/json.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

// JSON must be UTF-8, which a file name need not be: a stray byte becomes the replacement character.
static void put_string(const char *text) {
  putchar('"');
  for (const unsigned char *c = (const unsigned char *)text; *c;) {
    size_t length = utf8_length(c);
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
  fputs(isfinite(number) ? number_text(number).text : "null", stdout);
}

void json_flag(Json *json, const char *name, bool flag) {
  begin_value(json, name);
  fputs(flag ? "true" : "false", stdout);
}
