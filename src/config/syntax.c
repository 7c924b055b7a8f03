#include "config/syntax.h"

#include "config/keys.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 16, MAX_SHOWN_PATH = 400 };
enum { MAX_OTHER_ITEMS = MAX_SECTORS }; // of a list whose key sets no limit
enum { SETTING_BYTES = 128 };           // what libconfig allocates for one, with its name

typedef struct {
  char closer;
  unsigned line;
  const Key *keys; // of the group, or of a list's groups; NULL if unknown
  const Key *list; // if it is a list of groups
  size_t count;    // of keys, or of items after the first
} Level;

// Copies text from `in` to `out`, line for line, in a form that every libconfig reads alike.
typedef struct {
  const char *name, *in;
  char *out;
  unsigned line;
  char *last_comma; // if nothing but space has followed it
  const char *key;  // the last name seen, for messages
  int key_length, depth;
  Level open[1 + MAX_NESTING]; // the first is the top level
  size_t settings;
  Error *error;
} Scanner;

static bool complain(const Scanner *scanner, unsigned line, const char *problem) {
  if (scanner->key)
    return refuse(scanner->error, "%s:%u: near %.*s: %s", scanner->name, line, scanner->key_length,
                  scanner->key, problem);
  return refuse(scanner->error, "%s:%u: %s", scanner->name, line, problem);
}

static void copy_until(Scanner *scanner, const char *end) {
  while (scanner->in < end) {
    scanner->line += *scanner->in == '\n';
    *scanner->out++ = *scanner->in++;
  }
}

// Comments are dropped; only their line ends stay.
static bool skip_comment(Scanner *scanner) {
  bool block = scanner->in[0] == '/' && scanner->in[1] == '*';
  const char *end = block ? strstr(scanner->in + 2, "*/") : scanner->in + strcspn(scanner->in, "\n");
  if (!end)
    return refuse(scanner->error, "%s:%u: this /* comment is never closed with */", scanner->name,
                  scanner->line);
  *scanner->out++ = ' ';
  for (end += block ? 2 : 0; scanner->in < end;)
    if (*scanner->in == '\n')
      copy_until(scanner, scanner->in + 1);
    else
      scanner->in++;
  return true;
}

static bool scan_string(Scanner *scanner) {
  const char *end = scanner->in + 1;
  while (*end && *end != '"' && *end != '\n')
    end += end[0] == '\\' && end[1] && end[1] != '\n' ? 2 : 1;
  if (*end != '"')
    return complain(scanner, scanner->line, "this string has no closing \" on its line");
  copy_until(scanner, end + 1);
  return true;
}

static bool is_word_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '-' || c == '*';
}

static void scan_word(Scanner *scanner) {
  const char *end = scanner->in;
  while (is_word_character(*end))
    end++;
  char next = end[strspn(end, " \t\n")];
  if (next == '=' || next == ':') {
    scanner->key = scanner->in;
    scanner->key_length = (int)(end - scanner->in < 80 ? end - scanner->in : 80);
  }
  copy_until(scanner, end);
}

// Whole numbers come out as 64-bit decimals: older versions wrap at 32 bits, and one reads 010 as 8.
static bool scan_number(Scanner *scanner) {
  const char *start = scanner->in, *digits = start + (*start == '-' || *start == '+');
  bool hex = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x';
  char *end;
  errno = 0;
  long long whole = strtoll(start, &end, hex ? 16 : 10);
  bool overflowed = errno == ERANGE, real = !hex && (end == start || strchr(".eE", *end));
  if (real)
    strtod(start, &end);
  const char *after = real ? end : end + strspn(end, "L");
  if (end == start || is_word_character(*after) || *after == '.')
    return complain(scanner, scanner->line,
                    textf("%.*s is not a number; a unit belongs in the key's name, and text in double quotes",
                          (int)strcspn(start, " \t\n;,)}"), start)
                        .text);
  if (real || overflowed) {
    // Too large for a whole number, it goes on as a real one, which the key's range then refuses.
    copy_until(scanner, end);
    if (!real)
      scanner->out += sprintf(scanner->out, ".0");
  } else if (*start >= '1' && *start <= '9') { // already as printf would write it
    copy_until(scanner, end);
    *scanner->out++ = 'L';
  } else {
    scanner->out += sprintf(scanner->out, "%lldL", whole);
  }
  scanner->in = after;
  if (after[0] == ',' && isdigit((unsigned char)after[1]) && scanner->open[scanner->depth].closer == '}')
    return complain(scanner, scanner->line, "write a decimal point, not a comma, and no thousands separator");
  return true;
}

