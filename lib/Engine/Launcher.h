//===- Launcher.h - What kernels and libraries touch ------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_LAUNCHER_H
#define CUDATIDY_ENGINE_LAUNCHER_H

#include "Engine/Branches.h"
#include "Engine/DeviceMemory.h"
#include "Engine/Observer.h"

namespace cudatidy::analysis {

/// Turns a launch, or a call of cuBLAS and its kin, into accesses.
class Launcher {
public:
  struct Argument {
    Value Address;
    int64_t Size;
  };

  Launcher(RunState &Run, Budget &Cost, Heap &Mem, Recorder &Out,
           SyncModel &Sync, Branches &Paths, Contexts &Devices, Streams &Queues,
           DeviceMemory &Device, Observer &Watch)
      : Run(Run), Cost(Cost), Mem(Mem), Out(Out), Sync(Sync), Paths(Paths),
        Devices(Devices), Queues(Queues), Device(Device), Watch(Watch) {}

  void launch(const CudaCall &Call, const Value &Kernel, const Value &Handle,
              llvm::ArrayRef<Argument> Args);
  /// cudaLaunchKernel and its kin, which take an array of addresses.
  void launchWithArray(const CudaCall &Call);
  void callLibrary(const Routine &Callee, llvm::ArrayRef<Value> Args,
                   const Step *At);

private:
  struct PassedPointer {
    Value Pointer;
    size_t Position;
    bool InStruct;
  };

  Snapshot snapshot(const Step *At) const {
    return {Run.P, Mem, Run.Now.On, At};
  }
  /// Collects the known pointers, and gives a hash of all the arguments.
  uint64_t readArguments(llvm::ArrayRef<Argument> Args, uint64_t Seed,
                         llvm::SmallVectorImpl<PassedPointer> &Pointers);
  void noteUnknownArguments(const Routine &Kernel,
                            llvm::ArrayRef<Argument> Args, const Step *At);
  void touchSymbols(const Routine &Kernel, EventId Id, uint64_t Fingerprint);

  RunState &Run;
  Budget &Cost;
  Heap &Mem;
  Recorder &Out;
  SyncModel &Sync;
  Branches &Paths;
  Contexts &Devices;
  Streams &Queues;
  DeviceMemory &Device;
  Observer &Watch;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_LAUNCHER_H
