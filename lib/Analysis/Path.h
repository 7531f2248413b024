//===- Path.h - The branches that led somewhere -----------------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_PATH_H
#define CUDATIDY_ANALYSIS_PATH_H

#include "Analysis/Value.h"

namespace cudatidy::analysis {

/// The outcome of one undecided test, and those before it. Null is the empty
/// path. Paths form a tree, and are never changed.
struct Path {
  const Path *Before = nullptr;
  unsigned Length = 1;
  uint64_t Condition = 0;
  bool Holds = false;
  /// It leads into a generic iteration or thread. What happens there may excuse
  /// other code, but is no evidence of a fault.
  bool Generic = false;
  /// It depends on a test such as "was this the last owner?".
  bool Contended = false;
  /// It takes a loop of unknown length to run more than once.
  bool Repeats = false;
};

/// The step that assumes an outcome of a value's test against zero.
Path assume(const Path *Before, const Value &Test, bool Holds);
/// Whether the value is not zero, if that is known on the path.
std::optional<bool> decide(const Path *On, const Value &V);
const Path *commonStart(const Path *A, const Path *B);
/// Whether one run can take both.
bool areCompatible(const Path *A, const Path *B);
/// Whether a run that takes Later has taken Earlier.
inline bool implies(const Path *Later, const Path *Earlier) {
  return commonStart(Later, Earlier) == Earlier;
}

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_PATH_H
