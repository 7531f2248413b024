//===- Budget.cpp - Keeps a run within its bounds -------------------------===//

#include "Engine/Budget.h"

namespace cudatidy::analysis {

Doubt Budget::exhaustion() const {
  DoubtKind Kind = DoubtKind::None;
  if (Steps > MaxSteps)
    Kind = DoubtKind::StepLimit;
  else if (Log.Events.size() > Limits.Events)
    Kind = DoubtKind::EventLimit;
  else if (!hasThreadsFor(1))
    Kind = DoubtKind::ThreadLimit;
  return {Kind, Log.Root ? Log.Root->where() : 0, Log.Root};
}

Doubt Budget::refuseCall(const Routine &R, const Step *At,
                         std::optional<uint64_t> Allowance) const {
  uint64_t Open = 0;
  for (const Step *Up = At; Up; Up = Up->Caller)
    Open += Up->In == &R;
  if (isTooDeep() || Open >= Limits.Recursion)
    return {DoubtKind::DepthLimit, placeOf(At), &R};
  if (Doubt Reached = exhaustion())
    return Reached;
  // A function that would run out after a quarter of its code is not begun.
  if (Steps + (R.Facts.Code.size() / 4) > deadlineFor(Allowance))
    return {DoubtKind::CallLimit, placeOf(At), &R};
  return {};
}

void Budget::follow(std::optional<uint64_t> Allowance,
                    llvm::function_ref<void()> Call) {
  uint64_t Start = Steps;
  uint64_t Outer = Stack.Deadline;
  uint64_t Due = Stack.Deadline = deadlineFor(Allowance);
  Call();
  // The caller does not pay for the calls that had no allowance.
  uint64_t Free = Allowance ? Stack.Deadline - Due : Steps - Start;
  Stack.Deadline = llvm::SaturatingAdd(Outer, Free);
}

uint64_t Budget::iterationsAllowed(uint64_t Taken, unsigned Undecided) const {
  if (isShortOfTime())
    return 0;
  if (Taken > MaxSteps / 8)
    return 1;
  if (Undecided >= Limits.UndecidedIterations || Taken > Limits.StepsInLoop)
    return 2;
  return std::max(Limits.Iterations >> std::min(Stack.Loops, 4U),
                  Limits.NestedIterations);
}

void Budget::whilePaused(llvm::function_ref<void()> Wait) {
  uint64_t Start = Steps;
  OpenCode Own = std::exchange(Stack, {});
  Wait();
  Stack = Own;
  Stack.Deadline = llvm::SaturatingAdd(Own.Deadline, Steps - Start);
}

} // namespace cudatidy::analysis
