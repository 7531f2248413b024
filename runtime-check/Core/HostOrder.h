//===- HostOrder.h - How host threads order one another ---------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_HOSTORDER_H
#define CUDATIDY_RUNTIME_CORE_HOSTORDER_H

#include "Core/Clock.h"
#include "Core/Event.h"
#include "Core/SpinLock.h"
#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace cudatidy::rt {

/// What comes before a thread's next step, by synchronisation that was seen.
struct Knowledge {
  /// The calls of other threads that come first in this run.
  Clock Seen;
  /// Those that come first in every run. Which thread gets a mutex first is
  /// luck, so a mutex adds to this only along with a condition variable.
  Clock Firm;
  /// The work of streams that is complete.
  Clock Awaited;

  void join(const Knowledge &Other) {
    Seen.join(Other.Seen);
    Firm.join(Other.Firm);
    Awaited.join(Other.Awaited);
  }
};

/// A lock, from one acquisition to its release.
struct Hold {
  uint64_t Lock = 0;
  /// Tells one thread's acquisitions apart.
  uint32_t Serial = 0;
  bool Shared = false;
};

/// A host thread. Only that thread's own events touch it.
struct Thread {
  explicit Thread(uint32_t Id) : Id(Id) {}

  uint32_t Id;
  SiteId CreatedAt = UnknownSite;
  /// Its place in host clocks, from its first work on.
  std::optional<uint32_t> Slot;
  Knowledge Knows;
  std::vector<Hold> Holds;
  uint32_t HoldCount = 0;
  uint64_t LastUnlocked = 0;
  uint64_t PublicationsSeen = 0;
  /// The Checker::now() of the start and the end of its last sleep.
  uint64_t SleptFrom = 0;
  uint64_t SleptUntil = 0;
};

/// Passes knowledge between threads. It is thread-safe, and programs that lock
/// a lot do not meet on any one lock here.
class HostOrder {
public:
  void lock(Thread &T, uint64_t Mutex, bool Shared);
  void unlock(Thread &T, uint64_t Mutex);
  void notify(Thread &T);
  void release(Thread &T, uint64_t Object);
  void acquire(Thread &T, uint64_t Object);
  void forget(uint64_t Object);
  void publish(Thread &T);
  /// Gives T all that has been published.
  void catchUp(Thread &T);

private:
  struct alignas(64) Shard {
    SpinLock Guard;
    std::unordered_map<uint64_t, Knowledge> Objects;
    /// A std::mutex dies unseen, so a full shard is folded into this, which
    /// every acquire gets.
    Knowledge Evicted;
  };

  Shard &shardOf(uint64_t Object);
  void deposit(const Knowledge &From, uint64_t Object, bool Firmly);

  std::array<Shard, 64> Shards;
  SpinLock PublishedGuard;
  Knowledge Published;
  std::atomic<uint64_t> Publications = 0;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_HOSTORDER_H
