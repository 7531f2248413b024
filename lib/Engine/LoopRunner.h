//===- LoopRunner.h - Runs one loop -----------------------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_LOOPRUNNER_H
#define CUDATIDY_ENGINE_LOOPRUNNER_H

#include "Engine/Frame.h"
#include "Engine/Parts.h"

namespace cudatidy::analysis {

/// The first iterations run one by one. Then whatever they changed is
/// forgotten, and one generic iteration stands for all the rest.
class LoopRunner {
public:
  using BlockRunner = llvm::function_ref<Value(facts::Reg)>;

  LoopRunner(Parts &M, Frame &F, facts::Reg Index, BlockRunner RunBlock);

  /// Adds the loop's length to Lengths, if that is unknown and the loop spreads
  /// work over devices or threads.
  void run(llvm::SmallVectorImpl<Value> &Lengths);

private:
  /// Runs the test, and gives whether the body may run.
  bool enter();
  Value test();
  void iterate();
  /// `N - I`, if the test that has just run compares a known I with an unknown
  /// N.
  Value length() const;
  bool distributesWork(size_t FirstEvent);
  /// An iteration that changed nothing polls for another thread.
  bool waitedForOthers();
  void runTheRest();
  void runGenerically();
  /// Forgets what the latest iteration changed.
  void widen();

  Parts &M;
  State &Now;
  Frame &F;
  BlockRunner RunBlock;
  const facts::Reg Test, Body, Increment;
  const Place Where;
  bool SkipTest;
  const uint64_t FirstStep;
  const size_t FirstVisit;
  /// The states in which the test has failed.
  State Left;
  /// As the latest iteration began.
  State Before;
  ObjectId FirstNew = 0;
  size_t FirstAccess = 0;
  bool WasUndecided = false;
  unsigned Done = 0;
  unsigned Undecided = 0;
  unsigned Polls = 0;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_LOOPRUNNER_H
