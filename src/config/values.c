#include "config/values.h"

#include "config/key_tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

Scope root_scope(const Scenario *scenario) {
  return (Scope){root_keys, (void *)scenario};
}
Scope group_scope(Value group) {
  return (Scope){group.key->members, group.at};
}
Value value_in(Scope scope, const Key *key) {
  return (Value){key, (char *)scope.base + key->offset};
}

Scope item_scope(Value list, size_t index) {
  return (Scope){list.key->members, (char *)((List *)list.at)->items + index * list.key->item_size};
}

Value find_value(Scope scope, const char *name) {
  size_t length = strcspn(name, ".");
  for (const Key *key = scope.keys; key->name; key++)
    if (*key->name == *name && strncmp(key->name, name, length) == 0 && key->name[length] == '\0') {
      if (!name[length])
        return value_in(scope, key);
      if (key->type == KEY_GROUP)
        return find_value(group_scope(value_in(scope, key)), name + length + 1);
    }
  return (Value){NULL, NULL};
}

const Key *key_of_override(const char *name) {
  const Key *keys = root_keys, *key = NULL;
  if (strncmp(name, "sector[", strlen("sector[")) == 0 && strrchr(name, ']')) {
    name = strrchr(name, ']') + 1; // a sector's name may hold dots
    keys = sector_keys;
  }
  for (size_t length; *(name += strspn(name, ".")); name += length) {
    length = strcspn(name, ".");
    size_t letters = strcspn(name, ".[");
    if (!letters) // an index
      continue;
    for (key = keys; key && key->name && (strncmp(key->name, name, letters) != 0 || key->name[letters]);)
      key++;
    if (!key || !key->name)
      return NULL;
    keys = key->members;
  }
  return key;
}

bool is_text(const Key *key) {
  return key->type == KEY_TEXT || key->type == KEY_PATH || key->type == KEY_ANTENNA;
}

void set_value(Value value, double number) {
  switch (value.key->type) {
  case KEY_WHOLE:
    *(int64_t *)value.at = isnan(number) ? -1 : (int64_t)number;
    break;
  case KEY_NUMBER:
    *(double *)value.at = number;
    break;
  case KEY_FLAG:
    *(bool *)value.at = number != 0;
    break;
  case KEY_CHOICE:
    *(Choice *)value.at = isnan(number) ? -1 : (Choice)number;
    break;
  default:
    break;
  }
}

void set_defaults(Scope scope) {
  for (const Key *key = scope.keys; key->name; key++)
    if (key->type == KEY_GROUP)
      set_defaults(group_scope(value_in(scope, key)));
    else if (is_text(key))
      *(const char **)value_in(scope, key).at = key->text;
    else
      set_value(value_in(scope, key), key->fallback);
}

void set_absent(Scope scope) {
  for (const Key *key = scope.keys; key->name; key++)
    set_value(value_in(scope, key), NAN);
}

static const size_t sizes[KEY_LIST + 1] = {
    [KEY_WHOLE] = sizeof(int64_t), [KEY_NUMBER] = sizeof(double), [KEY_FLAG] = sizeof(bool),
    [KEY_CHOICE] = sizeof(Choice), [KEY_TEXT] = sizeof(char *),   [KEY_ANTENNA] = sizeof(char *)};

bool copy_value(Value to, Value from, Error *error) {
  memcpy(to.at, from.at, sizes[to.key->type]);
  if (to.key->type != KEY_NUMBERS || is_absent(from))
    return true;
  const List *list = from.at;
  double *numbers = allocate(list->count, sizeof *numbers, error);
  if (numbers)
    *(List *)to.at = (List){list->count, memcpy(numbers, list->items, list->count * sizeof *numbers)};
  return numbers;
}

void inherit_values(Scope item, Scope from) {
  for (const Key *key = item.keys; key->name; key++) {
    Value source = find_value(from, key->name);
    if (source.key && !is_absent(source))
      memcpy(value_in(item, key).at, source.at, sizes[key->type]);
  }
}

