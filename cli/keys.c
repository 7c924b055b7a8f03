// sectorsim keys
#include "config/keys.h"
#include "cli/command.h"
#include "cli/json.h"
#include "config/values.h"

static const char *const kinds[] = {
    [KEY_WHOLE] = "whole", [KEY_NUMBER] = "number", [KEY_FLAG] = "flag",       [KEY_CHOICE] = "choice",
    [KEY_TEXT] = "text",   [KEY_PATH] = "path",     [KEY_ANTENNA] = "antenna", [KEY_NUMBERS] = "numbers",
    [KEY_GROUP] = "group", [KEY_LIST] = "list"};

static const char *const *choices_of(const Key *key) {
  static const char *const flags[] = {"true", "false", NULL};
  return key->type == KEY_FLAG ? flags : (key->type == KEY_ANTENNA ? named_antennas(key) : key->choices);
}

static void print_key(const Key *key, const char *name) {
  const char *const *choices = choices_of(key);
  printf("%s\t%s", name, kinds[key->type]);
  for (size_t i = 0; choices && choices[i]; i++)
    printf("%c%s", i ? ' ' : '\t', choices[i]);
  putchar('\n');
}

static void key_as_json(Json *json, const Key *key, const char *name) {
  if (!json->depth) // opened late, so that an unknown group prints nothing
    json_array(json, NULL);
  json_object(json, NULL);
  json_text(json, "name", name);
  json_text(json, "kind", kinds[key->type]);
  json_text(json, "legal_values", legal_values(key).text);
  json_array(json, "choices");
  for (const char *const *choice = choices_of(key); choice && *choice; choice++)
    json_text(json, NULL, *choice);
  json_end(json);
  json_end(json);
}

// Prints the keys inside `group`, or all if it is NULL. False if there are none.
static bool print_keys(const Key *table, const char *prefix, const char *group, Json *json) {
  bool found = !group;
  for (const Key *key = table; key->name; key++) {
    ShortText name = textf("%s%s", prefix, key->name);
    if (key->type == KEY_GROUP && strstr(prefix, "[]")) // an item has no groups of its own
      continue;
    if (!group)
      json ? key_as_json(json, key, name.text) : print_key(key, name.text);
    if (key->members)
      found |= print_keys(key->members, textf("%s%s.", name.text, key->type == KEY_LIST ? "[]" : "").text,
                          group && strcmp(group, name.text) != 0 ? group : NULL, json);
  }
  return found;
}

static bool list_keys(const Arguments *arguments, sectorsim *simulator, Error *error) {
  (void)simulator;
  const char *group = arguments->operands.items[0];
  Json json = {0};
  if (!print_keys(root_keys, "", group, arguments->json ? &json : NULL))
    return refuse(error, "there is no group \"%s\". See sectorsim keys.", group);
  if (arguments->json)
    json_end(&json);
  return true;
}

const Command keys_command = {.name = "keys",
                              .usage = "[GROUP]",
                              .summary = "List the config keys, with their kinds and choices",
                              .max_operands = 1,
                              .execute = list_keys};
