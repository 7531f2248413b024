// RUN: %check-tool
// RUN: %check-plugin
// RUN: %check-from-main

#include "Inputs/scenario.cuh"
#include <cuda.h>
#include <vector>

KERNELS
constexpr size_t large = 16 << 20;

void nothingOrdersTheStreams() {
  int *data = allocate();
  produce<<<1, 1, 0, newStream()>>>(data, 0);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: kernel 'consume' reads 'data' while kernel 'produce' may still be writing it in another stream; use one stream, or make this one wait for an event [cuda-stream-race]
  consume<<<1, 1, 0, newStream()>>>(data, allocate());
}

void orderedByEvent() {
  int *data = allocate();
  cudaStream_t first = newStream(), second = newStream();
  cudaEvent_t done;
  cudaEventCreate(&done);
  produce<<<1, 1, 0, first>>>(data, 0); // USES: safe
  cudaEventRecord(done, first);
  cudaStreamWaitEvent(second, done);
  consume<<<1, 1, 0, second>>>(data, allocate()); // USES: safe
}

void eventRecordedTooEarly() {
  int *data = allocate();
  cudaStream_t first = newStream(), second = newStream();
  cudaEvent_t done;
  cudaEventCreate(&done);
  cudaEventRecord(done, first);
  produce<<<1, 1, 0, first>>>(data, 0);
  cudaStreamWaitEvent(second, done);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-stream-race]
  consume<<<1, 1, 0, second>>>(data, allocate());
}

void orderedByTheHost() {
  int *data = allocate();
  cudaStream_t first = newStream();
  produce<<<1, 1, 0, first>>>(data, 0); // USES: safe
  cudaStreamSynchronize(first);
  consume<<<1, 1, 0, newStream()>>>(data, allocate()); // USES: safe
}

void orderedByTheLegacyStream(int *host) {
  int *data = allocate();
  produce<<<1, 1, 0, newStream(cudaStreamDefault)>>>(data, 0); // USES: safe
  cudaMemcpy(host, data, 4, cudaMemcpyDeviceToHost); // USES: safe
}

void bothRead() {
  int *data = allocate();
  consume<<<1, 1, 0, newStream()>>>(data, allocate()); // USES: safe
  consume<<<1, 1, 0, newStream()>>>(data, allocate()); // USES: safe
}

void eachStreamHasItsPart(int *host) {
  int *data = allocate();
  cudaStream_t streams[] = {newStream(), newStream()};
  for (int part = 0; part < 2; ++part) {
    cudaMemsetAsync(data + part * 32, 0, 128, streams[part]); // USES: safe
    cudaMemcpyAsync(host + part * 32, data + part * 32, 128, cudaMemcpyDeviceToHost, streams[part]); // USES: safe
  }
}

void smallUploadHasArrived(int *host) {
  int *data = allocate();
  cudaMemcpy(data, host, 1024, cudaMemcpyHostToDevice); // USES: safe
  consume<<<1, 1, 0, newStream()>>>(data, allocate()); // USES: safe
}

void freedInItsOwnStream() {
  cudaStream_t stream = newStream();
  int *data;
  cudaMallocAsync(&data, 4, stream);
  produce<<<1, 1, 0, stream>>>(data, 0); // USES: safe
  cudaFreeAsync(data, stream); // USES: safe
}

void usedBeforeItIsAllocated() {
  int *data;
  cudaMallocAsync(&data, 4, newStream());
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: kernel 'produce' uses 'data' in a stream that does not wait for cudaMallocAsync, which CUDA leaves undefined even if it often works{{.*}}[cuda-stream-race]
  produce<<<1, 1, 0, newStream()>>>(data, 0);
}

// After alpaka-group/alpaka#850: the queue's stream is non-blocking, and a
// "blocking" copy goes through the default stream.
struct Queue {
  cudaStream_t stream = newStream();
  void fill(int *data) { produce<<<1, 1, 0, stream>>>(data, 1); }
  void download(int *host, const int *data) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: cudaMemcpy reads 'data' while kernel 'produce' may still be writing it{{.*}}[cuda-stream-race]
    cudaMemcpy(host, data, 4, cudaMemcpyDeviceToHost);
  }
};
void blockingQueue() {
  Queue queue;
  int result, *data = allocate();
  queue.fill(data);
  queue.download(&result, data);
}

// After intel/llvm#1798: a buffer is created with its contents, and then used
// in a stream that does not wait for the default one.
static CUdeviceptr createBuffer(const std::vector<char> &contents) {
  CUdeviceptr buffer;
  cuMemAlloc(&buffer, large);
  cuMemcpyHtoD(buffer, contents.data(), large);
  return buffer;
}
void initialCopy() {
  cudaSetDevice(0);
  std::vector<char> contents(large);
  int *data = (int *)createBuffer(contents);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}as a copy from pageable memory can return before the data has arrived; copy in the stream that uses the data [cuda-stream-race]
  consume<<<1, 1, 0, newStream()>>>(data, allocate());
}

__global__ void publish(int *data, volatile int *ready) {
  *data = 1;
  __threadfence();
  *ready = 1;
}
__global__ void await(const int *data, volatile int *ready, int *out) {
  while (*ready == 0) {
  }
  *out = *data;
}
void kernelsMeetOnAFlag() {
  int *data = allocate(), *ready = allocate();
  publish<<<1, 1, 0, newStream()>>>(data, ready); // USES: unknown-wait
  await<<<1, 1, 0, newStream()>>>(data, ready, allocate()); // USES: unknown-wait
}

// After NVlabs/cuda-oxide#619: the owner frees in the stream that allocated.
struct Buffer {
  explicit Buffer(cudaStream_t stream) : stream(stream) {
    cudaMallocAsync(&data, 4, stream);
    cudaStreamSynchronize(stream);
  }
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: 'data' is freed in a stream that does not wait for kernel 'produce', which uses it in another{{.*}}[cuda-stream-race]
  ~Buffer() { cudaFreeAsync(data, stream); }
  cudaStream_t stream;
  int *data;
};
void freedInTheAllocatingStream() {
  Buffer buffer(newStream());
  produce<<<1, 1, 0, newStream()>>>(buffer.data, 0);
}

void eitherOfTwoUnrelatedBuffers() {
  int *first = allocate(), *second = allocate();
  produce<<<1, 1, 0, newStream()>>>(allocate(), 0); // USES: safe
  produce<<<1, 1, 0, newStream()>>>(rand() ? first : second, 0); // USES: safe
}

void eitherOfTwoAndOneIsBusy() {
  int *first = allocate(), *second = allocate();
  produce<<<1, 1, 0, newStream()>>>(rand() ? first : second, 0); // USES: value-at-branch
  consume<<<1, 1, 0, newStream()>>>(second, allocate()); // USES: value-at-branch
}
