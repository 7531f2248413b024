// Two threads plan and run FFTs, while a third loads and unloads a module.

#include <atomic>
#include <cstdio>
#include <cuda.h>
#include <cufft.h>
#include <thread>

constexpr char Ptx[] = ".version 7.0\n.target sm_75\n.address_size 64\n"
                       ".visible .entry nothing() { ret; }";

static std::atomic<int> Planners = 2;
static std::atomic<int> Failures = 0;

static void expect(bool Holds) { Failures += Holds ? 0 : 1; }

static void transform(int Factor) {
  constexpr int Sizes = 8;
  cufftComplex *Data = nullptr;
  cudaMalloc(&Data, (Factor << Sizes) * sizeof *Data);
  for (int Size = Factor; Size <= Factor << Sizes; Size *= 2) {
    const cufftComplex One{1, 0};
    cufftComplex Last{};
    cudaMemset(Data, 0, Size * sizeof *Data);
    cudaMemcpy(Data, &One, sizeof One, cudaMemcpyHostToDevice);
    cufftHandle Plan = 0;
    expect(cufftPlan1d(&Plan, Size, CUFFT_C2C, 1) == CUFFT_SUCCESS);
    expect(cufftExecC2C(Plan, Data, Data, CUFFT_FORWARD) == CUFFT_SUCCESS);
    cudaMemcpy(&Last, Data + Size - 1, sizeof Last, cudaMemcpyDeviceToHost);
    expect(Last.x > 0.99F && Last.x < 1.01F);
    cufftDestroy(Plan);
  }
  cudaFree(Data);
  --Planners;
}

int main() {
  cudaFree(nullptr);
  std::thread First(transform, 2);
  std::thread Second(transform, 3);
  while (Planners != 0) {
    CUmodule Module = nullptr;
    expect(cuModuleLoadData(&Module, Ptx) == CUDA_SUCCESS);
    cuModuleUnload(Module);
  }
  First.join();
  Second.join();
  std::puts(Failures == 0 ? "all right" : "wrong");
}
