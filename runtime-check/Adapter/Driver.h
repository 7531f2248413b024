//===- Driver.h - The checker's own calls to the driver ---------*- C++ -*-===//
//
// They bypass the CUDA runtime, so a failure never shows in the program's
// cudaGetLastError().
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_ADAPTER_DRIVER_H
#define CUDATIDY_RUNTIME_ADAPTER_DRIVER_H

#include <cuda.h>
#include <dlfcn.h>

namespace cudatidy::rt {

/// Finds a function in the loaded driver. One that it lacks just fails.
template <class... Parameters>
auto findInDriver(CUresult (*)(Parameters...), const char *Name) {
  CUresult (*Function)(Parameters...) = [](Parameters...) {
    return CUDA_ERROR_NOT_SUPPORTED;
  };
  if (void *Library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD))
    if (void *Found = dlsym(Library, Name))
      Function = reinterpret_cast<decltype(Function)>(Found);
  return Function;
}

} // namespace cudatidy::rt

// cuda.h makes many names macros that add a version, so they expand first.
#define DRIVER_NAME(Name) #Name
#define DRIVER(Name)                                                           \
  ([] {                                                                        \
    static const auto Function =                                               \
        cudatidy::rt::findInDriver(decltype (&(Name))(), DRIVER_NAME(Name));   \
    return Function;                                                           \
  }())

#endif // CUDATIDY_RUNTIME_ADAPTER_DRIVER_H