void free_values(Scope scope) {
  for (const Key *key = scope.keys; key->name; key++) {
    Value value = value_in(scope, key);
    if (key->type == KEY_GROUP)
      free_values(group_scope(value));
    else if (key->type == KEY_LIST || key->type == KEY_NUMBERS)
      free(((List *)value.at)->items);
  }
}

bool is_absent(Value value) {
  switch (value.key->type) {
  case KEY_WHOLE:
    return *(int64_t *)value.at < 0;
  case KEY_NUMBER:
    return isnan(*(double *)value.at);
  case KEY_NUMBERS:
  case KEY_LIST:
    return ((List *)value.at)->count == 0;
  case KEY_CHOICE:
    return *(Choice *)value.at < 0;
  default:
    return is_text(value.key) && !*(const char **)value.at;
  }
}

bool is_default(Value value) {
  const Key *key = value.key;
  if (key->type == KEY_GROUP) {
    const Key *member = key->members;
    while (member->name && is_default(value_in(group_scope(value), member)))
      member++;
    return !member->name;
  }
  if (is_absent(value))
    return true;
  if (is_text(key))
    return key->text && strcmp(*(const char **)value.at, key->text) == 0;
  return key->type == KEY_WHOLE    ? (double)*(int64_t *)value.at == key->fallback
         : key->type == KEY_NUMBER ? *(double *)value.at == key->fallback
         : key->type == KEY_FLAG   ? *(bool *)value.at == key->fallback
                                   : key->type == KEY_CHOICE && *(Choice *)value.at == key->fallback;
}

bool is_off(Value value) {
  return value.key->type == KEY_FLAG
             ? !*(bool *)value.at
             : value.key->type == KEY_NUMBER && !value.key->clashes && *(double *)value.at == 0;
}

static ShortText quoted(const char *text) {
  ShortText result;
  size_t length = strlen(text);
  if (length + sizeof "\"\"" > sizeof result.text)
    return textf("\"%s\"", text);
  result.text[0] = '"';
  memcpy(stpcpy(result.text + 1, text), "\"", sizeof "\"");
  return result;
}

ShortText spell_value(Value value) {
  const List *list = value.at;
  if (is_absent(value))
    return textf("none");
  if (is_text(value.key))
    return quoted(*(const char **)value.at);
  switch (value.key->type) {
  case KEY_WHOLE:
    return textf("%" PRId64 "%s", *(int64_t *)value.at, *(int64_t *)value.at > INT32_MAX ? "L" : "");
  case KEY_NUMBER:
    return number_text(*(double *)value.at);
  case KEY_FLAG:
    return textf("%s", *(bool *)value.at ? "true" : "false");
  case KEY_CHOICE:
    return quoted(value.key->choices[*(Choice *)value.at]);
  case KEY_NUMBERS: {
    ShortText text = textf("(");
    for (size_t i = 0; i < list->count; i++)
      text_append(&text, "%s%s", i ? ", " : "", number_text(((double *)list->items)[i]).text);
    text_append(&text, ")");
    return text;
  }
  default:
    return textf("given");
  }
}

const char *const *named_antennas(const Key *key) {
  static const char *const of_receivers[] = {"isotropic", "s465", "f699", NULL};
  return key->of_receiver ? of_receivers : built_in_antennas;
}

static ShortText legal_antennas(const Key *key) {
  ShortText text = {""};
  for (const char *const *name = named_antennas(key); *name; name++)
    text_append(&text, "\"%s\"%s", *name, name[1] ? ", " : " or the path of an antenna file");
  return text;
}

