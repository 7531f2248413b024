//===- Likely.h - Faults whose only excuse is a doubt -----------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_LIKELY_H
#define CUDATIDY_ANALYSIS_LIKELY_H

#include "Analysis/Analysis.h"
#include "Link/Program.h"

namespace cudatidy::analysis {

/// Adds the findings of runs that trusted unseen code, where the result lacks
/// them. Each says what would excuse it, and makes its use faulty.
void addLikely(AnalysisResult &Result, std::vector<Finding> Trusting);

/// Drops the new findings of each cause that a known one already speaks of.
void dropExplained(std::vector<Finding> &New, llvm::ArrayRef<Finding> Known);

/// Adds the faults that only the program's text suggests.
void addSuspected(AnalysisResult &Result, const Program &P, bool IsLibrary);

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_LIKELY_H
