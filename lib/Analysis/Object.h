//===- Object.h - What a pointer can point to -------------------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_OBJECT_H
#define CUDATIDY_ANALYSIS_OBJECT_H

#include "Analysis/Memory.h"
#include "Analysis/Trace.h"

namespace cudatidy::analysis {

struct Object {
  enum Kind : uint8_t {
    /// A local variable, or a temporary if it has no name.
    Local,
    Heap,
    Global,
    String,
    /// Made up for an unknown pointer.
    Assumed,
    /// The host's stand-in for symbol Var.
    StandIn,
    /// Symbol Var on the device, from cudaGetSymbolAddress.
    SymbolOnDevice,
    DeviceMemory,
    /// Managed or page-locked memory.
    SharedMemory,
    BlockingStream,
    NonBlockingStream,
    CudaEvent,
    CudaContext,
    /// The handle of thread number Number.
    Thread,
  };
  Kind Is = Local;
  /// For an allocation, the event that made it.
  uint32_t Number = 0;
  Place MadeAt = 0;
  llvm::StringRef Name;
  const Variable *Var = nullptr;
  const Context *Under = nullptr;
  /// What it holds until it is written. Null means nothing.
  Memory::Entry Initial;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_OBJECT_H
