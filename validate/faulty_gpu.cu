// Linked into sectorsim-faulty with --wrap. Once the file that FAULT_AFTER_FILE names exists, a kernel fails
// an assertion, which is a real CUDA error that comes asynchronously and ends the context. With
// FAULT_IN_PRODUCT, one sum of the tensor cores' known answer is off by one.
#include "cuda/kernel.h"

#include <cassert>
#include <cstdlib>
#include <unistd.h>

__global__ void fail_on_purpose(bool well) {
  assert(well);
}

extern "C" cudaError_t __real_launch_drop(const TappedDropStep *step, cudaStream_t stream);

extern "C" cudaError_t __wrap_launch_drop(const TappedDropStep *step, cudaStream_t stream) {
  const char *file = getenv("FAULT_AFTER_FILE");
  if (file && access(file, F_OK) == 0)
    fail_on_purpose<<<1, 1, 0, stream>>>(false);
  return __real_launch_drop(step, stream);
}

extern "C" void __real_make_product_case(uint32_t index, ProductCase *question, ProductCase *answer);

extern "C" void __wrap_make_product_case(uint32_t index, ProductCase *question, ProductCase *answer) {
  __real_make_product_case(index, question, answer);
  if (getenv("FAULT_IN_PRODUCT") && index == PRODUCT_CASES - 1)
    *reinterpret_cast<float *>(&answer->threads[31].sums) += 1.0f;
}
