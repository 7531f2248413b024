//===- LocalRuns.h - Runs that start next to undecided uses -----*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_LOCALRUNS_H
#define CUDATIDY_ANALYSIS_LOCALRUNS_H

#include "Analysis/Runner.h"

namespace cudatidy::analysis {

/// Runs the functions around the undecided uses by themselves, with the buffers
/// and streams that their callers are presumed to have made: alone, and on two
/// threads if the program seems to call them so, or the user says that it does
/// by naming them Concurrent. Adds the races to Likely.
void runLocally(const Program &P, const Runner &Runs,
                llvm::ArrayRef<const Routine *> Concurrent,
                llvm::ArrayRef<CheckedUse> Uses, unsigned Jobs,
                AnalysisResult &Likely);

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_LOCALRUNS_H
