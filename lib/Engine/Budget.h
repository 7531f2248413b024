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
      : Limits(Limits), Log(Log), Granted(Limits.Steps) {}

  void grant(uint64_t More) {
    Granted = std::min(Granted + More, Limits.MostSteps);
  }
  uint64_t granted() const { return Granted; }
  void spend(uint64_t Count = 1) { Steps += Count; }
  /// Takes steps that are bounded in another way off the run's account.
  void refund(uint64_t Count) { Refunded += Count; }
  uint64_t total() const { return Steps; }
  /// The steps of the running thread, in any order of turns.
  uint64_t spent() const { return Steps - Stack.OfOthers; }
  uint64_t refunded() const { return Refunded - Stack.RefundedToOthers; }
  /// The share of Full that corresponds to what is left of the run's steps and
  /// events.
  uint64_t scaled(uint64_t Full) const;

  /// The bound that the run has reached, if any.
  Doubt exhaustion() const;
  bool isExhausted() const { return static_cast<bool>(exhaustion()); }
  /// Whether there are no steps left even for destructors and closures.
  bool isOverdrawn() const { return charged() >= 3 * Granted; }
  /// Whether there are none left to finish the open functions.
  bool mustStop() const {
    return charged() > (2 * Granted) + Limits.StepsToFinish;
  }
  bool hasThreadsFor(uint64_t Count) const {
    return Log.Threads.size() + Count <=
           std::min(Limits.LiveThreads + ThreadsEnded, Limits.Threads);
  }
  bool isTooDeep() const { return Stack.Nesting >= Limits.Nesting; }

  /// Why a call may not be followed, if so. Allowance is the steps that it may
  /// take, or nothing if it is to be followed to its end.
  Doubt refuseCall(const Routine &R, const Step *At,
                   std::optional<uint64_t> Allowance) const;
  /// Runs a call that was not refused, under its allowance.
  void follow(std::optional<uint64_t> Allowance,
              llvm::function_ref<void()> Call);
  /// Whether the run or the open call has used up its steps.
  bool isShortOfTime() const {
    return isExhausted() || spent() > Stack.Deadline;
  }
  /// Runs Wait, in which other threads spend steps that are not this one's.
  void whilePaused(llvm::function_ref<void()> Wait);
  void endThread() { ++ThreadsEnded; }
  /// Tells that a new thread begins to run.
  void startThread() {
    Stack = {.OfOthers = Steps, .RefundedToOthers = Refunded};
  }

  /// What is open in the running thread.
  struct OpenCode {
    unsigned Nesting = 0;
    unsigned Loops = 0;
    /// The iterations that those loops have finished, together.
    unsigned Repetitions = 0;
    /// The step at which the innermost call with an allowance has used it up.
    uint64_t Deadline = UINT64_MAX;
    /// One of the calls is to end the program. It is likely on an error path,
    /// so other threads had better not see what it writes.
    bool Exits = false;
    uint64_t OfOthers = 0, RefundedToOthers = 0;
  } Stack;

private:
  uint64_t charged() const { return Steps - Refunded; }
  uint64_t deadlineFor(std::optional<uint64_t> Allowance) const {
    return Allowance ? std::min(Stack.Deadline, spent() + *Allowance)
                     : UINT64_MAX;
  }

  const Bounds &Limits;
  const Trace &Log;
  uint64_t ThreadsEnded = 0;
  uint64_t Steps = 0;
  uint64_t Refunded = 0;
  /// Repetition ends when this is spent, and all calls at twice as much.
  uint64_t Granted;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_BUDGET_H
