// libsectorsim: simulates interference in a cellular network. docs/library.md is its manual.
//
// It prints nothing, never exits, forks or installs a signal handler, and ignores the locale. Any thread may
// use a handle, one at a time; different handles may be used at once. Arguments are not NULL unless it says
// so.
#ifndef SECTORSIM_H
#define SECTORSIM_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// As the command's exit statuses.
typedef enum { SECTORSIM_OK = 0, SECTORSIM_BAD_INPUT = 2, SECTORSIM_FAILED = 3 } sectorsim_status;

const char *sectorsim_version(void);

// ---- A simulator: a config, and how to run it

typedef struct sectorsim sectorsim;

sectorsim *sectorsim_new(void);            // with the default config; NULL without memory
void sectorsim_free(sectorsim *simulator); // which may be NULL

// Why its last call failed, or "". The text holds until the next call.
const char *sectorsim_error(const sectorsim *simulator);

// Each replaces the config and forgets the keys that were set. The file may be an earlier output. Relative
// paths start from the file's folder, or for a text from the current one.
sectorsim_status sectorsim_load_file(sectorsim *simulator, const char *path);
sectorsim_status sectorsim_load_text(sectorsim *simulator, const char *text);

// As --set KEY=VALUE. A NULL value takes back what was set for that key. Keys depend on each other, so they
// are checked together, by the next check, run or map.
sectorsim_status sectorsim_set(sectorsim *simulator, const char *key, const char *value);

// A sector list or UE list in memory, which this simulator then reads in place of any file at `path`. A
// relative path starts from the current folder. The text is copied, and outlasts a change of config.
sectorsim_status sectorsim_add_file(sectorsim *simulator, const char *path, const char *text);

// As the command's options: "backend", "threads", "device", "memory-limit", "shared-memory",
// "checkpoint-seconds", and "force" or "resume" with "true" or "false".
sectorsim_status sectorsim_set_option(sectorsim *simulator, const char *name, const char *value);

// Callbacks run on the calling thread, and must not call the library.
typedef enum { SECTORSIM_NOTE, SECTORSIM_WARNING } sectorsim_severity;
typedef void sectorsim_on_message(void *user, sectorsim_severity severity, const char *text);
typedef void sectorsim_on_progress(void *user, double share_done); // up to 1
typedef const char *sectorsim_should_stop(void *user);             // NULL to go on, or else the reason

// Each may be NULL.
void sectorsim_set_callbacks(sectorsim *simulator, sectorsim_on_message *on_message,
                             sectorsim_on_progress *on_progress, sectorsim_should_stop *should_stop,
                             void *user);

// ---- Running

// It does not depend on its simulator.
typedef struct sectorsim_result sectorsim_result;

// `result` may be NULL. It is set to NULL on failure. That of a check has a config, but no datasets or
// metrics.
sectorsim_status sectorsim_check(sectorsim *simulator, sectorsim_result **result);
// These write an HDF5 file. With a NULL path, the datasets stay in memory.
sectorsim_status sectorsim_run(sectorsim *simulator, const char *path, sectorsim_result **result);
sectorsim_status sectorsim_map(sectorsim *simulator, const char *path, sectorsim_result **result);
// Runs every combination of `variations`, each as --vary KEY=VALUES, into a folder. With a NULL folder it
// writes nothing. The result has only a table.
sectorsim_status sectorsim_sweep(sectorsim *simulator, const char *const *variations, size_t count,
                                 const char *folder, sectorsim_result **result);

// ---- Reading a result

void sectorsim_result_free(sectorsim_result *result); // which may be NULL
const char *sectorsim_result_error(const sectorsim_result *result);

// Every key that had an effect, in libconfig syntax.
const char *sectorsim_config(const sectorsim_result *result);

// The text of a sweep's summary.csv, and "" for any other result.
const char *sectorsim_table(const sectorsim_result *result);

// The backend that a check chose, or that a run or map used.
const char *sectorsim_backend(const sectorsim_result *result);

// Of a check: "sectors", "ues", "resource_blocks", "drops", "slots", "samples", "working_bytes",
// "summary_bytes" or "output_bytes".
sectorsim_status sectorsim_size(sectorsim_result *result, const char *name, double *value);

// The bytes of the HDF5 file that a run or map has kept in memory. They live as long as the result.
sectorsim_status sectorsim_file_image(sectorsim_result *result, const void **bytes, size_t *size);

// A text is UTF-8, padded with at least one zero to `value_bytes`.
typedef enum {
  SECTORSIM_FLOAT32,
  SECTORSIM_FLOAT64,
  SECTORSIM_INT32,
  SECTORSIM_INT64,
  SECTORSIM_UINT8,
  SECTORSIM_TEXT,
  SECTORSIM_COMPLEX64 // two floats: the real and the imaginary part
} sectorsim_type;

enum { SECTORSIM_MAX_RANK = 8 };

typedef struct {
  sectorsim_type type;
  int rank;
  size_t shape[SECTORSIM_MAX_RANK]; // the last axis changes fastest
  size_t count, value_bytes;
} sectorsim_dataset;

// Names such as "/ue/throughput_mbps", and NULL past the last. They live as long as the result.
const char *sectorsim_dataset_name(const sectorsim_result *result, size_t index);
sectorsim_status sectorsim_describe(sectorsim_result *result, const char *name, sectorsim_dataset *dataset);
// `bytes` must be count x value_bytes.
sectorsim_status sectorsim_read(sectorsim_result *result, const char *name, void *values, size_t bytes);

// The summary, by the column names of a sweep's summary.csv, such as "throughput_mbps_p5". NULL past the
// last.
const char *sectorsim_metric_name(const sectorsim_result *result, size_t index);
// `ci95`, which may be NULL, gets the half-width of the 95% confidence interval, or NaN if there is none.
sectorsim_status sectorsim_metric(sectorsim_result *result, const char *name, double *value, double *ci95);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
