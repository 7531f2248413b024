//===- RunMemo.h - The runs that an edit leaves alone -----------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_RUNMEMO_H
#define CUDATIDY_ANALYSIS_RUNMEMO_H

#include "Analysis/Digests.h"
#include "Analysis/Outcome.h"
#include <mutex>

namespace cudatidy::analysis {

/// Keeps the outcome of each run from one analysis to the next, with a digest
/// of the code that the run went through. Findings hold lines and offsets, so
/// the digest also covers the layout of the files that they name.
///
/// Its methods may be called on several threads at once.
class RunMemo {
public:
  /// Earlier is empty, or what encode() gave with the same options.
  RunMemo(const Program &P, Keys Names, llvm::StringRef Earlier);

  /// Covers all that a run depends on, other than the code that it reaches.
  Digest nameOf(llvm::StringRef Kind,
                llvm::ArrayRef<llvm::ArrayRef<const Routine *>> Lists,
                const RunConfig &Config) const;
  std::optional<Outcome> find(Digest Name);
  void add(Digest Name, const llvm::DenseSet<const Routine *> &Ran,
           const Outcome &Run);

  /// The runs that were found or added.
  std::string encode() const;
  size_t asked() const { return Asked; }
  size_t answered() const { return Answered; }

private:
  Digest digestOfEarlyGlobals(llvm::ArrayRef<const Routine *> Roots) const;
  Digest digestOfCode(const llvm::DenseSet<const Routine *> &Ran,
                      const FindingSet &Found) const;

  const Program &P;
  const Keys Names;
  const Digests Contents;
  std::map<Digest, std::string> Earlier;
  mutable std::mutex Lock;
  /// These are guarded by Lock.
  mutable std::map<std::vector<const Routine *>, Digest> OfEarlyGlobals;
  mutable std::map<std::string, Digest> Layouts;
  std::map<Digest, std::string> Current;
  size_t Asked = 0, Answered = 0;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_RUNMEMO_H
