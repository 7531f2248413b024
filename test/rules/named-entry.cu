// Under --confidence=likely, the threads that call a function which
// --assume-concurrent names share its object, even if no set-up is in sight.
//
// DEFINE: %{run} = %cuda-tidy %s --assume-concurrent=filterFrame --confidence=likely -- -std=c++17
// RUN: %exits 1 %{run} -DFAULT | %verify
// RUN: %{run}

#include <cuda.h>
#include <cufft.h>
#include <mutex>

struct Filter {
  std::mutex Lock;
  CUfunction Pad;
  CUstream Stream;
  cufftHandle Forward, Back;
  CUdeviceptr Staging;
  cufftReal *Pixels;
  cufftComplex *Spectrum;
};

// CHECK: warning: {{.*}}[cuda-thread-shared-pointer]
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: the threads that call this function are taken to share its object
void filterFrame(void **Instance, void **Arguments, const void *Frame) {
  auto *Own = static_cast<Filter *>(*Instance);
  for (int Plane = 0; Plane < 3; ++Plane) {
#ifndef FAULT
    std::lock_guard Guard(Own->Lock);
#endif
    cuMemcpyHtoDAsync(Own->Staging, Frame, 128, Own->Stream);
    // This kernel may fill Pixels, so no plane depends on the one before.
    cuLaunchKernel(Own->Pad, 1, 1, 1, 32, 1, 1, 0, Own->Stream, Arguments, nullptr);
    cufftExecR2C(Own->Forward, Own->Pixels, Own->Spectrum);
    cufftExecC2R(Own->Back, Own->Spectrum, Own->Pixels);
    cuMemcpyDtoHAsync(Arguments[0], Own->Staging, 128, Own->Stream);
    cuCtxSynchronize();
  }
}
