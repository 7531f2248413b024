//===- Branches.cpp - Where paths part and meet ---------------------------===//

#include "Engine/Branches.h"

namespace cudatidy::analysis {

/// Names the tests that a path has passed since Start.
static uint64_t turnsSince(const Path *On, const Path *Start) {
  uint64_t Turns = 0;
  for (; On != Start; On = On->Before)
    Turns = hashOf(Turns, On->Condition, On->Holds);
  return Turns;
}

Value Branches::fork(const Value &Condition, llvm::function_ref<Value()> Then,
                     llvm::function_ref<Value()> Else) {
  State &Now = Run.Now;
  Place Test = Run.Values.Here;
  State Other = Now;
  Now.On = Run.make(assume(Other.On, Condition, true));
  Value First = Then();
  std::swap(Now, Other);
  Turns.catchUp(Now);
  Now.On = Run.make(assume(Now.On, Condition, false));
  Value Second = Else();
  std::swap(Now, Other);
  Run.Values.Here = Test;
  return merge(Now, std::move(Other), First, Second);
}

void Branches::perhaps(llvm::function_ref<void()> Body) {
  fork(
      Run.Values.fresh(), [&] { return Body(), Value(); },
      [] { return Value(); });
}

Value Branches::merge(State &Into, State Other, const Value &Mine,
                      const Value &Theirs) {
  Turns.catchUp(Into);
  if (Other.Dead)
    return Mine;
  Turns.catchUp(Other);
  if (Into.Dead) {
    Into = std::move(Other);
    return Theirs;
  }

  const Path *Start = commonStart(Into.On, Other.On);
  uint64_t Cause =
      hashOf(turnsSince(Into.On, Start), turnsSince(Other.On, Start));
  auto Join = [&](const Value &A, const Value &B) {
    Value Either = Mem.join(A, B, Cause);
    // After `if (!Ready) Ready = true;` it is true on both sides.
    if (Either.Is == Value::Unknown && decide(Into.On, A) == true &&
        decide(Other.On, B) == true)
      Either.Traits |= Value::NonZero;
    return Either;
  };
  Mem.merge(Into.Objects, Other.Objects, Join);
  Value Result = Join(Mine, Theirs);
  Into.Current = Devices.join(Into, Other, Cause);
  Into.Locks = Sync.joinLocks(Into.Locks, Other.Locks);
  Into.On = Start;
  return Result;
}

} // namespace cudatidy::analysis