ShortText legal_values(const Key *key) {
  if (key->choices) {
    const char *quote = key->type == KEY_CHOICE ? "\"" : "";
    ShortText text = {""};
    for (const char *const *choice = key->choices; *choice; choice++)
      text_append(&text, "%s%s%s%s",
                  choice == key->choices ? ""
                  : choice[1]            ? ", "
                                         : " or ",
                  quote, *choice, quote);
    return text;
  }
  ShortText range = key->high == 0x1p63 ? textf("from %.15g to %" PRId64, key->low, INT64_MAX)
                                        : textf("from %.15g to %.15g", key->low, key->high);
  switch (key->type) {
  case KEY_WHOLE:
    return textf("a whole number %s", range.text);
  case KEY_NUMBER:
    return textf("a number %s", range.text);
  case KEY_FLAG:
    return textf("true or false");
  case KEY_TEXT:
    return textf("text in double quotes%s",
                 key->lists_sectors ? ", or a list of such texts and of indices from 0" : "");
  case KEY_PATH:
    return textf("a path in double quotes");
  case KEY_ANTENNA:
    return legal_antennas(key);
  case KEY_NUMBERS:
    return textf("a list of %s numbers, each %s", key->count ? textf("%zu", key->count).text : "some",
                 range.text);
  case KEY_GROUP:
    return textf("a group, as in %s = { ... };", key->name);
  default:
    return textf("a list of %.15g to %.15g groups, as in %s = ( { ... }, { ... } );", key->low, key->high,
                 key->name);
  }
}

static bool is_among(const char *spelling, const char *options, size_t options_length) {
  size_t quotes = *spelling == '"', length = strlen(spelling) - 2 * quotes;
  for (const char *option = options; option < options + options_length; option += strcspn(option, "| ") + 1)
    if (strcspn(option, "| ") == length && strncmp(option, spelling + quotes, length) == 0)
      return true;
  return false;
}

bool condition_holds(const Scenario *scenario, Scope scope, const char *condition, Unmet *unmet) {
  bool joined_hold = true;
  for (const char *clause = condition; clause && *clause; clause += strspn(clause, " &/+")) {
    int name_length = (int)strcspn(clause, "!=");
    bool negated = clause[name_length] == '!';
    const char *options = clause + name_length + 1 + negated;
    ShortText name; // without printf, as this runs for each key of each listed sector
    memcpy(name.text, clause, (size_t)name_length);
    name.text[name_length] = '\0';
    Value sibling = find_value(scope, name.text);
    Value value = sibling.key ? sibling : find_value(root_scope(scenario), name.text);
    if (!value.key) // a misspelt condition; tests/test_resolved_config.py then finds its key ignored
      return false;
    ShortText spelling = spell_value(value);
    clause = options + strcspn(options, " ");
    bool holds = is_among(spelling.text, options, (size_t)(clause - options)) != negated,
         suffices = strncmp(clause, " /", 2) == 0;
    bool joins = strncmp(clause, " +", 2) == 0;
    if (holds && suffices && joined_hold)
      return true;
    joined_hold = !joins || (joined_hold && holds);
    if (holds || suffices || joins)
      continue;
    if (unmet)
      *unmet = (Unmet){name, sibling.key != NULL,
                       textf("is %s", strcmp(spelling.text, "none") ? spelling.text : "not given")};
    return false;
  }
  return true;
}

// A listed, imported or overridden sector may use a default that `sector` itself has no use for.
bool key_applies(const Scenario *scenario, Scope scope, const Key *key, Unmet *unmet) {
  const LayoutSettings *layout = &scenario->layout;
  if (condition_holds(scenario, scope, key->when, unmet))
    return true;
  const Key *listed =
      layout->override_antenna_keys ? find_value(root_scope(scenario), "layout.sectors").key : NULL;
  if (listed && scope.keys == listed->members)
    return layout->override_antenna_keys >> (key - scope.keys) & 1; // an override may give it another antenna
  if (scope.base != &scenario->sector || (unmet && !unmet->sibling))
    return false;
  Value lists[] = {find_value(root_scope(scenario), "layout.sectors"),
                   find_value(root_scope(scenario), "layout.overrides")};
  for (size_t list = layout->type >= LAYOUT_LIST ? 0 : 1; list < COUNT_OF(lists); list++)
    for (size_t i = 0; lists[list].key && i < ((const List *)lists[list].at)->count; i++)
      if (condition_holds(scenario, item_scope(lists[list], i), key->when, NULL))
        return true;
  // A file's rows are not known at first, and later even an unused tilt decides which of them are duplicates.
  return (layout->type == LAYOUT_FILE || has_second_list(scenario)) &&
         scenario_gives(scenario, textf("sector.%s", key->name).text);
}
