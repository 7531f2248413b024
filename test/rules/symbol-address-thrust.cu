// RUN: %check-tool
// RUN: %check-plugin

#include <thrust/device_ptr.h>

__device__ int samples[4];

void wrap() {
  // CHECK: :[[@LINE+1]]:27: warning: 'thrust::device_ptr::device_ptr' is given the host address of __device__ variable 'samples'
  thrust::device_ptr<int> first(samples);
  // CHECK: :[[@LINE+1]]:11: warning: 'thrust::device_pointer_cast' is given the host address
  first = thrust::device_pointer_cast(&samples[1]);

  int *address;
  cudaGetSymbolAddress((void **)&address, samples);
  first = thrust::device_pointer_cast(address);
}
