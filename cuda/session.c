#include "cuda/session.h"

#include "base/clock.h"
#include "cuda/tables.h"

#include <stdlib.h>

bool cuda_ok(cudaError_t outcome, const char *doing, Error *error) {
  if (outcome == cudaErrorMemoryAllocation)
    return fail(error,
                "out of GPU memory while %s. Try a smaller --memory-limit, or a GPU that is less busy.",
                doing);
  return outcome == cudaSuccess || fail(error, "the GPU failed while %s: %s (%s)", doing,
                                        cudaGetErrorString(outcome), cudaGetErrorName(outcome));
}

bool gpu_check(GpuSession *session, cudaError_t outcome, const char *doing) {
  return cuda_ok(outcome, doing, &session->base.error) && session->base.error.status == STATUS_OK;
}

bool configure_kernel(const GpuKernel *kernel, const BackendOptions *options, uint32_t rbs,
                      SharedLayout *layout, int *blocks_per_sm, Error *error) {
  int device_limit = 0;
  if (!cuda_ok(cudaSetDevice(options->device), "starting", error) ||
      !cuda_ok(
          cudaDeviceGetAttribute(&device_limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, options->device),
          "starting", error))
    return false;
  size_t limit = (size_t)device_limit;
  if (options->shared_limit && options->shared_limit < limit)
    limit = options->shared_limit;
  if (!lay_out_shared(&kernel->needs, rbs, limit, layout))
    return refuse(error, "it needs %u bytes of shared memory a block, and the limit is %zu", layout->bytes,
                  limit);
  if (!cuda_ok(cudaFuncSetAttribute(kernel->function(layout, FULL_LOAD),
                                    cudaFuncAttributeMaxDynamicSharedMemorySize, device_limit),
               "loading the kernel", error))
    return false;
  int threads = TILE_UES * LANES * (int)kernel->modulo;
  return cuda_ok(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                     blocks_per_sm, kernel->function(layout, FULL_LOAD), threads, layout->bytes),
                 "loading the kernel", error) &&
         (*blocks_per_sm > 0 || fail(error, "not one block of it fits on a multiprocessor"));
}

static void *track(GpuSession *session, size_t bytes, bool pinned) {
  void *memory = NULL;
  cudaError_t outcome = session->allocation_count == MAX_GPU_ALLOCATIONS ? cudaErrorMemoryAllocation
                        : pinned ? cudaMallocHost(&memory, bytes + !bytes)
                                 : cudaMalloc(&memory, bytes + !bytes);
  if (!cuda_ok(outcome, pinned ? "pinning host buffers" : "allocating", &session->base.error))
    return NULL;
  session->allocations[session->allocation_count].memory = memory;
  session->allocations[session->allocation_count++].pinned = pinned;
  return memory;
}

// Poisoned with NaNs, so that an output which a kernel fails to write cannot pass for a result.
static void *allocate_memory(Session *base, size_t bytes) {
  GpuSession *session = gpu(base);
  void *memory = track(session, bytes, false);
  return memory && gpu_check(session, cudaMemsetAsync(memory, 0xff, bytes, session->compute), "allocating")
             ? memory
             : NULL;
}

static void *mirror(Session *base, void *memory, size_t bytes) {
  (void)memory;
  return track(gpu(base), bytes, true);
}

static const void *upload(Session *base, const void *table, size_t bytes) {
  GpuSession *session = gpu(base);
  void *memory = table ? track(session, bytes, false) : NULL;
  if (memory)
    gpu_check(session, cudaMemcpyAsync(memory, table, bytes, cudaMemcpyHostToDevice, session->compute),
              "copying tables");
  return memory;
}

static void clear(Session *base, void *memory, size_t bytes) {
  GpuSession *session = gpu(base);
  gpu_check(session, cudaMemsetAsync(memory, 0, bytes, session->compute), "clearing memory");
}

// On a stream of its own, so that the next batch computes meanwhile.
static void download(Session *base, int buffer, void *to, const void *memory, size_t bytes) {
  GpuSession *session = gpu(base);
  const char *doing = "copying results";
  gpu_check(session, cudaEventRecord(session->computed, session->compute), doing);
  gpu_check(session, cudaStreamWaitEvent(session->copy, session->computed, 0), doing);
  gpu_check(session, cudaMemcpyAsync(to, memory, bytes, cudaMemcpyDeviceToHost, session->copy), doing);
  gpu_check(session, cudaEventRecord(session->copied[buffer], session->copy), doing);
}

static bool wait_for(Session *base, int buffer, Error *error) {
  GpuSession *session = gpu(base);
  return gpu_check(session, cudaEventSynchronize(session->copied[buffer]), "computing") ||
         error_pass(error, &base->error);
}

static void activate(Session *base) {
  gpu_check(gpu(base), cudaSetDevice(gpu(base)->options.device), "starting");
}

static bool holds(const Session *base, const void *memory) {
  struct cudaPointerAttributes where;
  return cudaPointerGetAttributes(&where, memory) == cudaSuccess && where.type == cudaMemoryTypeDevice &&
         where.device == ((const GpuSession *)base)->options.device;
}

static void copy(Session *base, void *to, const void *from, size_t bytes) {
  GpuSession *session = gpu(base);
  gpu_check(session, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, session->compute),
            "copying an array");
}

static void synchronise(Session *base) {
  gpu_check(gpu(base), cudaStreamSynchronize(gpu(base)->compute), "computing");
}

