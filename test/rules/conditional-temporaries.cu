// A temporary that is made under a condition is destroyed only if it was made.
//
// RUN: %check-tool
// RUN: %check-plugin

#include "Inputs/scenario.cuh"
#include <cstdlib>

KERNELS

struct Fatal {
  [[noreturn]] ~Fatal() { std::abort(); }
  int code() { return 1; }
};

void afterConditional(bool fine) {
  int *data = allocate();
  fine ? (void)0 : (void)Fatal().code();
  cudaDeviceReset();
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(data, 0);
}

void afterLogicalOperators(bool fine, bool strict) {
  int *data = allocate();
  bool passed = fine || (strict && Fatal().code());
  cudaDeviceReset();
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(data, passed);
}

void onlyOnTheFatalPath(bool fine) {
  int *data = allocate();
  int code = fine ? 0 : Fatal().code();
  if (!fine)
    cudaDeviceReset();
  produce<<<1, 1>>>(data, code);
}
