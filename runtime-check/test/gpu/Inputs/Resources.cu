// Handles, host memory and teardown.
#include "Scenario.cuh"
#include <vector>

static __global__ void store(int *To, int Value) { *To = Value; }
static __global__ void storeIf(int *To, int Count) {
  if (threadIdx.x < Count)
    To[threadIdx.x] = 1;
}

SCENARIO(eventOfOtherContext, "cuda-cross-context-handle") {
  cudaEvent_t Event = nullptr;
  cudaEventCreate(&Event);
  newContext();
  if (!Fault)
    cudaEventCreate(&Event);
  const cudaError_t Status = cudaEventRecord(Event, newStream());
  EXPECT(Status == cudaSuccess);
}

SCENARIO(streamAfterReset, "cuda-cross-context-handle") {
  cudaStream_t Stream = newStream();
  cudaDeviceReset();
  int *Data = allocate();
  if (!Fault)
    Stream = newStream();
  store<<<1, 1, 0, Stream>>>(Data, 4);
  EXPECT(fetch(Data, Stream) == 4);
}

SCENARIO(destroyAfterReset, "cuda-cross-context-handle") {
  cudaEvent_t Event = nullptr;
  cudaEventCreate(&Event);
  if (!Fault)
    cudaEventDestroy(Event);
  cudaDeviceReset();
  if (Fault)
    cudaEventDestroy(Event);
}

SCENARIO(eventAfterLastDetach, "cuda-cross-context-handle") {
  CUcontext Context = newContext();
  CUevent Event = nullptr;
  cuEventCreate(&Event, 0);
  if (!Fault)
    cuCtxAttach(&Context, 0);
  cuCtxDetach(Context);
  const CUresult Status = cuEventRecord(Event, nullptr);
  EXPECT(Status == CUDA_SUCCESS);
}

static void refill(int *Staging, bool Fault) {
  int *Data = allocate(2);
  cudaStream_t Stream = newStream();
  for (int Round = 0; Round != 2; ++Round) {
    *Staging = Round + 1;
    cudaMemcpyAsync(Data + Round, Staging, sizeof(int), cudaMemcpyHostToDevice, Stream);
    if (!Fault)
      cudaStreamSynchronize(Stream);
  }
  const int First = fetch(Data, Stream);
  EXPECT(First == 1);
}

SCENARIO(stagingBufferRefilled, "cuda-async-host-buffer") {
  int *Staging = nullptr;
  cudaMallocHost(&Staging, sizeof(int));
  refill(Staging, Fault);
}

SCENARIO(registeredBufferRefilled, "cuda-async-host-buffer") {
  std::vector<int> Staging(4096);
  cudaHostRegister(Staging.data(), Staging.size() * sizeof(int), 0);
  refill(Staging.data(), Fault);
  cudaHostUnregister(Staging.data());
  refill(Staging.data(), true); // Pageable memory is read at once.
}

SCENARIO(endOfAnEarlierResultChanged, "cuda-async-host-buffer") {
  constexpr int Count = 4096;
  int *Staging = nullptr, *Data = allocate(Count);
  cudaMallocHost(&Staging, Count * sizeof(int));
  cudaStream_t Stream = newStream();
  cudaMemcpy(Staging, Data, Count * sizeof(int), cudaMemcpyDeviceToHost);
  cudaMemcpyAsync(Data, Staging, Count * sizeof(int), cudaMemcpyHostToDevice, Stream);
  if (!Fault)
    cudaStreamSynchronize(Stream);
  ++Staging[Count - 1];
  fetch(Data, Stream);
}

SCENARIO(pitchedSourceRefilled, "cuda-async-host-buffer") {
  int *Staging = nullptr, *Data = allocate(64);
  cudaMallocHost(&Staging, 64 * sizeof(int));
  for (int Round = 0; Round != 2; ++Round) {
    *Staging = Round;
    cudaMemcpy2DAsync(Data, 32, Staging, 32, 16, 8, cudaMemcpyHostToDevice);
    if (!Fault)
      cudaDeviceSynchronize();
  }
  cudaDeviceSynchronize();
}

