//===- Calls.h - Finds and enters the target of a call ----------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_CALLS_H
#define CUDATIDY_ENGINE_CALLS_H

#include "Engine/Parts.h"

namespace cudatidy::analysis {

/// Direct, virtual and indirect calls, and closures.
class Calls {
public:
  /// Runs a block of a function in a new frame, which starts with these
  /// registers.
  using Enter = std::function<Value(const Routine &, facts::Reg Block,
                                    std::vector<Value> Regs, const CallSite &)>;

  Calls(Parts &M, Enter Run) : M(M), RunBlock(std::move(Run)) {}

  Value call(const Value &Callee, CallSite Site);
  Value callRoutine(const Routine &R, const CallSite &Site);

  /// A callable that runs a block with a copy of its frame's registers.
  Value makeClosure(const Routine &R, facts::Reg Body,
                    const std::vector<Value> &Regs);
  /// What an object of this class holds in the place of its virtual table.
  Value classMarker(const Module &Unit, uint32_t Class, int64_t Offset);
  /// See Op::CastClass.
  Value castClass(const Value &Object, uint32_t Signature);
  /// Whether a virtual call on the object may run this function. Nothing if the
  /// object's class is not known.
  std::optional<bool> hasOverrider(const Value &Object, const Routine &R);

private:
  struct Closure {
    const Routine *Code;
    facts::Reg Body;
    std::vector<Value> Regs;
  };

  /// Runs the alternatives from number From on, each on a path of its own.
  Value forEachAlternative(const Value &Choice, size_t From,
                           llvm::function_ref<Value(const Value &)> Run);
  /// For a pointer whose value was lost in a whole program: a choice of the
  /// functions of its type whose address is taken.
  std::optional<Value> candidatesFor(const Value &Callee, const CallSite &Site);
  const facts::Override *overrideIn(const Value &Marker,
                                    const Routine &Method) const;
  Value dispatch(const Routine &Method, CallSite Site);
  /// Keeps the handlers that a library function is given, or calls each once.
  void dispatchEvents(const Routine &Library, const CallSite &Site);

  Parts &M;
  Enter RunBlock;
  llvm::SmallSetVector<const Routine *, 4> Handlers;
  std::deque<Closure> Closures;
  std::vector<std::pair<const Module *, uint32_t>> Classes;
};

inline Value functionValue(const Routine &R) {
  return {.Is = Value::Function, .Ref = R.Index};
}

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_CALLS_H
