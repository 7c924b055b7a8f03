// libsectorsim: simulates interference in a cellular network. docs/library.md is its manual.
//
// It prints nothing, never exits, forks or installs a signal handler, and ignores the locale. Any thread may
// use a handle, one at a time; different handles may be used at once. Arguments are not NULL unless it says
// so.
#ifndef SECTORSIM_H
#define SECTORSIM_H

#include <stddef.h>
#include <stdint.h>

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
// "checkpoint-seconds", and "force" or "resume" with "true" or "false". "device" may be "0,1" or "all".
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
// The same, and then finds the value of the last key that just meets `criterion`, as --until METRIC=VALUE.
sectorsim_status sectorsim_sweep_until(sectorsim *simulator, const char *const *variations, size_t count,
                                       const char *criterion, const char *folder, sectorsim_result **result);

// Searches for a plan of changes, and writes the command's files, other than its report, into a folder. With
// a NULL folder it writes nothing. The result has the plan as its config, the changes as its table, and
// gains.
sectorsim_status sectorsim_optimise(sectorsim *simulator, const char *folder, sectorsim_result **result);

// ---- Reading a result

void sectorsim_result_free(sectorsim_result *result); // which may be NULL
const char *sectorsim_result_error(const sectorsim_result *result);

// Every key that had an effect, in libconfig syntax.
const char *sectorsim_config(const sectorsim_result *result);

// The text of a sweep's summary.csv or a plan's changes.csv, and of a plan's gains.csv; "" for any other
// result.
const char *sectorsim_table(const sectorsim_result *result);
const char *sectorsim_gains(const sectorsim_result *result);
// The text of until.csv, after sectorsim_sweep_until; or else "".
const char *sectorsim_until(const sectorsim_result *result);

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

// ---- A simulation: all of a config's drops at once, stepped slot by slot. docs/python.md has its arrays.

// It does not depend on its simulator. On a GPU it queues its work on CUDA's legacy default stream.
typedef struct sectorsim_simulation sectorsim_simulation;

// Both set `simulation` to NULL on failure. The second has channels alone, and no scheduler.
sectorsim_status sectorsim_start(sectorsim *simulator, sectorsim_simulation **simulation);
sectorsim_status sectorsim_start_channels(sectorsim *simulator, sectorsim_simulation **simulation);
void sectorsim_simulation_free(sectorsim_simulation *simulation); // which may be NULL
const char *sectorsim_simulation_error(const sectorsim_simulation *simulation);

typedef struct {
  const char *backend;
  int gpu; // that holds the arrays; -1 for the host
  long long sectors, first_drop, drops;
  long long slot, slots; // the next one, which is negative in the warm-up; and the end
  double slot_s, rb_hz;
} sectorsim_state;

sectorsim_state sectorsim_simulation_state(const sectorsim_simulation *simulation);

// Goes to the first slot of other drops, or of the same ones.
sectorsim_status sectorsim_restart(sectorsim_simulation *simulation, long long first_drop);

// Queues one slot. An action is NULL where the built-in scheduler is to decide. It may be on the host or the
// GPU, and must stay as it is until the slot is done. After SECTORSIM_BAD_INPUT nothing has changed.
sectorsim_status sectorsim_step(sectorsim_simulation *simulation, const float *weights, const int32_t *owners,
                                const float *relative_power);
// After the last slot, once: the datasets and metrics of these drops, in memory.
sectorsim_status sectorsim_finish(sectorsim_simulation *simulation, sectorsim_result **result);

// Describes an array and returns its name, or NULL past the last. It stays in place as long as the
// simulation.
const char *sectorsim_array(const sectorsim_simulation *simulation, size_t index, sectorsim_dataset *dataset,
                            const void **values);
// The first waits for all that is queued. A copy does so too, unless it goes to the GPU and can be queued.
sectorsim_status sectorsim_wait(sectorsim_simulation *simulation);
sectorsim_status sectorsim_copy(sectorsim_simulation *simulation, void *to, const void *from, size_t bytes);

// Describes the channels of these drops. Unless `values` is NULL, it fades them into that, as a copy would.
sectorsim_status sectorsim_channels(sectorsim_simulation *simulation, sectorsim_dataset *dataset,
                                    void *values, size_t bytes);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
