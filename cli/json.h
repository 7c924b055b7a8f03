// Writes one JSON value to a stream. `name` is NULL for the outermost value and for an array's items.
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct {
  FILE *out; // NULL for stdout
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

// An array of `number`, an expression of the index i.
#define JSON_COLUMN(json, name, count, number)                                                               \
  do {                                                                                                       \
    json_array(json, name);                                                                                  \
    for (size_t i = 0; i < (count); i++)                                                                     \
      json_number(json, NULL, number);                                                                       \
    json_end(json);                                                                                          \
  } while (0)
