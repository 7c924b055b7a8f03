#include "run/context.h"

#include "engine/backends.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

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

bool parse_whole(const char *name, const char *value, int low, int high, int *number, Error *error) {
  char *end;
  long whole = strtol(value, &end, 10);
  *number = (int)whole;
  return (end != value && !*end && whole >= low && whole <= high) ||
         refuse(error, "--%s is \"%s\", but must be a whole number from %d to %d.", name, value, low, high);
}

// "all", or numbers with commas between them.
static bool parse_devices(const char *value, BackendOptions *options, Error *error) {
  enum { LAST_DEVICE = 1023 };
  options->device_given = true;
  options->all_devices = strcasecmp(value, "all") == 0;
  options->device = options->listed_devices = 0;
  if (options->all_devices)
    return true;
  int count = 0;
  for (const char *at = value;; at++) {
    char *end;
    long number = strtol(at, &end, 10);
    bool read = end != at && number >= 0 && number <= LAST_DEVICE && count < MAX_DEVICES;
    at = end + strspn(end, " ");
    if (!read || (*at && *at != ','))
      return refuse(error,
                    "--device is \"%s\", but must be a whole number from 0 to %d, a list of up to %d such as "
                    "0,1, or all.",
                    value, LAST_DEVICE, MAX_DEVICES);
    options->devices[count++] = (int)number;
    if (!*at)
      break;
  }
  options->device = options->devices[0];
  options->listed_devices = count > 1 ? count : 0;
  return true;
}

bool set_option(RunOptions *options, const char *name, const char *value, Error *error) {
  BackendOptions *backend = &options->backend;
  bool is_force = strcmp(name, "force") == 0, is_memory = strcmp(name, "memory-limit") == 0;
  char *end;
  if (strcmp(name, "backend") == 0) {
    snprintf(backend->name, sizeof backend->name, "%s", value);
    return is_backend_name(value) ||
           refuse(error, "--backend is \"%s\", but must be %s.", value, backend_names().text);
  }
  if (strcmp(name, "threads") == 0)
    return parse_whole(name, value, 1, 1024, &backend->threads, error);
  if (strcmp(name, "device") == 0)
    return parse_devices(value, backend, error);
  if (is_memory || strcmp(name, "shared-memory") == 0)
    return parse_size(value, is_memory ? &backend->memory_limit : &backend->shared_limit) ||
           refuse(error, "--%s is \"%s\", but must be a size such as 64K, 512M or 2G.", name, value);
  if (strcmp(name, "checkpoint-seconds") == 0)
    return ((options->checkpoint_s = strtod(value, &end)) >= 0 && end != value && !*end) ||
           refuse(error, "--%s is \"%s\", but must be a number of seconds, from 0 up.", name, value);
  if (is_force || strcmp(name, "resume") == 0)
    return (*(is_force ? &options->force : &options->resume) = strcmp(value, "true") == 0) ||
           strcmp(value, "false") == 0 ||
           refuse(error, "--%s is \"%s\", but must be true or false.", name, value);
  return refuse(
      error,
      "there is no option \"%s\". The options are backend, threads, device, memory-limit, shared-memory, "
      "checkpoint-seconds, force and resume.",
      name);
}
