// The parts of the authors' utility library that the programs use.
#pragma once
#include <cstdlib>

inline int iDivUp(int a, int b) { return (a + b - 1) / b; }

inline void gpuErrchk(cudaError_t status) {
  if (status != cudaSuccess)
    exit(status);
}
