//===- Process.h - The checker's state inside the program -------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_AGENT_PROCESS_H
#define CUDATIDY_RUNTIME_AGENT_PROCESS_H

#include "Agent/Reporter.h"
#include "Agent/Stacks.h"
#include <cerrno>
#include <pthread.h>
#include <unistd.h>

namespace cudatidy::rt {

struct LaunchState;

struct ThreadState {
  /// Made at the first event, so that CUDA's own threads take no number.
  std::optional<Thread> Core;
  StackMemo Memo;

  /// How many ignored regions the thread is in.
  unsigned Ignoring = 0;
  SiteId LastSleep = UnknownSite;
  AddressRange Stack;
  std::shared_ptr<LaunchState> Launches;
  /// The last stacks in CUDA's code after its teardown, and the exit handler
  /// that was running.
  struct LateCalls {
    unsigned Handler = 0;
    std::vector<SiteId> Sites;
  } Late;
  /// Only the destructors of thread-specific data can still run.
  bool Ended = false;
};

class Scope;

/// Whether the calling thread is in a Scope.
extern constinit thread_local bool Inside;
/// The calling thread, if its locks may skip the checker's shared state.
extern constinit thread_local Thread *FastThread;

/// There is one, and it is never destroyed: programs call CUDA until the very
/// end. The child of a fork gets a new one.
class Process {
public:
  static Process &get();

  /// Starts to write events to a file.
  void record(std::string Path);

  const pid_t Id = getpid();
  Checker Core;
  Objects Binaries;
  Stacks Sites;
  Reporter Out;
  /// The library was loaded too late to see host synchronisation.
  std::atomic<bool> Blind = false;
  /// Tells whether CUDA has memory at a fault's stale address after all.
  std::atomic<bool (*)(const Fault &)> IsRemapped = nullptr;
  /// Waits briefly for the launches that are being measured, and checks them.
  std::atomic<void (*)(Scope &)> Settle = nullptr;

private:
  friend class Scope;
  std::vector<Fault> handleAndRecord(Thread &T, const Event &E);

  std::atomic<uint32_t> ThreadCount = 0;
  std::atomic<bool> Recording = false;
  std::mutex TraceGuard;
  std::string TracePath;
  std::set<SiteId> TracedSites;
  std::set<uint32_t> TracedThreads;
};

/// Where the driver is, once it has called an interposer.
inline constinit std::atomic<uint64_t> DriverBegin = 0, DriverSize = 0;

/// Return addresses, doubled, plus one for the program's own.
inline std::array<std::atomic<uint64_t>, 2> &knownCallersAt(uint64_t Caller) {
  constinit static std::array<std::array<std::atomic<uint64_t>, 2>, 4096>
      Known{};
  return entryOf(Known, Caller);
}

[[gnu::cold]] bool classifyCaller(uint64_t Caller);

/// Surrounds all that the checker does in the program's threads. Meanwhile its
/// own locks and CUDA calls go unobserved. It preserves errno.
class Scope {
public:
  Scope();
  ~Scope();
  Scope(const Scope &) = delete;
  Scope &operator=(const Scope &) = delete;

  /// Whether the thread is in one.
  static bool active() { return Inside; }

  /// The calling stack, or IgnoredSite.
  SiteId site();
  /// Whether an address is in the thread's own stack.
  bool isOnStack(uint64_t Address);
  void emit(const Event &E);
  /// Makes the findings complete for all that has been issued.
  void settle();

private:
  int SavedErrno = errno;
  bool WasActive = std::exchange(Inside, true);

public:
  Process &P;
  ThreadState &T;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_AGENT_PROCESS_H
