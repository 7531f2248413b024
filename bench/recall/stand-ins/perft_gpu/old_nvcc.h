// Stands in for an old nvcc: cudaDeviceSynchronize in device code, and names
// that templates use early.
#pragma once
#ifdef __CUDACC__
#include <cuda_runtime.h>
extern "C" __device__ cudaError_t cudaDeviceSynchronize(void);
#include "moderngpu-master/include/device/ctamerge.cuh"
#endif
