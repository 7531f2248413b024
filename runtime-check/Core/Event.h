//===- Event.h - What a running program does --------------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_EVENT_H
#define CUDATIDY_RUNTIME_CORE_EVENT_H

#include "Core/Hash.h"
#include "CudaModel/Api.h"
#include <cstdint>
#include <span>
#include <string_view>

namespace cudatidy::rt {

/// Names a call stack. The core only compares these.
using SiteId = uint32_t;
inline constexpr SiteId UnknownSite = 0;
/// The site of every call in a region that the program asked to be ignored.
inline constexpr SiteId IgnoredSite = 1;

/// How work uses a range of memory.
enum class Mode : uint8_t {
  Read,
  Write,
  /// A kernel reads and writes it.
  Update,
  /// A kernel updates it with atomic operations.
  Atomic,
  /// A kernel stores a constant, so two such kernels agree in either order.
  Mark,
  /// A kernel uses it as volatile, so it is meant to change meanwhile.
  Poll,
  /// A kernel has the address, and its code does not tell what it does there.
  Unknown,
  Free,
};

inline bool reads(Mode How) {
  return How == Mode::Read || How == Mode::Update || How == Mode::Atomic;
}

inline bool writes(Mode How) {
  return How == Mode::Write || How == Mode::Update || How == Mode::Atomic ||
         How == Mode::Mark;
}

/// How the checker knows of a Touch.
enum class Basis : uint8_t {
  /// From a call's arguments, and for a kernel also from its machine code.
  Stated,
  /// The kernel recorded it while it ran.
  Measured,
  /// From the measurements of identical launches, or from a tensor map.
  Inferred,
};

/// One range of memory that a copy, a memset or a kernel uses.
struct Touch {
  uint64_t Address = 0;
  /// Zero reaches to the end of the allocation.
  uint64_t Size = 0;
  Mode How = Mode::Read;
  /// Only some part of the range is used, and which is unknown.
  bool Vague = false;
  /// The kernel loads pointers from the range and follows them.
  bool Chased = false;
  /// Vague touches with the same address and a like, non-zero key use the same
  /// part.
  uint64_t Key = 0;
  /// hashBytes() of the bytes written, or zero if they are unknown.
  uint64_t Value = 0;
  /// The range starts this far after Address, which tells the allocation.
  uint64_t Skip = 0;
  Basis From = Basis::Stated;
  /// The host address that an upload comes from, unless that is on the stack.
  uint64_t Origin = 0;

  bool operator==(const Touch &) const = default;
};

/// The comments name the fields of Event that each kind uses, besides Site.
enum class EventKind : uint8_t {
  // Host threads. Object is the address of the primitive.
  /// The first event of a thread. Site is where it was created.
  ThreadStart,
  ThreadEnd,
  /// With Flag::Shared, for reading.
  Lock,
  Unlock,
  /// A condition variable was signalled.
  Notify,
  /// What came before a Release comes before what follows a later Acquire. With
  /// Flag::Shared it is a semaphore's, which may serve as a plain lock.
  Release,
  Acquire,
  Forget,
  /// A release whose acquires cannot be seen, so that all threads get it.
  Publish,
  /// The thread slept from Began until now, and not in a polling loop.
  Sleep,

  // Contexts
  /// Context, and the device's ordinal in Object.
  CreateContext,
  DestroyContext,
  /// Context may, or may no longer, touch the memory of the context Object.
  EnablePeer,
  DisablePeer,
  /// The device with the ordinal Object may touch some memory pool.
  SharePool,

  // Streams and events: Context, Stream, and the CUDA event in Object.
  /// With Flag::NonBlocking or not.
  CreateStream,
  DestroyStream,
  SyncStream,
  SyncContext,
  /// With Flag::WholeContext, these two apply to all its streams.
  RecordEvent,
  WaitEvent,
  SyncEvent,
  DestroyEvent,
  /// The stream tells the host how far it has come, by a means that is not
  /// followed, such as a host function.
  SignalHost,
  /// The stream waits for something that is not followed.
  WaitUnseen,

  // Memory: Context, and the range in Object and Size.
  /// With Flag::Managed, Flag::Pinned, Flag::Pooled or none.
  Allocate,
  /// With Flag::Pooled, in the order of Stream.
  Free,
  /// The symbol Name has an instance here. Flag::ZeroFilled tells how it
  /// starts, as does Initial.
  DeclareSymbol,
  /// The device memory at Object now holds the host address of the symbol Name.
  EmbedStandIn,

  // Work on Stream, with Touches.
  Copy,
  Set,
  /// Name is the kernel's, and must outlive the checker. If Object is not zero,
  /// it is a ticket: a Measure event with the same one will tell what the
  /// kernel touched.
  Launch,

  /// The host's stand-in for the symbol Name was used. Object is a StandInUse.
  UseStandIn,
  /// A function was given Call.Argument as a symbol. Name is the variable or
  /// string that it points at, and Size the variable's size.
  CallWithSymbol,
  /// The launch with the ticket Object had these Touches, sorted by mode and
  /// then by address. Flag::Truncated or Flag::Skipped says that it had more.
  Measure,

