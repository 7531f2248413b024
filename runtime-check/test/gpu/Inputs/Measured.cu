// Scenarios that need a measurement of what kernels touch, or the real order of
// host functions and graph nodes.
#include "Scenario.cuh"
#include <cuda_pipeline.h>

static __constant__ int Level;
static __constant__ int Ping[4], Pong[4];
static __device__ int LastValue;

static __global__ void spin() {
  for (const long long Start = clock64(); clock64() - Start < 200000000;) {
  }
}
static __global__ void readLevel(int *Out) { *Out = Level; }
static __global__ void fillThrough(int *const *Table) { (*Table)[threadIdx.x] = 1; }
static __global__ void fillEvery(int *Data, int Step, int Phase) {
  if (threadIdx.x % Step == Phase)
    Data[threadIdx.x] = Phase + 1;
}
static __global__ void increment(int *Data) { ++Data[blockIdx.x * blockDim.x + threadIdx.x]; }
static __global__ void loadAsync(const int *In, int *Out) {
  __shared__ int Tile[32];
  __pipeline_memcpy_async(Tile + threadIdx.x, In + threadIdx.x, sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  Out[threadIdx.x] = Tile[threadIdx.x];
}
static __global__ void store(int *Out, int Value, bool Debug) {
  *Out = Value;
  if (Debug)
    LastValue = Value;
}
static __global__ void pickTable(int *Out, bool Second) {
  Out[threadIdx.x] = Second ? Pong[threadIdx.x] : Ping[threadIdx.x];
}
static __global__ void readAndSignal(int *Out, volatile int *Done) {
  *Out = Level;
  __threadfence_system();
  *Done = 1;
}

static void setLevel(const int *Value, cudaStream_t Stream) {
  cudaMemcpyToSymbolAsync(Level, Value, sizeof *Value, 0, cudaMemcpyHostToDevice, Stream);
}

static void fetchOnAnotherThread(const int *Data) {
  std::thread([=] { fetch(Data, newStream()); }).join();
}

static cudaGraphExec_t endCapture(cudaStream_t Stream) {
  cudaGraph_t Graph = nullptr;
  cudaGraphExec_t Executable = nullptr;
  cudaStreamEndCapture(Stream, &Graph);
  cudaGraphInstantiate(&Executable, Graph);
  return Executable;
}

// With the fault, nothing ever waits for the kernel.
SCENARIO(pointerInDeviceMemory, "cuda-thread-shared-pointer,observed") {
  const cudaStream_t Stream = newStream();
  int *Data = allocate(32);
  int **Table = reinterpret_cast<int **>(allocate(2));
  cudaMemcpyAsync(Table, &Data, sizeof Data, cudaMemcpyHostToDevice, Stream);
  spin<<<1, 1, 0, Stream>>>();
  fillThrough<<<1, 32, 0, Stream>>>(Table);
  if (!Fault)
    cudaStreamSynchronize(Stream);
  fetchOnAnotherThread(Data + 31);
}

SCENARIO(interleavedElements, "cuda-thread-shared-pointer,observed") {
  int *Data = allocate(96);
  onTwoThreads([&](int Id) { fillEvery<<<1, 96, 0, newStream()>>>(Data, 3, Fault ? 1 : Id); });
  cudaDeviceSynchronize();
  EXPECT(fetch(Data + 93) == 1 && fetch(Data + 94) == 2);
}

SCENARIO(asyncCopyToSharedMemory, "cuda-thread-shared-pointer,observed") {
  const cudaStream_t Stream = newStream();
  int *In = allocate(32);
  loadAsync<<<1, 32, 0, Stream>>>(In, allocate(32));
  if (!Fault)
    cudaStreamSynchronize(Stream);
  std::thread([=] { cudaMemsetAsync(In + 9, 0, 4, newStream()); }).join();
  cudaDeviceSynchronize();
}

SCENARIO(storeBehindAFlag, "cuda-symbol-race,observed") {
  int *Out = allocate(2);
  for (int I = 0; I != 2; ++I)
    store<<<1, 1, 0, newStream()>>>(Out + I, I, Fault);
  cudaDeviceSynchronize();
}

SCENARIO(kernelInAGraphIsMeasured, "cuda-thread-shared-pointer,observed") {
  const cudaStream_t Stream = newStream();
  int *Data = allocate(32);
  int **Table = reinterpret_cast<int **>(allocate(2));
  cudaMemcpyAsync(Table, &Data, sizeof Data, cudaMemcpyHostToDevice, Stream);
  cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal);
  fillThrough<<<1, 32, 0, Stream>>>(Table);
  EXPECT(cudaGraphLaunch(endCapture(Stream), Stream) == cudaSuccess);
  if (!Fault)
    cudaStreamSynchronize(Stream);
  fetchOnAnotherThread(Data + 31);
  cudaDeviceSynchronize();
}

