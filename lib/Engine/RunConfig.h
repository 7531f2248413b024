//===- RunConfig.h - The policies of one run --------------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_RUNCONFIG_H
#define CUDATIDY_ENGINE_RUNCONFIG_H

#include "Engine/Bounds.h"
#include "Link/Place.h"
#include "Trace/Obstacle.h"

namespace cudatidy::analysis {

class Route;
struct PageLockedNames;

/// The engine tests these policies, and never which kind of run it is in.
struct RunConfig {
  /// One function, for the rules that look at single operations.
  static RunConfig forValues(const Bounds &Limits) {
    return {.Limits = Limits,
            .Globals = InitialGlobals::Unknown,
            .TracesThreads = false,
            .ExploresErrorPaths = true,
            .FollowsOnlySymbols = true};
  }
  /// From main.
  static RunConfig forProgram(const Bounds &Limits) {
    return {.Limits = Limits,
            .Globals = InitialGlobals::AsAtStart,
            .StartsProgram = true,
            .GrowsWithCode = true};
  }
  /// From a function whose callers are unseen.
  static RunConfig forEntry(const Bounds &Limits) { return {.Limits = Limits}; }
  /// A library's entry points, on two threads of an unseen caller.
  static RunConfig forLibrary(const Bounds &Limits) {
    return {.Limits = Limits,
            .CallersOwnArguments = true,
            .CallersMayWait = true,
            .PlainAccessesOrderThreads = false,
            .UnseenCodeIsForeign = true};
  }

  /// One function by itself, on one thread or on two.
  static RunConfig forLocalRun(const Bounds &Limits,
                               const PageLockedNames &PageLocked,
                               bool OnThreads) {
    RunConfig Local =
        (OnThreads ? forLibrary(Limits) : forEntry(Limits)).directed();
    Local.PresumesResources = true;
    Local.PageLocked = &PageLocked;
    return Local;
  }

  /// The same run, for one configuration.
  RunConfig directed(const Route *Towards = nullptr) const {
    RunConfig Directed = *this;
    Directed.Goal = Towards;
    Directed.CommitsToChoices = true;
    return Directed;
  }

  /// The same run, with the budget of a whole program.
  RunConfig thorough() const {
    RunConfig Thorough = *this;
    Thorough.GrowsWithCode = true;
    return Thorough;
  }

  /// Whether what a loop does only now and then, as in `if (Step % Every ==
  /// 0)`, is left out after its first iteration. A wait there hides a race.
  bool skipsPeriodicWork() const {
    return CommitsToChoices && TrustsUnseenCode;
  }

  /// What the globals that some function changes hold when they are first used.
  enum class InitialGlobals : uint8_t {
    AsAtStart,
    /// As at the start, if only the function that uses one ever changes it.
    AsAtStartForSoleWriter,
    Unknown,
  };

  Bounds Limits;
  InitialGlobals Globals = InitialGlobals::AsAtStartForSoleWriter;
  /// Nothing ran before, and the destructors of globals run after.
  bool StartsProgram = false;
  /// The budget grows with the code that is reached. There are few such runs,
  /// so their total cost is still linear.
  bool GrowsWithCode = false;
  /// Threads are run as such, and events are recorded.
  bool TracesThreads = true;
  /// CUDA calls may fail, and exception handlers are run.
  bool ExploresErrorPaths = false;
  /// A call is followed to its end only if a symbol's address may flow through
  /// it; otherwise if it uses CUDA.
  bool FollowsOnlySymbols = false;
  /// Each thread's arguments are objects and streams of its own.
  bool CallersOwnArguments = false;
  /// A caller may wait for the device between its calls.
  bool CallersMayWait = false;
  /// The callers' streams do not wait for the legacy one, as PyTorch's do not.
  bool CallersStreamsAreNonBlocking = false;
  /// A load orders the thread after a store, even with no lock or atomic.
  bool PlainAccessesOrderThreads = true;
  /// A function that is out of sight knows nothing of this code's state.
  bool UnseenCodeIsForeign = false;
  /// Code that is not followed selects no device, orders no threads and writes
  /// no symbol. What such a run finds is only likely.
  bool TrustsUnseenCode = false;
  /// The run stands for one configuration and not for all: one machine, loops
  /// of unknown length that run twice, and one side of each branch whose sides
  /// differ in their devices, locks or allocations.
  bool CommitsToChoices = false;
  /// If set, that configuration is one that reaches a certain function.
  const Route *Goal = nullptr;
  /// What has kept the earlier attempts from that goal.
  llvm::ArrayRef<Obstacle> Obstacles;
  /// The threads that start at these places get their input at once: a function
  /// without CUDA that they would wait in is not followed.
  llvm::ArrayRef<Place> IdleCrews;
  /// Each pointer, stream and event that comes from the unseen callers is one
  /// of its own, which they have made.
  bool PresumesResources = false;
  /// If so, this tells which of their host buffers are page-locked.
  const PageLockedNames *PageLocked = nullptr;
  /// The GPU can use pageable memory, through HMM or ATS.
  bool DeviceReachesHost = false;
  /// The device numbers that the user or the caller chooses are all the same,
  /// but for the entries of one list.
  bool ChoosesOneDevice = false;
  /// How many GPUs the machine of that one configuration has.
  unsigned Gpus = 2;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_RUNCONFIG_H
