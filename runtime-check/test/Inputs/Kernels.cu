#include <cstdio>

struct Links {
  int Count;
  int *Next;
};

__constant__ int Padding[5];
__constant__ int Table[8];
__constant__ Links Chain;
__constant__ char Bytes[16];
__device__ int Counter;
__device__ int Preset = 3;
__device__ volatile int Stop;
__managed__ int Managed;
namespace inner {
static __device__ int Hidden;
}
int OnHost;

static __device__ __noinline__ int pick(const int *From, int I) { return From[I]; }

__constant__ int Ping[4], Pong[4];
__constant__ float Gain;

extern "C" {
__global__ void copy(float *In, float *Out, int N) {
  const int I = blockIdx.x * blockDim.x + threadIdx.x;
  if (I < N)
    Out[I] = In[I];
}
__global__ void row(int *Out, int Row) { Out[Row * 32 + threadIdx.x] += Row; }
__global__ void constants(int *Out, int I) { *Out = Padding[1] + Table[I]; }
__global__ void bytes(int *Out, int I) { *Out = Bytes[I]; }
__global__ void globals(int *Out) {
  atomicAdd(&Counter, 1);
  *Out = Stop + Managed + Preset;
  inner::Hidden = 1;
}
__global__ void loops(int *Out, int N) {
  for (int I = 0; I < N; ++I)
    Out[I] = N;
}
__global__ void sums(float *Out, float V) { atomicAdd(Out, V); }
__global__ void chase(const Links *L) { Chain.Next[0] = L->Next[1]; }
__global__ void onlyStores(int **Out, int *Pointer) { *Out = Pointer; }
__global__ void calls(int *Out, const int *In, int I) { *Out = pick(In, I); }
__global__ void picksTable(int *Out, bool Second) {
  Out[threadIdx.x] = Second ? Pong[threadIdx.x] : Ping[threadIdx.x];
}
__global__ void picksValue(float *Out, bool UseGain, float Own) {
  Out[threadIdx.x] *= UseGain ? Gain : Own;
}
__global__ void picksMode(float *Out, int Mode, int N) {
  if (threadIdx.x >= N)
    return;
  if (Mode == 2)
    for (int I = 0; I < N; ++I)
      Out[I] *= Gain;
  else
    Out[0] = Ping[1];
}
struct alignas(64) Map {
  char Opaque[128];
};
__global__ void tensors(int Row, const __grid_constant__ Map In, const __grid_constant__ Map Out) {
#if __CUDA_ARCH__ == 900
  __shared__ alignas(128) char Tile[1024];
  const unsigned At = __cvta_generic_to_shared(Tile);
  asm volatile("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes"
               " [%0], [%1, {%2}], [%3];" ::"r"(At), "l"(&In), "r"(Row), "r"(At + 512));
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {%1}], [%2];" ::"l"(&Out),
               "r"(Row), "r"(At));
#endif
}
__global__ void branches(int *In, int *Out, int Mode) {
  if (Mode == 1) {
    for (int I = 0; I < In[0]; ++I)
      printf("%d", In[I]);
    return;
  }
  Out[threadIdx.x] = Mode;
}
}

int main() {
  cudaMemcpyToSymbol(inner::Hidden, &OnHost, sizeof OnHost);
}