static const Key *last_key(const Scanner *scanner, const Key *keys) {
  size_t length = (size_t)scanner->key_length;
  for (const Key *key = keys; scanner->key && key && key->name; key++)
    if (strncmp(key->name, scanner->key, length) == 0 && !key->name[length])
      return key;
  return NULL;
}

static void open_level(Scanner *scanner, char closer) {
  const Level *outer = &scanner->open[scanner->depth];
  Level level = {.closer = closer, .line = scanner->line, .keys = outer->keys};
  if (outer->closer == '}') {
    const Key *key = last_key(scanner, outer->keys);
    level.keys = key ? key->members : NULL;
    level.list = key && key->type == KEY_LIST ? key : NULL;
  }
  scanner->open[++scanner->depth] = level;
}

// Counted here, since libconfig takes many seconds over a file's worth of items, and hours over its keys.
static bool count_token(Scanner *scanner) {
  Level *level = &scanner->open[scanner->depth];
  char c = *scanner->in;
  if (level->closer == '}' ? c != '=' && c != ':' : !scanner->last_comma || c == level->closer)
    return true;
  scanner->settings++;
  level->count++;
  if (level->closer == '}')
    return level->count <= MAX_GROUP_KEYS ||
           complain(scanner, scanner->line, textf("a group has more than %d keys", MAX_GROUP_KEYS).text);
  size_t most = level->list ? (size_t)level->list->high : MAX_OTHER_ITEMS;
  return level->count < most ||
         refuse(scanner->error, "%s:%u: %s has more than the limit of %zu items", scanner->name, level->line,
                level->list ? level->list->name : "this list", most);
}

// Arrays become lists, which may mix 1 and 2.5. A comma before the closing bracket is dropped.
static bool scan_bracket(Scanner *scanner) {
  static const char openers[] = "{([", closers[] = "})]";
  char c = *scanner->in++;
  const char *opener = strchr(openers, c);
  if (opener && scanner->depth == MAX_NESTING)
    return complain(scanner, scanner->line, textf("brackets are nested more than %d deep", MAX_NESTING).text);
  if (opener) {
    open_level(scanner, closers[opener - openers]);
  } else if (!scanner->depth || scanner->open[scanner->depth].closer != c) {
    return complain(scanner, scanner->line,
                    scanner->depth
                        ? textf("expected %c to close the bracket from line %u, not %c",
                                scanner->open[scanner->depth].closer, scanner->open[scanner->depth].line, c)
                              .text
                        : textf("this %c closes nothing", c).text);
  } else {
    scanner->depth--;
    if (scanner->last_comma)
      *scanner->last_comma = ' ';
  }
  *scanner->out++ = (char)(c == '[' ? '(' : c == ']' ? ')' : c);
  return true;
}

static bool scan_token(Scanner *scanner) {
  char c = *scanner->in;
  if (c == '=' || c == ';' || c == ',') {
    *scanner->out++ = *scanner->in++;
    return true;
  }
  if (c == '"')
    return scan_string(scanner);
  if (strchr("{([])}", c))
    return scan_bracket(scanner);
  if (isdigit((unsigned char)c) || strchr("+-.", c))
    return scan_number(scanner);
  if (c == '@')
    return refuse(scanner->error, "%s:%u: @include is not supported: keep one file, and vary it with --set",
                  scanner->name, scanner->line);
  if (c == '\'' || (unsigned char)c >= 0x80)
    return complain(scanner, scanner->line,
                    "only plain ASCII may stand outside strings and comments, and strings take straight "
                    "double quotes (\")");
  if (isalpha((unsigned char)c))
    scan_word(scanner);
  else
    copy_until(scanner, scanner->in + 1);
  if (*scanner->in == '.' && isalpha((unsigned char)c))
    return refuse(scanner->error,
                  "%s:%u: dotted names are for --set; in a file write group = { key = value; }; and put text "
                  "in double quotes",
                  scanner->name, scanner->line);
  return true;
}

