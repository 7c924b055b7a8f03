#include "cli/python.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

#define NEEDS                                                                                                \
  "Reports and exports need Python 3.10 or later with numpy, h5py and matplotlib. On Debian and Ubuntu: "    \
  "sudo apt-get "                                                                                            \
  "install python3-h5py python3-matplotlib. Elsewhere: python3 -m pip install numpy h5py matplotlib. "       \
  "SECTORSIM_PYTHON chooses the interpreter."

// As `python -m`, but without the working folder, where a user's html.py would hide Python's own.
static const char run_module[] = "import sys; sys.path = [sys.argv.pop(1)] + [p for p in sys.path if p]\n"
                                 "import runpy; runpy.run_module('sectorsim.report', run_name='__main__')";

enum { UNSUITABLE_PYTHON = 4 }; // an exit status of __main__.py

// Resolves `name` against the program's folder. False if nothing is there.
static bool find_beside_program(const char *name, char path[static PATH_MAX]) {
  ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - strlen(name) - 1);
  path[length > 0 ? length : 0] = '\0';
  char *slash = strrchr(path, '/');
  return slash && memcpy(slash + 1, name, strlen(name) + 1) && access(path, X_OK) == 0;
}

// The folder that holds the package: in a wheel the program is inside it, and otherwise make/install.mk
// provides one of the last two.
static bool find_package(char folder[static PATH_MAX]) {
  return find_beside_program("../sectorsim/report/../../", folder) ||
         find_beside_program("python-path/", folder) ||
         find_beside_program("../share/sectorsim/python/", folder);
}

static bool start_python(const char *python, const char *command, Strings options, const Arguments *arguments,
                         bool replace, FILE *message, pid_t *child, Error *error) {
  char folder[PATH_MAX];
  if (!find_package(folder))
    return fail(error,
                "cannot find the report's Python package in %s. Use make install, or a link to the program "
                "rather than a copy.",
                folder);
  ShortText message_fd = textf("%d", fileno(message));
  const char *output = arguments->output ? arguments->output : "", *force = replace ? "force" : "";
  const char *printing = arguments->json ? "json" : (arguments->quiet ? "quiet" : "text");
  const char *fixed[] = {python, "-c", run_module, folder, message_fd.text, command, output, force, printing};
  const char **words =
      allocate(COUNT_OF(fixed) + options.count + arguments->operands.count + 1, sizeof(char *), error);
  if (!words)
    return false;
  size_t count = 0;
  for (size_t i = 0; i < COUNT_OF(fixed); i++)
    words[count++] = fixed[i];
  for (size_t i = 0; i < options.count; i++)
    words[count++] = options.items[i] ? options.items[i] : "";
  for (size_t i = 0; i < arguments->operands.count; i++)
    words[count++] = arguments->operands.items[i];
  int problem = posix_spawnp(child, python, NULL, NULL, (char *const *)words, environ);
  free(words);
  return !problem || fail(error, "cannot start %s: %s. " NEEDS, python, strerror(problem));
}

// Python leaves the text of its failure in `message`.
static bool await_python(const char *python, pid_t child, FILE *message, Error *error) {
  int outcome = 0;
  if (waitpid(child, &outcome, 0) < 0)
    return fail(error, "cannot wait for %s: %s", python, strerror(errno));
  if (WIFSIGNALED(outcome))
    return fail(error, "%s was ended by a signal: %s", python, strsignal(WTERMSIG(outcome)));
  int status = WEXITSTATUS(outcome);
  if (status == STATUS_OK)
    return true;
  char text[sizeof error->message] = "";
  if (pread(fileno(message), text, sizeof text - 1, 0) <= 0)
    return fail(error, "%s ended with status %d. " NEEDS, python, status);
  if (status == UNSUITABLE_PYTHON)
    return fail(error, "%s %s. " NEEDS, python, text);
  return status == STATUS_BAD_INPUT ? refuse(error, "%s", text) : fail(error, "%s", text);
}

bool run_python(const char *command, Strings options, const Arguments *arguments, bool replace,
                Error *error) {
  if (arguments->output && !*arguments->output)
    return refuse(error, "the output must be a file name, not \"\"");
  char venv[PATH_MAX];
  const char *python = getenv("SECTORSIM_PYTHON");
  if (!python || !*python)
    python = find_beside_program("../.venv/bin/python", venv) ? venv : "python3";
  FILE *message = tmpfile();
  if (!message)
    return fail(error, "cannot write a temporary file: %s", strerror(errno));
  pid_t child = 0;
  bool done = start_python(python, command, options, arguments, replace, message, &child, error) &&
              await_python(python, child, message, error);
  fclose(message);
  return done;
}