static double fma_rate(Session *base) {
  GpuSession *session = gpu(base);
  double best = 0;
  for (int repeat = 0; repeat < 5; repeat++) {
    double start = clock_seconds(), operations = 0;
    gpu_check(session, launch_fma_spin((int)session->launch.multiprocessors, session->compute, &operations),
              "timing");
    gpu_check(session, cudaStreamSynchronize(session->compute), "timing");
    best = fmax(best, operations / (clock_seconds() - start));
  }
  return best;
}

static size_t default_memory_limit(size_t wanted) {
  size_t available = 0, total = 0, enough = (size_t)2 << 30; // larger batches are no faster
  enough = wanted > enough ? wanted : enough;
  return cudaMemGetInfo(&available, &total) == cudaSuccess && available / 4 * 3 < enough ? available / 4 * 3
                                                                                         : enough;
}

static void close_session(Session *base) {
  GpuSession *session = gpu(base);
  cudaDeviceSynchronize();
  for (int i = 0; i < session->allocation_count; i++)
    (session->allocations[i].pinned ? cudaFreeHost : cudaFree)(session->allocations[i].memory);
  cudaEvent_t events[] = {session->computed, session->forked, session->joined, session->copied[0],
                          session->copied[1]};
  for (size_t i = 0; i < COUNT_OF(events); i++)
    if (events[i])
      cudaEventDestroy(events[i]);
  if (session->compute)
    cudaStreamDestroy(session->compute);
  if (session->aside)
    cudaStreamDestroy(session->aside);
  if (session->copy)
    cudaStreamDestroy(session->copy);
  free(session);
}

// What counts for an early start is the code that runs, which may be an older GPU's.
static void plan_launches(GpuSession *session, int device) {
  const char *doing = "starting";
  int multiprocessors = 0, shared_bytes = 0;
  struct cudaFuncAttributes compiled = {0};
  gpu_check(session, cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device), doing);
  gpu_check(session, cudaDeviceGetAttribute(&shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
            doing);
  gpu_check(session,
            cudaFuncGetAttributes(&compiled, session->kernel->function(&session->args.layout, FULL_LOAD)),
            doing);
  size_t limit = session->options.shared_limit;
  session->launch = (Launch){session->compute, (uint32_t)multiprocessors,
                             (uint32_t)(limit && limit < (size_t)shared_bytes ? limit : (size_t)shared_bytes),
                             (uint32_t)shared_bytes, compiled.ptxVersion >= EARLY_START_ARCHITECTURE};
}

static bool create_streams(GpuSession *session, int device) {
  const char *doing = "starting";
  if (!session->options.stepped) // which keeps the default stream, NULL
    gpu_check(session, cudaStreamCreateWithFlags(&session->compute, cudaStreamNonBlocking), doing);
  gpu_check(session, cudaStreamCreateWithFlags(&session->copy, cudaStreamNonBlocking), doing);
  gpu_check(session, cudaStreamCreateWithFlags(&session->aside, cudaStreamNonBlocking), doing);
  gpu_check(session, cudaEventCreateWithFlags(&session->forked, cudaEventDisableTiming), doing);
  gpu_check(session, cudaEventCreateWithFlags(&session->joined, cudaEventDisableTiming), doing);
  plan_launches(session, device);
  for (int buffer = 0; buffer < RESULT_BUFFERS; buffer++)
    gpu_check(session, cudaEventCreateWithFlags(&session->copied[buffer], cudaEventDisableTiming), doing);
  return gpu_check(session, cudaEventCreateWithFlags(&session->computed, cudaEventDisableTiming), doing);
}

void load_fading_tables(Session *base, const Fading *fading, uint32_t rbs) {
  GpuSession *session = gpu(base);
  SharedLayout *layout = &session->args.layout;
  if (!configure_kernel(session->kernel, &session->options, rbs, layout, &session->blocks_per_sm,
                        &base->error))
    return;
  size_t phasor_bytes = (size_t)layout->column_tiles * layout->phasor_bytes;
  uint32_t *packed = allocate(PROCESS_BYTES + phasor_bytes, 1, &session->base.error);
  if (!packed)
    return;
  uint32_t *phasors = packed + PROCESS_BYTES / sizeof *packed;
  pack_process(fading, packed);
  pack_phasors(fading, rbs, session->kernel->needs.phasor_format, layout, phasors);
  session->args.process = upload(&session->base, packed, PROCESS_BYTES);
  session->args.phasors = upload(&session->base, phasors, phasor_bytes);
  gpu_check(session, cudaStreamSynchronize(session->compute), "copying tables");
  free(packed);
}

static Session *open_session(const Backend *backend, const BackendOptions *options, Error *error) {
  GpuSession *session = allocate(1, sizeof *session, error);
  if (!session)
    return NULL;
  session->kernel = backend->variant;
  session->options = *options;
  if (gpu_check(session, cudaSetDevice(options->device), "starting") &&
      create_streams(session, options->device))
    return &session->base;
  error_set(error, session->base.error.status, "%s", session->base.error.message);
  close_session(&session->base);
  return NULL;
}

const Device gpu_device = {.open = open_session,
                           .close = close_session,
                           .default_memory_limit = default_memory_limit,
                           .allocate = allocate_memory,
                           .mirror = mirror,
                           .upload = upload,
                           .clear = clear,
                           .download = download,
                           .wait = wait_for,
                           .activate = activate,
                           .holds = holds,
                           .copy = copy,
                           .synchronise = synchronise,
                           .fma_rate = fma_rate};
