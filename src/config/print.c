// The resolved config. Read back, it gives the same scenario and the same text.
#include "config/values.h"

#include "base/hash.h"
#include "config/syntax.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const Scenario *scenario;
  FILE *out;
  bool by_content; // files are named by their place in the input bundle, and not by path
  bool marks_defaults;
} Printer;

// These enclose each key or whole group that is at its default. print_text escapes them.
#define OPTIONAL_START '\1'
#define OPTIONAL_END '\2'

static void mark(const Printer *printer, Value value, char marker) {
  if (printer->marks_defaults && is_default(value))
    fputc(marker, printer->out);
}

// One stray byte in a path would have the whole config read back as Windows-1252.
static void print_text(FILE *out, const char *text) {
  fputc('"', out);
  for (const unsigned char *c = (const unsigned char *)text; *c;) {
    size_t length = utf8_length(c);
    if (!length || *c < ' ')
      fprintf(out, "\\x%02x", *c);
    else
      fprintf(out, "%s%.*s", *c == '"' || *c == '\\' ? "\\" : "", (int)length, (const char *)c);
    c += length ? length : 1;
  }
  fputc('"', out);
}

static void print_value(const Printer *printer, Value value) {
  const InputBundle *inputs = printer->scenario->inputs;
  FILE *out = printer->out;
  const InputFile *file = printer->by_content && is_text(value.key) && value.key->type != KEY_TEXT
                              ? bundle_find(inputs, *(const char **)value.at)
                              : NULL;
  if (file) {
    fprintf(out, "file %td", file->text ? file - inputs->files : -1);
  } else if (is_text(value.key)) {
    print_text(out, *(const char **)value.at);
  } else if (value.key->type == KEY_NUMBERS) { // a phrase might not hold them all
    const List *list = value.at;
    for (size_t i = 0; i < list->count; i++)
      fprintf(out, "%s%s", i ? ", " : "(", number_text(((const double *)list->items)[i]).text);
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

// The group's values that a list's items may leave out, by key. Found once, as is_printed may search the
// list.
static void find_inherited(const Scenario *scenario, const Key *list, Value inherited[MAX_GROUP_KEYS]) {
  if (!list->inherits)
    return;
  Scope parent = group_scope(find_value(root_scope(scenario), list->inherits));
  for (const Key *key = list->members; key->name; key++) {
    Value value = find_value(parent, key->name);
    if (value.key && is_printed(scenario, parent, value.key))
      inherited[key - list->members] = value;
  }
}

static bool are_same(Value a, Value b) {
  if (is_text(a.key)) // a phrase might not hold a whole path
    return strcmp(*(const char **)a.at, *(const char **)b.at) == 0;
  return a.key->type == KEY_NUMBER ? *(double *)a.at == *(double *)b.at
                                   : strcmp(spell_value(a).text, spell_value(b).text) == 0;
}

// Leaves out what the item would inherit anyway, so that --set on the group still reaches it.
static void print_item(const Printer *printer, const Key *list, Scope item, const Value *inherited) {
  FILE *out = printer->out;
  fputs("{", out);
  for (const Key *key = item.keys; key->name; key++, inherited++) {
    Value value = value_in(item, key);
    if (key->type == KEY_GROUP || (inherited->key && are_same(*inherited, value)) ||
        (list->sparse ? is_absent(value) : !is_printed(printer->scenario, item, key)))
      continue;
    Printer marker = *printer; // leaving these out would mean another value than the default
    marker.marks_defaults &= !inherited->key && !list->sparse;
    mark(&marker, value, OPTIONAL_START);
    fprintf(out, " %s = ", key->name);
    print_value(printer, value);
    fputc(';', out);
    mark(&marker, value, OPTIONAL_END);
  }
  fputs(" }", out);
}

static void print_scope(const Printer *printer, Scope scope, int indent) {
  FILE *out = printer->out;
  for (const Key *key = scope.keys; key->name; key++) {
    if (!is_printed(printer->scenario, scope, key))
      continue;
    Value value = value_in(scope, key);
    mark(printer, value, OPTIONAL_START);
    fprintf(out, "%*s%s = ", indent, "", key->name);
    if (key->type == KEY_GROUP) {
      fputs("{\n", out);
      print_scope(printer, group_scope(value), indent + 2);
      fprintf(out, "%*s}", indent, "");
    } else if (key->type == KEY_LIST) {
      Value inherited[MAX_GROUP_KEYS] = {{0}};
      find_inherited(printer->scenario, key, inherited);
      for (size_t i = 0; i < ((const List *)value.at)->count; i++) {
        fprintf(out, "%s\n%*s", i ? "," : "(", indent + 2, "");
        print_item(printer, key, item_scope(value, i), inherited);
      }
      fprintf(out, "\n%*s)", indent, "");
    } else {
      print_value(printer, value);
    }
    fputs(";\n", out);
    mark(printer, value, OPTIONAL_END);
  }
}

static void print_scenario(FILE *out, const void *context) {
  Printer printer = *(const Printer *)context;
  const InputBundle *inputs = printer.scenario->inputs;
  printer.out = out;
  for (size_t i = 0; printer.by_content && i < inputs->text_count; i++)
    fprintf(out, "%s, with checksum %016" PRIx64 "\n", strrchr(inputs->files[i].path, '/') + 1,
            hash_text(inputs->files[i].text));
  print_scope(&printer, root_scope(printer.scenario), 0);
}

char *scenario_text(const Scenario *scenario, Error *error) {
  return print_to_text(print_scenario, &(Printer){.scenario = scenario}, error);
}

char *scenario_fingerprint(const Scenario *scenario, Error *error) {
  return print_to_text(print_scenario, &(Printer){.scenario = scenario, .by_content = true}, error);
}

// Copies the marked text without its marks, and without the optional parts whose key `stored` lacks there.
static void keep_known_keys(char *kept, const char *marked, const char *stored) {
  size_t length = 0;
  bool same = true; // so far, and so `stored` reaches `length`
  for (const char *c = marked; *c; c++) {
    if (*c == OPTIONAL_START && same && strncmp(stored + length, c + 1, strcspn(c, "=")) != 0) {
      for (int depth = 1; depth > 0 && c[1]; depth += (*c == OPTIONAL_START) - (*c == OPTIONAL_END))
        c++;
    } else if (*c != OPTIONAL_START && *c != OPTIONAL_END) {
      same = same && stored[length] == *c;
      kept[length++] = *c;
    }
  }
  kept[length] = '\0';
}

bool check_fingerprint(const Scenario *scenario, const char *stored, const char *name, Error *error) {
  char *own = print_to_text(print_scenario, &(Printer){scenario, NULL, true, true}, error);
  ShortText lines[2];
  if (own)
    keep_known_keys(own, own, stored);
  bool same =
      own &&
      (!first_different_lines(stored, own, lines) ||
       refuse(error, "%s was made with another config or other input files: it has `%s`, and this job `%s`",
              name, lines[0].text, lines[1].text));
  free(own);
  return same;
}
