//===- Runner.h - Runs the engine, and the checks on it ---------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_RUNNER_H
#define CUDATIDY_ANALYSIS_RUNNER_H

#include "Analysis/Analysis.h"
#include "Analysis/RunMemo.h"
#include "Engine/Engine.h"
#include "Registry.h"
#include "Summary/Hazards.h"
#include "llvm/Support/Regex.h"

namespace cudatidy::analysis {

/// Its methods may be called on several threads at once.
class Runner {
public:
  /// With TrustsUnseenCode, the runs find what is only likely. Memo may be
  /// null.
  Runner(const Program &P, const AnalysisOptions &Options,
         bool TrustsUnseenCode, RunMemo *Memo)
      : Limits(Options.Effort), TrustsUnseenCode(TrustsUnseenCode), P(P),
        Options(Options), Memo(Memo), Dumped(Options.DumpTraces),
        StreamsAreCallers(TrustsUnseenCode && Options.Library &&
                          !makesBlockingStreams(P)) {}

  /// For the rules on single operations alone.
  Outcome runForValues(const Routine &Root) const;
  /// For all rules.
  Outcome runFrom(Engine::CallList Roots, const RunConfig &Config) const;
  Outcome runClient(const Engine::Client &Calls, const RunConfig &Config) const;

  const Bounds Limits;
  const bool TrustsUnseenCode;

private:
  /// Calls Body on a new engine, unless the memo has the outcome. The other
  /// arguments must tell this run from all others.
  Outcome
  run(llvm::StringRef Kind, llvm::ArrayRef<Engine::CallList> Lists,
      RunConfig Config,
      llvm::function_ref<const Trace &(Engine &, Outcome &)> Body) const;
  /// Gives the verdicts, and adds all else to Out.
  VerdictSet check(const Trace &T, llvm::StringRef Kind, Outcome &Out) const;

  const Program &P;
  const AnalysisOptions &Options;
  RunMemo *const Memo;
  const llvm::Regex Dumped;
  /// No stream that a run finds can be one of the library's own blocking ones.
  const bool StreamsAreCallers;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_RUNNER_H
