// With a context for each thread, sharing is the fault and racing is not.
//
// RUN: %exits 1 %cuda-tidy --context-model=per-thread %s -- 2>&1 | %verify
// RUN: %tidy-with-plugin --config='{CheckOptions: {ContextModel: per-thread}}' %s -- %cuda-plugin-flags 2>&1 | %verify
// RUN: %exits 1 %cuda-tidy %s -- | grep warning: | FileCheck %s --check-prefix=DEFAULT --implicit-check-not=warning:
// DEFAULT: warning: {{.*}} [cuda-symbol-race]

#include "Inputs/scenario.cuh"
#include <thread>

SYMBOL_AND_READER

void work(int mine) {
  cudaMemcpyToSymbol(value, &mine, 4);
  reader<<<1, 1>>>(allocate());
}

int main() {
  int *data = allocate();
  work(1);
  std::thread([=] {
    // CHECK: :[[@LINE+1]]:5: warning: cudaMemset uses 'data', which another thread allocated in its own context; {{.*}} [cuda-cross-context-pointer]
    cudaMemset(data, 0, 4);
    // CHECK: :[[@LINE+1]]:5: warning: kernel 'reader' reads 'value' in another context {{.*}} [cuda-symbol-instance]
    reader<<<1, 1>>>(allocate());
  }).join();
  std::thread other(work, 2);
  work(3);
  other.join();
}
