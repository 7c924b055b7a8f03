// The resolved config. Read back, it gives the same scenario and the same text.
#include "config/values.h"

#include <string.h>

static void print_value(Value value, FILE *out) {
  if (is_text(value.key)) {
    fputc('"', out);
    for (const unsigned char *c = *(const unsigned char **)value.at; *c; c++)
      fprintf(out, *c < ' ' ? "\\x%02x" : *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    fputc('"', out);
  } else if (value.key->type == KEY_NUMBERS) { // a phrase might not hold them all
    const List *list = value.at;
    for (size_t i = 0; i < list->count; i++)
      fprintf(out, "%s%s", i ? ", " : "(", phrase_number(((const double *)list->items)[i]).text);
    fputs(")", out);
  } else {
    fputs(spell_value(value).text, out);
  }
}

static bool is_printed(const Scenario *scenario, Scope scope, const Key *key) {
  Value value = value_in(scope, key);
  Unmet unmet;
  if (is_absent(value) || !key_applies(scenario, scope, key, &unmet))
    return false;
  if (key->type != KEY_GROUP)
    return true;
  for (const Key *member = key->members; member->name; member++)
    if (is_printed(scenario, group_scope(value), member))
      return true;
  return false;
}

// Leaves out what the item would inherit anyway, so that --set on the group still reaches it.
static void print_item(const Scenario *scenario, const Key *list, Scope item, FILE *out) {
  Scope parent = list->inherits ? group_scope(find_value(root_scope(scenario), list->inherits)) : item;
  fputs("{", out);
  for (const Key *key = item.keys; key->name; key++) {
    if (list->sparse ? is_absent(value_in(item, key)) : !is_printed(scenario, item, key))
      continue;
    Phrase spelling = spell_value(value_in(item, key));
    Value inherited = list->inherits ? find_value(parent, key->name) : (Value){NULL, NULL};
    if (!inherited.key || !is_printed(scenario, parent, inherited.key) ||
        strcmp(spell_value(inherited).text, spelling.text) != 0) {
      fprintf(out, " %s = ", key->name);
      print_value(value_in(item, key), out);
      fputc(';', out);
    }
  }
  fputs(" }", out);
}

static void print_scope(const Scenario *scenario, Scope scope, int indent, FILE *out) {
  for (const Key *key = scope.keys; key->name; key++) {
    if (!is_printed(scenario, scope, key))
      continue;
    Value value = value_in(scope, key);
    fprintf(out, "%*s%s = ", indent, "", key->name);
    if (key->type == KEY_GROUP) {
      fputs("{\n", out);
      print_scope(scenario, group_scope(value), indent + 2, out);
      fprintf(out, "%*s}", indent, "");
    } else if (key->type == KEY_LIST) {
      for (size_t i = 0; i < ((const List *)value.at)->count; i++) {
        fprintf(out, "%s\n%*s", i ? "," : "(", indent + 2, "");
        print_item(scenario, key, item_scope(value, i), out);
      }
      fprintf(out, "\n%*s)", indent, "");
    } else {
      print_value(value, out);
    }
    fputs(";\n", out);
  }
}

void scenario_print(const Scenario *scenario, FILE *out) {
  print_scope(scenario, root_scope(scenario), 0, out);
}
