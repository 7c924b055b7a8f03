// Finds the command, runs it, and turns its outcome into an exit status.
#include "base/hash.h"
#include "base/version.h"
#include "cli/command.h"
#include "cli/load.h"
#include "run/rank_root.h"
#include "run/rank_worker.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const Command *const commands[] = {
    &run_command,  &map_command,     &sweep_command,   &report_command,   &check_command,
    &keys_command, &explain_command, &compare_command, &backends_command, &bench_command};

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
  puts("sectorsim " SECTORSIM_VERSION);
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

static bool execute(const Command *command, const Arguments *arguments, Error *error) {
  if (arguments->help)
    return print_command_help(command), true;
  if (arguments->version)
    return print_version(), true;
  silence_notes(arguments->quiet);
  if (command->without_job)
    return command->without_job(arguments, error);
  Job job;
  bool done = load_job(&job, arguments->operands.items[0], arguments->overrides, error) &&
              command->with_job(arguments, &job, error);
  job_free(&job);
  return done;
}

static bool dispatch(int count, char **words, Error *error) {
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
  Arguments arguments;
  bool done = parse_arguments(&arguments, command, count - 1, words + 1, error) &&
              execute(command, &arguments, error);
  free_arguments(&arguments);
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

static Status run_command_line(int argc, char **argv) {
  if (argc < 2) {
    print_overview(stderr);
    return STATUS_BAD_INPUT;
  }
  Error error = {0};
  return report_outcome(dispatch(argc - 1, argv + 1, &error), &error);
}

// Only rank 0's counts, so another rank's own options or output would be lost without a word.
static bool share_command_line(int argc, char **argv, Error *error) {
  uint64_t hash = EMPTY_HASH;
  for (int i = 1; i < argc; i++)
    hash = hash_more(hash, argv[i], strlen(argv[i]) + 1);
  return post_all_agree(hash) ||
         refuse(error, "the ranks share one job, and must all have the same command line");
}

static bool finished;

// OpenMP and libconfig call exit when they run out of memory, with statuses that mean something else here.
static void catch_library_exit(void) {
  if (finished)
    return;
  fputs("error: a library ended the program, most likely for lack of host memory or threads\n", stderr);
  _exit(STATUS_FAILED);
}

int main(int argc, char **argv) {
  signal(SIGXFSZ, SIG_IGN); // a file size limit is then a failed write, with a message
  atexit(catch_library_exit);
  h5_start();
  Error error = {0};
  Status status = STATUS_OK;
  if (!post_open(&error) || !share_command_line(argc, argv, &error)) {
    status = post_address().rank == 0 ? report_outcome(false, &error) : STATUS_OK;
  } else if (post_address().rank > 0) {
    work_for_root();
  } else {
    status = run_command_line(argc, argv);
    dismiss_workers();
  }
  post_close();
  finished = true;
  return (int)status;
}
