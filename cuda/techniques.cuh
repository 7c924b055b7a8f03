// Compile-time choices that trade registers for speed. The values here are the shipped ones;
// `make register-study` changes one at a time, with -DSTUDY_CHOICE='name=value'.
#pragma once

enum class Memory { REGISTERS, SHARED, LOCAL };

struct Techniques {
  int modulo = 4;                // blockDim.z: 128 threads each
  int launch_blocks = 0;         // blocks an SM in the launch bounds; 0: the variant's own
  bool uniform_indices = true;   // a warp's lane and modulo index live in uniform registers
  bool account_in_kernel = true; // false leaves SINR samples for a second kernel

  bool rebuild_in_scope = true; // lean: indices and pointers are rebuilt where they are used
  bool volatile_indices = false;
  int pairs_per_pass = 4; // lean: a warp sums this many RB pairs at once
  int tap_unroll = 24;    // lean: of 24 taps

  // heavy, in both of its kernels. They are in local memory if a loop over them is not unrolled.
  Memory accumulators = Memory::REGISTERS;
  int tile_pairs = 13; // heavy: a thread accumulates this many RB pairs

  int ues_per_pass = 2; // tensor: a thread accumulates for this many UEs at once, up to 56 RBs

  int receiver_registers = 128; // heavy: the cap of the multi-antenna receiver
};

constexpr Techniques chosen_techniques() {
  Techniques techniques;
#ifdef STUDY_CHOICE
  techniques.STUDY_CHOICE;
#endif
#ifdef STUDY_REGISTERS
  techniques.receiver_registers = STUDY_REGISTERS;
#endif
  return techniques;
}

constexpr Techniques TECHNIQUES = chosen_techniques();
constexpr int MODULO = TECHNIQUES.modulo;

// -maxrregcount is ignored for a kernel with launch bounds, so the study needs a way to drop them.
#ifdef STUDY_NO_BOUNDS
#define LAUNCH_BOUNDS(threads, blocks)
#else
#define LAUNCH_BOUNDS(threads, blocks)                                                                       \
  __launch_bounds__(threads, TECHNIQUES.launch_blocks > 0 ? TECHNIQUES.launch_blocks : (blocks))
#endif