static bool screen(Scanner *scanner) {
  while (*scanner->in) {
    const char *in = scanner->in;
    if (isspace((unsigned char)*in)) {
      copy_until(scanner, in + 1);
    } else if (strncmp(in, "\xc2\xa0", 2) == 0) { // a no-break space, as pasted from a web page
      *scanner->out++ = ' ';
      scanner->in += 2;
    } else if (*in == '#' || (in[0] == '/' && (in[1] == '/' || in[1] == '*'))) {
      if (!skip_comment(scanner))
        return false;
    } else {
      if (!count_token(scanner) || !scan_token(scanner))
        return false;
      scanner->last_comma = *in == ',' ? scanner->out - 1 : NULL;
    }
  }
  return !scanner->depth ||
         refuse(scanner->error, "%s:%u: this bracket is never closed with %c", scanner->name,
                scanner->open[scanner->depth].line, scanner->open[scanner->depth].closer);
}

static bool report_syntax_error(const config_t *tree, const char *text, const char *name, Error *error) {
  int line = config_error_line(tree);
  for (int skipped = 1; skipped < line && strchr(text, '\n'); skipped++)
    text = strchr(text, '\n') + 1;
  text += strspn(text, " \t");
  size_t length = strcspn(text, "\n");
  bool duplicate = strstr(config_error_text(tree), "duplicate");
  return refuse(error, "%s:%d: %s: %.*s\n%s", name, line, config_error_text(tree),
                (int)(length < 200 ? length : 200), text,
                duplicate ? "Each key and each group may appear only once."
                          : "A setting looks like key = value; with text in double quotes, and commas "
                            "between a list's items.");
}

// libconfig does not check its allocations, and would crash.
static bool tree_fits(const Scanner *scanner, size_t text_bytes) {
  void *room = allocate(scanner->settings * SETTING_BYTES + text_bytes, 1, scanner->error);
  bool fits = room != NULL;
  free(room);
  return fits;
}

bool parse_config(config_t *tree, const char *text, const char *name, Error *error) {
  // A one-digit number doubles in length; nothing grows more.
  char *screened = allocate(2 * strlen(text) + 8, 1, error);
  Scanner scanner = {.name = name,
                     .in = text,
                     .out = screened,
                     .line = 1,
                     .open = {{.closer = '}', .keys = root_keys}},
                     .error = error};
  locale_t locale = uselocale((locale_t)0); // libconfig leaves the thread in the global one
  bool parsed = screened && screen(&scanner) && tree_fits(&scanner, 2 * strlen(screened)) &&
                (config_read_string(tree, screened) || report_syntax_error(tree, text, name, error));
  uselocale(locale);
  free(screened);
  return parsed;
}

bool is_overridden(const config_setting_t *setting) {
  return setting && config_setting_get_hook(setting);
}

ShortText setting_origin(const config_setting_t *setting, const char *path) {
  if (is_overridden(setting))
    return textf("--set %.100s", (const char *)config_setting_get_hook(setting));
  // A very long path loses its start, so that the name and the line still fit.
  size_t length = strlen(path), cut = length > MAX_SHOWN_PATH ? length - MAX_SHOWN_PATH : 0;
  while (cut && (path[cut] & 0xc0) == 0x80) // inside a UTF-8 character
    cut++;
  return textf("%s%s:%u", cut ? "..." : "", path + cut, config_setting_source_line(setting));
}

ShortText setting_name(const config_setting_t *setting) {
  if (config_setting_is_root(setting))
    return (ShortText){""};
  ShortText name = setting_name(config_setting_parent(setting));
  if (config_setting_name(setting))
    text_append(&name, "%s%s", name.text[0] ? "." : "", config_setting_name(setting));
  else
    text_append(&name, "[%d]", config_setting_index(setting));
  return name;
}
