// sectorsim report: finds a Python, and hands it the package in src/report, which is part of this program.
#include "base/text.h"
#include "cli/command.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;
extern const unsigned char report_package[]; // make/report.mk gives the format
extern const size_t report_package_size;

#define NEEDS                                                                                                \
  "Reports need Python 3.10 or later with numpy, h5py and matplotlib. On Debian and Ubuntu: sudo apt-get "   \
  "install python3-h5py python3-matplotlib. Elsewhere: python3 -m pip install numpy h5py matplotlib. "       \
  "SECTORSIM_PYTHON chooses the interpreter."

// `python -c` looks for imports in the working folder first, where a user's html.py would hide Python's own.
static const char bootstrap[] = "import sys\n"
                                "sys.path = [folder for folder in sys.path if folder]\n"
                                "parts = open(int(sys.argv[1]), 'rb').read().split(b'\\0')\n"
                                "SOURCES = dict(zip(parts[::2], parts[1::2]))\n"
                                "exec(SOURCES[b'launch'])\n"
                                "launch(SOURCES)\n";

// The exit statuses of launch.py, beyond the program's own.
enum { PYTHON_LACKS_SOMETHING = 4 };

static const char *find_python(char path[static PATH_MAX]) {
  const char *chosen = getenv("SECTORSIM_PYTHON");
  if (chosen && *chosen)
    return chosen;
  static const char beside[] = "/../.venv/bin/python";
  ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof beside);
  path[length > 0 ? length : 0] = '\0';
  char *slash = strrchr(path, '/');
  if (!slash)
    return "python3";
  memcpy(slash, beside, sizeof beside);
  return access(path, X_OK) == 0 ? path : "python3";
}

static bool start_python(const char *python, const Arguments *arguments, FILE *package, FILE *message,
                         pid_t *child, Error *error) {
  ShortText package_fd = textf("%d", fileno(package)), message_fd = textf("%d", fileno(message));
  const char *fixed[] = {python,
                         "-c",
                         bootstrap,
                         package_fd.text,
                         message_fd.text,
                         arguments->output ? arguments->output : "",
                         arguments->figures ? arguments->figures : "",
                         arguments->force ? "force" : "",
                         arguments->json ? "json" : (arguments->quiet ? "quiet" : "text")};
  const char **words = allocate(COUNT_OF(fixed) + arguments->operands.count + 1, sizeof(char *), error);
  if (!words)
    return false;
  for (size_t i = 0; i < COUNT_OF(fixed) + arguments->operands.count; i++)
    words[i] = i < COUNT_OF(fixed) ? fixed[i] : arguments->operands.items[i - COUNT_OF(fixed)];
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
  if (status == PYTHON_LACKS_SOMETHING)
    return fail(error, "%s %s. " NEEDS, python, text);
  return status == STATUS_BAD_INPUT ? refuse(error, "%s", text) : fail(error, "%s", text);
}

static bool run_python(const Arguments *arguments, FILE *package, FILE *message, Error *error) {
  if (!package || !message || fwrite(report_package, report_package_size, 1, package) != 1 ||
      fflush(package) != 0 || lseek(fileno(package), 0, SEEK_SET) != 0)
    return fail(error, "cannot write a temporary file: %s", strerror(errno));
  char path[PATH_MAX];
  const char *python = find_python(path);
  pid_t child = 0;
  return start_python(python, arguments, package, message, &child, error) &&
         await_python(python, child, message, error);
}

static bool report(const Arguments *arguments, Error *error) {
  const char *format = arguments->figures;
  if (format && strcmp(format, "png") != 0 && strcmp(format, "svg") != 0 && strcmp(format, "pdf") != 0)
    return refuse(error, "--figures takes png, svg or pdf, not \"%s\"", format);
  if (arguments->output && !*arguments->output)
    return refuse(error, "the output must be a file name, not \"\"");
  FILE *package = tmpfile(), *message = tmpfile();
  bool done = run_python(arguments, package, message, error);
  if (package)
    fclose(package);
  if (message)
    fclose(message);
  return done;
}

const Command report_command = {.name = "report",
                                .usage = "A.h5 [B.h5 ...] | SWEEP_FOLDER",
                                .summary = "Draw runs, maps or a sweep as one HTML page",
                                .options = OPTION_OUTPUT | OPTION_FORCE | OPTION_FIGURES,
                                .min_operands = 1,
                                .max_operands = INT_MAX,
                                .without_job = report};
