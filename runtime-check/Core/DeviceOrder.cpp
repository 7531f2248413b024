//===- DeviceOrder.cpp - How contexts, streams and events order work ------===//

#include "Core/DeviceOrder.h"

namespace cudatidy::rt {

/// Applies the waits that come before anything in a stream.
static void enter(const Thread &T, Queue Q) {
  Clock &After = Q.Line.After;
  After.join(T.Knows.Awaited);
  After.join(Q.Owner->Gate);
  if (api::waitsImplicitly(Q.Line.Is, Stream::Type::Blocking))
    After.join(Q.Owner->BlockingWork);
  else if (api::waitsImplicitly(Q.Line.Is, Stream::Type::Legacy))
    After.join(Q.Owner->Legacy.After);
}

/// Lets those who wait for several streams see what this one has.
static void leave(Queue Q) {
  Q.Owner->AllWork.join(Q.Line.After);
  if (api::waitsImplicitly(Stream::Type::Legacy, Q.Line.Is))
    Q.Owner->BlockingWork.join(Q.Line.After);
}

const std::shared_ptr<Context> &DeviceOrder::context(uint64_t Handle) {
  std::shared_ptr<Context> &C = Contexts[Handle];
  if (!C)
    C = std::make_shared<Context>(Context{++ContextCount, Handle});
  return C;
}

void DeviceOrder::createContext(uint64_t Handle, uint32_t Device) {
  context(Handle)->Device = Device;
}

std::shared_ptr<Context> DeviceOrder::destroyContext(Thread &T,
                                                     const Event &E) {
  std::shared_ptr<Context> C = context(E.Context);
  Contexts.erase(E.Context);
  syncContext(T, *C);
  C->EndedAt = E.Site;
  C->EndedBy = T.Id;
  retire(C->Legacy);
  for (const auto &[Id, Line] : C->PerThread)
    retire(Line);
  C->PerThread.clear();
  std::erase_if(Streams, [&](const auto &Entry) {
    if (Entry.second.Owner == C)
      retire(Entry.second.Line);
    return Entry.second.Owner == C;
  });
  return C;
}

Queue DeviceOrder::queue(const Thread &T, const Event &E) {
  if (E.Stream == api::LegacyStream || E.Stream == api::PerThreadStream) {
    const std::shared_ptr<Context> &C = context(E.Context);
    if (E.Stream == api::LegacyStream)
      return {C, C->Legacy};
    return {C, C->PerThread.try_emplace(T.Id, Stream{Stream::Type::PerThread})
                   .first->second};
  }
  Created &S = Streams[E.Stream];
  if (!S.Owner)
    S = {context(E.Context), {Stream::Type::Blocking, ++StreamCount}};
  return {S.Owner, S.Line};
}

void DeviceOrder::createStream(const Event &E) {
  destroyStream(E.Stream);
  Streams[E.Stream] = {context(E.Context),
                       {E.has(Flag::NonBlocking) ? Stream::Type::NonBlocking
                                                 : Stream::Type::Blocking,
                        E.has(Flag::InGraph) ? 0 : ++StreamCount}};
}

void DeviceOrder::destroyStream(uint64_t Handle) {
  if (const auto Node = Streams.extract(Handle))
    retire(Node.mapped().Line);
}

void DeviceOrder::endThread(const Thread &T) {
  for (const auto &[Handle, C] : Contexts)
    if (const auto Node = C->PerThread.extract(T.Id))
      retire(Node.mapped());
}

void DeviceOrder::retire(const Stream &S) {
  if (S.Slot)
    StreamSlots.retire(*S.Slot);
}

Epoch DeviceOrder::enqueue(const Thread &T, Queue Q, uint64_t Time) {
  if (!Q.Line.Slot)
    Q.Line.Slot = StreamSlots.take();
  const Epoch Place{*Q.Line.Slot, Time};
  enter(T, Q);
  Q.Line.After.advance(Place);
  leave(Q);
  return Place;
}

void DeviceOrder::await(Thread &T, const Clock &Work) {
  T.Knows.Awaited.join(Work);
  Finished.join(Work);
}

void DeviceOrder::syncStream(Thread &T, Queue Q) {
  enter(T, Q);
  leave(Q);
  await(T, Q.Line.After);
}

void DeviceOrder::syncContext(Thread &T, const Context &C) {
  await(T, C.AllWork);
}

void DeviceOrder::recordEvent(const Thread &T, const Event &E) {
  if (E.has(Flag::WholeContext)) {
    Events[E.Object] = context(E.Context)->AllWork;
    return;
  }
  const Queue Q = queue(T, E);
  enter(T, Q);
  leave(Q);
  Events[E.Object] = Q.Line.After;
}

void DeviceOrder::waitEvent(const Thread &T, const Event &E) {
  const auto It = Events.find(E.Object);
  if (It == Events.end())
    return;
  if (E.has(Flag::WholeContext)) {
    context(E.Context)->Gate.join(It->second);
    return;
  }
  const Queue Q = queue(T, E);
  enter(T, Q);
  Q.Line.After.join(It->second);
  leave(Q);
}

void DeviceOrder::syncEvent(Thread &T, uint64_t Handle) {
  if (const auto It = Events.find(Handle); It != Events.end())
    await(T, It->second);
}

const Clock *DeviceOrder::reachEvent(uint64_t Handle) {
  const auto It = Events.find(Handle);
  return It != Events.end() && Finished.join(It->second) ? &It->second
                                                         : nullptr;
}

void DeviceOrder::waitForEverything(const Thread &T, Queue Q) {
  enter(T, Q);
  for (const auto &[Handle, C] : Contexts)
    Q.Line.After.join(C->AllWork);
  leave(Q);
}

} // namespace cudatidy::rt
