//===- Budget.h - Keeps a run within its bounds -----------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_BUDGET_H
#define CUDATIDY_ENGINE_BUDGET_H

#include "Engine/RunConfig.h"
#include "Trace/Trace.h"

namespace cudatidy::analysis {

/// Counts what a run spends. Each refusal comes as a doubt. A run that has used
/// up its budget follows no more calls, but finishes those that are open.
class Budget {
public:
  Budget(const Bounds &Limits, const Trace &Log)
      : Limits(Limits), Log(Log), MaxSteps(Limits.Steps) {}

  /// Grants more steps than Bounds::Steps.
  void allow(uint64_t Total) { MaxSteps = Total; }
  void spend(uint64_t Count = 1) { Steps += Count; }
  /// Events are paid for in steps, so that the calls share them in the same
  /// way.
  void spendEvent() { Steps += MaxSteps / Limits.Events; }
  uint64_t spent() const { return Steps; }

  /// The bound that the run has reached, if any.
  Doubt exhaustion() const;
  bool isExhausted() const { return static_cast<bool>(exhaustion()); }
  /// Whether there are no steps left even for destructors and closures.
  bool isOverdrawn() const { return Steps >= 2 * MaxSteps; }
  /// Whether there are none left to finish the open functions.
  bool mustStop() const { return Steps > MaxSteps + Limits.StepsToFinish; }
  bool hasThreadsFor(uint64_t Count) const {
    return Log.Threads.size() + Count <= Limits.Threads;
  }
  bool isTooDeep() const { return Stack.Nesting >= Limits.Nesting; }

  /// Why a call may not be followed, if so. Allowance is the steps that it may
  /// take, or nothing if it is to be followed to its end.
  Doubt refuseCall(const Routine &R, const Step *At,
                   std::optional<uint64_t> Allowance) const;
  /// Runs a call that was not refused, under its allowance. Up to half of the
  /// caller's steps are held back from it, if the caller needs a Reserve. Gives
  /// whether the call had all the steps that it needed.
  bool follow(std::optional<uint64_t> Allowance, uint64_t Reserve,
              llvm::function_ref<void()> Call);

  /// Whether the run or the open call has used up its steps.
  bool isShortOfTime() const {
    return isExhausted() || Steps > std::min(Stack.Deadline, Stack.ShareEnd);
  }
  /// Why it is.
  Doubt shortage(Place Where, const Routine &In) const;
  /// How many iterations a loop may run one by one, given the steps that it has
  /// taken and how many of its tests were undecided.
  uint64_t iterationsAllowed(uint64_t Taken, unsigned Undecided) const;

  /// Runs Wait, in which other threads spend steps that are not this one's.
  void whilePaused(llvm::function_ref<void()> Wait);

  /// What is open in the running thread.
  struct OpenCode {
    unsigned Nesting = 0;
    unsigned Loops = 0;
    /// The step at which the innermost call with an allowance has used it up.
    uint64_t Deadline = UINT64_MAX;
    /// The step from which the rest of the run is its callers' share.
    uint64_t ShareEnd = UINT64_MAX;
  } Stack;

private:
  uint64_t deadlineFor(std::optional<uint64_t> Allowance) const {
    return Allowance ? std::min(Stack.Deadline, Steps + *Allowance)
                     : UINT64_MAX;
  }

  const Bounds &Limits;
  const Trace &Log;
  uint64_t Steps = 0;
  uint64_t MaxSteps;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_BUDGET_H
