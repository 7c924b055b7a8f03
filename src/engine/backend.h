// What the engine needs from a backend: a device that holds memory, and the steps that run on it.
#pragma once

#include "base/error.h"
#include "drop/drop.h"
#include "schedule/state.h"

// While the host reads one result buffer, the device fills the other.
enum { RESULT_BUFFERS = 2 };

enum { MAX_DEVICES = 64 };

typedef struct {
  char name[16]; // of a backend, or "auto"
  int device;    // the one in use; of several, the first
  bool device_given, all_devices;
  int listed_devices; // 0 unless several were listed
  int devices[MAX_DEVICES];
  uint32_t jobs;       // that this process will run on it, which share the time that a GPU takes to start
  int threads;         // 0: one a core
  size_t memory_limit; // 0: the device's default
  size_t shared_limit; // GPU shared memory a block; 0: all there is
  bool stepped;        // a caller shares its memory: all drops are one batch, on CUDA's default stream
} BackendOptions;

// What a GPU kernel costs, on the device in use or else on an H100.
typedef struct {
  int architecture; // 90 for sm_90; 0 for a CPU backend
  int registers, spill_bytes, local_bytes, shared_bytes, block_threads;
  int blocks_per_sm; // as CUDA reports it; 0 without a GPU
  double occupancy;
} KernelResources;

typedef struct {
  bool usable;
  bool faulty;      // it should run here, but gave a wrong answer
  char detail[256]; // the device, or why there is none
  KernelResources kernel;
} BackendStatus;

// Returning false, with an error, stops the work.
typedef struct {
  void *context;
  bool (*may_continue)(void *context, Error *error);
} StopCheck;

// Each device's own state starts with this.
typedef struct {
  Error error;          // the first failure; `wait` reports it
  StopCheck stop_check; // for a device on which the smallest batch can take long; may be empty
} Session;

typedef struct Backend Backend;
struct CoexistenceStep;

// Work is queued in order. Only `wait` and `synchronise` are sure to block.
typedef struct {
  Session *(*open)(const Backend *backend, const BackendOptions *options, Error *error);
  void (*close)(Session *session);               // frees all that the session allocated
  size_t (*default_memory_limit)(size_t wanted); // it gives that much too, if it can
  void *(*allocate)(Session *session, size_t bytes);
  // Host memory that `download` can fill from `memory`, and kernels can reach. It is `memory` itself on a
  // CPU.
  void *(*mirror)(Session *session, void *memory, size_t bytes);
  // The device's view of a table that outlives the session.
  const void *(*upload)(Session *session, const void *table, size_t bytes);
  void (*clear)(Session *session, void *memory, size_t bytes);
  void (*download)(Session *session, int buffer, void *mirror, const void *memory, size_t bytes);
  // Until the buffer's download, and all that was queued before it, is done.
  bool (*wait)(Session *session, int buffer, Error *error);
  // The next four are for a caller that steps. Its thread may have changed, or have used another device.
  void (*activate)(Session *session);
  bool (*holds)(const Session *session, const void *memory);                // whether kernels can use it
  void (*copy)(Session *session, void *to, const void *from, size_t bytes); // either may be on the host
  void (*synchronise)(Session *session); // until all is done; a failure is the session's
  // Measured float32 multiply-adds a second.
  double (*fma_rate)(Session *session);
} Device;

// Each queues a step. A link model's kernels are NULL in a backend that lacks them.
typedef struct {
  void (*trace_terrain)(Session *session, const DropStep *step);
  void (*map)(Session *session, const DropStep *step);
  void (*add_to_matrix)(Session *session, const DropStep *step);
  void (*run_mac_phase)(Session *session, const MacStep *step, Phase phase);
  const struct TappedKernels *tapped;
  const struct ClusterKernels *clusters;
  const struct SearchKernels *search;
  void (*coexist)(Session *session, const struct CoexistenceStep *step, int phase); // a CoexistencePhase
  // May be NULL. PHASE_RECEIVE of one slot and PHASE_SCHEDULE of the next as one step, for all networks and
  // without actions.
  void (*receive_and_schedule)(Session *session, const MacStep *ending, const MacStep *next);
} Kernels;

struct Backend {
  const char *name, *summary;
  double batch_samples; // about a tenth of a second of work, which keeps progress and cancelling prompt
  bool per_thread;      // that figure is for each host thread
  const Device *device;
  const void *variant; // a GPU backend's GpuKernel
  BackendStatus (*probe)(const Backend *backend, const BackendOptions *options);
  const Kernels *(*kernels)(void); // once `probe` has found it usable
};

extern const Backend reference_backend, cpu_backend;
int host_threads(const BackendOptions *options);

// From cuda/. The backend of that name, or NULL if this binary lacks its kernel, and why it might.
const Backend *gpu_backend(const char *name);
extern const char *const gpu_backend_absence;
int gpu_count(void); // 0 without a driver
