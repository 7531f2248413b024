//===- DeviceOrder.h - The order of work on the devices ---------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_DEVICEORDER_H
#define CUDATIDY_RUNTIME_CORE_DEVICEORDER_H

#include "Core/HostOrder.h"
#include "CudaModel/StreamOrder.h"
#include <map>
#include <memory>
#include <set>

namespace cudatidy::rt {

struct Stream {
  using Type = api::StreamKind;

  Type Is = Type::Blocking;
  /// Counts the streams that the program created, for reports. It is zero for
  /// a branch of a graph.
  uint32_t Number = 0;
  /// Its place in device clocks, from its first work on.
  std::optional<uint32_t> Slot;
  /// The work that is complete before its next work starts.
  Clock After;
};

/// One life of a context. A reset ends it, even though the handle lives on.
struct Context {
  /// Counts from 1, for reports.
  uint32_t Number = 0;
  uint64_t Handle = 0;
  /// Unknown if the context was adopted.
  std::optional<uint32_t> Device;
  /// Where and by which thread it was destroyed or reset.
  std::optional<SiteId> EndedAt;
  uint32_t EndedBy = 0;
  /// Checker::now() at that time.
  uint64_t EndTime = UINT64_MAX;
  /// The numbers of the contexts whose memory its kernels may touch.
  std::set<uint32_t> Peers;

  Stream Legacy{Stream::Type::Legacy};
  std::map<uint32_t, Stream> PerThread;
  /// The work of its blocking streams, and that of all its streams.
  Clock BlockingWork;
  Clock AllWork;
  /// What all its streams have been told to wait for.
  Clock Gate;
};

/// A stream, with the context that it belongs to.
struct Queue {
  const std::shared_ptr<Context> &Owner;
  Stream &Line;
};

/// Keeps vector clocks by the rules of CudaModel/StreamOrder.h. A handle that
/// was never seen to be created is adopted; such a stream counts as blocking,
/// which orders the most.
class DeviceOrder {
public:
  const std::shared_ptr<Context> &context(uint64_t Handle);
  void createContext(uint64_t Handle, uint32_t Device);
  /// Returns the context that ended.
  std::shared_ptr<Context> destroyContext(Thread &T, const Event &E);

  Queue queue(const Thread &T, const Event &E);
  void createStream(const Event &E);
  void destroyStream(uint64_t Handle);
  void endThread(const Thread &T);

  /// Appends work, and returns its place. Q.Line.After then covers it.
  Epoch enqueue(const Thread &T, Queue Q, uint64_t Time);
  void syncStream(Thread &T, Queue Q);
  void syncContext(Thread &T, const Context &C);
  void recordEvent(const Thread &T, const Event &E);
  void waitEvent(const Thread &T, const Event &E);
  void syncEvent(Thread &T, uint64_t Handle);
  /// Counts an event's work as finished. Returns that work, unless some thread
  /// had waited for it already.
  const Clock *reachEvent(uint64_t Handle);
  void destroyEvent(uint64_t Handle) { Events.erase(Handle); }
  void waitForEverything(const Thread &T, Queue Q);

  /// The work that some thread has waited for.
  const Clock &finished() const { return Finished; }

private:
  struct Created {
    std::shared_ptr<Context> Owner;
    Stream Line;
  };

  void await(Thread &T, const Clock &Work);
  void retire(const Stream &S);

  std::unordered_map<uint64_t, std::shared_ptr<Context>> Contexts;
  std::unordered_map<uint64_t, Created> Streams;
  std::unordered_map<uint64_t, Clock> Events;
  Clock Finished;
  Slots StreamSlots;
  uint32_t ContextCount = 0;
  uint32_t StreamCount = 0;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_DEVICEORDER_H
