// The device's half of a race: what orders a kernel before the next upload.
//
// RUN: %check-tool
// RUN: %check-plugin
// RUN: %check-from-main

#include "Inputs/scenario.cuh"
#include <mutex>
#include <thread>

#define TWO_THREADS void run() { std::thread a(work, 1), b(work, 2); a.join(); b.join(); }
std::mutex mutex;
using Guard = std::lock_guard<std::mutex>;

namespace noLock {
SYMBOL_AND_READER
void work(int mine) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: this can overwrite another thread's value of 'noLock::value' before kernel 'noLock::reader' has finished reading it; pass the value as a kernel argument, or hold one lock from the upload until the kernel is done{{.*}}[cuda-symbol-race]
  cudaMemcpyToSymbol(value, &mine, 4);
  reader<<<1, 1>>>(allocate());
}
TWO_THREADS
}

namespace lockAndLegacyStream {
SYMBOL_AND_READER
void work(int mine) {
  Guard guard(mutex);
  cudaMemcpyToSymbol(value, &mine, 4); // USES: safe
  reader<<<1, 1>>>(allocate()); // USES: safe
}
TWO_THREADS
}

namespace lockAndBlockingStream {
SYMBOL_AND_READER
void work(int mine) {
  cudaStream_t stream = newStream(cudaStreamDefault);
  Guard guard(mutex);
  cudaMemcpyToSymbol(value, &mine, 4); // USES: safe
  reader<<<1, 1, 0, stream>>>(allocate()); // USES: safe
}
TWO_THREADS
}

namespace lockAndNonBlockingStreams {
SYMBOL_AND_READER
void work(int mine) {
  cudaStream_t stream = newStream();
  Guard guard(mutex);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}because nothing orders their streams{{.*}}[cuda-symbol-race]
  cudaMemcpyToSymbol(value, &mine, 4);
  reader<<<1, 1, 0, stream>>>(allocate());
}
TWO_THREADS
}

namespace lockAndPerThreadStreams {
SYMBOL_AND_READER
void work(int mine) {
  Guard guard(mutex);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}because nothing orders their streams{{.*}}[cuda-symbol-race]
  cudaMemcpyToSymbolAsync(value, &mine, 4, 0, cudaMemcpyHostToDevice, cudaStreamPerThread);
  reader<<<1, 1, 0, cudaStreamPerThread>>>(allocate());
}
TWO_THREADS
}

namespace lockHeldUntilDone {
SYMBOL_AND_READER
void work(int mine) {
  cudaStream_t stream = newStream();
  Guard guard(mutex);
  cudaMemcpyToSymbolAsync(value, &mine, 4, 0, cudaMemcpyHostToDevice, stream); // USES: safe
  reader<<<1, 1, 0, stream>>>(allocate()); // USES: safe
  cudaStreamSynchronize(stream);
}
TWO_THREADS
}

namespace waitsForTheWrongStream {
SYMBOL_AND_READER
void work(int mine) {
  cudaStream_t stream = newStream(), other = newStream();
  Guard guard(mutex);
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
  cudaMemcpyToSymbolAsync(value, &mine, 4, 0, cudaMemcpyHostToDevice, stream);
  reader<<<1, 1, 0, stream>>>(allocate());
  cudaStreamSynchronize(other);
}
TWO_THREADS
}

namespace waitsBeforeUploading {
SYMBOL_AND_READER
void work(int mine) {
  cudaStream_t stream = newStream();
  Guard guard(mutex);
  cudaDeviceSynchronize();
  cudaMemcpyToSymbolAsync(value, &mine, 4, 0, cudaMemcpyHostToDevice, stream); // USES: safe
  reader<<<1, 1, 0, stream>>>(allocate()); // USES: safe
}
TWO_THREADS
}

namespace eventChain {
SYMBOL_AND_READER
cudaEvent_t released;
void work(int mine) {
  cudaStream_t stream = newStream();
  Guard guard(mutex);
  cudaStreamWaitEvent(stream, released);
  cudaMemcpyToSymbolAsync(value, &mine, 4, 0, cudaMemcpyHostToDevice, stream); // USES: safe
  reader<<<1, 1, 0, stream>>>(allocate()); // USES: safe
  cudaEventRecord(released, stream);
}
TWO_THREADS
}

