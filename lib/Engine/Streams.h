//===- Streams.h - Streams, events and library handles ----------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_STREAMS_H
#define CUDATIDY_ENGINE_STREAMS_H

#include "Engine/CudaCall.h"
#include "Engine/Recorder.h"

namespace cudatidy::analysis {

/// Knows which stream a handle names, and in which context each was made.
class Streams {
public:
  Streams(RunState &Run, Heap &Mem, Recorder &Out)
      : Run(Run), Mem(Mem), Out(Out) {}

  /// The stream that a handle names in this call. With no handle, the default.
  Stream resolve(const CudaCall &Call, const Value &Handle);
  Stream of(const CudaCall &Call) {
    return resolve(Call, Call.argument(api::Role::Stream));
  }
  /// Records an event on the call's stream.
  EventId enqueue(const CudaCall &Call, Event::Kind Kind,
                  const Doubt &Assumed = {});

  /// Whether a query is to find its stream or event busy, so that a search of a
  /// pool of streams goes on to one that has had no work yet.
  bool isPassedOver(const CudaCall &Query);

  /// Makes a handle in the current context, and stores it where the call says.
  Value create(const CudaCall &Call, HandleUse::Kind Is);
  /// cublasSetStream and its kin.
  void attach(const CudaCall &Call);
  /// cublasGetStream and its kin.
  void tellAttached(const CudaCall &Call);
  /// The stream on which a library works that is given this value: the value
  /// itself, or the one that is attached to it.
  std::optional<Stream> behind(const Value &Argument);
  Stream legacy() {
    return resolve(Value::integer(0), /*PerThreadStream=*/false);
  }

  /// Records each handle that the call is given.
  void noteUses(const CudaCall &Call);
  /// The handle must be alive; of the current context too; or is destroyed.
  enum class Need : uint8_t { Alive, Local, End };
  /// Records that an event is given the handle.
  void noteUse(EventId When, const Value &Handle, Need Wants);

  /// The same for a stream that goes with a communicator among Args, and must
  /// be of that one's device.
  void noteCommunicator(EventId When, llvm::ArrayRef<Value> Args);

private:
  bool isPresumed(const Value &Handle);
  struct Made {
    HandleUse::Kind Is = HandleUse::Stream;
    EventId By = 0;
    Stream Queue;
    bool WasQueried = false;
    /// Calls with it work on its device, whichever is current, and are given
    /// their stream.
    bool SelectsDevice = false;
  };
  /// In a local run, each handle of the callers is an object of its own.
  Value objectOf(const Value &Handle) const;
  const Made *find(const Value &Given) const;
  /// The streams in the array from which an unknown handle was picked.
  llvm::ArrayRef<Stream> candidatesFor(const Value &Handle);
  Stream resolve(const Value &Handle, bool PerThreadStream);
  Value attachedTo(const Value &Handle) {
    return Mem.namedObject(hashOf(HandleUse::Library, objectOf(Handle).Ref));
  }

  RunState &Run;
  Heap &Mem;
  Recorder &Out;
  llvm::DenseMap<ObjectId, Made> ByHandle;
  /// The stream of each event's latest record, by the hash of its handle.
  llvm::DenseMap<uint64_t, Stream> RecordedIn;
  std::deque<std::vector<Stream>> Candidates;
  /// The object whose streams are presumed: 0 for the arguments, and UINT32_MAX
  /// for all globals.
  std::optional<ObjectId> OwnerOfStreams;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_STREAMS_H
