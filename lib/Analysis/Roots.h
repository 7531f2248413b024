//===- Roots.h - The functions that runs start from -------------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_ROOTS_H
#define CUDATIDY_ANALYSIS_ROOTS_H

#include "Link/Program.h"

namespace cudatidy::analysis {

using RoutineList = llvm::SmallVector<const Routine *, 1>;

/// For the rules on single operations: each function that names a symbol, and
/// its callers up to Depth.
RoutineList symbolRoots(const Program &P, unsigned Depth, unsigned Jobs);

/// What each program that may use CUDA runs: its main, or the tests of a build
/// target in the order of their files.
std::vector<RoutineList> programs(const Program &P);

/// For code that no main reaches: the functions with threads, devices, streams
/// or memory of their own. They come in waves, each function after those that
/// may call it.
std::vector<RoutineList> entryWaves(const Program &P);

/// Equal for instantiations of one template that call the same source code and
/// name the same variables.
uint64_t likeness(const Program &P, const Routine &R);

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_ROOTS_H
