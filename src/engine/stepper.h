// Holds all of a job's drops on a backend, and advances them a slot at a time with its caller's actions. Or
// it fades their channels alone.
#pragma once

#include "engine/batching.h"
#include "engine/engine.h"

// It must stay where it was opened. Its arrays are on the device.
typedef struct {
  Engine engine;
  Drops drops;
  MacStep step; // of the next slot
  Results results;
  // What the caller sees. It has its own copy of the drop's results, as it may overwrite it.
  Results dropped;
  Observation observation;
  char *dropped_memory;
  // For a caller's arrays that are elsewhere:
  char *staged_actions;
  Complex *staged_channels;

} Stepper;

// The job is from plan_steps or plan_channels. Close the stepper whatever the outcome.
bool stepper_open(Stepper *stepper, const Job *job, const Backend *backend, const BackendOptions *options,
                  Error *error);
void stepper_close(Stepper *stepper);

// Places the UEs of as many drops as the job has, from that one on, and goes to their first slot.
bool stepper_restart(Stepper *stepper, uint32_t first_drop, Error *error);

// Queues the next slot. The actions may be anywhere, and must stay as they are until the next call. An
// illegal one changes nothing. Results reach the sink as if the first drop were 0.
bool stepper_step(Stepper *stepper, Actions actions, const Sink *sink, Error *error);
bool stepper_is_done(const Stepper *stepper);

// Of plan_channels: H of all slots, into `channels`, which may be anywhere.
extern const Field channels_field;
bool stepper_fade(Stepper *stepper, Complex *channels, Error *error);

typedef struct {
  const Field *field; // NULL past the last
  void *values;
} SharedArray;

SharedArray stepper_array(const Stepper *stepper, size_t index);
Slab stepper_slab(const Stepper *stepper, const Field *field);

// A copy or a fading is queued if it goes to the device, and otherwise waits as the first does.
bool stepper_wait(const Stepper *stepper, Error *error);
bool stepper_copy(const Stepper *stepper, void *to, const void *from, size_t bytes, Error *error);
