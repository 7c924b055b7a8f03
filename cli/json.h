// Writes one JSON value to stdout. `name` is NULL for the outermost value and for an array's items.
#pragma once

#include <stdbool.h>

typedef struct {
  int depth;
  bool after_value;
  char closers[8];
} Json;

void json_object(Json *json, const char *name);
void json_array(Json *json, const char *name);
void json_end(Json *json);
void json_text(Json *json, const char *name, const char *text);
void json_number(Json *json, const char *name, double number); // null unless finite
void json_flag(Json *json, const char *name, bool flag);
