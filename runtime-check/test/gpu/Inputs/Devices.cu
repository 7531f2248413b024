// usage: devices peers|strangers|symbol|pointer|stream
// A program for two GPUs. The first two forms are correct, with and without
// peer access; the others have one fault each.
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <string>
#include <thread>

#define EXPECT(Condition)                                                      \
  ((Condition) ? void() : (std::printf("line %d: %s\n", __LINE__, #Condition), std::exit(1)))

__constant__ int Gain;
static __global__ void readGain(int *Out) { *Out = Gain; }

static int *allocate() {
  int *Pointer = nullptr;
  EXPECT(cudaMalloc(&Pointer, sizeof(int)) == cudaSuccess);
  return Pointer;
}

static int gain(int *Out) {
  int Value = -1;
  readGain<<<1, 1>>>(Out);
  cudaMemcpy(&Value, Out, sizeof Value, cudaMemcpyDefault);
  return Value;
}

static void setGain(int Value) { cudaMemcpyToSymbol(Gain, &Value, sizeof Value); }

static int current() {
  int Device = -1;
  cudaGetDevice(&Device);
  return Device;
}

static void useDriver() {
  int Count = 0;
  CUdevice Device = 0;
  CUcontext Primary = nullptr, Current = nullptr;
  char Name[100];
  EXPECT(cuDeviceGetCount(&Count) == CUDA_SUCCESS && Count == 2);
  EXPECT(cuDeviceGet(&Device, 2) == CUDA_ERROR_INVALID_DEVICE);
  EXPECT(cuDeviceGet(&Device, 1) == CUDA_SUCCESS && Device == 1);
  EXPECT(cuDeviceGetName(Name, sizeof Name, Device) == CUDA_SUCCESS);
  EXPECT(cuDevicePrimaryCtxRetain(&Primary, Device) == CUDA_SUCCESS);
  EXPECT(cuCtxGetCurrent(&Current) == CUDA_SUCCESS && Current == Primary);
  EXPECT(cuCtxGetDevice(&Device) == CUDA_SUCCESS && Device == 1);
  EXPECT(cuDevicePrimaryCtxRelease(Device) == CUDA_SUCCESS);
}

/// These calls name the device inside a struct.
static void useLocations() {
  cudaMemPoolProps Second{};
  Second.allocType = cudaMemAllocationTypePinned;
  Second.location = {cudaMemLocationTypeDevice, 1};
  cudaMemPool_t Pool = nullptr;
  cudaMemAccessFlags Access = cudaMemAccessFlagsProtNone;
  EXPECT(cudaMemPoolCreate(&Pool, &Second) == cudaSuccess);
  EXPECT(cudaMemPoolGetAccess(&Access, Pool, &Second.location) == cudaSuccess);
  EXPECT(Access == cudaMemAccessFlagsProtReadWrite);
  EXPECT(cudaMemPoolDestroy(Pool) == cudaSuccess);

  cudaGraph_t Graph = nullptr;
  cudaGraphNode_t Node = nullptr;
  cudaMemAllocNodeParams Request{};
  Request.poolProps = Second;
  Request.bytesize = sizeof(int);
  EXPECT(cudaGraphCreate(&Graph, 0) == cudaSuccess);
  EXPECT(cudaGraphAddMemAllocNode(&Node, Graph, nullptr, 0, &Request) ==
         cudaSuccess);
  EXPECT(Request.dptr && Request.poolProps.location.id == 1);
  EXPECT(cudaGraphDestroy(Graph) == cudaSuccess);
}

int main(int, char **Words) {
  const std::string Form = Words[1];
  int Count = 0;
  EXPECT(cudaGetDeviceCount(&Count) == cudaSuccess && Count == 2);
  setGain(1);
  int *First = allocate();
  cudaStream_t OfFirst = nullptr;
  EXPECT(cudaStreamCreate(&OfFirst) == cudaSuccess);
  EXPECT(cudaSetDevice(1) == cudaSuccess && current() == 1);
  std::thread([] { EXPECT(current() == 0); }).join();
  int *Second = allocate();
  if (Form == "symbol")
    return gain(Second) == 0 ? 0 : 1;
  setGain(2);
  if (Form == "pointer")
    return gain(First) == 2 ? 0 : 1;
  if (Form == "stream") {
    readGain<<<1, 1, 0, OfFirst>>>(First);
    return cudaStreamSynchronize(OfFirst);
  }
  EXPECT(gain(Second) == 2);
  useDriver();
  useLocations();

  cudaDeviceProp Properties{};
  cudaPointerAttributes Attributes{};
  cudaMemPool_t Pool = nullptr;
  int Value = 0;
  EXPECT(cudaGetDeviceProperties(&Properties, 1) == cudaSuccess && Properties.warpSize == 32);
  EXPECT(cudaDeviceGetAttribute(&Value, cudaDevAttrWarpSize, 1) == cudaSuccess && Value == 32);
  EXPECT(cudaPointerGetAttributes(&Attributes, Second) == cudaSuccess && Attributes.device == 1);
  EXPECT(cudaDeviceGetDefaultMemPool(&Pool, 1) == cudaSuccess);
  EXPECT(cudaMemcpyPeer(First, 0, Second, 1, sizeof(int)) == cudaSuccess);
  EXPECT(cudaMemcpy(&Value, First, sizeof Value, cudaMemcpyDefault) == cudaSuccess && Value == 2);
  EXPECT(cudaDeviceCanAccessPeer(&Value, 1, 0) == cudaSuccess && Value == (Form == "peers"));
  EXPECT(cudaGetLastError() == cudaSuccess);
  if (Form == "peers") {
    EXPECT(cudaDeviceEnablePeerAccess(0, 0) == cudaSuccess && gain(First) == 2);
    EXPECT(cudaDeviceEnablePeerAccess(0, 0) == cudaErrorPeerAccessAlreadyEnabled);
    EXPECT(cudaGetLastError() == cudaErrorPeerAccessAlreadyEnabled);
  } else {
    EXPECT(cudaDeviceEnablePeerAccess(0, 0) == cudaErrorPeerAccessUnsupported);
  }
  EXPECT(cudaSetDevice(2) == cudaErrorInvalidDevice && cudaGetLastError() == cudaErrorInvalidDevice);

  EXPECT(cudaDeviceReset() == cudaSuccess && current() == 1);
  setGain(3);
  EXPECT(gain(allocate()) == 3);
  EXPECT(cudaSetDevice(0) == cudaSuccess && gain(First) == 1);
  EXPECT(cudaGetLastError() == cudaSuccess);
}
