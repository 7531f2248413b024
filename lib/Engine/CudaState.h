//===- CudaState.h - What a CUDA call does ----------------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_CUDASTATE_H
#define CUDATIDY_ENGINE_CUDASTATE_H

#include "Engine/Launcher.h"
#include "Engine/ThreadModel.h"

namespace cudatidy::analysis {

/// Hands each CUDA call to the part that owns what it changes.
class CudaState {
public:
  CudaState(RunState &Run, Budget &Cost, Heap &Mem, Recorder &Out,
            SyncModel &Sync, Branches &Paths, Contexts &Devices,
            ThreadModel &Threads, Observer &Watch)
      : Run(Run), Mem(Mem), Out(Out), Sync(Sync), Devices(Devices),
        Threads(Threads), Watch(Watch), Queues(Run, Mem, Out),
        Device(Run, Mem, Out, Sync, Devices, Queues),
        Kernels(Run, Cost, Mem, Out, Sync, Paths, Devices, Queues, Device,
                Watch) {}

  /// Runs a function that has a row in the API table, and gives its status.
  Value call(const CudaCall &Call);
  Launcher &launcher() { return Kernels; }

private:
  Value wait(const CudaCall &Call, Event::Kind Kind);
  Value status();

  RunState &Run;
  Heap &Mem;
  Recorder &Out;
  SyncModel &Sync;
  Contexts &Devices;
  ThreadModel &Threads;
  Observer &Watch;
  Streams Queues;
  DeviceMemory Device;
  Launcher Kernels;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_CUDASTATE_H
