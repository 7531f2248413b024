//===- Analyse.h - The analysis, isolated and cached ------------*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_ANALYSE_H
#define CUDATIDY_DRIVER_ANALYSE_H

#include "Analysis/Analysis.h"
#include "Driver/Collect.h"

namespace cudatidy::driver {

/// One way in which a file is compiled.
struct EncodedUnit {
  std::string Path;
  std::string Target;
  llvm::StringRef Facts;
  /// The facts before the latest edit, or empty.
  llvm::StringRef Outdated;
  /// Holds the bytes of both.
  std::shared_ptr<const std::vector<Outcome>> Owner;
};

/// Runs analyse() in a worker, unless the cache has its result for these very
/// facts or for ones that an edit has only moved. If the worker crashes or
/// breaks a limit, each half of the units is tried alone, and the result says
/// that code went unanalysed.
AnalysisResult analyseIsolated(llvm::ArrayRef<EncodedUnit> Units,
                               const AnalysisOptions &Options,
                               const CollectOptions &How);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_ANALYSE_H
