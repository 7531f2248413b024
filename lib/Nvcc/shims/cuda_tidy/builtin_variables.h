//===- builtin_variables.h - threadIdx and its kin, with nvcc's types -----===//
//
// Clang gives these variables types of its own, which breaks code that
// redeclares them, takes their address or passes them to a template.
//
//===----------------------------------------------------------------------===//

// Clang's guard, so that this header replaces Clang's.
#ifndef __CUDA_BUILTIN_VARS_H
#define __CUDA_BUILTIN_VARS_H

struct uint3;
struct dim3;

extern "C" {
extern const __attribute__((device)) uint3 threadIdx, blockIdx;
extern const __attribute__((device)) dim3 blockDim, gridDim;
__attribute__((device)) const int warpSize = 32;
}

// Clang's wrapper defines these conversions whether they are used or not.
#define __CUDA_TIDY_UNUSED_TYPE(Name)                                          \
  struct __cuda_builtin_##Name##_t {                                           \
    unsigned x, y, z;                                                          \
    __attribute__((device)) operator dim3() const;                             \
    __attribute__((device)) operator uint3() const;                            \
  }
__CUDA_TIDY_UNUSED_TYPE(threadIdx);
__CUDA_TIDY_UNUSED_TYPE(blockIdx);
__CUDA_TIDY_UNUSED_TYPE(blockDim);
__CUDA_TIDY_UNUSED_TYPE(gridDim);
#undef __CUDA_TIDY_UNUSED_TYPE

#endif // __CUDA_BUILTIN_VARS_H
