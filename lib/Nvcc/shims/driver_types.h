// The toolkit's header, with the fields of cudaDeviceProp that CUDA 13 removed.
// They are slipped in behind a field whose name the header uses only once.
#if __has_include(<cccl/cuda/version>) && !defined(__CUDA_TIDY_NO_REMOVED_API__)
#define luidDeviceNodeMask                                                     \
  luidDeviceNodeMask;                                                          \
  int clockRate, computeMode, cooperativeMultiDeviceLaunch, deviceOverlap,     \
      kernelExecTimeoutEnabled, maxTexture1DLinear, memoryClockRate,           \
      singleToDoublePrecisionPerfRatio
#endif
#include_next <driver_types.h>
#undef luidDeviceNodeMask
