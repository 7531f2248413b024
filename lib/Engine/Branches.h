//===- Branches.h - Where paths part and meet -------------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_BRANCHES_H
#define CUDATIDY_ENGINE_BRANCHES_H

#include "Engine/Contexts.h"

namespace cudatidy::analysis {

/// At an undecided test the engine runs both sides and merges their states, so
/// its cost follows the size of the code and not the number of paths.
class Branches {
public:
  Branches(RunState &Run, Heap &Mem, Scheduler &Turns, SyncModel &Sync,
           Contexts &Devices)
      : Run(Run), Mem(Mem), Turns(Turns), Sync(Sync), Devices(Devices) {}

  /// Runs both on copies of the state, and merges what they leave.
  Value fork(const Value &Condition, llvm::function_ref<Value()> Then,
             llvm::function_ref<Value()> Else);
  /// Runs Body on a path that may or may not be taken.
  void perhaps(llvm::function_ref<void()> Body);
  /// Merges Other into Into, and likewise the values that the two give.
  Value merge(State &Into, State Other, const Value &Mine = {},
              const Value &Theirs = {});

private:
  RunState &Run;
  Heap &Mem;
  Scheduler &Turns;
  SyncModel &Sync;
  Contexts &Devices;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_BRANCHES_H
