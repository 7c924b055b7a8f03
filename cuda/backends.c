
#include "cuda/resources.h"
#include "cuda/session.h"
#include "engine/search_kernels.h"
#include "engine/tapped_model.h"

#include <stdio.h>
#include <stdlib.h>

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

// A newer GPU compiles a binary's PTX for an older one, and so gets that one's code.
static bool is_compiled_for_it(const GpuKernel *kernel, const SharedLayout *layout, Error *why) {
  struct cudaFuncAttributes compiled;
  return cuda_ok(cudaFuncGetAttributes(&compiled, kernel->function(layout, FULL_LOAD)), "loading the kernel",
                 why) &&
         (compiled.ptxVersion >= kernel->min_architecture ||
          fail(why,
               "it needs sm_%d or newer, and this binary has only code for sm_%d that runs here. Build with "
               "another ARCH",
               kernel->min_architecture, compiled.ptxVersion));
}

// NVIDIA does not specify how tensor cores round their sums, so each GPU has to show that it does not.
static bool multiplies_exactly(const GpuKernel *kernel, bool *faulty, Error *why) {
  size_t bytes = PRODUCT_CASES * sizeof(ProductCase);
  ProductCase *cases = allocate(2, bytes, why), *on_device = NULL;
  for (uint32_t i = 0; cases && i < PRODUCT_CASES; i++)
    make_product_case(i, &cases[i], &cases[PRODUCT_CASES + i]);
  const char *doing = "testing its tensor cores";
  bool ran = cases && cuda_ok(cudaMalloc((void **)&on_device, bytes), doing, why) &&
             cuda_ok(cudaMemcpy(on_device, cases, bytes, cudaMemcpyHostToDevice), doing, why) &&
             cuda_ok(kernel->multiply(on_device, PRODUCT_CASES, NULL), doing, why) &&
             cuda_ok(cudaMemcpy(cases, on_device, bytes, cudaMemcpyDeviceToHost), doing, why);
  *faulty = ran && memcmp((char *)cases, (char *)cases + bytes, bytes) != 0;
  cudaFree(on_device);
  free(cases);
  return ran && (!*faulty || fail(why, "this GPU's tensor cores do not give exact sums"));
}

static BackendStatus probe(const Backend *backend, const BackendOptions *options) {
  const GpuKernel *kernel = backend->variant;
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
    status.usable = configure_kernel(kernel, options, kernel->needs.columns, &layout,
                                     &status.kernel.blocks_per_sm, &why) &&
                    is_compiled_for_it(kernel, &layout, &why) &&
                    (!kernel->multiply || multiplies_exactly(kernel, &status.faulty, &why));
  status.kernel.shared_bytes = (int)layout.bytes;
  if (status.usable)
    status.kernel.occupancy = (double)status.kernel.blocks_per_sm * status.kernel.block_threads /
                              properties.maxThreadsPerMultiProcessor;
  snprintf(status.detail, sizeof status.detail, "%.255s", status.usable ? properties.name : why.message);
  return status;
}

static void drop(Session *session, const TappedDropStep *step) {
  gpu_check(gpu(session), launch_drop(step, gpu(session)->compute), "launching the drop step");
}

static void trace_paths(Session *session, const DropStep *step) {
  gpu_check(gpu(session), launch_terrain(step, gpu(session)->compute),
            "launching the paths over the terrain");
}

static void map(Session *session, const DropStep *step) {
  gpu_check(gpu(session), launch_map(step, gpu(session)->compute), "launching the map");
}

static void add_to_matrix(Session *session, const DropStep *step) {
  gpu_check(gpu(session), launch_matrix(step, &gpu(session)->launch), "launching the interference matrix");
}

static void aggressor_energy(Session *session, const AggressorStep *step) {
  gpu_check(gpu(session), launch_aggressor_energy(step, gpu(session)->compute),
            "launching the uplink kernel");
}

static void interfere(Session *base, const InterferenceStep *step) {
  GpuSession *session = gpu(base);
  session->args.step = *step;
  uint32_t resident_blocks = session->launch.multiprocessors * (uint32_t)session->blocks_per_sm;
  gpu_check(session, session->kernel->launch(&session->args, resident_blocks, &session->launch),
            "launching the interference kernel");
}

static void uplink_interference(Session *base, const UplinkStep *step) {
  GpuSession *session = gpu(base);
  gpu_check(session, launch_uplink(step, session->args.process, &session->launch),
            "launching the uplink kernel");
}

static void run_mac_phase(Session *session, const MacStep *step, Phase phase) {
  gpu_check(gpu(session), launch_phase(step, phase, &gpu(session)->launch), "launching the scheduler");
}

static void receive_and_schedule(Session *session, const MacStep *ending, const MacStep *next) {
  gpu_check(gpu(session), launch_receive_and_schedule(ending, next, &gpu(session)->launch),
            "launching the scheduler");
}

static void keep_strongest(Session *session, const SearchStep *step, const DropStep *drop_step) {
  gpu_check(gpu(session), launch_keep_links(step, drop_step, gpu(session)->compute), "launching the search");
}

static void search_phase(Session *session, const SearchStep *step, SearchPhase phase) {
  gpu_check(gpu(session), launch_search_phase(step, phase, gpu(session)->compute), "launching the search");
}

static void visit(Session *session, const SearchStep *step) {
  gpu_check(gpu(session), launch_visit(step, gpu(session)->compute), "launching the search");
}

static void coexist(Session *session, const CoexistenceStep *step, int phase) {
  gpu_check(gpu(session), launch_coexistence(step, (CoexistencePhase)phase, gpu(session)->compute),
            "launching a step of coexistence");
}

static const Kernels *kernels(void) {
  static const struct SearchKernels search = {keep_strongest, search_phase, visit};
  static const struct TappedKernels tapped = {load_fading_tables, drop, interfere, uplink_interference,
                                              aggressor_energy};
  static const Kernels all = {trace_paths,          map,     add_to_matrix, run_mac_phase,       &tapped,
                              &gpu_cluster_kernels, &search, coexist,       receive_and_schedule};
  return &all;
}

#define GPU_STEPS .batch_samples = 1e11, .device = &gpu_device, .probe = probe, .kernels = kernels

static const Backend backends[] = {
    {.name = "lean",
     .summary = "32 registers; taps and sums in shared memory",
     .variant = &lean_kernel,
     GPU_STEPS},
    {.name = "heavy", .summary = "taps and sums in registers", .variant = &heavy_kernel, GPU_STEPS},
    {.name = "tensor", .summary = "as heavy, on tensor cores", .variant = &tensor_kernel, GPU_STEPS},
};

const Backend *gpu_backend(const char *name) {
  for (size_t i = 0; i < COUNT_OF(backends); i++)
    if (backends[i].variant && strcmp(backends[i].name, name) == 0)
      return &backends[i];
  return NULL;
}

const char *const gpu_backend_absence = "this binary was built with another kernel alone";

int gpu_count(void) {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}