// The patches are taken out and put back, both before and under a graph.
SCENARIO(handOverAfterManyRepeats, "cuda-thread-shared-pointer,predicted") {
  constexpr int Blocks = 256, Rounds = 300;
  const cudaStream_t Stream = newStream();
  int *Data = allocate(Blocks * 256);
  cudaMemsetAsync(Data, 0, Blocks * 256 * sizeof(int), Stream);
  for (int Round = 0; Round != Rounds; ++Round)
    increment<<<Blocks, 256, 0, Stream>>>(Data);
  cudaStreamBeginCapture(Stream, cudaStreamCaptureModeGlobal);
  increment<<<Blocks, 256, 0, Stream>>>(Data);
  const cudaGraphExec_t Executable = endCapture(Stream);
  for (int Round = 0; Round != 2 * Rounds; ++Round) {
    cudaGraphLaunch(Executable, Stream);
    if (Round == Rounds)
      increment<<<1, 256, 0, Stream>>>(Data);
  }
  if (!Fault)
    cudaStreamSynchronize(Stream);
  fetchOnAnotherThread(Data + 300);
  EXPECT(fetch(Data, Stream) == 3 * Rounds + 1);
}

SCENARIO(tableForEachStream, "") {
  int *Out = allocate(8);
  const int Values[4] = {1, 2, 3, 4};
  for (const bool Second : {false, true}) {
    const cudaStream_t Stream = newStream();
    cudaMemcpyToSymbolAsync(Second ? Pong : Ping, Values, sizeof Values, 0, cudaMemcpyHostToDevice, Stream);
    pickTable<<<1, 4, 0, Stream>>>(Out + 4 * Second, Second);
  }
  cudaDeviceSynchronize();
}

SCENARIO(hostPollsMappedFlag, "") {
  int *Done = nullptr;
  cudaHostAlloc(&Done, sizeof(int), cudaHostAllocMapped);
  for (int Round = 1; Round != 3; ++Round) {
    const cudaStream_t Stream = newStream();
    *Done = 0;
    setLevel(&Round, Stream);
    readAndSignal<<<1, 1, 0, Stream>>>(allocate(), Done);
    while (*static_cast<volatile int *>(Done) == 0) {
    }
  }
}

SCENARIO(hostFunctionThatNobodyAwaits, "cuda-symbol-race,observed") {
  int *Out = allocate(2);
  readLevel<<<1, 1>>>(Out);
  cudaDeviceSynchronize();
  Turns T;
  for (int I = 0; I != 2; ++I) {
    const cudaStream_t Stream = newStream();
    setLevel(&I, Stream);
    spin<<<1, 1, 0, Stream>>>();
    readLevel<<<1, 1, 0, Stream>>>(Out + I);
    cudaLaunchHostFunc(Stream, [](void *Data) { static_cast<Turns *>(Data)->pass(); }, &T);
    if (!Fault)
      T.await(I + 1);
  }
  cudaDeviceSynchronize();
}

SCENARIO(parallelBranches, "cuda-symbol-race,observed") {
  const cudaStream_t A = newStream(), B = newStream();
  int *Out = allocate(2), *Values = nullptr;
  cudaMallocHost(&Values, 2 * sizeof(int));
  Values[0] = 1, Values[1] = 2;
  cudaStreamBeginCapture(A, cudaStreamCaptureModeRelaxed);
  order(A, B);
  setLevel(Values, A);
  readLevel<<<1, 1, 0, A>>>(Out);
  if (!Fault)
    order(A, B);
  setLevel(Values + 1, B);
  readLevel<<<1, 1, 0, B>>>(Out + 1);
  order(B, A);
  cudaGraphLaunch(endCapture(A), A);
  EXPECT(fetch(Out, A) == 1 && fetch(Out + 1, A) == 2);
}
