// Each scenario runs with its fault or without it.
#pragma once
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <thread>

// Holds only for the run without the fault.
#define EXPECT(Condition)                                                      \
  ((Condition) || Fault                                                        \
       ? void()                                                                \
       : (std::printf("%s:%d: %s\n", __FILE__, __LINE__, #Condition), std::exit(1)))

bool addScenario(const char *Name, const char *Expected, void (*Run)(bool));

// Expected is the rule, perhaps with ",observed" or ",predicted", or "" for a
// correct idiom that has no faulty form.
#define SCENARIO(Name, Expected)                                               \
  static void Name(bool);                                                      \
  static const bool Name##Added = addScenario(#Name, Expected, Name);          \
  static void Name([[maybe_unused]] bool Fault)

// Forces an order in a way that the checker cannot see.
class Turns {
public:
  void await(int Turn) const {
    while (Now < Turn) {
    }
  }
  void pass() { ++Now; }

private:
  std::atomic<int> Now{0};
};

template <class Body> void onTwoThreads(Body Run) {
  std::thread Other(Run, 1);
  Run(0);
  Other.join();
}

inline int *allocate(int Count = 1) {
  int *Pointer = nullptr;
  cudaMalloc(&Pointer, Count * sizeof(int));
  return Pointer;
}

inline int fetch(const int *Pointer, cudaStream_t Stream = nullptr) {
  int Value = -1;
  cudaMemcpyAsync(&Value, Pointer, sizeof Value, cudaMemcpyDeviceToHost, Stream);
  cudaStreamSynchronize(Stream);
  return Value;
}

inline cudaStream_t newStream() {
  cudaStream_t Stream = nullptr;
  cudaStreamCreateWithFlags(&Stream, cudaStreamNonBlocking);
  return Stream;
}

inline void order(cudaStream_t First, cudaStream_t Second) {
  cudaEvent_t Event = nullptr;
  cudaEventCreate(&Event);
  cudaEventRecord(Event, First);
  cudaStreamWaitEvent(Second, Event);
  cudaEventDestroy(Event);
}

inline CUcontext newContext() {
  CUcontext Context = nullptr;
  cuInit(0);
#if CUDA_VERSION >= 13000
  cuCtxCreate(&Context, nullptr, 0, 0);
#else
  cuCtxCreate(&Context, 0, 0);
#endif
  return Context;
}

// Every file has its own copy.
static __constant__ int PerFile;
void setPerFileInValues(int Value);
