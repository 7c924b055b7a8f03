#include "run/devices.h"

#include "base/clock.h"
#include "run/run_state.h"

#include <locale.h>
#include <stdatomic.h>

#define POLL_S 0.002

typedef struct {
  const Job *job;
  const RunContext *context;
  RankRecord *records;
  int devices;
  locale_t locale; // the calling thread's, which is that of messages
  RunState state;
  atomic_int working; // threads other than the calling one
} SharedRun;

typedef struct {
  SharedRun *run;
  int index;
  pthread_t thread;
} DeviceThread;

int devices_for(const Job *job, const RunContext *context) {
  if (has(&job->output, HAS_RASTERS) || ranks_for(job, &context->transport) > 1)
    return 1;
  return (int)fmin(count_devices(&context->options.backend), (double)task_count(&job->output));
}

RunContext device_context(const RunContext *context, int index, int devices) {
  RunContext own = *context;
  if (devices == 1)
    return own;
  int threads = host_threads(&context->options.backend);
  own.options.backend.threads = threads > index ? (threads - index - 1) / devices + 1 : 1;
  own.transport.address.node_rank = index;
  if (index > 0)
    own.callbacks = (Callbacks){0};
  return own;
}

// CUDA's current device is the thread's own, so each opens and closes its engine itself.
static void work_on_device(SharedRun *run, int index) {
  RunContext context = device_context(run->context, index, run->devices);
  RankRecord *record = &run->records[index];
  Engine engine;
  Error cause = {0}, named = {0};
  *record = blank_record();
  if (!open_rank(&engine, run->job, &context, record, &cause) ||
      !run_state_work(&run->state, &engine, index, &record->tasks, &cause)) {
    error_set(&named, cause.status, "device %d: %s", rank_options(&context).device, cause.message);
    run_state_fail(&run->state, &named);
  }
  engine_close(&engine);
}

static void *run_thread(void *context) {
  const DeviceThread *own = context;
  uselocale(own->run->locale);
  work_on_device(own->run, own->index);
  own->run->working--;
  return NULL;
}

static bool start_thread(DeviceThread *own, SharedRun *run, int index) {
  *own = (DeviceThread){.run = run, .index = index};
  int problem = pthread_create(&own->thread, NULL, run_thread, own);
  if (problem) {
    Error error = {0};
    error_set(&error, STATUS_FAILED, "cannot start a thread: %s", strerror(problem));
    run_state_fail(&run->state, &error);
  }
  run->working += !problem;
  return !problem;
}

bool run_on_devices(const Job *job, Output *output, const RunContext *context, int devices,
                    RankRecord *records, Error *error) {
  SharedRun run = {job, context, records, devices, uselocale((locale_t)0), .working = 0};
  DeviceThread threads[MAX_DEVICES];
  run_state_open(&run.state, output, devices, context->options.checkpoint_s, &context->callbacks);
  int started = 1;
  while (started < devices && start_thread(&threads[started], &run, started))
    started++;
  work_on_device(&run, 0);
  for (; run.working; pause_seconds(POLL_S)) // the caller can still follow the others, and stop them
    run_state_report(&run.state, &(Error){0});
  for (int index = 1; index < started; index++)
    pthread_join(threads[index].thread, NULL);
  bool done = run_state_end(&run.state, error);
  if (done)
    send_progress(&context->callbacks, 1);
  return done;
}