SCENARIO(hostFunctionFillsTheBuffer, "") {
  int *Staging = nullptr, *Data = allocate();
  cudaMallocHost(&Staging, sizeof(int));
  cudaStream_t Stream = newStream();
  static Turns Turn;
  cudaLaunchHostFunc(Stream, [](void *To) {
    Turn.await(1);
    *static_cast<int *>(To) = 4;
    Turn.pass();
  }, Staging);
  cudaMemcpyAsync(Data, Staging, sizeof(int), cudaMemcpyHostToDevice, Stream);
  Turn.pass();
  Turn.await(2);
  EXPECT(fetch(Data, Stream) == 4);
}

static cudaGraph_t captureUpload(int *To, const int *From, cudaStream_t Stream) {
  cudaGraph_t Graph = nullptr;
  cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(To, From, sizeof(int), cudaMemcpyHostToDevice, Stream);
  cudaStreamEndCapture(Stream, &Graph);
  return Graph;
}

[[gnu::noinline]] static cudaGraph_t captureLocal(int *To, cudaStream_t Stream) {
  const int Local[256] = {4};
  return captureUpload(To, Local, Stream);
}

SCENARIO(graphCopiesFreedMemory, "cuda-async-host-buffer") {
  std::vector<int> Host(16, 4);
  int *Data = allocate();
  cudaStream_t Stream = newStream();
  cudaGraphExec_t Graph = nullptr;
  cudaGraphInstantiate(&Graph, captureUpload(Data, Host.data(), Stream));
  if (Fault)
    Host = std::vector<int>();
  cudaGraphLaunch(Graph, Stream);
  EXPECT(fetch(Data, Stream) == 4);
}

SCENARIO(graphCopiesDeadLocal, "cuda-async-host-buffer") {
  const int Local = 4;
  int *Data = allocate();
  cudaStream_t Stream = newStream();
  cudaGraphExec_t Graph = nullptr;
  cudaGraphInstantiate(&Graph,
                       Fault ? captureLocal(Data, Stream) : captureUpload(Data, &Local, Stream));
  cudaGraphLaunch(Graph, Stream);
  EXPECT(fetch(Data, Stream) == 4);
}

SCENARIO(graphNodeGetsANewBuffer, "") {
  std::vector<int> Host(16, 3);
  int *Data = allocate();
  cudaStream_t Stream = newStream();
  cudaGraph_t Captured = captureUpload(Data, Host.data(), Stream);
  cudaGraphNode_t Node = nullptr;
  size_t Count = 1;
  cudaGraphGetNodes(Captured, &Node, &Count);
  Host = std::vector<int>();
  Host.assign(16, 4); // Most likely at the same address.
  cudaGraphMemcpyNodeSetParams1D(Node, Data, Host.data(), sizeof(int), cudaMemcpyHostToDevice);
  cudaGraphExec_t Graph = nullptr;
  cudaGraphInstantiate(&Graph, Captured);
  cudaGraphLaunch(Graph, Stream);
  EXPECT(fetch(Data, Stream) == 4);
}

SCENARIO(hostStoresToDeviceMemory, "cuda-memory-space") {
  int *Data = nullptr;
  if (Fault)
    Data = allocate();
  else
    cudaMallocHost(&Data, sizeof(int));
  *static_cast<volatile int *>(Data) = 4;
}

// The next two need a GPU that cannot use pageable memory.
SCENARIO(pageableInKernel, "cuda-memory-space") {
  std::vector<int> Host(32);
  storeIf<<<1, 32>>>(Host.data(), Fault ? 32 : 0);
  const cudaError_t Status = cudaDeviceSynchronize();
  EXPECT(Status == cudaSuccess);
}

SCENARIO(pageableAsDeviceEnd, "cuda-memory-space") {
  int Host = 0, *Data = allocate();
  cudaMemcpy(&Host, Data, sizeof Host, Fault ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost);
}

SCENARIO(freeAtExit, "cuda-call-after-teardown") {
  static struct Cache {
    ~Cache() {
      if (cudaFree(Data) != cudaSuccess && Strict)
        std::abort();
    }
    int *Data;
    bool Strict;
  } Kept{nullptr, Fault};
  Kept.Data = allocate();
}
