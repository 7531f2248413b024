//===- Bounds.h - How far the analysis goes ---------------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_BOUNDS_H
#define CUDATIDY_ENGINE_BOUNDS_H

#include <algorithm>
#include <cstdint>

namespace cudatidy::analysis {

/// Every bound of the analysis. docs/architecture.md explains each.
struct Bounds {
  /// Effort multiplies them all.
  explicit Bounds(unsigned Effort = 1) : Effort(Effort) {}

  uint64_t Effort;
  /// Instructions in a run that interleaves threads, streams or devices, and in
  /// any other. As they are used up, fewer calls are repeated.
  uint64_t StepsInterleaved = 2'000'000 * Effort;
  uint64_t Steps = 200'000 * Effort;
  /// What a run of a whole program gains for each instruction that it reaches,
  /// and what it can have in all.
  uint64_t StepsPerInstruction = 20 * Effort;
  uint64_t MostSteps = 3'000'000 * Effort;
  /// Instructions in all the runs that have a goal.
  uint64_t StepsForGoals = 7'000'000 * Effort;
  /// The runs towards one goal, each with what those before it have learnt.
  uint64_t AttemptsAtGoal = 4 * Effort;
  /// Instructions in all the runs of a library's entry points that are made
  /// again with a program's budget.
  uint64_t StepsForEntries = 40'000'000 * Effort;
  /// Further instructions in which to finish the functions that are open.
  uint64_t StepsToFinish = 4'000'000 * Effort;
  /// A function whose calls take no more than this is always followed.
  uint64_t ShortCall = 250 * Effort;
  /// Instructions in all the calls of a function that uses no CUDA: if it only
  /// computes numbers, and if it moves pointers or waits for threads.
  uint64_t RationToCompute = 3'000 * Effort;
  uint64_t RationToBuild = 30'000 * Effort;
  /// Instructions in all the calls of any other function on one thread and
  /// device: from one chain of callers, and from all.
  uint64_t RationOfChain = 10'000 * Effort;
  uint64_t RationOfFunction = 400'000 * Effort;
  /// The last for one configuration of a program, which has fewer functions.
  uint64_t RationWhenDirected = 1'600'000 * Effort;
  /// Instructions in a call that can do nothing but compute.
  uint64_t StepsToCompute = 3'000 * Effort;
  /// The same for one that locks, starts threads or calls through pointers, but
  /// uses no CUDA by name. What it runs that does use CUDA is not counted.
  uint64_t StepsToDispatch = 12'000 * Effort;
  /// Instructions in a loop before the rest of it is taken as one iteration.
  uint64_t StepsInLoop = 30'000 * Effort;

  /// Iterations that are run one by one, if the loop's test is known. Each
  /// enclosing loop halves it, down to NestedIterations.
  uint64_t Iterations = 32 * Effort;
  uint64_t NestedIterations = 3 * Effort;
  /// The same at any depth, for a short body that only makes or orders streams.
  uint64_t ShortIterations = 16 * Effort;
  /// The same for a short body that only stores pointers to device memory.
  uint64_t CarvingIterations = 64 * Effort;
  /// The same if the test is not known.
  uint64_t UndecidedIterations = 2 * Effort;

  uint64_t Events = 40'000 * Effort;
  /// Threads at one time, and in all. Each OpenMP region has a team of its own.
  uint64_t LiveThreads = 64 * Effort;
  uint64_t Threads = 256 * Effort;
  /// The members of an OpenMP team that are run one by one.
  uint64_t TeamMembers = 8 * Effort;
  uint64_t Streams = 256 * Effort;
  /// Calls and blocks that are open at once. A thread's stack limits it.
  uint64_t Nesting = 600 * std::min<uint64_t>(Effort, 4);
  /// The calls of one function that are open at once.
  uint64_t Recursion = 2 * Effort;
  /// The values that a pointer may have before it counts as unknown.
  uint64_t Alternatives = 16 * Effort;
  /// The same for the functions that a call may lead to.
  uint64_t Targets = 256 * Effort;
  /// The values that one object holds before they are forgotten.
  uint64_t Cells = 1024 * Effort;
  /// The parts of one symbol that are told apart in a kernel, or before a read.
  uint64_t SymbolParts = 8 * Effort;
  /// How many callers up a value rule looks for the source of an argument.
  uint64_t WrapperDepth = 4 * Effort;
  /// The like instantiations of one template that get runs of their own.
  uint64_t Instantiations = 4 * Effort;
  /// The other entry points that upload a symbol, with which each one is run.
  uint64_t EntryPairs = 4 * Effort;
  /// The pairs of accesses that a rule compares in one trace.
  uint64_t Comparisons = 20'000'000 * Effort;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_BOUNDS_H
