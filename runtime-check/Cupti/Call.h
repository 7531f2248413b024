//===- Call.h - One CUDA call, as CUPTI reports it --------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CUPTI_CALL_H
#define CUDATIDY_RUNTIME_CUPTI_CALL_H

#include "Agent/Process.h"

namespace cudatidy::rt {

/// Where a function's arguments are in the struct that CUPTI passes.
struct Signature {
  struct Argument {
    uint16_t Offset = 0;
    uint16_t Size = 0;
  };

  const char *Name;
  std::array<Argument, 16> Arguments;
};

/// By the name that cuptiGetCallbackName gives.
const Signature *findSignature(std::string_view Name);

class Call;

/// How the calls of one function become events.
struct Translation {
  void (*OnEntry)(Call &) = nullptr;
  void (*OnExit)(Call &) = nullptr;
  /// OnExit wants failed calls too.
  bool Always = false;
  const Signature *Layout = nullptr;
  /// Its row in the table of the API, if it has one.
  const api::Function *Row = nullptr;
  bool PerThreadStream = false;
};

class Call : public Scope {
public:
  Call(const Translation &Function, const void *Arguments)
      : Function(Function), Arguments(static_cast<const char *>(Arguments)) {}

  /// An integer, handle or pointer by its position.
  uint64_t argument(unsigned Position) const;
  /// The same by its role, or zero if the function has none such.
  uint64_t argument(api::Role R) const;
  uint64_t lastArgument() const;
  /// What the call stored through its Out argument.
  uint64_t result() const {
    return *pointerTo<uint64_t>(argument(api::Role::Out));
  }
  bool failed() const { return Status != 0; }

  /// An event of this call, on the stream that its Stream argument names.
  Event event(EventKind Kind, uint64_t Object = 0) const;
  /// The same, on the stream with this handle.
  Event eventOn(uint64_t Stream, EventKind Kind, uint64_t Object = 0) const;
  /// Emits an event, unless its stream is only capturing a graph.
  void emitInStream(const Event &E);
  bool isCapturing(uint64_t Stream) const;

  const Translation &Function;
  uint64_t Context = 0;
  uint64_t Began = 0;
  int Status = 0;

  /// The captures in progress. While there is none, no stream need be asked.
  static inline std::atomic<int> Captures = 0;

private:
  const char *Arguments;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CUPTI_CALL_H
