//===- Library.h - Callers for code that has none ---------------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_LIBRARY_H
#define CUDATIDY_ANALYSIS_LIBRARY_H

#include "Analysis/Analysis.h"
#include "Analysis/Exports.h"
#include "Analysis/Lives.h"
#include "Analysis/SetUps.h"
#include "llvm/ADT/StringMap.h"

namespace cudatidy::analysis {

/// The functions that --assume-concurrent names.
using NamedEntries = llvm::SetVector<const Routine *>;
NamedEntries namedEntries(const Program &P, const AnalysisOptions &Options);

/// The entry points of a library, and what its users call before each.
class LibraryInterface {
public:
  LibraryInterface(const Program &P, const AnalysisOptions &Options);

  /// Those that may be called on several threads.
  llvm::ArrayRef<const Routine *> entries() const { return Entries; }
  /// Those, and the callbacks, which their host may well call one at a time.
  llvm::ArrayRef<const Routine *> entriesAndCallbacks() const {
    return Callable;
  }
  llvm::ArrayRef<Life> lives() const { return Lives; }
  const SetUps &setUps() const { return Globals; }
  /// A constructor with the methods that rely on what it uploads; or else the
  /// entry alone.
  RoutineList withMethods(const Routine &Entry) const;
  /// Whether it runs on whichever device its caller has selected.
  bool leavesDeviceToCaller(const Routine &Entry) const;
  /// If the entry makes something, and a destructor may release it at exit: the
  /// functions of its file that only release, which a caller would call first.
  std::optional<RoutineList> tearDownFor(const Routine &Entry) const;
  /// The set-up of the entry's object, if its threads are likely to share one:
  /// the user has named the entry, or another use of the object takes a lock.
  RoutineList sharedSetUpFor(const Routine &Entry) const;

private:
  const NamedEntries Named;
  /// The visible functions and the callbacks that the library does not call.
  const RoutineList ForUsers;
  const std::vector<Life> Lives;
  const SetUps Globals;
  llvm::StringMap<const Routine *> Constructors;
  RoutineList Entries, Callable;
  llvm::StringMap<RoutineList> Methods;
  llvm::DenseMap<const Module *, RoutineList> Releasers;
  /// The globals that are written by an entry which selects a device.
  llvm::DenseSet<const Variable *> ResetWithDevice;
  /// A library that neither selects a device nor asks for one is meant for one.
  bool KnowsOfDevices = false;
  bool UsesCudaAtExit = false;
};

/// No caller shuts a library down on two threads at once.
inline bool shutsDown(const Routine &Entry) {
  return onlyReleases(Entry) && (Entry.Effects & EndsContext) != 0;
}

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_LIBRARY_H
