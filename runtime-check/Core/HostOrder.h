//===- HostOrder.h - How host threads order one another ---------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_HOSTORDER_H
#define CUDATIDY_RUNTIME_CORE_HOSTORDER_H

#include "Core/Clock.h"
#include "Core/Event.h"
#include "Core/Hash.h"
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
  /// Those that come first through thread creation and joins, barriers and
  /// declared hand-overs alone. A futex, promise, semaphore or condition
  /// variable adds nothing here, as it may be a logger's or an interpreter's.
  Clock Joined;
  /// The work of streams that is complete.
  Clock Awaited;

  /// Returns whether that changed anything.
  bool join(const Knowledge &Other) {
    bool Changed = Seen.join(Other.Seen);
    Changed |= Firm.join(Other.Firm);
    Changed |= Joined.join(Other.Joined);
    return Awaited.join(Other.Awaited) || Changed;
  }
};

/// A lock, from one acquisition to its release.
struct Hold {
  uint64_t Lock = 0;
  /// Tells one thread's acquisitions apart.
  uint32_t Serial = 0;
  bool Shared = false;
};

/// What a thread last exchanged with one synchronisation object.
struct Exchange {
  uint64_t Object = 0;
  /// Counts the changes of the object's clocks, and of some others'.
  const std::atomic<uint32_t> *Changes = nullptr;
  /// That count when the thread last had all that the object holds.
  uint32_t ChangesSeen = 0;
  /// Thread::Version when the object last got all that the thread knows.
  uint64_t VersionGiven = 0;

  bool isCurrent(uint64_t Wanted) const {
    return Object == Wanted && Changes &&
           Changes->load(std::memory_order_relaxed) == ChangesSeen;
  }
};

/// A host thread. Only that thread's own events touch it.
struct Thread {
  // A smaller block could share a cache line with another thread's.
  explicit Thread(uint32_t Id) : Id(Id) { Holds.reserve(16); }

  // These two handle a mutex that has nothing new to pass on, such as one that
  // a single thread uses. If they return false, HostOrder must get the event.
  bool lockAgain(uint64_t Mutex, bool Shared) {
    if (!exchangeWith(Mutex).isCurrent(Mutex) ||
        Holds.size() == Holds.capacity())
      return false;
    Holds.push_back({Mutex, ++HoldCount, Shared});
    return true;
  }
  bool unlockAgain(uint64_t Mutex) {
    const Exchange &Last = exchangeWith(Mutex);
    if (Holds.empty() || Holds.back().Lock != Mutex || !Last.isCurrent(Mutex) ||
        Last.VersionGiven != Version)
      return false;
    Holds.pop_back();
    LastUnlocked = Mutex;
    return true;
  }

  Exchange &exchangeWith(uint64_t Object) { return entryOf(Exchanges, Object); }

  uint32_t Id;
  SiteId CreatedAt = UnknownSite;
  /// Its place in host clocks, from its first work on.
  std::optional<uint32_t> Slot;
  Knowledge Knows;
  /// Grows whenever Knows may have changed.
  uint64_t Version = 1;
  std::vector<Hold> Holds;
  uint32_t HoldCount = 0;
  /// Counts its events that concern the host alone.
  uint64_t HostEvents = 0;
  uint64_t LastUnlocked = 0;
  uint64_t PublicationsSeen = 0;
  /// The Checker::now() of the start and the end of its last sleep.
  uint64_t SleptFrom = 0;
  uint64_t SleptUntil = 0;
  /// Checker::now() when one of its calls last overlapped another thread's.
  uint64_t LastOverlap = 0;
  std::array<Exchange, 256> Exchanges;
};

/// Passes knowledge between threads. It is thread-safe, and programs that lock
/// a lot do not meet on any one lock here.
class HostOrder {
public:
  void lock(Thread &T, uint64_t Mutex, bool Shared);
  void unlock(Thread &T, uint64_t Mutex);
  void notify(Thread &T);
  void release(Thread &T, uint64_t Object, bool IsSemaphore);
  void acquire(Thread &T, uint64_t Object);
  void forget(uint64_t Object);
  void publish(Thread &T);
  /// Tells all threads that some work is complete, and nothing of each other.
  void publish(const Clock &Work);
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

  /// Which of the clocks in Knowledge an edge adds to, besides Seen and
  /// Awaited.
  enum class Edge : uint8_t { Lock, Signal, Join };

  static bool pass(const Knowledge &From, Knowledge &To, Edge By);
  void deposit(Thread &T, uint64_t Object, Edge By);

  std::array<Shard, 64> Shards;
  std::array<std::atomic<uint32_t>, 4096> Changes{};
  SpinLock PublishedGuard;
  Knowledge Published;
  std::atomic<uint64_t> Publications = 0;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_HOSTORDER_H
