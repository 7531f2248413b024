//===- Analysis.h - From facts to findings ----------------------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_ANALYSIS_H
#define CUDATIDY_ANALYSIS_ANALYSIS_H

#include "Facts/Facts.h"
#include "Report/Coverage.h"
#include "Report/Finding.h"
#include "llvm/ADT/ArrayRef.h"

namespace cudatidy {

struct AnalysisOptions {
  ContextModel Model = ContextModel::PerDevice;
  /// A valid llvm::Regex, or empty. Unseen callers may run the functions whose
  /// qualified names it matches on several threads.
  std::string ConcurrentEntryPoints;
  /// The same for every externally visible function.
  bool Library = false;
  /// The units are all that a build compiles, so a function that none of them
  /// defines is a library's.
  bool WholeBuild = false;
  /// A fault whose only excuse is a doubt is reported too.
  bool ReportsLikely = false;
  /// The program is for machines whose GPUs can use pageable memory.
  bool PageableMemoryAccess = false;
  /// Multiplies every bound.
  unsigned Effort = 1;
  /// A valid llvm::Regex, or empty. The traces of the runs from the functions
  /// that it matches are printed.
  std::string DumpTraces;

  bool operator==(const AnalysisOptions &) const = default;
};

/// A function that the analysis did not follow to its end.
struct GivenUp {
  Location Where;
  std::string Reason;
  /// Some of the function's code was seen by no rule. Otherwise only what flows
  /// through some calls of it was lost.
  bool Unanalysed = false;
};

struct AnalysisResult {
  /// The findings of all rules, each once, sorted by place.
  std::vector<Finding> Findings;
  /// Each use in the source once, sorted by place.
  std::vector<CheckedUse> Uses;
  std::vector<GivenUp> Limits;
  std::string Traces;
  /// With a memo: the number of runs, and of those that it spared.
  size_t Runs = 0, SparedRuns = 0;
  /// It is an earlier analysis's, and only its places are new.
  bool IsShifted = false;
};

/// Links the units and checks them together. They may hold several programs.
AnalysisResult analyse(llvm::ArrayRef<facts::Unit> Units,
                       const AnalysisOptions &Options);

/// The same for a process that is about to end, and so frees nothing. The
/// result does not depend on the number of threads.
///
/// Memo, if given, is replaced by a record of this analysis. With such a record
/// of an earlier one with the same options, only the runs that the changes
/// since can affect are made again.
AnalysisResult analyseInWorker(std::vector<facts::Unit> Units,
                               const AnalysisOptions &Options, unsigned Jobs,
                               std::string *Memo);

} // namespace cudatidy

#endif // CUDATIDY_ANALYSIS_ANALYSIS_H
