//===- Presumptions.h - What unseen callers are taken to own ----*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_PRESUMPTIONS_H
#define CUDATIDY_ENGINE_PRESUMPTIONS_H

#include "Engine/DeviceMemory.h"

namespace cudatidy::analysis {

/// A local run has seen no set-up. So a value from its callers becomes a buffer
/// or an event where it is first used as one.
class Presumptions {
public:
  Presumptions(RunState &Run, Heap &Mem, DeviceMemory &Device)
      : Run(Run), Mem(Mem), Device(Device) {}

  /// The pointer to use in place of one that the device is given.
  Value onDevice(const Value &Pointer, const Step *At);
  /// The arguments to use in place of the call's.
  llvm::SmallVector<Value> argumentsOf(const CudaCall &Call);

private:
  /// The pointer to an object of its own, if the value is the callers'.
  std::optional<Value> objectFor(const Value &V);
  Value onHost(const CudaCall &Call, api::Role End);

  RunState &Run;
  Heap &Mem;
  DeviceMemory &Device;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_PRESUMPTIONS_H
