//===- Streams.h - Streams, events and capture ------------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_STREAMS_H
#define CUDATIDY_ENGINE_STREAMS_H

#include "Engine/CudaCall.h"
#include "Engine/Recorder.h"

namespace cudatidy::analysis {

class Streams {
public:
  Streams(RunState &Run, Heap &Mem, Recorder &Out)
      : Run(Run), Mem(Mem), Out(Out), Capture(Run) {}

  /// The stream that a handle names in this call. With no handle, the default.
  Stream resolve(const CudaCall &Call, const Value &Handle);
  /// Records an event on the call's stream.
  EventId enqueue(const CudaCall &Call, Event::Kind Kind,
                  const Doubt &Assumed = {});

  void create(const CudaCall &Call);
  void setCapturing(const CudaCall &Call, bool On);
  /// Set while the thread's work goes into a graph, and not to the device.
  const Doubt &capture() { return *Capture; }

private:
  RunState &Run;
  Heap &Mem;
  Recorder &Out;
  llvm::DenseMap<ObjectId, Stream> ByHandle;
  PerThread<Doubt> Capture;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_STREAMS_H
