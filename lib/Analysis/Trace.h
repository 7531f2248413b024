//===- Trace.h - What a simulated run did -----------------------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_TRACE_H
#define CUDATIDY_ANALYSIS_TRACE_H

#include "Analysis/Path.h"
#include "llvm/ADT/DenseSet.h"

namespace cudatidy::analysis {

/// An index into Trace::Events. 0 is no event.
using EventId = uint32_t;
using ThreadId = uint32_t;

enum class Answer : uint8_t { No, Maybe, Yes };

/// A place, and the calls that led to it.
struct Step {
  Place Where = 0;
  const Routine *In = nullptr;
  const Step *Caller = nullptr;
};

/// A place in an array of numbers.
struct Element {
  ObjectId Array = 0;
  int64_t Offset = 0;
};

/// A thread's current context.
struct Context {
  enum Source : uint8_t {
    /// A new thread's device 0.
    Default,
    /// Whatever an unseen caller had.
    Inherited,
    Chosen,
    /// The analysis lost track.
    Lost,
  };
  Source From = Default;
  Value Device = Value::integer(0);
  /// The object of a context from cuCtxCreate, or 0 for the device's primary.
  ObjectId Created = 0;
  const Step *ChosenAt = nullptr;
  /// The runtime API binds a context by itself, and the driver API does not.
  bool Bound = false;
  /// What cuCtxPopCurrent goes back to.
  const Context *Below = nullptr;
  /// Where an unknown device's number was read from, if from an array.
  Element Listed;
  const Path *ChosenOn = nullptr;
  /// If track was lost at a branch: a device other than 0 that one side chose.
  const Context *Perhaps = nullptr;
};

/// A device that the program chooses at run time counts as other than that of
/// a thread which never chose, and than its neighbours in a list of devices,
/// unless a test on the path has found them equal.
Answer isSameContext(const Context &A, const Context &B,
                     const Path *On = nullptr);

struct Stream {
  enum Kind : uint8_t {
    Legacy,
    PerThread,
    Blocking,
    NonBlocking,
    /// One that a library's caller passed.
    Callers,
    Unknown,
  };
  Kind Is = Unknown;
  uint64_t Id = 0;
  const Step *CreatedAt = nullptr;
};

/// Whether work on one stream may wait for earlier work on the other.
bool mayBeOrdered(const Stream &A, const Stream &B);

/// A lock that a thread holds, and those that it took before.
struct Held {
  Value Mutex;
  llvm::StringRef Name;
  bool Shared = false;
  EventId TakenAt = 0;
  const Held *Before = nullptr;
};

/// Whether two threads that hold these may keep each other out.
bool mayExclude(const Held &A, const Held &B);

struct Event {
  enum Kind : uint8_t {
    /// Only orders threads.
    Order,
    Lock,
    Unlock,
    /// A kernel, copy or memset enters a stream.
    Work,
    Record,
    StreamWait,
    SyncStream,
    SyncEvent,
    SyncDevice,
    /// Other is set if the memory is not the current context's alone.
    Allocate,
    Free,
    /// Context Other is reset or destroyed.
    Reset,
    /// The current context may now touch context Other.
    EnablePeer,
    /// Code that was not followed, with these Effects.
    Unseen,
  };
  Kind Is = Order;
  /// The host goes on only when the work is done.
  bool HostWaits = false;
  uint16_t Effects = 0;
  ThreadId Thread = 0;
  /// For Unlock, the Lock.
  EventId Pairs = 0;
  /// For Unseen, the function if it has a body.
  const Routine *Skipped = nullptr;
  const Step *At = nullptr;
  const Path *On = nullptr;
  const Context *Under = nullptr;
  const Context *Other = nullptr;
  const Held *Locks = nullptr;
  Stream Queue;
  /// The CUDA event.
  Value Handle;
  /// The API function or the kernel.
  llvm::StringRef Name;
  /// The events of other threads that come before it.
  llvm::SmallVector<EventId, 1> After;

  /// Whether a finding may rest on it.
  bool isEvidence() const { return !On || !On->Generic; }
};

/// Size bytes at Index + Offset, where Index names an unknown number or is 0.
struct Extent {
  uint64_t Index = 0;
  int64_t Offset = 0;
  /// 0 if only the first byte is certain.
  int64_t Size = 0;
  /// A kernel chooses the part.
  bool Anywhere = false;
};

Extent extentOf(const Value &Start, const Value &Bytes);
Answer overlap(const Extent &A, const Extent &B);

/// What an event does to a symbol or an allocation.
struct Access {
  enum Agent : uint8_t { Copy, Kernel, Library, Host };
  EventId When = 0;
  Agent By = Copy;
  /// A set of facts::Access; empty if the memory is only handed over.
  uint8_t How = 0;
  /// It goes through the driver API.
  bool Driver = false;
  /// The pointer is one member of a kernel's argument.
  bool InStruct = false;
  /// One of the two is set.
  const Variable *Symbol = nullptr;
  EventId Allocation = 0;
  /// The context of the instance, for a symbol.
  const Context *Instance = nullptr;
  Extent Part;
  /// Equal for two writes of the same bytes, or two launches that are alike.
  uint64_t Fingerprint = 0;
  /// The call in the function that named the symbol, which may be a wrapper's.
  const Step *NamedBy = nullptr;
  /// Where device code makes it.
  Place InKernel = 0;
  /// The pointer, as written.
  llvm::StringRef Text;
};

struct ThreadRecord {
  /// The event that started it, or 0 for the run's first thread.
  EventId StartedBy = 0;
  /// The function that a library's unseen caller runs on it.
  const Routine *Entry = nullptr;
};

/// The events are in an order in which they can happen.
struct Trace {
  std::vector<Event> Events{1};
  std::vector<Access> Accesses;
  std::vector<ThreadRecord> Threads;
  llvm::DenseSet<const Routine *> Followed;
  /// The run began at main, so nothing came before it.
  bool FromMain = false;

  const Event &of(const Access &A) const { return Events[A.When]; }
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_TRACE_H
