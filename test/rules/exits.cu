// What a path does on its way to an exit neither harms nor excuses the paths
// that go on.

// RUN: %check-tool
// RUN: %check-plugin
// RUN: %check-from-main

#include "Inputs/scenario.cuh"
#include <cstdio>
#include <cstdlib>
#include <pthread.h>
#include <thread>

KERNELS

void resetBeforeAnExit(bool verbose) {
  int *data = allocate();
  if (verbose) {
    if (rand() != 0) {
      cudaDeviceReset();
      exit(1);
    }
  }
  produce<<<1, 1>>>(data, 0); // USES: safe
}

namespace exitInAHelper {
void quit() {
  if (getenv("KEEP_GOING"))
    return;
  cudaDeviceReset();
  if (getenv("VERBOSE"))
    puts("bye");
  exit(1);
}
void run() {
  int *data = allocate();
  std::thread watchdog(quit);
  quit();
  produce<<<1, 1>>>(data, 0); // USES: safe
  watchdog.join();
}
} // namespace exitInAHelper

namespace resetBeforeAReturn {
void findDevice() {
  if (rand() != 0) {
    cudaDeviceReset();
    if (rand() != 0)
      return;
    exit(1);
  }
}
void run() {
  int *data = allocate();
  findDevice();
  produce<<<1, 1>>>(data, 0); // USES: conditional
}
} // namespace resetBeforeAReturn

namespace resetBeforeTheThreadEnds {
void work() {
  if (rand() != 0) {
    cudaDeviceReset();
    pthread_exit(nullptr);
  }
}
void run() {
  int *data = allocate();
  std::thread(work).join();
  produce<<<1, 1>>>(data, 0); // USES: conditional
}
} // namespace resetBeforeTheThreadEnds

void waitBeforeAnExit() {
  int *data = allocate();
  produce<<<1, 1, 0, newStream()>>>(data, 0);
  if (rand() != 0) {
    cudaDeviceSynchronize();
    exit(1);
  }
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-stream-race]
  consume<<<1, 1, 0, newStream()>>>(data, allocate());
}

void waitWithinAModeThatExits() {
  int *data = allocate();
  if (rand() != 0) {
    produce<<<1, 1, 0, newStream()>>>(data, 0); // USES: safe
    cudaDeviceSynchronize();
    consume<<<1, 1, 0, newStream()>>>(data, allocate()); // USES: safe
    exit(0);
  }
  consume<<<1, 1, 0, newStream()>>>(data, allocate()); // USES: safe
}

void resetOnRequest() {
  int *data = allocate();
  if (atoi(getenv("RESET")) != 0)
    cudaDeviceReset();
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}} after cudaDeviceReset {{.*}}[cuda-cross-context-pointer]
  produce<<<1, 1>>>(data, 0);
}

void resetAndAllocateOnRequest() {
  int *data = allocate();
  bool resets = atoi(getenv("RESET")) != 0;
  if (resets)
    cudaDeviceReset();
  if (resets)
    data = allocate();
  produce<<<1, 1>>>(data, 0); // USES: value-at-branch
}

void countIsNeverZero() {
  int count = 0;
  cudaGetDeviceCount(&count);
  if (count > 0)
    cudaSetDevice(1);
  int *data = allocate();
  cudaSetDevice(1);
  produce<<<1, 1>>>(data, 0); // USES: safe
}
