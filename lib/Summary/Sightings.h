//===- Sightings.h - Which device the text selects for what -----*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_SIGHTINGS_H
#define CUDATIDY_SUMMARY_SIGHTINGS_H

#include "Summary/Terms.h"

namespace cudatidy::analysis {

struct Work {
  enum Kind : uint8_t {
    /// A launch or a library call.
    Runs,
    /// It makes a buffer, a stream or a handle.
    Makes,
    /// It allocates managed or page-locked memory.
    MakesShared,
    /// The resource of these is a symbol's address.
    Uploads,
    ReadsSymbol,
  };
  struct Resource {
    const Term *Value;
    bool IsHandle = false;
    /// The argument that names it.
    llvm::StringRef Text;
  };
  struct Call {
    Place Where;
    const Routine *In;
  };

  Kind Does = Runs;
  llvm::StringRef Name;
  llvm::SmallVector<Resource, 2> Resources;
  /// Its own place, and then those of the calls that lead to it.
  llvm::SmallVector<Call, 2> Chain;
  /// The device that is selected for it, or null if none has been so far.
  const Term *Device = nullptr;
  Place SelectedAt = 0;
  /// The innermost function that has selected it, itself or by a helper.
  const Routine *SelectedIn = nullptr;
  /// It happens only for some values of an index, as in `if (i == mine)`.
  bool IsPicky = false;
  /// The test by which an upload happens once, or on one of the devices.
  Place OnlyOnce = 0;
  /// It is the latter, as `if (device == 0)` is.
  bool PicksDevice = false;
};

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
  /// There will be no sighting of it in the function's callers.
  bool IsLast = false;
};

/// Whether the function has callers, and all of them are known.
bool isCalledByName(const Routine &R);

/// Whether a device is like `i`, `i % count` or `gpus[i].id`, for index `i`.
bool isChosenBy(const Term &Device, const Term *Index);

/// Reads each function that uses CUDA, and gives the sightings in it.
void forEachSighting(const Program &P, Terms &Pool,
                     llvm::function_ref<void(const Sighting &)> Visit);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_SIGHTINGS_H
