// The one table of command-line options.
#include "cli/command.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

// The library reads the values of its own options.
typedef enum { FLAG, TEXT, TEXTS, INDEX, LIBRARY } OptionType;

typedef struct {
  const char *name, *alias, *value;
  OptionGroup group;
  OptionType type;
  size_t offset;

  const char *help;
} Option;

#define AT(member) offsetof(Arguments, member)

// clang-format off
static const Option options[] = {
  {"--output", "-o", "FILE", OPTION_OUTPUT, TEXT, AT(output), "where to write; by default it takes the config's name"},
  {"--force", NULL, NULL, OPTION_FORCE, LIBRARY, 0, "replace an existing output"},
  {"--resume", NULL, NULL, OPTION_RESUME, LIBRARY, 0, "go on from the output's checkpoint, if it has one"},
  {"--checkpoint-seconds", NULL, "S", OPTION_RESUME, LIBRARY, 0, "time between checkpoints (default 60)"},
  {"--ue", NULL, "N", OPTION_UE, INDEX, AT(ue), "the UE, counted from 0"},
  {"--drop", NULL, "D", OPTION_UE, INDEX, AT(drop), "the drop, counted from 0 (default 0)"},
  {"--profile", NULL, "FILE", OPTION_PATH, TEXT, AT(profile), "a terrain profile, with the columns d_km, h_m, clutter_m and zone"},
  {"--sector", NULL, "NAME", OPTION_PATH, TEXT, AT(sector), "the sector, by its name or index"},
  {"--to", NULL, "LAT,LON", OPTION_PATH, TEXT, AT(to), "the other end; X,Y for a network in metres"},
  {"--measurements", NULL, "FILE", OPTION_TUNE, TEXT, AT(measurements), "a drive test: a position, cell, and rsrp_dbm or rx_dbm"},
  {"--bin-m", NULL, "N", OPTION_TUNE, TEXT, AT(bin_m), "the side of a bin (default 25); held-out squares are 10 bins wide"},
  {"--offset-per-cell", NULL, NULL, OPTION_TUNE, FLAG, AT(offset_per_cell), "also fit each cell's power"},
  {"--set", NULL, "KEY=VALUE", OPTION_SET, TEXTS, AT(overrides), "override a config key, as in --set layout.rings=1; repeatable"},
  {"--vary", NULL, "KEY=VALUES", OPTION_VARY, TEXTS, AT(variations), "a list A,B,C or a range FIRST:LAST:STEP; repeatable"},
  {"--until", NULL, "METRIC=VALUE", OPTION_VARY, TEXT, AT(until), "also find the value of the last varied key at which a metric reaches VALUE"},
  {"--figures", NULL, "FORMAT", OPTION_FIGURES, TEXT, AT(figures), "also write each figure as png, svg or pdf"},
  {"--raster", NULL, "NAME", OPTION_EXPORT, TEXT, AT(raster), "only one raster, such as rsrp_dbm, sinr_db, best_server, servers or ground_m"},
  {"--with-inputs", NULL, NULL, OPTION_EXPORT, FLAG, AT(with_inputs), "also store the config, lists and antenna files, with their paths"},
  {"--backend", NULL, "NAME", OPTION_BACKEND, LIBRARY, 0, "auto (default), reference, cpu, lean, heavy or tensor"},
  {"--threads", NULL, "N", OPTION_BACKEND, LIBRARY, 0, "CPU threads (default: one a core)"},
  {"--device", NULL, "N", OPTION_BACKEND, LIBRARY, 0, "which GPU, a list as in 0,1, or all (default 0; under mpirun, each rank its own)"},
  {"--memory-limit", NULL, "SIZE", OPTION_BACKEND, LIBRARY, 0, "working memory on the device, as in 512M or 2G"},
  {"--shared-memory", NULL, "SIZE", OPTION_BACKEND, LIBRARY, 0, "GPU shared memory a block, as in 64K (default: all)"},
  {"--json", NULL, NULL, OPTION_ALWAYS, FLAG, AT(json), "print the result as JSON"},
  {"--quiet", "-q", NULL, OPTION_ALWAYS, FLAG, AT(quiet), "print no progress, notes or summary; warnings and errors still show"},
  {"--help", "-h", NULL, OPTION_ALWAYS, FLAG, AT(help), "show this text"},
  {"--version", NULL, NULL, OPTION_ALWAYS, FLAG, AT(version), "show the version"},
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

static bool store_option(Arguments *arguments, sectorsim *simulator, const Option *option, const char *value,
                         Error *error) {
  void *target = (char *)arguments + option->offset;
  const char *name = option->name + strlen("--");
  switch (option->type) {
  case FLAG:
    *(bool *)target = true;
    return true;
  case TEXT:
    if (target == &arguments->until && arguments->until)
      return refuse(
          error, "--until takes one criterion. Run the sweep again for another: it keeps its finished runs.");
    *(const char **)target = value;
    return true;
  case TEXTS:
    ((Strings *)target)->items[((Strings *)target)->count++] = value;
    return true;
  case INDEX:
    return parse_whole(name, value, 0, INT_MAX, target, error);
  default:
    return succeeded(sectorsim_set_option(simulator, name, value), simulator, error);
  }
}

// A negative number is a value, so that its refusal can give the range.
static bool looks_like_option(const char *word) {
  return word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]));
}

// Moves `*at` past the option's value, if that is a word of its own.
static bool parse_option(Arguments *arguments, const Command *command, sectorsim *simulator, int count,
                         char **words, int *at, Error *error) {
  const char *word = words[*at], *equals = strchr(word, '=');
  const Option *option = find_option(command, textf("%.*s", (int)strcspn(word, "="), word).text, error);
  if (!option)
    return false;
  if (!option->value)
    return equals ? refuse(error, "%s takes no value.", option->name)
                  : store_option(arguments, simulator, option, "true", error);
  if (!equals && (*at + 1 == count || looks_like_option(words[*at + 1])))
    return refuse(error, "%s needs a value: %s %s", word, word, option->value);
  return store_option(arguments, simulator, option, equals ? equals + 1 : words[++*at], error);
}

bool parse_arguments(Arguments *arguments, const Command *command, sectorsim *simulator, int count,
                     char **words, Error *error) {
  *arguments = (Arguments){.operands.items = allocate((size_t)count + 1, sizeof(char *), error),
                           .overrides.items = allocate((size_t)count, sizeof(char *), error),
                           .variations.items = allocate((size_t)count, sizeof(char *), error),

                           .ue = -1};
  if (!arguments->operands.items || !arguments->overrides.items || !arguments->variations.items)
    return false;
  bool options_ended = false;
  for (int at = 0; at < count; at++)
    if (options_ended || words[at][0] != '-' || !words[at][1])
      arguments->operands.items[arguments->operands.count++] = words[at];
    else if (strcmp(words[at], "--") == 0)
      options_ended = true;
    else if (!parse_option(arguments, command, simulator, count, words, &at, error))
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

ShortText default_output(const char *config, const char *ending) {
  const char *slash = config ? strrchr(config, '/') : NULL, *name = slash    ? slash + 1
                                                                    : config ? config
                                                                             : "sectorsim";
  const char *dot = strrchr(name, '.');
  return textf("%.*s%s", (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name, ending);
}
