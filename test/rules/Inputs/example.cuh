// What the small programs of doubts.test and hidden-faults.test share.
#include "scenario.cuh"
#include <cstdlib>
#include <mutex>
#include <thread>

SYMBOL_AND_READER
KERNELS

#define UPLOAD(host) cudaMemcpyToSymbol(value, &host, 4)
#define UPLOAD_ON(stream, host)                                                \
  cudaMemcpyToSymbolAsync(value, &host, 4, 0, cudaMemcpyHostToDevice, stream)
#define READ reader<<<1, 1>>>(nullptr)
#define READ_ON(stream) reader<<<1, 1, 0, stream>>>(nullptr)
#define USE(data) produce<<<1, 1>>>(data, 0)
#define TWO_THREADS                                                            \
  int main() {                                                                 \
    std::thread a(work, 1), b(work, 2);                                        \
    a.join();                                                                  \
    b.join();                                                                  \
  }

// Leaves device 1 current.
inline int *allocateOnOtherDevice() {
  cudaSetDevice(0);
  int *data = allocate();
  cudaSetDevice(1);
  return data;
}

// Calls the function 2^N times, with no loop that the analysis could cut short.
template <int N, class Function> void repeat(Function function) {
  if constexpr (N == 0) {
    function();
  } else {
    repeat<N - 1>(function);
    repeat<N - 1>(function);
  }
}
