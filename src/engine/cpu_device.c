#define _DEFAULT_SOURCE // NOLINT: for madvise
#include "engine/cpu_device.h"

#include "base/clock.h"
#include "engine/cpu_vector_kernels.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define STOP_CHECK_S 0.5
#define LARGE_BYTES ((size_t)16 << 20)

enum { ALIGNMENT = 64, MAX_ALLOCATIONS = 32 };

typedef struct {
  Session base;
  int threads, allocation_count;
  void *allocations[MAX_ALLOCATIONS];
  double checked_s;
  atomic_bool stopped;
} HostSession;

int host_threads(const BackendOptions *options) {
  return options->threads ? options->threads : omp_get_max_threads();
}

int session_threads(const Session *session) {
  return ((const HostSession *)session)->threads;
}

// Only the thread that called the library asks, as the callbacks expect.
bool session_stopped(Session *base) {
  HostSession *session = (HostSession *)base;
  const StopCheck *check = &base->stop_check;
  if (omp_get_thread_num() == 0 && check->may_continue && !session->stopped &&
      coarse_clock_seconds() - session->checked_s >= STOP_CHECK_S) {
    session->stopped = !check->may_continue(check->context, &base->error);
    session->checked_s = coarse_clock_seconds();
  }
  return session->stopped;
}

static Session *open_session(const Backend *backend, const BackendOptions *options, Error *error) {
  (void)backend;
  HostSession *session = allocate(1, sizeof *session, error);
  if (session) {
    session->threads = host_threads(options);
    session->checked_s = coarse_clock_seconds();
  }
  return (Session *)session;
}

static void close_session(Session *base) {
  HostSession *session = (HostSession *)base;
  for (int i = 0; i < session->allocation_count; i++)
    free(session->allocations[i]);
  free(session);
}

static size_t default_memory_limit(size_t wanted) {
  return wanted > (size_t)1 << 30 ? wanted : (size_t)1 << 30;
}

static void *allocate_memory(Session *base, size_t bytes) {
  HostSession *session = (HostSession *)base;
  void *memory = NULL;
  if (session->allocation_count == MAX_ALLOCATIONS ||
      posix_memalign(&memory, ALIGNMENT, bytes + !bytes) != 0) {
    error_set(&base->error, STATUS_FAILED,
              "out of host memory: could not allocate %.1f MiB. Try a smaller --memory-limit.",
              (double)bytes / 0x1p20);
    return NULL;
  }
  return session->allocations[session->allocation_count++] = memory;
}

static void *mirror(Session *session, void *memory, size_t bytes) {
  (void)session, (void)bytes;
  return memory;
}

static const void *upload(Session *session, const void *table, size_t bytes) {
  (void)session, (void)bytes;
  return table;
}

// The pages of a large block are given back, and return as zeros. Most of a matrix may never be touched
// again.
static void clear(Session *session, void *memory, size_t bytes) {
  (void)session;
  size_t page = (size_t)sysconf(_SC_PAGESIZE), head = 0, pages_bytes = 0;
  if (bytes >= LARGE_BYTES) {
    head = -(uintptr_t)memory % page;
    pages_bytes = (bytes - head) / page * page;
    if (madvise((char *)memory + head, pages_bytes, MADV_DONTNEED) != 0) // locked memory
      pages_bytes = 0;
  }
  memset(memory, 0, head);
  memset((char *)memory + head + pages_bytes, 0, bytes - head - pages_bytes);
}

static void download(Session *session, int buffer, void *to, const void *memory, size_t bytes) {
  (void)session, (void)buffer, (void)to, (void)memory, (void)bytes;
}

static bool wait_for(Session *session, int buffer, Error *error) {
  (void)buffer;
  return session->error.status == STATUS_OK || fail(error, "%s", session->error.message);
}

static void do_nothing(Session *session) {
  (void)session;
}

static bool holds(const Session *session, const void *memory) {
  (void)session, (void)memory;
  return true;
}

static void copy(Session *session, void *to, const void *from, size_t bytes) {
  (void)session;
  memcpy(to, from, bytes);
}

static double fma_rate(Session *session) {
  const VectorKernels *kernels = widest_vector_kernels();
  double best = 0;
  for (int repeat = 0; repeat < 5; repeat++) {
    double start = clock_seconds(), operations = 0;
#pragma omp parallel num_threads(session_threads(session)) reduction(+ : operations)
    operations += kernels->spin_fma();
    best = fmax(best, operations / (clock_seconds() - start));
  }
  return best;
}

const Device host_device = {.open = open_session,
                            .close = close_session,
                            .default_memory_limit = default_memory_limit,
                            .allocate = allocate_memory,
                            .mirror = mirror,
                            .upload = upload,
                            .clear = clear,
                            .download = download,
                            .wait = wait_for,
                            .activate = do_nothing,
                            .holds = holds,
                            .copy = copy,
                            .synchronise = do_nothing,
                            .fma_rate = fma_rate};
