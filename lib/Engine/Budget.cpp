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

Doubt Budget::shortage(Place Where, const Routine &In) const {
  bool MostlyEvents =
      2 * Log.Events.size() * (MaxSteps / Limits.Events) > Steps;
  if (Steps > Stack.ShareEnd)
    return {MostlyEvents ? DoubtKind::EventLimit : DoubtKind::StepLimit, Where,
            Log.Root};
  return exhaustion().orElse({DoubtKind::CallLimit, Where, &In});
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
  // A short function is still followed: it may be the one that selects a
  // device.
  constexpr uint32_t Short = 500;
  if (Steps > Stack.ShareEnd && R.Weight > Short)
    return shortage(placeOf(At), R);
  // A function that would run out after a quarter of its code is not begun.
  if (Steps + (R.Facts.Code.size() / 4) > deadlineFor(Allowance))
    return {DoubtKind::CallLimit, placeOf(At), &R};
  return {};
}

bool Budget::follow(std::optional<uint64_t> Allowance, uint64_t Reserve,
                    llvm::function_ref<void()> Call) {
  uint64_t Start = Steps;
  uint64_t Outer = Stack.Deadline;
  uint64_t Due = Stack.Deadline = deadlineFor(Allowance);
  // A callee overruns its share while it finishes, and the last tenth covers
  // that.
  uint64_t End = std::min(Stack.ShareEnd, MaxSteps - (MaxSteps / 10));
  uint64_t Left = End > Steps ? End - Steps : 0;
  // A weight is only an estimate, so any caller keeps a part of what is left.
  uint64_t Held =
      Reserve == 0 ? 0 : std::clamp(4 * Reserve, Left / 32, Left / 2);
  Stack.ShareEnd = End - Held;
  Call();
  bool Finished = !isExhausted() && Steps <= Stack.ShareEnd;
  Stack.ShareEnd = std::max(Stack.ShareEnd, Held == 0 ? 0 : Steps) + Held;
  // The caller does not pay for the calls that had no allowance.
  uint64_t Free = Allowance ? Stack.Deadline - Due : Steps - Start;
  Stack.Deadline = llvm::SaturatingAdd(Outer, Free);
  return Finished;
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
  // Threads that run together share the steps that are left.
  Stack.ShareEnd = llvm::SaturatingAdd(Own.ShareEnd, (Steps - Start) / 2);
}

} // namespace cudatidy::analysis
