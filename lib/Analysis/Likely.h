//===- Likely.h - Faults whose only excuse is a doubt -----------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_LIKELY_H
#define CUDATIDY_ANALYSIS_LIKELY_H

#include "Analysis/Analysis.h"
#include "Link/Program.h"

namespace cudatidy::analysis {

/// Adds the findings of runs that trusted unseen code, where the result lacks
/// them. Each says what would excuse it, and makes its use faulty.
void addLikely(AnalysisResult &Result, std::vector<Finding> Trusting);

/// Adds the faults that the program's text suggests, unless a finding already
/// speaks of their place.
void addSuspected(AnalysisResult &Result, const Program &P, bool IsLibrary);

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_LIKELY_H
