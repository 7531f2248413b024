//===- Rations.h - How often a function is run again ------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_RATIONS_H
#define CUDATIDY_ENGINE_RATIONS_H

#include "Engine/Budget.h"
#include "Engine/RunState.h"

namespace cudatidy::analysis {

/// The first calls of a function are always followed. Once they have shown it
/// to be expensive, later ones are left out, the sooner the less it has to do
/// with CUDA and the less of the run's budget is left. So a run's cost follows
/// the size of the code, and a long set-up does not starve what comes after it.
class Rations {
public:
  Rations(RunState &Run, Budget &Cost) : Run(Run), Cost(Cost) {}

  /// A call that is left out, and what the earlier ones tell of it.
  struct Refusal {
    Doubt Why;
    /// What it is taken to do: a set of Effect.
    EffectSet Effects = 0;
    /// It only repeats calls that were followed from the same place, as the
    /// later iterations of a loop do.
    bool IsRepeat = false;
    /// The context that those left current, if they agree.
    const Context *Leaves = nullptr;
  };
  std::optional<Refusal> refuse(const Routine &R, const Step *At) const;
  /// Whether the function ends the program, and a further look at how it does
  /// so would show nothing.
  bool onlyAborts(const Routine &R) const;
  /// Runs a call that was not refused, and learns from it.
  void observe(const Routine &R, const Step *At,
               llvm::function_ref<void()> Call);

private:
  struct Account {
    uint64_t Calls = 0;
    uint64_t Steps = 0;
    /// The Effects that the calls have had.
    EffectSet Did = 0;
    bool MovedPointers = false;
    /// The same for the latest call.
    EffectSet DidLast = 0;
    const Context *Leaves = nullptr;
  };
  /// Whether the function has more modes than the run could finish. Each gets a
  /// run of its own.
  bool isTooWide(const Routine &R) const;
  /// Names the function with the running thread and its device, and with At
  /// also its callers.
  uint64_t keyOf(const Routine &R, const Step *At) const;
  /// Each thread has its own account for a pure computation, so that threads
  /// which compute the same bytes are seen to.
  using Payer = std::pair<const Routine *, ThreadId>;
  Payer payerOf(const Routine &R) const {
    return {R.Original, R.Effects == 0 ? Run.Running : 0};
  }
  bool isShort(const Account &All) const {
    return All.Steps <= All.Calls * Run.Config.Limits.ShortCall;
  }

  RunState &Run;
  Budget &Cost;
  llvm::DenseMap<Payer, Account> ByFunction;
  std::unordered_map<uint64_t, Account> ByKey;
  /// What stepsToFollow() has given.
  mutable llvm::DenseMap<const Routine *, uint64_t> Needs;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_RATIONS_H
