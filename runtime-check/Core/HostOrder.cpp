//===- HostOrder.cpp - How host threads order one another -----------------===//

#include "Core/HostOrder.h"

namespace cudatidy::rt {

constexpr size_t MaxObjectsPerShard = 512;

static bool isEmpty(const Knowledge &K) {
  return K.Seen.empty() && K.Awaited.empty();
}

static void pass(const Knowledge &From, Knowledge &To, bool Firmly) {
  To.Seen.join(From.Seen);
  To.Awaited.join(From.Awaited);
  if (Firmly)
    To.Firm.join(From.Seen);
}

HostOrder::Shard &HostOrder::shardOf(uint64_t Object) {
  return Shards[(Object * 0x9E3779B97F4A7C15U >> 32) % Shards.size()];
}

void HostOrder::deposit(const Knowledge &From, uint64_t Object, bool Firmly) {
  if (isEmpty(From))
    return;
  Shard &S = shardOf(Object);
  const std::scoped_lock Lock(S.Guard);
  pass(From, S.Objects[Object], Firmly);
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
  deposit(T.Knows, Mutex, /*Firmly=*/false);
}

// A thread that finds the condition true never waits, so the signal must reach
// whoever takes the mutex next.
void HostOrder::notify(Thread &T) {
  for (const Hold &H : T.Holds)
    deposit(T.Knows, H.Lock, /*Firmly=*/true);
  if (T.LastUnlocked != 0)
    deposit(T.Knows, T.LastUnlocked, /*Firmly=*/true);
}

void HostOrder::release(Thread &T, uint64_t Object) {
  deposit(T.Knows, Object, /*Firmly=*/true);
}

void HostOrder::acquire(Thread &T, uint64_t Object) {
  Shard &S = shardOf(Object);
  const std::scoped_lock Lock(S.Guard);
  T.Knows.join(S.Evicted);
  if (const auto It = S.Objects.find(Object); It != S.Objects.end())
    T.Knows.join(It->second);
}

void HostOrder::forget(uint64_t Object) {
  Shard &S = shardOf(Object);
  const std::scoped_lock Lock(S.Guard);
  S.Objects.erase(Object);
}

void HostOrder::publish(Thread &T) {
  if (isEmpty(T.Knows))
    return;
  const std::scoped_lock Lock(PublishedGuard);
  pass(T.Knows, Published, /*Firmly=*/true);
  ++Publications;
}

void HostOrder::catchUp(Thread &T) {
  if (T.PublicationsSeen == Publications)
    return;
  const std::scoped_lock Lock(PublishedGuard);
  T.Knows.join(Published);
  T.PublicationsSeen = Publications;
}

} // namespace cudatidy::rt
