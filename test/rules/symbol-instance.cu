// RUN: %check-tool
// RUN: %check-plugin
// RUN: %check-from-main

#include "Inputs/scenario.cuh"
#include <cuda.h>
#include <mutex>
#include <thread>
#include <vector>

#define UPLOAD cudaMemcpyToSymbol(value, &host, 4)
#define LAUNCH reader<<<1, 1>>>(nullptr)
int host;

namespace otherDevice {
SYMBOL_AND_READER
void run() {
  cudaSetDevice(0);
  UPLOAD;
  for (int device = 0; device < 2; ++device) {
    cudaSetDevice(device);
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: kernel 'otherDevice::reader' reads 'otherDevice::value' on device 1, but it was only written on device 0, and each device has its own instance{{.*}}[cuda-symbol-instance]
    LAUNCH;
  }
}
}

namespace everyDevice {
SYMBOL_AND_READER
void run(int count, int chosen) {
  for (int device = 0; device < count; ++device) {
    cudaSetDevice(device);
    UPLOAD; // USES: conditional
  }
  for (int device : {0, 5, chosen}) {
    cudaSetDevice(device);
    LAUNCH; // USES: conditional
  }
}
}

namespace workerNeverSelects {
SYMBOL_AND_READER
void run(int chosen) {
  cudaSetDevice(chosen);
  UPLOAD;
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}} on device 0, but it was only written on a device chosen at run time{{.*}}[cuda-symbol-instance]
  std::thread([] { LAUNCH; }).join();
}
}

namespace workerInheritsTheDevice {
SYMBOL_AND_READER
void run(int chosen) {
  cudaSetDevice(chosen);
  UPLOAD; // USES: safe
  int current;
  cudaGetDevice(&current);
  std::thread([=] { cudaSetDevice(current); LAUNCH; }).join(); // USES: safe
}
}

namespace processWideFlag {
SYMBOL_AND_READER
std::mutex mutex;
void work(int device) {
  static bool uploaded = false;
  cudaSetDevice(device);
  {
    std::lock_guard<std::mutex> guard(mutex);
    if (!uploaded)
      UPLOAD;
    uploaded = true;
  }
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-instance]
  LAUNCH;
}
void run() { std::thread a(work, 0), b(work, 1); a.join(); b.join(); }
}

namespace flagForEachDevice {
SYMBOL_AND_READER
void work(int device) {
  static bool uploaded[16];
  static thread_local bool selected = false;
  if (!selected)
    cudaSetDevice(device);
  selected = true;
  if (!uploaded[device])
    UPLOAD; // USES: device-number
  uploaded[device] = true;
  LAUNCH; // USES: device-number
}
void run(int other) { std::thread a(work, 0), b(work, 1), c(work, other); a.join(); b.join(); c.join(); }
}

class DeviceGuard {
public:
  explicit DeviceGuard(int device) {
    cudaGetDevice(&previous);
    if (previous != device)
      cudaSetDevice(device);
  }
  ~DeviceGuard() { cudaSetDevice(previous); }

private:
  int previous;
};

namespace guardEndsEarly {
SYMBOL_AND_READER
void run() {
  cudaSetDevice(0);
  { DeviceGuard guard(1); UPLOAD; }
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-instance]
  LAUNCH;
  DeviceGuard guard(1);
  LAUNCH; // USES: safe
}
}

namespace afterAReset {
SYMBOL_AND_READER
void run() {
  UPLOAD;
  LAUNCH; // USES: safe
  cudaDeviceReset();
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}} after cudaDeviceReset has discarded the value that was written{{.*}}[cuda-symbol-instance]
  LAUNCH;
  UPLOAD; // USES: safe
  LAUNCH; // USES: safe
}
}

namespace resetOnlyOnFailure {
SYMBOL_AND_READER
void run(bool failed, bool other) {
  cudaSetDevice(0);
  UPLOAD; // USES: conditional
  if (failed)
    cudaDeviceReset();
  if (!failed)
    LAUNCH; // USES: safe
  cudaSetDevice(1);
  cudaDeviceReset();
  cudaSetDevice(0);
  if (other)
    LAUNCH; // USES: conditional
}
}

namespace driverContexts {
SYMBOL_AND_READER
void run(CUdevice device) {
  CUcontext first, second;
#if CUDA_VERSION >= 13000
#define PARAMETERS nullptr,
#else
#define PARAMETERS
#endif
  cuCtxCreate(&first, PARAMETERS 0, device);
  UPLOAD;
  cuCtxCreate(&second, PARAMETERS 0, device);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}} in another context than the one where it was written{{.*}}[cuda-symbol-instance]
  LAUNCH;
  cuCtxPopCurrent(&second);
  LAUNCH; // USES: safe
}
}

namespace readBackFromTheWrongDevice {
__device__ int result;
__global__ void compute(int x) { result = x; }
void run() {
  cudaSetDevice(1);
  compute<<<1, 1>>>(3);
  cudaSetDevice(0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: cudaMemcpyFromSymbol reads{{.*}}[cuda-symbol-instance]
  cudaMemcpyFromSymbol(&host, result, 4);
}
}

namespace setByAKernel {
__device__ int value;
__global__ void set(int x) { value = x; }
__global__ void reader(int *out) { *out = value; }
void run() {
  cudaSetDevice(0);
  UPLOAD; // USES: safe
  cudaSetDevice(1);
  set<<<1, 1>>>(1); // USES: safe
  LAUNCH; // USES: safe
}
}

namespace uploadedByCodeOutOfSight {
SYMBOL_AND_READER
void initialiseCurrentDevice() { UPLOAD; } // USES: callback
void (*hook)() = initialiseCurrentDevice;
void run() {
  cudaSetDevice(0);
  UPLOAD; // USES: unseen-write
  cudaSetDevice(1);
  LAUNCH; // USES: unseen-write
}
}

namespace unseenCodeWritesOthers {
SYMBOL_AND_READER
__constant__ int level;
void descend(int depth) {
  cudaMemcpyToSymbol(level, &depth, 4); // USES: depth-limit
  if (depth > 0)
    descend(depth - 1);
}
void run(const void *symbol, void (*progress)(int), int depth) {
  cudaSetDevice(0);
  UPLOAD;
  progress(1);
  cudaSetDevice(1);
  descend(depth);
  cudaMemcpyToSymbol(symbol, &host, 4); // USES: unknown-symbol
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-instance]
  LAUNCH;
}
}

namespace unseenCodeWritesThis {
SYMBOL_AND_READER
void descend(int depth) {
  cudaSetDevice(depth);
  UPLOAD; // USES: depth-limit
  if (depth < 7)
    descend(depth + 1);
}
void run() {
  descend(0);
  cudaSetDevice(7);
  LAUNCH; // USES: depth-limit
}
}

namespace addressWasHandedOut {
SYMBOL_AND_READER
void run(const void **table, int index) {
  table[0] = &value;
  cudaSetDevice(0);
  UPLOAD; // USES: unknown-symbol
  cudaSetDevice(1);
  cudaMemcpyToSymbol(table[index], &host, 4); // USES: unknown-symbol
  LAUNCH; // USES: unknown-symbol
}
}
