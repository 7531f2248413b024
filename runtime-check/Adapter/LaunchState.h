//===- LaunchState.h - What a thread keeps between launches -----*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_ADAPTER_LAUNCHSTATE_H
#define CUDATIDY_RUNTIME_ADAPTER_LAUNCHSTATE_H

#include "Adapter/DeviceCode.h"
#include "Measure/Streak.h"

namespace cudatidy::rt {

/// What was decided for one kernel of a launch call.
struct Planned {
  /// The thread's cache of kernels, or the graph, keeps it alive.
  Kernel *Code = nullptr;
  /// For a kernel in a graph.
  CUgraphNode Node = nullptr;
  uint64_t Key = 0;
  /// Those that its event gets.
  uint32_t Flags = 0;
  uint64_t Ticket = 0;
  /// Where its inferred touches are in LaunchState::Inferred.
  size_t InferredBegin = 0;
  size_t InferredEnd = 0;
  /// The callback data for the patches, and whether the driver has taken it.
  uint64_t Data = 0;
  bool Attached = false;
  /// Identical launches have been measured.
  bool Repeats = false;
};

/// The caches spare threads that launch at once from meeting on any lock.
struct LaunchState {
  struct Lookup {
    CUfunction Handle = nullptr;
    uint64_t Context = 0;
    uint64_t Generation = 0;
    std::shared_ptr<Kernel> Code;
  };
  struct Repeat {
    std::shared_ptr<Kernel> Code;
    uint64_t Key = 0;
    Planner::Footprint Known;
  };

  std::array<Lookup, 256> Lookups;
  std::array<Repeat, 256> Repeats;
  Streak InARow;

  // The launch call that the thread is in, or was in last.
  std::vector<Planned> Plans;
  std::vector<Touch> Inferred;
  /// Unless it is a graph's: its stream, and its arguments as the kernel sees
  /// them.
  uint64_t Stream = 0;
  std::string_view Arguments;
  /// Where the driver's next kernel is looked for first, since a graph's nodes
  /// come roughly in order.
  size_t Next = 0;
  /// The graph has no parallel branches.
  bool IsChain = true;
  bool Begun = false;
  bool Ended = false;

  void forgetEndedCall() {
    if (!std::exchange(Ended, false))
      return;
    Plans.clear();
    Inferred.clear();
  }

  // Buffers that each launch reuses.
  std::string Gathered;
  std::vector<Touch> Touches;
};

/// Exit handlers may launch after the thread's thread_local objects are gone,
/// so this lives with the thread's other state.
inline LaunchState &launchStateOf(ThreadState &T) {
  if (!T.Launches)
    T.Launches = std::make_shared<LaunchState>();
  return *T.Launches;
}

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_ADAPTER_LAUNCHSTATE_H
