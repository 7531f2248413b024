//===- Fixes.h - Applying and exporting fixes -------------------*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_FIXES_H
#define CUDATIDY_DRIVER_FIXES_H

#include "Driver/Program.h"

namespace cudatidy::driver {

struct FixResult {
  unsigned Applied = 0;
  /// The fixes that were held back, and why.
  std::vector<Problem> Withheld;
  /// The files that could not be written.
  std::vector<Problem> Failures;
};

/// Applies each fix whole or not at all, and replaces each file atomically. It
/// edits only the project's files, and only if they are as they were parsed.
/// Unless DespiteErrors is set, a fully analysed file must have read them.
FixResult applyFixes(llvm::ArrayRef<Finding> Findings,
                     llvm::ArrayRef<SourceFile> Files, bool DespiteErrors);

/// The findings in the YAML that clang-apply-replacements reads.
std::string exportFixes(llvm::ArrayRef<Finding> Findings, Sources &Code);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_FIXES_H
