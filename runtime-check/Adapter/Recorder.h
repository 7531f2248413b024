//===- Recorder.h - Measures what launches touch ----------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_ADAPTER_RECORDER_H
#define CUDATIDY_RUNTIME_ADAPTER_RECORDER_H

#include "Adapter/DeviceCode.h"
#include "Adapter/Patches.h"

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
  /// The callback data for the patches, until the driver has taken it.
  uint64_t Data = 0;
};

/// Takes each launch from its planning to its Measure event. It is thread-safe.
class Recorder {
public:
  static void start(const sanitizer::Library &Api, Measuring Which);
  /// Null if launches are not measured.
  static Recorder *get() { return Instance; }
  Patches &patches() { return Modules; }

  // A launch call makes these steps, in this order.
  /// At its entry, for each kernel. Key is a hash of the arguments and shape.
  void plan(Call &C, std::shared_ptr<Kernel> K, CUgraphNode Node, uint64_t Key,
            uint64_t Threads, uint64_t Stream);
  void beginLaunch(Call &C);
  /// From the driver, for each kernel.
  void attach(const sanitizer::LaunchData &Launch, CUgraphNode Node);
  /// At its exit. Returns the plans, which last until the thread's next launch.
  std::span<const Planned> endLaunch(Call &C);

  /// Comes before a graph with this kernel is instantiated, which fixes the
  /// kernel's registers and stack.
  void prepareForGraph(Call &C, const Kernel &K);
  /// The work just issued may wait for something that the host has yet to do.
  void noteBlockingWork() { MayBlock = true; }

  /// Emits the measurements that are due.
  void collect(Scope &S);
  /// Waits a little for the device, and emits all measurements.
  void settle(Scope &S);
  void endContext(Scope &S, uint64_t Context);

private:
  struct Pending {
    std::shared_ptr<Kernel> Code;
    uint64_t Key = 0;
    /// False if it takes the result of identical launches.
    bool Records = false;
  };

  Recorder(const sanitizer::Library &Api, Measuring Which)
      : Api(Api), Which(Which) {}
  bool mayWaitForDevice(Scope &S);
  bool patch(Scope &S, PatchedModule &M);
  void countUnmeasured(Scope &S, PatchedModule &M, uint64_t Threads,
                       bool Concurrent);
  std::vector<Touch> take(Scope &S, uint64_t Ticket, bool Finished);
  void emitDue(Scope &S, bool Force);

  static inline std::atomic<Recorder *> Instance = nullptr;
  const sanitizer::Library Api;
  const Measuring Which;
  Patches Modules{Api};
  std::atomic<bool> MayBlock = false;
  std::atomic<bool> ToldOfEstimates = false;
  std::atomic<bool> ToldOfMissed = false;
  std::once_flag ExitHandler;
  /// Held from asking which measurement is due until it is emitted.
  std::mutex Emitting;
  /// Guards the rest, and the rings.
  std::mutex Guard;
  uint64_t LastTicket = 0;
  std::unordered_map<uint64_t, Pending> Tickets;
  std::set<std::shared_ptr<ContextLog>> Logs;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_ADAPTER_RECORDER_H
