//===- Sightings.h - Which device the text selects for what -----*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_TEXT_SIGHTINGS_H
#define CUDATIDY_SUMMARY_TEXT_SIGHTINGS_H

#include "Summary/Text/Work.h"

namespace cudatidy::analysis {

/// Work in the terms of one function, which does it or calls for it.
struct Sighting {
  enum Setting : uint8_t {
    Plain,
    /// The function starts a thread or an OpenMP team for it.
    OnThread,
    InTeam,
  };

  Work What;
  Setting Where = Plain;
  /// The start of that thread or team.
  Place Start = 0;
  /// The counters of the loops around it in which no device has been selected.
  llvm::SmallVector<const Term *, 1> Unselected;
  /// It runs on one device after another, or on several at once.
  bool OnEachDevice = false;
  /// It does so in one of the function's own loops, which selects the device.
  bool SelectsInLoop = false;
  /// There will be no sighting of it in the function's callers.
  bool IsLast = false;
};

/// Whether the function has callers, and all of them are known.
bool isCalledByName(const Routine &R);

/// Reads each function that uses CUDA, and gives the sightings in it.
void forEachSighting(const Program &P, Terms &Pool,
                     llvm::function_ref<void(const Sighting &)> Visit);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_TEXT_SIGHTINGS_H
