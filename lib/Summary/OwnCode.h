//===- OwnCode.h - What each function's own code does -----------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_OWNCODE_H
#define CUDATIDY_SUMMARY_OWNCODE_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// The two ends of calls through pointers.
struct Pointers {
  std::vector<std::pair<Routine *, CallShape>> Callers;
  llvm::SetVector<const Routine *> Functions;
  /// Those that may be called as another type.
  llvm::DenseSet<const Routine *> Cast;
  std::vector<std::pair<const Routine *, facts::Reg>> Closures;
  /// The effects of the CUDA functions that are named in strings.
  EffectSet Named = 0;
};

/// Gives each function its callees, its uses and its own effects, and marks the
/// functions and variables that it names.
Pointers scanOwnCode(Program &P, unsigned Jobs);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_OWNCODE_H
