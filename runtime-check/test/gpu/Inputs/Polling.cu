// Hosts that wait for a stream by spinning on page-locked memory.
#include "Scenario.cuh"
#include <mutex>

static __constant__ int Offset;

static __global__ void addAfter(int *To, const int *From, long long Ticks) {
  for (const long long Start = clock64(); clock64() - Start < Ticks;) {
  }
  *To = *From + 1;
}
static __global__ void readOffset(int *To) { *To = Offset; }

namespace {
struct Pipeline {
  Pipeline() {
    cudaMallocHost(&Flag, sizeof(int));
    cudaMemset(In, 0, sizeof(int));
    addAfter<<<1, 1>>>(Out, In, 0); // A kernel's first launch may wait.
    cudaDeviceSynchronize();
    *Flag = 0;
  }
  // A host that does not poll must come too early.
  void produce(bool Slowly = false) {
    addAfter<<<1, 1, 0, Producer>>>(Middle, In, Slowly ? 1000000000 : 0);
  }
  void signal() { cudaMemcpyAsync(Flag, Middle, sizeof(int), cudaMemcpyDeviceToHost, Producer); }
  void poll() {
    while (*static_cast<volatile int *>(Flag) == 0) {
    }
    *Flag = 0;
  }
  int consume() {
    addAfter<<<1, 1, 0, Consumer>>>(Out, Middle, 0);
    return fetch(Out, Consumer);
  }

  int *In = allocate(), *Middle = allocate(), *Out = allocate(), *Flag = nullptr;
  cudaStream_t Producer = newStream(), Consumer = newStream();
};
} // namespace

SCENARIO(hostPollsACopy, "cuda-stream-race,observed") {
  Pipeline P;
  P.produce(Fault);
  P.signal();
  if (!Fault)
    P.poll();
  EXPECT(P.consume() == 2);
  cudaDeviceSynchronize();
}

SCENARIO(hostPollsAMemset, "") {
  Pipeline P;
  P.produce();
  cudaMemsetAsync(P.Flag, 1, 1, P.Producer);
  P.poll();
  EXPECT(P.consume() == 2);
}

SCENARIO(hostPollsAGraph, "cuda-stream-race,observed") {
  Pipeline P;
  cudaGraph_t Captured = nullptr;
  cudaGraphExec_t Graph = nullptr;
  cudaStreamBeginCapture(P.Producer, cudaStreamCaptureModeGlobal);
  P.produce(Fault);
  P.signal();
  cudaStreamEndCapture(P.Producer, &Captured);
  cudaGraphInstantiate(&Graph, Captured);
  cudaGraphLaunch(Graph, P.Producer);
  if (!Fault)
    P.poll();
  EXPECT(P.consume() == 2);
  cudaDeviceSynchronize();
}

SCENARIO(hostPollsDuringACapture, "") {
  Pipeline P;
  cudaStream_t Other = newStream();
  cudaGraph_t Captured = nullptr;
  cudaStreamBeginCapture(Other, cudaStreamCaptureModeGlobal);
  P.produce();
  P.signal();
  P.poll();
  addAfter<<<1, 1, 0, P.Consumer>>>(P.Out, P.Middle, 0);
  EXPECT(cudaStreamEndCapture(Other, &Captured) == cudaSuccess);
}

SCENARIO(otherThreadPolls, "") {
  Pipeline P;
  onTwoThreads([&](int Id) {
    if (Id == 1) {
      P.produce();
      return P.signal();
    }
    P.poll();
    EXPECT(P.consume() == 2);
  });
}

SCENARIO(hostPollsBeforeItRefills, "") {
  Pipeline P;
  int *Staging = nullptr;
  cudaMallocHost(&Staging, sizeof(int));
  for (int Round = 0; Round != 8; ++Round) {
    *Staging = Round;
    cudaMemcpyAsync(P.In, Staging, sizeof(int), cudaMemcpyHostToDevice, P.Producer);
    P.produce();
    P.signal();
    P.poll();
  }
}

SCENARIO(hostPollsUnderALock, "") {
  Pipeline Both[2];
  std::mutex Guard;
  onTwoThreads([&](int Id) {
    Pipeline &P = Both[Id];
    const int Value = Id + 1;
    const std::lock_guard Lock(Guard);
    cudaMemcpyToSymbolAsync(Offset, &Value, sizeof Value, 0, cudaMemcpyHostToDevice, P.Producer);
    readOffset<<<1, 1, 0, P.Producer>>>(P.Middle);
    P.signal();
    P.poll();
  });
}

SCENARIO(hostPollsBeforeAReset, "") {
  for (int Round = 0; Round != 2; ++Round) {
    Pipeline P;
    P.produce();
    P.signal();
    P.poll();
    cudaDeviceReset();
  }
}
