//===- Attempt.h - One run of Clang on one file -----------------*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_ATTEMPT_H
#define CUDATIDY_DRIVER_ATTEMPT_H

#include "Driver/Parse.h"
#include "clang/Basic/SourceLocation.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace cudatidy::driver {

/// How a file is parsed, and what that has found so far.
struct Attempt : ParseOptions {
  const nvcc::ClangCommand &Command;
  Cures Applied;
  /// The prelude that is written. Null if a file is parsed for its facts.
  const Prelude *Builds = nullptr;

  /// The result is of use only if it has no errors.
  bool IsTrial = false;

  /// Null unless a parse is under way.
  clang::CompilerInstance *Compiler = nullptr;
  Outcome Result;
  std::set<std::string> IncludedNames;
  /// The cures that the errors call for.
  Cures Called;
  /// An error came of checking a template before it was instantiated.
  bool FaultsTemplate = false;
  bool MeetsErrorDirective = false;

  bool untriedCures() const { return !Applied.includes(Called); }

  /// Whether another attempt may do better. A missing header explains errors.
  bool shouldRetry() const {
    return Result.ErrorCount > 0 &&
           (untriedCures() ||
            (Shortcuts && !IsTrial && Result.Missing.empty()));
  }

  bool isHopeless() const {
    return Result.RefusesLibraries ||
           (Called.changeStandard() && !Applied.changeStandard()) ||
           (IsTrial && Result.ErrorCount > 0 && !untriedCures());
  }

  bool hasLibraries() const {
    return Precompiled && !Precompiled->Libraries.empty();
  }

  /// Runs Clang.
  void run();
  void refusePrelude(const llvm::Twine &Why);
  void addError(const clang::SourceManager *SM, clang::SourceLocation Loc,
                const llvm::Twine &Message);
};

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_ATTEMPT_H
