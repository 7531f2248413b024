//===- LaunchState.h - What a thread keeps between launches -----*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_ADAPTER_LAUNCHSTATE_H
#define CUDATIDY_RUNTIME_ADAPTER_LAUNCHSTATE_H

#include "Adapter/DeviceCode.h"

namespace cudatidy::rt {

/// What was decided for one kernel of a launch call.
struct Planned {
  std::shared_ptr<Kernel> Code;
  /// For a kernel in a graph.
  CUgraphNode Node = nullptr;
  uint64_t Key = 0;
  /// Those that its event gets.
  uint32_t Flags = 0;
  uint64_t Ticket = 0;
  Planner::Footprint Known;
  /// The callback data for the patches, and whether the driver has taken it.
  uint64_t Data = 0;
  bool Attached = false;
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

  Lookup &lookupOf(uint64_t Handle) { return Lookups[slotOf(Handle)]; }
  Repeat &repeatOf(uint64_t Key) { return Repeats[slotOf(Key)]; }

  // The launch call that the thread is in, or was in last.
  std::vector<Planned> Plans;
  /// Where the driver's next kernel is looked for first, since a graph's nodes
  /// come roughly in order.
  size_t Next = 0;
  /// The graph has no parallel branches.
  bool IsChain = true;
  bool Begun = false;
  bool Ended = false;

private:
  static size_t slotOf(uint64_t Key) { return Key * 0x9E3779B97F4A7C15U >> 56; }

  std::array<Lookup, 256> Lookups;
  std::array<Repeat, 256> Repeats;
};

/// Exit handlers may launch after the thread's thread_local objects are gone,
/// so this lives with the thread's other state.
inline LaunchState &launchStateOf(ThreadState &T) {
  if (!T.Launches)
    T.Launches = std::make_shared<LaunchState>();
  return *T.Launches;
}

/// The same object, with a reference count that other threads do not touch.
template <class T> std::shared_ptr<T> withOwnCount(std::shared_ptr<T> Shared) {
  T *Object = Shared.get();
  return {std::make_shared<std::shared_ptr<T>>(std::move(Shared)), Object};
}

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_ADAPTER_LAUNCHSTATE_H
