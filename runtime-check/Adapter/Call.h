//===- Call.h - A CUDA call that becomes events -----------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_ADAPTER_CALL_H
#define CUDATIDY_RUNTIME_ADAPTER_CALL_H

#include "Adapter/ApiCall.h"
#include "Agent/Process.h"

namespace cudatidy::rt {

class Call;

/// How the calls of one function become events.
struct Translation {
  void (*OnEntry)(Call &) = nullptr;
  void (*OnExit)(Call &) = nullptr;
  /// OnExit wants failed calls too.
  bool Always = false;
  /// Its row in the table of the API, if it has one.
  const api::Function *Row = nullptr;
  bool PerThreadStream = false;
  /// For each api::Role, the position that the row gives it.
  std::array<uint8_t, 64> Positions{};
  /// Its row names a stream, an event or an executable graph.
  bool TakesHandles = false;
  /// It may wait for the device.
  bool MayEndUploads = false;
  /// It copies, sets, launches or frees.
  bool UsesMemory = false;

  void setRow(const api::Function *Found);
  /// Signature::Absent if no argument has the role.
  unsigned positionOf(api::Role R) const {
    return Positions[static_cast<size_t>(R)];
  }
};

class Call : public Scope {
public:
  Call(const Translation &Function, const ApiCall &Raw)
      : Function(Function), Raw(Raw), Context(Raw.Context),
        Status(Raw.enters() ? 0 : *Raw.Status) {}

  uint64_t argument(unsigned Position) const { return Raw.argument(Position); }
  /// An argument by its role, or zero if the function has none such.
  uint64_t argument(api::Role R) const {
    return argument(Function.positionOf(R));
  }
  uint64_t lastArgument() const { return Raw.lastArgument(); }
  /// What the call stored through its Out argument.
  uint64_t result() const {
    return *pointerTo<uint64_t>(argument(api::Role::Out));
  }
  bool failed() const { return Status != 0; }

  /// The stream that a handle means in this call, which is never zero.
  uint64_t stream(uint64_t Handle) const {
    if (Handle != 0)
      return Handle;
    return Function.PerThreadStream ? api::PerThreadStream : api::LegacyStream;
  }
  /// The one that its Stream argument means.
  uint64_t stream() const { return stream(argument(api::Role::Stream)); }
  /// An event of this call, on the stream that its Stream argument names.
  Event event(EventKind Kind, uint64_t Object = 0) const;
  /// The same, on the stream with this handle.
  Event eventOn(uint64_t Stream, EventKind Kind, uint64_t Object = 0) const;
  /// Emits an event, unless its stream is only capturing a graph.
  void emitInStream(const Event &E);
  bool isCapturing(uint64_t Stream) const;

  const Translation &Function;
  const ApiCall &Raw;
  uint64_t Context;
  int Status;
  uint64_t Began = 0;

  /// The captures in progress. While there is none, no stream need be asked.
  static inline std::atomic<int> Captures = 0;
};

/// The return address in the code that made the callback's call to the driver.
/// In a callback for the runtime, that code is the runtime function itself.
uint64_t findApiCaller(Scope &S);

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_ADAPTER_CALL_H
