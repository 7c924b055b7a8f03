#include "cuda/backends.h"

#include "cuda/resources.h"
#include "cuda/session.h"

#include <stdio.h>

// Weak, so that `make lean` can link one kernel alone.
#pragma weak lean_kernel
#pragma weak heavy_kernel
#pragma weak tensor_kernel

enum { H100_ARCHITECTURE = 90, H100_SHARED_BYTES = 227 * 1024 };

static bool find_device(int device, struct cudaDeviceProp *properties, Error *why) {
  int count = 0, driver = 0;
  cudaError_t outcome = cudaGetDeviceCount(&count);
  if (outcome == cudaErrorInsufficientDriver) {
    cudaDriverGetVersion(&driver);
    return driver == 0 ? fail(why, "no NVIDIA driver is installed")
                       : fail(why, "the NVIDIA driver is for CUDA %d.%d, and this binary needs %d",
                              driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
  }
  if (outcome == cudaSuccess && device >= count)
    return fail(why, "there is no GPU %d: --device must be from 0 to %d", device, count - 1);
  if (outcome == cudaSuccess)
    outcome = cudaGetDeviceProperties(properties, device);
  return outcome == cudaSuccess || fail(why, "%s", cudaGetErrorString(outcome));
}

static BackendStatus probe(const Backend *backend, const BackendOptions *options) {
  const GpuKernel *kernel = backend->kernel;
  struct cudaDeviceProp properties = {0};
  Error why = {0};
  bool found = find_device(options->device, &properties, &why);
  int architecture = found ? 10 * properties.major + properties.minor : H100_ARCHITECTURE;
  BackendStatus status = {.kernel = compiled_resources(kernel->name, architecture)};
  status.kernel.block_threads = TILE_UES * LANES * (int)kernel->modulo;

  SharedLayout layout;
  lay_out_shared(&kernel->needs, kernel->needs.columns,
                 options->shared_limit ? options->shared_limit : H100_SHARED_BYTES, &layout);
  if (found && architecture < kernel->min_architecture)
    error_set(&why, STATUS_FAILED, "it needs sm_%d or newer, and %.100s is sm_%d", kernel->min_architecture,
              properties.name, architecture);
  else if (found)
    status.usable =
        configure_kernel(kernel, options, kernel->needs.columns, &layout, &status.kernel.blocks_per_sm, &why);
  status.kernel.shared_bytes = (int)layout.bytes;
  if (status.usable)
    status.kernel.occupancy = (double)status.kernel.blocks_per_sm * status.kernel.block_threads /
                              properties.maxThreadsPerMultiProcessor;
  snprintf(status.detail, sizeof status.detail, "%.255s", status.usable ? properties.name : why.message);
  return status;
}

static void drop(Session *base, const DropStep *step) {
  GpuSession *session = (GpuSession *)base;
  gpu_check(session, launch_drop(step, session->compute), "launching the drop step");
}

static void interfere(Session *base, const InterferenceStep *step) {
  GpuSession *session = (GpuSession *)base;
  session->args.step = *step;
  uint32_t resident_blocks = (uint32_t)(session->multiprocessors * session->blocks_per_sm);
  gpu_check(session, session->kernel->launch(&session->args, resident_blocks, session->compute),
            "launching the interference kernel");
}

static void uplink_interference(Session *base, const UplinkStep *step) {
  GpuSession *session = (GpuSession *)base;
  gpu_check(session, launch_uplink(step, &session->args, session->multiprocessors, session->compute),
            "launching the uplink kernel");
}

static void run_mac_phase(Session *base, const MacStep *step, Phase phase) {
  GpuSession *session = (GpuSession *)base;
  gpu_check(session, launch_phase(step, phase, session->compute), "launching the scheduler");
}

#define GPU_STEPS                                                                                            \
  .batch_samples = 1e11, .device = &gpu_device, .probe = probe, .drop = drop, .interfere = interfere,        \
  .uplink_interference = uplink_interference, .run_mac_phase = run_mac_phase

static const Backend backends[] = {
    {.name = "lean",
     .summary = "32 registers; taps and sums in shared memory",
     .kernel = &lean_kernel,
     GPU_STEPS},
    {.name = "heavy", .summary = "taps and sums in registers", .kernel = &heavy_kernel, GPU_STEPS},
    {.name = "tensor", .summary = "as heavy, on tensor cores", .kernel = &tensor_kernel, GPU_STEPS},
};

const Backend *gpu_backend(const char *name) {
  for (size_t i = 0; i < COUNT_OF(backends); i++)
    if (backends[i].kernel && strcmp(backends[i].name, name) == 0)
      return &backends[i];
  return NULL;
}

const char *const gpu_backend_absence = "this binary was built with another kernel alone";

int gpu_count(void) {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}
