//===- Sanitizer.h - What is used of the Compute Sanitizer API --*- C++ -*-===//
//
// The library is loaded at run time, and many installations of the toolkit lack
// its headers. So that every build can measure, the few declarations are here;
// test/SanitizerHeadersTest.cpp compares them with the headers.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_ADAPTER_SANITIZER_H
#define CUDATIDY_RUNTIME_ADAPTER_SANITIZER_H

#include <cstdint>
#include <cuda.h>

namespace cudatidy::rt::sanitizer {

/// Zero is success.
using Result = int;

// The domains of callbacks, and the ids in them.
enum : uint8_t {
  DriverDomain = 1,
  RuntimeDomain,
  ResourceDomain,
  LaunchDomain = 5,
  GraphDomain = 10
};
enum : uint8_t {
  ContextCreated = 3,
  ContextEnding,
  ModuleLoaded = 9,
  ModuleUnloading
};
enum : uint8_t { LaunchBegins = 1, NodeBegins = 4 };

/// The kinds of instruction that can be patched.
enum : uint8_t {
  GlobalAccess = 3,
  AsyncLoad = 14,
  BulkLoad = 30,
  BulkStore = 35,
  BulkReduction = 37
};

// The data of callbacks. The library's own structs go on after these fields.
struct CallData {
  int IsExit;
  const char *Name;
  const void *Arguments;
  const void *Status;
  const char *Symbol;
  CUcontext Context;
};

struct ContextData {
  CUcontext Context;
};

struct ModuleData {
  CUcontext Context;
  CUmodule Module;
  size_t CubinSize;
  const char *Cubin;
};

struct LaunchData {
  CUcontext Context;
  CUstream Stream;
  void *StreamHandle;
  CUmodule Module;
  CUfunction Function;
  const char *Name;
  uint32_t Dimensions[9];
  uint64_t GridId;
  void *LaunchHandle;
};

struct NodeData {
  CUgraphExec Graph;
  uint32_t LaunchId;
  CUgraphNode Node;
  CUgraphNodeType Type;
  /// For a kernel node.
  LaunchData Launch;
};

using Callback = void (*)(void *, int Domain, uint32_t Id, const void *Data);

/// The functions, each without the prefix "sanitizer".
struct Library {
  Result (*Subscribe)(void **Subscriber, Callback, void *);
  Result (*Unsubscribe)(void *Subscriber);
  Result (*EnableCallback)(uint32_t On, void *Subscriber, int Domain,
                           uint32_t Id);
  Result (*GetResultString)(Result, const char **Text);
  Result (*AddPatches)(const void *Image, CUcontext);
  Result (*PatchInstructions)(int Kind, CUmodule, const char *Patch);
  Result (*PatchModule)(CUmodule);
  Result (*UnpatchModule)(CUmodule);
  Result (*SetLaunchCallbackData)(void *Launch, CUfunction, void *Stream,
                                  const void *Data);
  Result (*Alloc)(CUcontext, void **, size_t);
  Result (*AllocHost)(CUcontext, void **, size_t);
  Result (*Memset)(void *, int, size_t, void *Stream);
  Result (*MemcpyHostToDeviceAsync)(void *, void *, size_t, void *Stream);
  Result (*StreamSynchronize)(void *Stream);
};

} // namespace cudatidy::rt::sanitizer

#endif // CUDATIDY_RUNTIME_ADAPTER_SANITIZER_H
