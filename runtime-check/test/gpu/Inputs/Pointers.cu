#include "Scenario.cuh"

__constant__ int Scale;

struct Image {
  int Width;
  int *Pixels;
};

static __global__ void readScale(int *Out) { *Out = Scale; }
static __global__ void readPerFile(int *Out) { *Out = PerFile; }
static __global__ void paint(Image I, int Colour) { I.Pixels[threadIdx.x] = Colour; }
static __global__ void paintRow(int *In, int *Out, int Row) {
  Out[Row * 32 + threadIdx.x] = In[threadIdx.x] + Row;
}

static void setScale(int Value) { cudaMemcpyToSymbol(Scale, &Value, sizeof Value); }

static int scale() {
  int *Out = allocate();
  readScale<<<1, 1>>>(Out);
  return fetch(Out);
}

SCENARIO(symbolAfterReset, "cuda-symbol-instance") {
  setScale(3);
  EXPECT(scale() == 3);
  cudaDeviceReset();
  if (!Fault)
    setScale(3);
  EXPECT(scale() == 3);
}

SCENARIO(symbolInOtherContext, "cuda-symbol-instance") {
  setScale(3);
  newContext();
  if (!Fault)
    setScale(4);
  EXPECT(scale() == 4);
}

SCENARIO(symbolInOtherFile, "cuda-symbol-instance") {
  const int Value = 9;
  setPerFileInValues(Value);
  if (!Fault)
    cudaMemcpyToSymbol(PerFile, &Value, sizeof Value);
  int *Out = allocate();
  readPerFile<<<1, 1>>>(Out);
  EXPECT(fetch(Out) == 9);
}

SCENARIO(pitchedInOtherContext, "cuda-cross-context-pointer") {
  const CUcontext Context = newContext();
  int *Pixels = nullptr;
  size_t Pitch = 0;
  cudaMallocPitch(&Pixels, &Pitch, 128, 4);
  int *LastRow = Pixels + 3 * Pitch / sizeof(int);
  std::thread([&] {
    if (!Fault)
      cuCtxSetCurrent(Context);
    paint<<<1, 32>>>({32, LastRow}, 5);
    EXPECT(fetch(LastRow) == 5);
  }).join();
}

SCENARIO(copyBetweenContexts, "") {
  int *First = allocate();
  cudaMemset(First, 0, 4);
  cudaDeviceSynchronize();
  newContext();
  int *Second = allocate();
  cudaMemcpy(Second, First, 4, cudaMemcpyDefault);
  EXPECT(fetch(Second) == 0);
}

SCENARIO(threadWithoutContext, "cuda-cross-context-pointer") {
  const CUcontext Context = newContext();
  CUdeviceptr Word = 0;
  cuMemAlloc(&Word, 4);
  std::thread([&] {
    if (!Fault)
      cuCtxSetCurrent(Context);
    EXPECT(cuMemsetD32(Word, 1, 1) == CUDA_SUCCESS);
  }).join();
}

SCENARIO(freeAfterReset, "cuda-cross-context-pointer") {
  int *Pointer = allocate();
  if (Fault)
    cudaDeviceReset();
  EXPECT(cudaFree(Pointer) == cudaSuccess);
}

SCENARIO(perThreadStreamsDiffer, "cuda-thread-shared-pointer,observed") {
  int *Pixels = allocate(32);
  paint<<<1, 32, 0, cudaStreamPerThread>>>({32, Pixels}, 5);
  if (!Fault)
    cudaStreamSynchronize(cudaStreamPerThread);
  std::thread([&] { EXPECT(fetch(Pixels, cudaStreamPerThread) == 5); }).join();
}

SCENARIO(streamOrderedFree, "cuda-thread-shared-pointer,observed") {
  const cudaStream_t A = newStream(), B = newStream();
  int *Pixels = nullptr;
  cudaMallocAsync(&Pixels, 128, A);
  cudaStreamSynchronize(A);
  paint<<<1, 32, 0, A>>>({32, Pixels}, 5);
  if (!Fault)
    order(A, B);
  // Gives the kernel time to finish, which proves nothing.
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  std::thread([&] { cudaFreeAsync(Pixels, B); }).join();
  cudaDeviceSynchronize();
}

// The fixed form is the last release of a reference count.
SCENARIO(freeBeforeUse, "cuda-thread-shared-pointer,observed") {
  int *Pointer = allocate();
  Turns T;
  onTwoThreads([&](int Id) {
    T.await(Id);
    if ((Id == 0) == Fault)
      cudaFree(Pointer);
    else
      EXPECT(cudaMemcpy(Pointer, &Id, 4, cudaMemcpyHostToDevice) == cudaSuccess);
    T.pass();
  });
}

// Neither pointer is const, and both threads pass the same two.
SCENARIO(rowForEachThread, "cuda-thread-shared-pointer,observed") {
  int *In = allocate(32), *Out = allocate(64);
  cudaMemset(In, 0, 128);
  cudaDeviceSynchronize();
  onTwoThreads([&](int Id) { paintRow<<<1, 32, 0, newStream()>>>(In, Out, Fault ? 1 : Id); });
  cudaDeviceSynchronize();
  EXPECT(fetch(Out) == 0 && fetch(Out + 32) == 1);
}
