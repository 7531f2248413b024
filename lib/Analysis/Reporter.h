//===- Reporter.h - Collects findings, each once ----------------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_REPORTER_H
#define CUDATIDY_ANALYSIS_REPORTER_H

#include "Analysis/Analysis.h"
#include "Analysis/Trace.h"
#include "llvm/ADT/Twine.h"
#include <map>

namespace cudatidy::analysis {

/// The nearest place in the project's own code.
Place placeOf(const Step *At);
/// The step on the way to At that is in the same function as Origin, or else
/// At.
const Step *stepThatWrote(const Program &P, Place Origin, const Step *At);
/// 'Name', or Otherwise if there is none.
std::string quoted(llvm::StringRef Name, llvm::StringRef Otherwise = "");

/// A finding that is being written.
class Draft {
public:
  Draft(const Program &P, Rule Kind, Place Where, llvm::StringRef Subject,
        const llvm::Twine &Message);

  void note(Place Where, const llvm::Twine &Text,
            std::optional<ThreadId> Thread = std::nullopt);

  /// The calls that led to At from Top, or from a few frames up.
  void noteCallers(const Step *At, const Step *Top = nullptr,
                   std::optional<ThreadId> Thread = std::nullopt);

  /// The finding, with each note's thread named if there are several.
  Finding finish();

  Finding Result;

private:
  const Program &P;
  /// In the order of their first notes.
  llvm::SmallVector<ThreadId, 2> Threads;
};

class Reporter {
public:
  explicit Reporter(const Program &P) : P(P) {}

  void add(Draft D);
  /// Adds a finding that only holds if nothing more is said about its place.
  void addGuess(Draft D);
  void giveUp(const Routine &R, llvm::StringRef Reason,
              bool Unanalysed = false);
  /// Adds what a later run has found.
  void absorb(Reporter Later);
  AnalysisResult finish();

  const Program &P;
  /// A place where each symbol is uploaded.
  llvm::DenseMap<const Variable *, Place> Uploads;

private:
  using Spot = std::tuple<std::string, unsigned, unsigned>;
  using Key = std::tuple<Spot, Rule, std::string>;
  static Spot spotOf(const Location &L) { return {L.File, L.Line, L.Column}; }

  std::map<Key, Finding> Findings;
  std::map<Spot, Finding> Guesses;
  std::map<Spot, GivenUp> Limits;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_REPORTER_H
