// Finds the command, runs it, and turns its outcome into an exit status.
#include "base/hash.h"

#include "cli/command.h"
#include "cli/process.h"
#include "cli/progress.h"
#include "cli/screening.h"
#include "run/ranks.h"

#include <errno.h>

#include <stdlib.h>

static const Command *const commands[] = {
    &run_command,    &map_command,     &sweep_command,    &optimise_command, &report_command,
    &export_command, &check_command,   &keys_command,     &explain_command,  &path_command,
    &tune_command,   &compare_command, &backends_command, &bench_command};

static void print_overview(FILE *out) {
  fputs("Usage: sectorsim COMMAND [OPTIONS]\n\nSimulates interference in a cellular network.\n\nCommands:\n",
        out);
  for (size_t i = 0; i < COUNT_OF(commands); i++)
    fprintf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
  fputs("\nsectorsim COMMAND --help lists a command's options, and sectorsim check every default.\n"
        "Exit status: 0 success, 1 compare found a difference, 2 bad usage or input, 3 failure while "
        "running.\n",
        out);
}

static void print_version(void) {
  printf("sectorsim %s\n", sectorsim_version());
}

static const Command *find_command(const char *name, Error *error) {
  Nearest nearest = nearest_to(name);
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    if (strcmp(commands[i]->name, name) == 0)
      return commands[i];
    nearest_consider(&nearest, commands[i]->name, commands[i]->name);
  }
  error_set(error, STATUS_BAD_INPUT, "there is no command \"%s\".%s See sectorsim --help.", name,
            nearest_hint(&nearest).text);
  return NULL;
}

bool succeeded(sectorsim_status status, const sectorsim *simulator, Error *error) {
  if (status != SECTORSIM_OK)
    error_set(error, (Status)status, "%s", sectorsim_error(simulator));
  return status == SECTORSIM_OK;
}

static bool load_config(const Arguments *arguments, sectorsim *simulator, Error *error) {
  const char *path = arguments->operands.items[0];
  bool loaded = !path || succeeded(sectorsim_load_file(simulator, path), simulator, error);
  for (size_t i = 0; loaded && i < arguments->overrides.count; i++) {
    const char *setting = arguments->overrides.items[i], *equals = strchr(setting, '=');
    if (!equals || equals == setting)
      return refuse(error, "--set %s: expected KEY=VALUE, as in --set layout.rings=1", setting);
    loaded =
        succeeded(sectorsim_set(simulator, textf("%.*s", (int)(equals - setting), setting).text, equals + 1),
                  simulator, error);
  }
  return loaded;
}

static bool execute(const Command *command, const Arguments *arguments, sectorsim *simulator, Error *error) {
  if (arguments->help)
    return print_command_help(command), true;
  if (arguments->version)
    return print_version(), true;
  Progress progress = {.quiet = arguments->quiet, .skips_repeats = command->options & OPTION_VARY};
  sectorsim_set_callbacks(simulator, print_message, print_progress, stop_signal, &progress);
  bool done = (!(command->options & OPTION_SET) || load_config(arguments, simulator, error)) &&
              command->execute(arguments, simulator, error);
  clear_progress(&progress);
  return done;
}

static bool dispatch(const Transport *transport, int count, char **words, Error *error) {
  bool help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 || strcmp(words[0], "help") == 0;
  if (help && count == 1)
    return print_overview(stdout), true;
  if (strcmp(words[0], "--version") == 0)
    return print_version(), true;
  const Command *command = find_command(words[help], error);
  if (!command)
    return false;
  if (help)
    return print_command_help(command), true;
  sectorsim *simulator = sectorsim_new();
  if (!simulator)
    return fail(error, "out of host memory");
  simulator->context.transport = *transport;
  simulator->context.callbacks.screen_output = screen_output;
  Arguments arguments;
  bool done = parse_arguments(&arguments, command, simulator, count - 1, words + 1, error) &&
              execute(command, &arguments, simulator, error);
  free_arguments(&arguments);
  sectorsim_free(simulator);
  return done;
}

static Status report_outcome(bool done, Error *error) {
  if (fflush(stdout) != 0 || ferror(stdout))
    error_set(error, STATUS_FAILED, "cannot write to standard output: %s", strerror(errno));
  if (error->status == STATUS_OK)
    return done ? STATUS_OK : STATUS_DIFFERENT;
  fprintf(stderr, "error: %s\n", error->message);
  return error->status;
}

static Status run_command_line(const Transport *transport, int argc, char **argv) {
  if (argc < 2) {
    print_overview(stderr);
    return STATUS_BAD_INPUT;
  }
  Error error = {0};
  return report_outcome(dispatch(transport, argc - 1, argv + 1, &error), &error);
}

// Only rank 0's counts, so another rank's own options or output would be lost without a word.
static bool share_command_line(int argc, char **argv, Error *error) {
  uint64_t hash = EMPTY_HASH;
  for (int i = 1; i < argc; i++)
    hash = hash_more(hash, argv[i], strlen(argv[i]) + 1);
  return all_ranks_agree(hash) ||
         refuse(error, "the ranks share one job, and must all have the same command line");
}

int main(int argc, char **argv) {
  start_process();
  Transport transport;
  Error error = {0};
  Status status = STATUS_OK;
  if (argc == 3 && strcmp(argv[1], "--screen") == 0) { // for python/sectorsim/screening.py, which is no rank
    status = report_outcome(screen_finished_output(argv[2], &error), &error);
    end_process();
    return (int)status;
  }
  if (!transport_open(&transport, &error) || !share_command_line(argc, argv, &error)) {
    status = transport.address.rank == 0 ? report_outcome(false, &error) : STATUS_OK;
  } else if (transport.address.rank > 0) {
    stop_signal(NULL);
    work_for_root(&transport, &(Callbacks){.stop_reason = stop_signal}); // rank 0 gives the warnings
  } else {
    status = run_command_line(&transport, argc, argv);
    dismiss_workers(&transport);
  }
  transport_close();
  end_process();
  return (int)status;
}
