//===- HostOrder.cpp - How host threads order one another -----------------===//

#include "Core/HostOrder.h"

namespace cudatidy::rt {

constexpr size_t MaxObjectsPerShard = 512;

static bool isEmpty(const Knowledge &K) {
  return K.Seen.empty() && K.Awaited.empty();
}

bool HostOrder::pass(const Knowledge &From, Knowledge &To, Edge By) {
  bool Changed = To.Seen.join(From.Seen);
  Changed |= To.Awaited.join(From.Awaited);
  if (By != Edge::Lock)
    Changed |= To.Firm.join(From.Seen);
  if (By == Edge::Join)
    Changed |= To.Joined.join(From.Joined);
  return Changed;
}

void HostOrder::deposit(Thread &T, uint64_t Object, Edge By) {
  Exchange &Last = T.exchangeWith(Object);
  if (Last.Object == Object)
    Last.VersionGiven = T.Version;
  if (isEmpty(T.Knows))
    return;
  Shard &S = entryOf(Shards, Object);
  const std::scoped_lock Lock(S.Guard);
  // A thread has nothing to learn from its own change.
  if (pass(T.Knows, S.Objects[Object], By) &&
      entryOf(Changes, Object)++ == Last.ChangesSeen && Last.Object == Object)
    ++Last.ChangesSeen;
  if (S.Objects.size() <= MaxObjectsPerShard)
    return;
  for (const auto &[Address, Known] : S.Objects)
    S.Evicted.join(Known);
  S.Objects.clear();
}

void HostOrder::lock(Thread &T, uint64_t Mutex, bool Shared) {
  T.Holds.push_back({Mutex, ++T.HoldCount, Shared});
  acquire(T, Mutex);
}

void HostOrder::unlock(Thread &T, uint64_t Mutex) {
  const auto Held =
      std::ranges::find(T.Holds.rbegin(), T.Holds.rend(), Mutex, &Hold::Lock);
  if (Held != T.Holds.rend())
    T.Holds.erase(std::next(Held).base());
  T.LastUnlocked = Mutex;
  deposit(T, Mutex, Edge::Lock);
}

// A thread that finds the condition true never waits, so the signal must reach
// whoever takes the mutex next.
void HostOrder::notify(Thread &T) {
  for (const Hold &H : T.Holds)
    deposit(T, H.Lock, Edge::Signal);
  if (T.LastUnlocked != 0)
    deposit(T, T.LastUnlocked, Edge::Signal);
}

void HostOrder::release(Thread &T, uint64_t Object, bool IsSemaphore) {
  deposit(T, Object, IsSemaphore ? Edge::Signal : Edge::Join);
}

void HostOrder::acquire(Thread &T, uint64_t Object) {
  const std::atomic<uint32_t> &Count = entryOf(Changes, Object);
  T.exchangeWith(Object) = {Object, &Count, Count};
  Shard &S = entryOf(Shards, Object);
  const std::scoped_lock Lock(S.Guard);
  bool Changed = T.Knows.join(S.Evicted);
  if (const auto It = S.Objects.find(Object); It != S.Objects.end())
    Changed |= T.Knows.join(It->second);
  T.Version += Changed ? 1 : 0;
}

void HostOrder::forget(uint64_t Object) {
  Shard &S = entryOf(Shards, Object);
  const std::scoped_lock Lock(S.Guard);
  if (S.Objects.erase(Object) != 0)
    ++entryOf(Changes, Object);
}

void HostOrder::publish(Thread &T) {
  if (isEmpty(T.Knows))
    return;
  const std::scoped_lock Lock(PublishedGuard);
  pass(T.Knows, Published, Edge::Signal);
  ++Publications;
}

void HostOrder::publish(const Clock &Work) {
  const std::scoped_lock Lock(PublishedGuard);
  Published.Awaited.join(Work);
  ++Publications;
}

void HostOrder::catchUp(Thread &T) {
  if (T.PublicationsSeen == Publications)
    return;
  const std::scoped_lock Lock(PublishedGuard);
  T.Knows.join(Published);
  ++T.Version;
  T.PublicationsSeen = Publications;
}

} // namespace cudatidy::rt
