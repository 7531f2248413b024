// Stands in for the SCOPE framework's error, clean-up and device helpers.
#pragma once
#include <benchmark/benchmark.h>
#include <cuda_runtime.h>
#include <string>

#define PRINT_IF_ERROR(call) ((call) != cudaSuccess)

template <class Action> struct AtScopeEnd {
  ~AtScopeEnd() { action(); }
  Action action;
};
template <class Action> AtScopeEnd(Action) -> AtScopeEnd<Action>;
#define GUARD_PASTE(line) guard##line
#define GUARD_AT(line) GUARD_PASTE(line)
#define defer(call)                                                            \
  AtScopeEnd GUARD_AT(__LINE__) {                                              \
    [&] { call; }                                                              \
  }

namespace utils {
inline cudaError_t cuda_reset_device(int device) {
  cudaError_t status = cudaSetDevice(device);
  return status == cudaSuccess ? cudaDeviceReset() : status;
}
} // namespace utils
