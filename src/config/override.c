// --set edits the tree before it is read, so an override passes the same checks as a line of the file.
#include "config/syntax.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static config_setting_t *add_setting(config_setting_t *parent, const char *name, int type,
                                     const char *argument) {
  config_setting_t *setting = config_setting_add(parent, name, type);
  if (setting)
    config_setting_set_hook(setting, (void *)argument);
  return setting;
}

static bool copy_setting(config_setting_t *parent, const char *name, const config_setting_t *source,
                         const char *argument) {
  config_setting_t *copy = add_setting(parent, name, config_setting_type(source), argument);
  if (!copy)
    return false;
  switch (config_setting_type(source)) {
  case CONFIG_TYPE_INT64:
    return config_setting_set_int64(copy, config_setting_get_int64(source));
  case CONFIG_TYPE_FLOAT:
    return config_setting_set_float(copy, config_setting_get_float(source));
  case CONFIG_TYPE_BOOL:
    return config_setting_set_bool(copy, config_setting_get_bool(source));
  case CONFIG_TYPE_STRING:
    return config_setting_set_string(copy, config_setting_get_string(source));
  default:
    for (int i = 0; i < config_setting_length(source); i++) {
      const config_setting_t *member = config_setting_get_elem(source, (unsigned)i);
      if (!copy_setting(copy, config_setting_name(member), member, argument))
        return false;
    }
    return true;
  }
}

static bool has_room(const config_setting_t *group, const char *argument, Error *error) {
  return config_setting_length(group) < MAX_GROUP_KEYS ||
         refuse(error, "--set %s: a group has more than %d keys", argument, MAX_GROUP_KEYS);
}

// A value that opens with a quote or bracket is libconfig. Any other is, too, if it parses as one number or
// flag; if not, it is a string.
static bool put_value(config_setting_t *parent, const char *name, const char *text, const char *argument,
                      Error *error) {
  char *line =
      has_room(parent, argument, error) ? allocate(strlen(text) + sizeof "value = \n", 1, error) : NULL;
  if (!line)
    return false;
  sprintf(line, "value = %s\n", text);
  bool literal = *text && strchr("\"([{", *text);
  config_t parsed;
  config_init(&parsed);
  Error syntax = {0};
  bool valid = (literal || !strpbrk(text, "#/;,")) &&
               parse_config(&parsed, line, textf("--set %.100s", argument).text, &syntax) &&
               config_setting_length(config_root_setting(&parsed)) == 1;
  config_setting_remove(parent, name);
  bool stored = false;
  if (valid) {
    stored = copy_setting(parent, name, config_lookup(&parsed, "value"), argument);
  } else if (literal) {
    error_set(error, STATUS_BAD_INPUT, "%s",
              syntax.status ? syntax.message : "--set takes one KEY=VALUE each time");
  } else {
    config_setting_t *string = add_setting(parent, name, CONFIG_TYPE_STRING, argument);
    stored = string && config_setting_set_string(string, text);
  }
  config_destroy(&parsed);
  free(line);
  return stored || refuse(error, "--set %s: \"%s\" is not the name of a key", argument, name);
}

// Steps into the group `name`, making it if need be, or into the list item `name[index]`.
static config_setting_t *descend(config_setting_t *parent, char *name, const char *argument, Error *error) {
  char *bracket = strchr(name, '['), *end = NULL;
  if (!bracket) {
    config_setting_t *group = config_setting_get_member(parent, name);
    if (!group && has_room(parent, argument, error))
      group = add_setting(parent, name, CONFIG_TYPE_GROUP, argument);
    if (group && config_setting_is_group(group))
      return group;
    error_set(error, STATUS_BAD_INPUT, "--set %s: \"%s\" is not a group of keys", argument, name);
    return NULL;
  }
  *bracket = '\0';
  config_setting_t *list = config_setting_get_member(parent, name);
  int count = list && config_setting_is_list(list) ? config_setting_length(list) : 0;
  long index = isdigit((unsigned char)bracket[1]) ? strtol(bracket + 1, &end, 10) : count;
  config_setting_t *item =
      index < count && end && strcmp(end, "]") == 0 ? config_setting_get_elem(list, (unsigned)index) : NULL;
  if (item && config_setting_is_group(item))
    return item;
  error_set(error, STATUS_BAD_INPUT, "--set %s: no such item: %s has %d, counted from 0", argument, name,
            count);
  return NULL;
}

static char *trim(char *text) {
  size_t length = strlen(text);
  while (length && isspace((unsigned char)text[length - 1]))
    text[--length] = '\0';
  while (isspace((unsigned char)*text))
    text++;
  return text;
}

// sector[3] or sector[NAME] stands for a new item of layout.overrides.
static config_setting_t *override_sector(config_setting_t *root, const char *which, const char *argument,
                                         Error *error) {
  config_setting_t *layout = descend(root, (char[]){"layout"}, argument, error);
  config_setting_t *list = layout ? config_setting_get_member(layout, "overrides") : NULL;
  list = list || !layout ? list : add_setting(layout, "overrides", CONFIG_TYPE_LIST, argument);
  config_setting_t *item =
      list && config_setting_is_list(list) ? add_setting(list, NULL, CONFIG_TYPE_GROUP, argument) : NULL;
  bool by_index = *which && !which[strspn(which, "0123456789")];
  if (item && put_value(item, by_index ? "index" : "name",
                        by_index || *which == '"' ? which : textf("\"%s\"", which).text, argument, error))
    return item;
  error_set(error, STATUS_BAD_INPUT, "--set %s: layout.overrides must be a list", argument);
  return NULL;
}

bool apply_override(config_t *tree, const char *argument, Error *error) {
  size_t key_length = strcspn(argument, "="), size = strlen(argument) + 1;
  if (!key_length || !argument[key_length])
    return refuse(error, "--set %s: expected KEY=VALUE, as in --set layout.rings=1", argument);
  char *copy = allocate(size, 1, error);
  if (!copy)
    return false;
  memcpy(copy, argument, size);
  copy[key_length] = '\0';
  config_setting_t *parent = config_root_setting(tree);
  char *name = trim(copy);
  char *bracket = strncmp(name, "sector[", strlen("sector[")) == 0 ? strrchr(name, ']') : NULL;
  if (bracket && bracket[1] == '.') {
    *bracket = '\0';
    parent = override_sector(parent, name + strlen("sector["), argument, error);
    name = bracket + 2;
  }
  for (char *dot; parent && (dot = strchr(name, '.')); name = dot + 1) {
    if (dot[1] == '[' && strchr(dot + 1, '.')) { // list.[0].key, as libconfig spells it
      memmove(dot, dot + 1, strlen(dot));
      dot = strchr(dot, '.');
    }
    *dot = '\0';
    parent = descend(parent, name, argument, error);
  }
  bool applied = parent && put_value(parent, name, trim(copy + key_length + 1), argument, error);
  free(copy);
  return applied;
}
