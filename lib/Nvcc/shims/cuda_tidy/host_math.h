//===- host_math.h - The math functions that nvcc adds to host code -------===//

#ifndef __CUDA_TIDY_HOST_MATH_H__
#define __CUDA_TIDY_HOST_MATH_H__

// Clang has these for device code alone, and overloads on the target.
#define __CUDA_TIDY_MIN_MAX(Result, A, B)                                      \
  __host__ Result min(A, B);                                                   \
  __host__ Result max(A, B)
#define __CUDA_TIDY_MIXED_MIN_MAX(Narrow, Wide)                                \
  __CUDA_TIDY_MIN_MAX(Narrow, Narrow, Narrow);                                 \
  __CUDA_TIDY_MIN_MAX(Wide, Narrow, Wide);                                     \
  __CUDA_TIDY_MIN_MAX(Wide, Wide, Narrow);                                     \
  __CUDA_TIDY_MIN_MAX(Wide, Wide, Wide)
__CUDA_TIDY_MIXED_MIN_MAX(int, unsigned);
__CUDA_TIDY_MIXED_MIN_MAX(long, unsigned long);
__CUDA_TIDY_MIXED_MIN_MAX(long long, unsigned long long);
__CUDA_TIDY_MIXED_MIN_MAX(float, double);
#undef __CUDA_TIDY_MIXED_MIN_MAX
#undef __CUDA_TIDY_MIN_MAX

__host__ void sincos(float, float *, float *);

__host__ unsigned umin(unsigned, unsigned);
__host__ unsigned umax(unsigned, unsigned);
__host__ long long llmin(long long, long long);
__host__ long long llmax(long long, long long);
__host__ unsigned long long ullmin(unsigned long long, unsigned long long);
__host__ unsigned long long ullmax(unsigned long long, unsigned long long);

#endif // __CUDA_TIDY_HOST_MATH_H__
