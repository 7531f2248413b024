// Stands in for the cuFINUFFT library.
#pragma once
#include <cuComplex.h>
#include <stdint.h>
struct cufinufft_opts {
  int gpu_device_id;
};
#define STAND_IN_NUFFT(prefix, Real, Complex)                                  \
  typedef struct prefix##_plan_s *prefix##_plan;                               \
  int prefix##_makeplan(int, int, const int64_t *, int, int, Real,             \
                        prefix##_plan *, cufinufft_opts *);                    \
  int prefix##_setpts(prefix##_plan, int, Real *, Real *, Real *, int, Real *, \
                      Real *, Real *);                                         \
  int prefix##_execute(prefix##_plan, Complex *, Complex *);                   \
  int prefix##_destroy(prefix##_plan);
extern "C" {
void cufinufft_default_opts(cufinufft_opts *);
STAND_IN_NUFFT(cufinufft, double, cuDoubleComplex)
STAND_IN_NUFFT(cufinufftf, float, cuFloatComplex)
}
