//===- SetUps.h - Who prepares the globals of an entry ----------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_SETUPS_H
#define CUDATIDY_ANALYSIS_SETUPS_H

#include "Analysis/Roots.h"

namespace cudatidy::analysis {

/// For a library that keeps its state in globals and symbols.
class SetUps {
public:
  SetUps(const Program &P, llvm::ArrayRef<const Routine *> ForUsers);

  /// The functions that a user calls first, in their order: those that fill
  /// what the entry uses, and what they use in turn.
  RoutineList of(const Routine &Entry) const;
  /// Whether it uses any global that some function changes.
  bool hasState(const Routine &Entry) const { return !usedBy(Entry).empty(); }

private:
  using Variables = llvm::DenseSet<const Variable *>;
  struct Filler {
    const Routine *Code;
    Variables Fills;
  };

  Variables usedBy(const Routine &R) const;
  Variables filledBy(const Routine &R) const;

  const Program &P;
  std::vector<Filler> Fillers;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_SETUPS_H
