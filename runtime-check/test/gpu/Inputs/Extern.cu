// Values.cu defines it, which takes -rdc=true to matter.
#include "Scenario.cuh"

extern __device__ int Level;

SCENARIO(writeExtern, "cuda-symbol-instance") {
  const int One = 1;
  cudaMemcpyToSymbol(Level, &One, sizeof One);
}
