#include "Scenario.cuh"
#include <string>

namespace tables {
__constant__ int Weights[4];
}
using tables::Weights;
__device__ int Level;
__device__ int *Buffer;
__constant__ char Letters[16];

struct View {
  int Index;
  const int *Data;
};

static __global__ void weigh(int Index, int *Out) { *Out = Weights[Index]; }
static __global__ void readLevel(int *Out) { *Out = Level; }
static __global__ void readView(View V, int *Out) { *Out = V.Data[V.Index]; }
static __global__ void readViewAt(const View *V, int *Out) { *Out = V->Data[V->Index]; }
static __global__ void readLetter(int Index, int *Out) { *Out = Letters[Index]; }

static const int Four[4] = {10, 20, 30, 40};

static int weight(int Index) {
  int *Out = allocate();
  weigh<<<1, 1>>>(Index, Out);
  return fetch(Out);
}

static int level() {
  int *Out = allocate();
  readLevel<<<1, 1>>>(Out);
  return fetch(Out);
}

static int *weightsOnDevice() {
  void *Address = nullptr;
  cudaGetSymbolAddress(&Address, Weights);
  return static_cast<int *>(Address);
}

void setPerFileInValues(int Value) { cudaMemcpyToSymbol(PerFile, &Value, sizeof Value); }

SCENARIO(copyToStandIn, "cuda-symbol-address") {
  cudaMemcpy(Fault ? Weights : weightsOnDevice(), Four, sizeof Four, cudaMemcpyDefault);
  EXPECT(weight(1) == 20);
}

SCENARIO(memsetOfStandIn, "cuda-symbol-address") {
  cudaMemset(Fault ? Weights : weightsOnDevice(), 1, 4);
  EXPECT(weight(0) == 0x01010101);
}

SCENARIO(standInInsideArgument, "cuda-symbol-address") {
  cudaMemcpyToSymbol(Weights, Four, sizeof Four);
  int *Out = allocate();
  readView<<<1, 1>>>({2, Fault ? Weights : weightsOnDevice()}, Out);
  EXPECT(fetch(Out) == 30);
}

SCENARIO(standInInsideUpload, "cuda-symbol-address") {
  cudaMemcpyToSymbol(Weights, Four, sizeof Four);
  const View *V = new View{3, Fault ? Weights : weightsOnDevice()};
  int *Copy = allocate(4), *Out = allocate();
  cudaMemcpy(Copy, V, sizeof *V, cudaMemcpyHostToDevice);
  readViewAt<<<1, 1>>>(reinterpret_cast<View *>(Copy), Out);
  EXPECT(fetch(Out) == 40);
}

SCENARIO(allocateIntoStandIn, "cuda-symbol-address") {
  int *Local = nullptr;
  cudaMalloc(Fault ? &Buffer : &Local, 4);
  cudaMemcpyToSymbol(Buffer, &Local, sizeof Local);
}

SCENARIO(assignOnHost, "cuda-symbol-address") {
  cudaMemcpyToSymbol(Level, &Four[0], sizeof(int));
  EXPECT(level() == 10);
  Level = 7;
  if (!Fault)
    cudaMemcpyToSymbol(Level, &Level, sizeof Level);
  EXPECT(level() == 7);
}

SCENARIO(nameInString, "cuda-string-symbol") {
  if (Fault)
    cudaMemcpyToSymbol(std::string("Level").c_str(), Four, 4);
  else
    cudaMemcpyToSymbol(static_cast<const void *>(&Level), Four, 4);
  EXPECT(level() == 10);
}

SCENARIO(addressOfSymbol, "cuda-invalid-symbol") {
  size_t Size = 0;
  if (Fault)
    cudaGetSymbolSize(&Size, &Level);
  else
    cudaGetSymbolSize(&Size, Level);
  EXPECT(Size == 4);
}

SCENARIO(hostVariableAsSymbol, "cuda-invalid-symbol") {
  static int OnHost = 65;
  cudaMemcpyToSymbol(Fault ? OnHost : Level, Four, 4);
  EXPECT(level() == 10);
}

SCENARIO(overrun, "cuda-symbol-copy-bounds") {
  cudaMemcpyToSymbolAsync(Weights, Four, 8, Fault ? 12 : 8);
  EXPECT(weight(3) == 20);
}

SCENARIO(directionAsOffset, "cuda-symbol-copy-bounds") {
  cudaMemcpyToSymbol(Weights, Four, 8, Fault ? cudaMemcpyHostToDevice : 0);
  EXPECT(weight(1) == 20);
}

SCENARIO(bytesAtOffsetOne, "") {
  cudaMemcpyToSymbol(Letters, "abcd", 4, 1);
  int *Out = allocate();
  readLetter<<<1, 1>>>(2, Out);
  EXPECT(fetch(Out) == 'b');
}
