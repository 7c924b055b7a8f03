// A thread's indices, for kernels that are short of registers.
#pragma once

#include "cuda/launch.cuh"

// A volatile read stops the compiler from keeping what follows from it in registers throughout the kernel.
DEVICE uint32_t fresh_block_x() {
  uint32_t index;
  asm volatile("mov.u32 %0, %%ctaid.x;" : "=r"(index));
  return index;
}
DEVICE uint32_t fresh_thread_x() {
  uint32_t index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  return index;
}
DEVICE uint32_t fresh_thread_z() {
  uint32_t index;
  asm volatile("mov.u32 %0, %%tid.z;" : "=r"(index));
  return index;
}
DEVICE uint32_t fresh_thread_y() {
  uint32_t index;
  asm volatile("mov.u32 %0, %%tid.y;" : "=r"(index));
  return index;
}
