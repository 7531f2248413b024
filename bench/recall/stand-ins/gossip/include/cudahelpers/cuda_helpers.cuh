// Stands in for the cudahelpers submodule.
#pragma once
#include <cstdint>
#include <cstdlib>
#include <iostream>
#define CUERR                                                                  \
  {                                                                            \
    if (cudaGetLastError() != cudaSuccess)                                     \
      exit(1);                                                                 \
  }
#define SDIV(x, y) (((x) + (y) - 1) / (y))
#define TIMERSTART(label)
#define TIMERSTOP(label)
#define DEVICEQUALIFIER __device__
#define GLOBALQUALIFIER __global__
#define HOSTDEVICEQUALIFIER __host__ __device__
#define INLINEQUALIFIER inline
template <class T> __device__ T atomicAggInc(T *counter) {
  return atomicAdd(reinterpret_cast<unsigned *>(counter), 1U);
}
