//===- Ordering.cpp - What comes first in every schedule ------------------===//

#include "Analysis/Ordering.h"

namespace cudatidy::analysis {
namespace {

void join(llvm::SmallVectorImpl<EventId> &Into, llvm::ArrayRef<EventId> From) {
  if (Into.size() < From.size())
    Into.resize(From.size());
  for (auto [Mine, Theirs] : llvm::zip(Into, From))
    Mine = std::max(Mine, Theirs);
}

void raise(llvm::SmallVectorImpl<EventId> &Clock, size_t Index, EventId To) {
  if (Clock.size() <= Index)
    Clock.resize(Index + 1);
  Clock[Index] = std::max(Clock[Index], To);
}

EventId at(llvm::ArrayRef<EventId> Clock, size_t Index) {
  return Index < Clock.size() ? Clock[Index] : 0;
}

bool isQueued(const Event &E) {
  return E.Is == Event::Work || E.Is == Event::Record ||
         E.Is == Event::StreamWait;
}

/// cudaFree and a reset wait for the whole device.
bool waitsForDevice(const Event &E) {
  return E.Is == Event::SyncDevice || E.Is == Event::Reset ||
         (E.Is == Event::Free && E.HostWaits) ||
         (E.Is == Event::Unseen && (E.Effects & WaitsForDevice) != 0);
}

bool isKnownHandle(const Value &Handle) {
  return Handle.Is == Value::Pointer && !Handle.has(Value::Assumed);
}

} // namespace

Ordering::Ordering(const Trace &T)
    : T(T), Of(T.Events.size()), ByThread(T.Threads.size()) {
  for (EventId Id = 1; Id < T.Events.size(); ++Id)
    advance(Id);
}

unsigned Ordering::laneFor(const Event &E) {
  // Further streams are taken to be ordered with all others.
  constexpr size_t MaxLanes = 256;
  auto Find = [&](const Stream &Queue) {
    return llvm::find_if(Lanes, [&](const Lane &L) {
      return L.Thread == E.Thread && L.Queue.Is == Queue.Is &&
             L.Queue.Id == Queue.Id;
    });
  };
  Stream Queue = Lanes.size() < MaxLanes || Find(E.Queue) != Lanes.end()
                     ? E.Queue
                     : Stream{};
  size_t Index = Find(Queue) - Lanes.begin();
  if (Index == Lanes.size())
    Lanes.push_back({E.Thread, Queue});
  return Index;
}

void Ordering::addWork(Clock &Into, EventId Work) const {
  std::optional<unsigned> Index = Of[Work].Lane;
  if (!Index || at(Into, *Index) >= Work)
    return;
  join(Into, Of[Work].Done);
  raise(Into, *Index, Work);
}

void Ordering::addQueuedBefore(Clock &Into, EventId Id,
                               const Stream &On) const {
  for (const Lane &L : Lanes) {
    auto After = llvm::upper_bound(L.Work, at(Of[Id].Host, L.Thread));
    if (After != L.Work.begin() && mayBeOrdered(L.Queue, On))
      addWork(Into, *std::prev(After));
  }
}

void Ordering::addRecorded(Clock &Into, EventId Id) const {
  const Value &Handle = T.Events[Id].Handle;
  // A record of an unknown event is filed under 0, and may be of this one.
  if (isKnownHandle(Handle)) {
    addWork(Into, LastRecord.lookup(Handle.Ref));
    addWork(Into, LastRecord.lookup(0));
  } else {
    addQueuedBefore(Into, Id, {});
    for (const auto &Entry : LastRecord)
      addWork(Into, Entry.second);
  }
}

void Ordering::advance(EventId Id) {
  const Event &E = T.Events[Id];
  Clocks &Now = Of[Id];
  auto Follow = [&](EventId Earlier) {
    join(Now.Host, Of[Earlier].Host);
    join(Now.Known, Of[Earlier].Known);
  };
  if (!ByThread[E.Thread].empty())
    Follow(ByThread[E.Thread].back());
  llvm::for_each(E.After, Follow);
  raise(Now.Host, E.Thread, Id);
  ByThread[E.Thread].push_back(Id);

  if (waitsForDevice(E))
    addQueuedBefore(Now.Known, Id, {});
  else if (E.Is == Event::SyncStream)
    addQueuedBefore(Now.Known, Id, E.Queue);
  else if (E.Is == Event::SyncEvent)
    addRecorded(Now.Known, Id);
  Now.Done = Now.Known;
  if (!isQueued(E) && (E.Is != Event::Free || E.HostWaits))
    return;

  unsigned Index = laneFor(E);
  addQueuedBefore(Now.Done, Id, Lanes[Index].Queue);
  if (E.Is == Event::StreamWait)
    addRecorded(Now.Done, Id);
  Now.Lane = Index;
  Lanes[Index].Work.push_back(Id);
  if (E.Is == Event::Record)
    LastRecord[isKnownHandle(E.Handle) ? E.Handle.Ref : 0] = Id;
  if (E.HostWaits)
    addWork(Now.Known, Id);
}

bool Ordering::hostBefore(EventId A, EventId B) const {
  return A < B && at(Of[B].Host, T.Events[A].Thread) >= A;
}

bool Ordering::doneBefore(EventId A, EventId B) const {
  std::optional<unsigned> Index = Of[A].Lane;
  return Index ? at(Of[B].Done, *Index) >= A : hostBefore(A, B);
}

bool Ordering::orderedBySections(EventId A, const Held &OfA, EventId B,
                                 const Held &OfB) const {
  const Event &First = T.Events[A];
  const Event &Second = T.Events[B];
  if (!Of[A].Lane || mayBeOrdered(First.Queue, Second.Queue))
    return true;

  // The first section may wait for its work, or leave an event behind. Where it
  // has several ways out, the last is the ordinary one.
  llvm::ArrayRef<EventId> Rest = ByThread[First.Thread];
  Rest = Rest.drop_front(llvm::upper_bound(Rest, A) - Rest.begin());
  auto Unlock = llvm::find_if(llvm::reverse(Rest), [&](EventId Id) {
    return T.Events[Id].Is == Event::Unlock &&
           T.Events[Id].Pairs == OfA.TakenAt;
  });
  if (Unlock == Rest.rend() || doneBefore(A, *Unlock))
    return true;
  llvm::SmallVector<const Event *> Left;
  for (EventId Id : Rest.take_while([&](EventId Id) { return Id < *Unlock; }))
    if (doneBefore(A, Id))
      Left.push_back(&T.Events[Id]);
  Left.push_back(&First);

  // Or the second section waits for what the first left running.
  llvm::ArrayRef<EventId> Mine = ByThread[Second.Thread];
  for (const EventId *It = llvm::upper_bound(Mine, OfB.TakenAt);
       It != Mine.end() && *It <= B; ++It) {
    const Event &E = T.Events[*It];
    if (waitsForDevice(E))
      return true;
    if (*It != B && !doneBefore(*It, B))
      continue;
    for (const Event *Earlier : Left) {
      if ((E.Is == Event::StreamWait || E.Is == Event::SyncEvent) &&
          Earlier->Is == Event::Record &&
          (E.Handle == Earlier->Handle || !isKnownHandle(E.Handle) ||
           !isKnownHandle(Earlier->Handle)))
        return true;
      if ((isQueued(E) || E.Is == Event::SyncStream) && isQueued(*Earlier) &&
          mayBeOrdered(Earlier->Queue, E.Queue))
        return true;
    }
  }
  return false;
}

} // namespace cudatidy::analysis
