// What a command is, and what the command line can give it.
#pragma once

#include "run/api_handles.h"

typedef enum {
  OPTION_OUTPUT = 1 << 0,
  OPTION_FORCE = 1 << 1,
  OPTION_SET = 1 << 2,
  OPTION_UE = 1 << 3,      // and --drop
  OPTION_BACKEND = 1 << 4, // and the options of its device
  OPTION_VARY = 1 << 5,    // and --until
  OPTION_FIGURES = 1 << 6,
  OPTION_RESUME = 1 << 7, // and --checkpoint-seconds
  OPTION_ALWAYS = 1 << 8,
  OPTION_PATH = 1 << 12,
  OPTION_TUNE = 1 << 13,
  OPTION_EXPORT = 1 << 14, // --raster and --with-inputs
} OptionGroup;

typedef struct {
  size_t count;
  const char **items;
} Strings;

typedef struct {
  Strings operands, overrides, variations;
  const char *output, *figures, *raster, *until;
  int ue; // -1 if not given
  int drop;
  const char *profile, *sector, *to, *measurements, *bin_m;
  bool offset_per_cell;
  bool json, quiet, help, version, with_inputs;
} Arguments;

typedef struct {
  const char *name, *usage, *summary;
  unsigned options; // of OptionGroup
  size_t min_operands, max_operands;
  // The simulator has the options, and with OPTION_SET the config of the first operand and the keys of --set.
  // False with no error is STATUS_DIFFERENT.
  bool (*execute)(const Arguments *arguments, sectorsim *simulator, Error *error);
} Command;

extern const Command run_command, check_command, explain_command, compare_command, backends_command,
    bench_command, map_command, sweep_command, report_command, export_command, optimise_command, keys_command;
extern const Command path_command, tune_command;

// `words` follow the command's name. Free the arguments whatever the outcome.
bool parse_arguments(Arguments *arguments, const Command *command, sectorsim *simulator, int count,
                     char **words, Error *error);
void free_arguments(Arguments *arguments);
void print_command_help(const Command *command);

// Copies the simulator's failure, if the status is one.
bool succeeded(sectorsim_status status, const sectorsim *simulator, Error *error);

// Without -o: the config's name with `ending`, in the current folder.
ShortText default_output(const char *config, const char *ending);
