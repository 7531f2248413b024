//===- Findings.h - Running the rules, and choosing what to show *- C++ -*-===//

#ifndef CUDATIDY_DRIVER_FINDINGS_H
#define CUDATIDY_DRIVER_FINDINGS_H

#include "Driver/Program.h"

namespace cudatidy::driver {

struct Verdict {
  /// Sorted by place.
  std::vector<Finding> Findings;
  /// Where the analysis stopped following calls. The code itself was checked.
  std::vector<Problem> Limits;
  /// Faulty NOLINT comments.
  std::vector<Problem> Warnings;
  unsigned HiddenByNoLint = 0;
  unsigned HiddenInHeaders = 0;
};

/// Analyses the units together. As in clang-tidy, a finding in a header is
/// shown if the configuration of any file that includes the header shows it.
/// A file with code that the analysis could not reach becomes partly analysed.
Verdict judge(llvm::ArrayRef<EncodedUnit> Units,
              llvm::MutableArrayRef<SourceFile> Files, bool WholeBuild,
              const CollectOptions &How);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_FINDINGS_H
