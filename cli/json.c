#include "cli/json.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

// JSON must be UTF-8, which a file name need not be: a stray byte becomes the replacement character.
static void put_string(FILE *out, const char *text) {
  fputc('"', out);
  for (const unsigned char *c = (const unsigned char *)text; *c;) {
    size_t length = utf8_length(c);
    if (!length)
      fputs("\\ufffd", out);
    else if (*c == '"' || *c == '\\' || *c == '\n')
      fprintf(out, "\\%c", *c == '\n' ? 'n' : *c);
    else if (*c < ' ')
      fprintf(out, "\\u%04x", *c);
    else
      fwrite(c, 1, length, out);
    c += length ? length : 1;
  }
  fputc('"', out);
}

static FILE *stream(const Json *json) {
  return json->out ? json->out : stdout;
}

static void begin_value(Json *json, const char *name) {
  if (json->depth)
    fprintf(stream(json), "%s\n%*s", json->after_value ? "," : "", 2 * json->depth, "");
  if (name) {
    put_string(stream(json), name);
    fputs(": ", stream(json));
  }
  json->after_value = true;
}

static void begin_container(Json *json, const char *name, const char brackets[2]) {
  begin_value(json, name);
  fputc(brackets[0], stream(json));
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
    fprintf(stream(json), "\n%*s", 2 * json->depth, "");
  fprintf(stream(json), "%c%s", json->closers[json->depth], json->depth ? "" : "\n");
  json->after_value = true;
}

void json_text(Json *json, const char *name, const char *text) {
  begin_value(json, name);
  put_string(stream(json), text);
}

void json_number(Json *json, const char *name, double number) {
  begin_value(json, name);
  fputs(isfinite(number) ? number_text(number).text : "null", stream(json));
}

void json_flag(Json *json, const char *name, bool flag) {
  begin_value(json, name);
  fputs(flag ? "true" : "false", stream(json));
}
