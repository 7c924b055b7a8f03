// The one table of command-line options.
#include "cli/command.h"

#include "engine/backends.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

typedef enum { FLAG, TEXT, TEXTS, WHOLE, SECONDS, SIZE, BACKEND } OptionType;

typedef struct {
  const char *name, *alias, *value;
  OptionGroup group;
  OptionType type;
  size_t offset;
  int low, high;
  const char *help;
} Option;

#define AT(member) offsetof(Arguments, member)

// clang-format off
static const Option options[] = {
  {"--output", "-o", "FILE", OPTION_OUTPUT, TEXT, AT(output), 0, 0, "where to write; by default it takes the config's name"},
  {"--force", NULL, NULL, OPTION_FORCE, FLAG, AT(force), 0, 0, "replace an existing output"},
  {"--resume", NULL, NULL, OPTION_RESUME, FLAG, AT(resume), 0, 0, "go on from the output's checkpoint, if it has one"},
  {"--checkpoint-seconds", NULL, "S", OPTION_RESUME, SECONDS, AT(checkpoint_s), 0, 0, "time between checkpoints (default 60)"},
  {"--ue", NULL, "N", OPTION_UE, WHOLE, AT(ue), 0, INT_MAX, "the UE, counted from 0"},
  {"--drop", NULL, "D", OPTION_UE, WHOLE, AT(drop), 0, INT_MAX, "the drop, counted from 0 (default 0)"},
  {"--set", NULL, "KEY=VALUE", OPTION_SET, TEXTS, AT(overrides), 0, 0, "override a config key, as in --set layout.rings=1; repeatable"},
  {"--vary", NULL, "KEY=VALUES", OPTION_VARY, TEXTS, AT(variations), 0, 0, "a list A,B,C or a range FIRST:LAST:STEP; repeatable"},
  {"--figures", NULL, "FORMAT", OPTION_FIGURES, TEXT, AT(figures), 0, 0, "also write each figure as png, svg or pdf"},
  {"--backend", NULL, "NAME", OPTION_BACKEND, BACKEND, AT(backend), 0, 0, "auto (default), reference, cpu, lean, heavy or tensor"},
  {"--threads", NULL, "N", OPTION_BACKEND, WHOLE, AT(device.threads), 1, 1024, "CPU threads (default: one a core)"},
  {"--device", NULL, "N", OPTION_BACKEND, WHOLE, AT(device.device), 0, 1023, "which GPU (default 0; under mpirun, each rank its own)"},
  {"--memory-limit", NULL, "SIZE", OPTION_BACKEND, SIZE, AT(device.memory_limit), 0, 0, "working memory on the device, as in 512M or 2G"},
  {"--shared-memory", NULL, "SIZE", OPTION_BACKEND, SIZE, AT(device.shared_limit), 0, 0, "GPU shared memory a block, as in 64K (default: all)"},
  {"--json", NULL, NULL, OPTION_ALWAYS, FLAG, AT(json), 0, 0, "print the result as JSON"},
  {"--quiet", "-q", NULL, OPTION_ALWAYS, FLAG, AT(quiet), 0, 0, "print no progress, notes or summary; warnings and errors still show"},
  {"--help", "-h", NULL, OPTION_ALWAYS, FLAG, AT(help), 0, 0, "show this text"},
  {"--version", NULL, NULL, OPTION_ALWAYS, FLAG, AT(version), 0, 0, "show the version"},
};
// clang-format on

static bool takes(const Command *command, const Option *option) {
  return option->group & (command->options | OPTION_ALWAYS);
}

static const Option *find_option(const Command *command, const char *name, Error *error) {
  Nearest nearest = nearest_to(name);
  for (const Option *option = options; option < options + COUNT_OF(options); option++) {
    bool named = strcmp(option->name, name) == 0 || (option->alias && strcmp(option->alias, name) == 0);
    if (named && takes(command, option))
      return option;
    if (takes(command, option))
      nearest_consider(&nearest, option->name, option->name);
  }
  error_set(error, STATUS_BAD_INPUT, "%s has no option %s.%s See sectorsim %s --help.", command->name, name,
            nearest_hint(&nearest).text, command->name);
  return NULL;
}