namespace oneThreadOneStream {
SYMBOL_AND_READER
void run(int count) {
  cudaStream_t stream = newStream();
  for (int i = 0; i < count; ++i) {
    cudaMemcpyToSymbolAsync(value, &i, 4, 0, cudaMemcpyHostToDevice, stream); // USES: safe
    reader<<<1, 1, 0, stream>>>(allocate()); // USES: safe
  }
}
}

namespace oneThreadTwoStreams {
SYMBOL_AND_READER
void run(int count) {
  cudaStream_t streams[] = {newStream(), newStream()};
  for (int i = 0; i < count; ++i) {
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: this can overwrite 'oneThreadTwoStreams::value' before {{.*}} wait for the earlier work{{.*}}[cuda-symbol-race]
    cudaMemcpyToSymbolAsync(value, &i, 4, 0, cudaMemcpyHostToDevice, streams[i % 2]);
    reader<<<1, 1, 0, streams[i % 2]>>>(allocate());
  }
}
}

namespace twoStreamsAndEvents {
SYMBOL_AND_READER
void run() {
  cudaStream_t streams[] = {newStream(), newStream()};
  cudaEvent_t done;
  cudaEventCreate(&done);
  for (int i = 0; i < 100; ++i) {
    if (i > 0)
      cudaStreamWaitEvent(streams[i % 2], done);
    cudaMemcpyToSymbolAsync(value, &i, 4, 0, cudaMemcpyHostToDevice, streams[i % 2]); // USES: safe
    reader<<<1, 1, 0, streams[i % 2]>>>(allocate()); // USES: safe
    cudaEventRecord(done, streams[i % 2]);
  }
}
}

namespace uploadOnItsOwnStream {
SYMBOL_AND_READER
void run(int *host) {
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: this write of {{.*}} can arrive after kernel{{.*}}[cuda-symbol-race]
  cudaMemcpyToSymbolAsync(value, host, 4, 0, cudaMemcpyHostToDevice, newStream());
  reader<<<1, 1, 0, newStream()>>>(allocate());
}
}

namespace doubleBuffering {
__constant__ int even, odd;
__global__ void reader(int *out, int i) { *out = i % 2 ? odd : even; }
void run() {
  cudaStream_t streams[] = {newStream(), newStream()};
  for (int i = 0; i < 6; ++i) {
    cudaMemcpyToSymbolAsync(i % 2 ? odd : even, &i, 4, 0, cudaMemcpyHostToDevice, streams[i % 2]); // USES: kernel-access
    reader<<<1, 1, 0, streams[i % 2]>>>(allocate(), i); // USES: kernel-access
  }
}
}

namespace unknownStreams {
SYMBOL_AND_READER
void run(cudaStream_t first, cudaStream_t second, int a, int b) {
  newStream();
  cudaMemcpyToSymbolAsync(value, &a, 4, 0, cudaMemcpyHostToDevice, first); // USES: library-call
  reader<<<1, 1, 0, first>>>(allocate()); // USES: library-call
  cudaMemcpyToSymbolAsync(value, &b, 4, 0, cudaMemcpyHostToDevice, second); // USES: library-call
}
}

namespace exclusiveBranches {
SYMBOL_AND_READER
void run(bool fast, int a, int b) {
  cudaStream_t first = newStream(), second = newStream();
  if (fast) {
    cudaMemcpyToSymbolAsync(value, &a, 4, 0, cudaMemcpyHostToDevice, first); // USES: safe
    reader<<<1, 1, 0, first>>>(allocate()); // USES: safe
  }
  if (!fast) {
    cudaMemcpyToSymbolAsync(value, &b, 4, 0, cudaMemcpyHostToDevice, second); // USES: safe
    reader<<<1, 1, 0, second>>>(allocate()); // USES: safe
  }
}
}

namespace captured {
SYMBOL_AND_READER
void run(int *host) {
  for (int i = 0; i < 2; ++i) {
    cudaStream_t stream = newStream();
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemcpyToSymbolAsync(value, host + i, 4, 0, cudaMemcpyHostToDevice, stream); // USES: graph
    reader<<<1, 1, 0, stream>>>(nullptr); // USES: graph
    cudaStreamEndCapture(stream, &graph);
  }
}
}
