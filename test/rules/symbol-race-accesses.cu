// Which bytes a thread writes, and which a kernel reads.
//
// RUN: %check-tool
// RUN: %check-plugin
// RUN: %check-from-main

#include "Inputs/scenario.cuh"
#include <cmath>
#include <mutex>
#include <thread>
#include <vector>

#define TWO_THREADS void run() { std::thread a(work, 0), b(work, 1); a.join(); b.join(); }

namespace sameBytes {
__constant__ float table[256];
__global__ void reader(float *out) { *out = table[threadIdx.x]; }
void work(int) {
  std::vector<float> host(256);
  for (int i = 0; i < 256; ++i)
    host[i] = std::sin(i * 0.1f);
  cudaMemcpyToSymbol(table, host.data(), sizeof table); // USES: safe
  reader<<<1, 256>>>(nullptr); // USES: safe
}
TWO_THREADS
}

namespace otherBytes {
__constant__ float table[256];
__global__ void reader(float *out) { *out = table[threadIdx.x]; }
void work(int me) {
  std::vector<float> host(256);
  for (int i = 0; i < 256; ++i)
    host[i] = std::sin(i * 0.1f + me);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
  cudaMemcpyToSymbol(table, host.data(), sizeof table);
  reader<<<1, 256>>>(nullptr);
}
TWO_THREADS
}

namespace slotForEachThread {
__constant__ int slots[2];
__global__ void reader(int *out, int me) { *out = slots[me]; }
void work(int me) {
  for (int i = 0; i < 4; ++i) {
    int mine = me * 10 + i;
    cudaMemcpyToSymbol(slots, &mine, 4, me * 4); // USES: safe
    reader<<<1, 1>>>(nullptr, me); // USES: safe
  }
}
TWO_THREADS
}

namespace fieldThatIsNotRead {
struct Parameters { int used, unused; };
__constant__ Parameters parameters;
__global__ void reader(int *out) { *out = parameters.used; }
void work(int me) {
  cudaMemcpyToSymbol(parameters, &me, 4, offsetof(Parameters, unused)); // USES: safe
  reader<<<1, 1>>>(nullptr); // USES: safe
}
TWO_THREADS
}

namespace kernelThatReadsAnother {
__constant__ int written, other;
__global__ void reader(int *out) { *out = other; }
void work(int me) { cudaMemcpyToSymbol(written, &me, 4); reader<<<1, 1>>>(nullptr); } // USES: safe
TWO_THREADS
}

namespace throughDeviceFunctions {
__constant__ int value;
struct Scale { __device__ int operator()(int x) const { return x * value; } };
template <class F> __device__ int twice(F f) { return f(f(1)); }
template <class F> __global__ void reader(int *out, F f) { *out = twice(f); }
void work(int me) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
  cudaMemcpyToSymbol(value, &me, 4);
  reader<<<1, 1>>>(nullptr, Scale());
}
TWO_THREADS
}

namespace underAnArchTest {
__constant__ int value;
#define VALUE value
#if __CUDA_ARCH__ >= 500
__device__ int helper() { return VALUE; }
__global__ void archReader(int *out) { *out = helper(); }
#else
__global__ void archReader(int *) {}
#endif
__constant__ int inside;
__global__ void partReader(int *out) {
#ifdef __CUDA_ARCH__
  *out = inside;
#endif
}
void work(int me) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
  cudaMemcpyToSymbol(value, &me, 4);
  archReader<<<1, 1>>>(nullptr);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
  cudaMemcpyToSymbol(inside, &me, 4);
  partReader<<<1, 1>>>(nullptr);
}
TWO_THREADS
}

namespace throughTheAddress {
__device__ int value;
__global__ void reader(const int *in, int *out) { *out = *in; }
void work(int me) {
  int *address;
  cudaGetSymbolAddress((void **)&address, value);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
  cudaMemcpy(address, &me, 4, cudaMemcpyHostToDevice);
  reader<<<1, 1>>>(address, nullptr);
}
TWO_THREADS
}

namespace counter {
__device__ int hits;
__global__ void count() { atomicAdd(&hits, 1); }
std::mutex mutex;
void work(int) {
  int result = 0;
  {
    std::lock_guard<std::mutex> guard(mutex);
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}} before it is read back, because the lock is not held all the while{{.*}}[cuda-symbol-race]
    cudaMemcpyToSymbol(hits, &result, 4);
    count<<<1, 1>>>(); // USES: safe
  }
  cudaMemcpyFromSymbol(&result, hits, 4);
}
TWO_THREADS
}

namespace sharedTotal {
__device__ int total;
__global__ void count() { atomicAdd(&total, 1); }
void work(int) { count<<<1, 1>>>(); } // USES: safe
void run() {
  int result = 0;
  cudaMemcpyToSymbol(total, &result, 4); // USES: safe
  std::thread a(work, 0), b(work, 1);
  a.join();
  b.join();
  cudaMemcpyFromSymbol(&result, total, 4); // USES: safe
}
}

namespace resultInASymbol {
__device__ int result;
__global__ void square(int x) { result = x * x; }
void work(int me) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}} before it is read back{{.*}}[cuda-symbol-race]
  square<<<1, 1>>>(me);
  cudaMemcpyFromSymbol(&me, result, 4);
}
TWO_THREADS
}

namespace deviceForEachThread {
SYMBOL_AND_READER
void work(int me, int device) {
  cudaSetDevice(device);
  cudaMemcpyToSymbol(value, &me, 4); // USES: device-number
  reader<<<1, 1>>>(nullptr); // USES: device-number
}
void run(const std::vector<int> &chosen) {
  int count;
  cudaGetDeviceCount(&count);
  std::vector<std::thread> threads;
  for (int i = 0; i < count; ++i)
    threads.emplace_back(work, i, i);
  for (auto &thread : threads)
    thread.join();
  threads.clear();
  for (int device : chosen)
    threads.emplace_back(work, device, device);
  for (auto &thread : threads)
    thread.join();
}
}

namespace moreThreadsThanDevices {
SYMBOL_AND_READER
void work(int me) {
  cudaSetDevice(me % 2);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
  cudaMemcpyToSymbol(value, &me, 4);
  reader<<<1, 1>>>(nullptr);
}
void run() { std::thread a(work, 0), b(work, 1), c(work, 2); a.join(); b.join(); c.join(); }
}
