#include "base/host_memory.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static double limit_in_file(const char *path) {
  char line[32];
  FILE *file = fopen(path, "r");
  double bytes = file && fgets(line, sizeof line, file) ? strtod(line, NULL) : 0; // "max" gives 0
  if (file)
    fclose(file);
  return bytes > 0 ? bytes : INFINITY;
}

static double least_limit(const char *hierarchy, char *group, const char *name) {
  for (double least = INFINITY;;) {
    least = fmin(least, limit_in_file(textf("%s%s/%s", hierarchy, group, name).text));
    char *slash = strrchr(group, '/');
    if (!slash)
      return least;
    *slash = '\0';
  }
}

double cgroup_memory_limit(const char *membership, const char *mount) {
  double least = INFINITY;
  FILE *file = fopen(membership, "r");
  for (ShortText line; file && fgets(line.text, sizeof line.text, file);) {
    line.text[strcspn(line.text, "\n")] = '\0';
    char *version_1 = strstr(line.text, ":memory:");
    if (version_1)
      least = fmin(least, least_limit(textf("%s/memory", mount).text, version_1 + strlen(":memory:"),
                                      "memory.limit_in_bytes"));
    else if (strncmp(line.text, "0::", 3) == 0)
      least = fmin(least, least_limit(mount, line.text + 3, "memory.max"));
  }
  if (file)
    fclose(file);
  return least;
}

static double resource_limit(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? (double)limit.rlim_cur
                                                                             : INFINITY;
}

bool host_memory_fits(double bytes, const char *what, const char *advice, Error *error) {
  long pages = sysconf(_SC_PHYS_PAGES);
  double installed = pages > 0 ? (double)pages * (double)sysconf(_SC_PAGESIZE) : INFINITY;
  double allowed = fmin(cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup"),
                        fmin(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA)));
  return bytes <= fmin(installed, allowed) ||
         fail(error, "%s needs %s of host memory, and %s %s. %s", what, bytes_text(bytes).text,
              allowed < installed ? "this process may use" : "there are",
              bytes_text(fmin(installed, allowed)).text, advice);
}