// Powers of 1024: 64K, 1.5G, 512MiB or 2 GB.
static bool parse_size(const char *text, size_t *bytes) {
  static const char prefixes[] = "KMGT";
  char *end;
  double size = strtod(text, &end);
  if (!isdigit((unsigned char)*text))
    return false;
  end += strspn(end, " ");
  const char *prefix = *end ? strchr(prefixes, toupper((unsigned char)*end)) : NULL;
  if (prefix) {
    size = ldexp(size, 10 * (int)(prefix - prefixes + 1));
    end += end[1] == 'i' ? 2 : 1;
  }
  end += *end == 'B' || *end == 'b';
  *bytes = (size_t)fmin(size, 0x1p60);
  return !*end && *bytes > 0;
}

static bool store_option(Arguments *arguments, const Option *option, const char *value, Error *error) {
  void *target = (char *)arguments + option->offset;
  char *end;
  switch (option->type) {
  case FLAG:
    *(bool *)target = true;
    return true;
  case TEXTS:
    ((Strings *)target)->items[((Strings *)target)->count++] = value;
    return true;
  case WHOLE: {
    long number = strtol(value, &end, 10);
    *(int *)target = (int)number;
    arguments->device_given |= option->offset == AT(device.device);
    return (end != value && !*end && number >= option->low && number <= option->high) ||
           refuse(error, "%s is \"%s\", but must be a whole number from %d to %d.", option->name, value,
                  option->low, option->high);
  }
  case SECONDS:
    *(double *)target = strtod(value, &end);
    return (end != value && !*end && *(double *)target >= 0) ||
           refuse(error, "%s is \"%s\", but must be a number of seconds, from 0 up.", option->name, value);
  case SIZE:
    return parse_size(value, target) ||
           refuse(error, "%s is \"%s\", but must be a size such as 64K, 512M or 2G.", option->name, value);
  default:
    *(const char **)target = value;
    return option->type != BACKEND || is_backend_name(value) ||
           refuse(error, "%s is \"%s\", but must be %s.", option->name, value, backend_names().text);
  }
}

// A negative number is a value, so that its refusal can give the range.
static bool looks_like_option(const char *word) {
  return word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]));
}

// Moves `*at` past the option's value, if that is a word of its own.
static bool parse_option(Arguments *arguments, const Command *command, int count, char **words, int *at,
                         Error *error) {
  const char *word = words[*at], *equals = strchr(word, '=');
  const Option *option = find_option(command, textf("%.*s", (int)strcspn(word, "="), word).text, error);
  if (!option)
    return false;
  if (option->type == FLAG)
    return equals ? refuse(error, "%s takes no value.", option->name)
                  : store_option(arguments, option, "", error);
  if (!equals && (*at + 1 == count || looks_like_option(words[*at + 1])))
    return refuse(error, "%s needs a value: %s %s", word, word, option->value);
  return store_option(arguments, option, equals ? equals + 1 : words[++*at], error);
}

bool parse_arguments(Arguments *arguments, const Command *command, int count, char **words, Error *error) {
  *arguments = (Arguments){.operands.items = allocate((size_t)count + 1, sizeof(char *), error),
                           .overrides.items = allocate((size_t)count, sizeof(char *), error),
                           .variations.items = allocate((size_t)count, sizeof(char *), error),
                           .backend = "auto",
                           .checkpoint_s = 60,
                           .ue = -1};
  if (!arguments->operands.items || !arguments->overrides.items || !arguments->variations.items)
    return false;
  bool options_ended = false;
  for (int at = 0; at < count; at++)
    if (options_ended || words[at][0] != '-' || !words[at][1])
      arguments->operands.items[arguments->operands.count++] = words[at];
    else if (strcmp(words[at], "--") == 0)
      options_ended = true;
    else if (!parse_option(arguments, command, count, words, &at, error))
      return false;
  size_t given = arguments->operands.count;
  if (arguments->help || arguments->version ||
      (given >= command->min_operands && given <= command->max_operands))
    return true;
  return refuse(
      error, "%s. Usage: sectorsim %s %s",
      given < command->min_operands
          ? "too few arguments"
          : textf("unexpected argument \"%s\"", arguments->operands.items[command->max_operands]).text,
      command->name, command->usage);
}

void free_arguments(Arguments *arguments) {
  free(arguments->operands.items);
  free(arguments->overrides.items);
  free(arguments->variations.items);
}

void print_command_help(const Command *command) {
  printf("Usage: sectorsim %s %s\n\n%s.\n\nOptions:\n", command->name, command->usage, command->summary);
  for (const Option *option = options; option < options + COUNT_OF(options); option++)
    if (takes(command, option))
      printf("  %-24s %s\n",
             textf("%s%s%s %s", option->alias ? option->alias : "", option->alias ? ", " : "", option->name,
                   option->value ? option->value : "")
                 .text,
             option->help);
}
