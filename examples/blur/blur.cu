// This file has a deliberate fault, which the README shows.

#include "blur.h"

__constant__ float Side;

__global__ void mix(const float *In, float *Out) {
  unsigned I = threadIdx.x + 1;
  Out[I] = Side * (In[I - 1] + In[I + 1]) + (1 - 2 * Side) * In[I];
}

std::vector<float> blur(std::vector<float> Samples, float Weight) {
  size_t Count = Samples.size(), Bytes = Count * sizeof(float);
  float *In = nullptr;
  cudaMalloc(&In, 2 * Bytes);
  cudaMemcpy(In, Samples.data(), Bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(In + Count, In, Bytes, cudaMemcpyDeviceToDevice);
  cudaMemcpyToSymbol(Side, &Weight, sizeof Weight);
  mix<<<1, Count - 2>>>(In, In + Count);
  cudaMemcpy(Samples.data(), In + Count, Bytes, cudaMemcpyDeviceToHost);
  cudaFree(In);
  return Samples;
}