  // Handles, which are in Object and belong to Context.
  CreateEvent,
  /// An executable graph. Touches has the pageable memory that it copies.
  CreateGraph,
  DestroyGraph,
  /// The function Name is about to use a handle. Size is its HandleKind.
  UseHandle,
  /// CUDA refused a pair: the event Object, or else a launch from Context, with
  /// the event Size, or else Stream.
  RefuseHandles,

  // Host memory at the address Object.
  /// The host has changed it since the last upload before the time Began.
  ChangeHostMemory,
  /// A graph that is being captured copies from or to it.
  LendHostMemory,
  /// It was freed, or has gone out of scope.
  EndHostMemory,
  /// A copy in some graph may have new addresses. Object is that graph, if it
  /// is an executable one.
  EditGraph,
  /// The graph Object, which copies pageable memory, was launched.
  ReplayGraph,

  /// The host crashed on an access to the address Object.
  CrashOnHost,
  /// The call that Name describes failed, since it got pageable memory for the
  /// device's.
  RefusePageable,
  /// The function Name ran after the runtime's teardown, and the exit handler
  /// that called it ended the process.
  AbortAfterTeardown,

  /// The device has come to a copy to the address Size, which the host may have
  /// seen by polling. Object is an event after that copy, and ends with this.
  ReachEvent,
};

enum class HandleKind : uint8_t { Stream, Event, Graph };

namespace Flag {
enum : uint32_t {
  Shared = 1U << 0,
  NonBlocking = 1U << 1,
  WholeContext = 1U << 2,
  Managed = 1U << 3,
  Pinned = 1U << 4,
  Pooled = 1U << 5,
  ZeroFilled = 1U << 6,
  /// CUDA refused the call, so it did nothing.
  Failed = 1U << 7,
  /// The call is one of those that wait unless all their memory is the
  /// device's.
  Blocking = 1U << 8,
  /// The work is a node of a graph, which may run in another context.
  InGraph = 1U << 9,
  /// A copy to memory that may be the host's.
  ToHost = 1U << 10,
  /// The symbol is in a constant bank, whose reads cannot be measured.
  Constant = 1U << 11,
  /// The launch is measured, or repeats one that was. Outside constant banks,
  /// its stated touches only tell which accesses are volatile.
  Measured = 1U << 12,
  /// The launch was left unmeasured to save time. Its stated touches of
  /// allocations take part in no race.
  Skipped = 1U << 13,
  /// The kernel has volatile accesses, so it may synchronise with another.
  Polls = 1U << 14,
  /// The memory is from a pool of some other device than the stream's.
  OtherPool = 1U << 15,
  /// The measured or inferred touches are only the launch's first ones.
  Truncated = 1U << 16,
  /// With Skipped: the launch was to take the touches of identical ones, but
  /// their measurements differed.
  Varies = 1U << 17,
  /// The launch may take its context from its stream, or the new handle has a
  /// context that is not followed.
  AnyContext = 1U << 18,
  /// With Pinned: the host has allocated the memory, and keeps it afterwards.
  Registered = 1U << 19,
  /// The event is recorded just before a host function.
  HostFunction = 1U << 20,
  /// The measured kernel touched pageable memory, which its GPU cannot use.
  Pageable = 1U << 21,
  /// cuBLAS or a like library has allocated the memory for itself.
  OfLibrary = 1U << 22,
};
} // namespace Flag

enum class StandInUse : uint8_t {
  Destination,
  Source,
  Result,
  Freed,
  KernelArgument,
  /// Host code stored to it, and now a kernel reads the device's copy.
  Assigned,
};

/// What was passed in a symbol's place.
enum class SymbolArgument : uint8_t {
  Symbol,
  String,
  AddressOfSymbol,
  PartOfSymbol,
  DevicePointer,
  /// The symbol is the copy's other end.
  Swapped,
  HostMemory,
  /// An extern declaration that was compiled without -rdc=true.
  Unlinked,
};

struct SymbolCall {
  const api::Function *Callee = nullptr;
  SymbolArgument Argument = SymbolArgument::Symbol;
  api::Direction Way = api::Direction::Default;
  uint64_t Bytes = 0;
  uint64_t Offset = 0;
  /// Kernels use the variable only in units of this many bytes or more. Zero if
  /// unknown.
  uint64_t Granule = 0;
};

/// Something that one thread did. Handles are CUDA's own values, and streams
/// may be api::LegacyStream or api::PerThreadStream. A Context of zero means
/// that the thread has none.
struct Event {
  EventKind Kind = EventKind::Publish;
  uint64_t Object = 0;
  uint64_t Size = 0;
  uint32_t Flags = 0;
  SiteId Site = UnknownSite;
  uint64_t Context = 0;
  uint64_t Stream = api::LegacyStream;
  /// Checker::now() when the call began. The default is a call that took no
  /// time.
  uint64_t Began = UINT64_MAX;
  std::string_view Name;
  std::span<const Touch> Touches;
  SymbolCall Call;
  /// A hash of the bytes that a symbol starts with, or zero if unknown.
  uint64_t Initial = 0;

  bool has(uint32_t F) const { return (Flags & F) != 0; }
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_EVENT_H
