//===- Lifetimes.cpp - One thread ends what another uses ------------------===//

#include "Support/Lifetimes.h"
#include "Trace/Compare.h"

using namespace llvm;

namespace cudatidy::analysis {

/// Maybe, if the run has lost count of the threads that start where the user
/// does, and so may have missed the destructor that joins it. One that trusts
/// what it did not follow shows that by having joined only some of them.
static Truth mayHaveBeenJoined(const Inquiry &Q, ThreadId User, EventId End) {
  const Trace &T = Q.T;
  Place Own = placeOf(T.Events[T.Threads[User].StartedBy].At);
  for (auto [Id, Twin] : enumerate(T.Threads)) {
    const Event &Start = T.Events[Twin.StartedBy];
    if (Twin.StartedBy == 0 || placeOf(Start.At) != Own)
      continue;
    auto Last = find_if(reverse(T.Events),
                        [Id = Id](const Event &E) { return E.Thread == Id; });
    if (Start.isGeneric() ||
        (T.IsTrusting && Last != T.Events.rend() &&
         Q.Order.hostBefore(&*Last - T.Events.data(), End)))
      return Truth::maybe({DoubtKind::LaterIterations, Own});
  }
  return false;
}

Truth mayBeOverBy(const Inquiry &Q, EventId Use, EventId End) {
  const Event &Used = Q.T.Events[Use], &Ended = Q.T.Events[End];
  bool Afterwards = Q.Order.hostBefore(End, Use);
  if (Ended.On && Ended.On->Contended)
    return Truth::maybe({DoubtKind::SharedOwnership, placeOf(Ended.At)});
  if (Afterwards && !implies(Used.On, Ended.On))
    return Truth::maybe({DoubtKind::Conditional, placeOf(Ended.At)});
  return Afterwards || Q.T.IsTrusting ? mayHaveBeenJoined(Q, Used.Thread, End)
                                      : false;
}

std::vector<EarlyDestruction> findEarlyDestructions(Inquiry &Q) {
  const Trace &T = Q.T;
  // Each thread's latest use of each handle that is destroyed.
  DenseMap<ObjectId, SmallMapVector<ThreadId, EventId, 2>> Latest;
  DenseMap<EventId, ObjectId> ByCreation;
  for (const HandleUse &End : T.Handles)
    if (End.Destroyed != 0 && T.Threads.size() > 1)
      Latest.try_emplace(ByCreation[End.Made] = End.Destroyed);
  if (Latest.empty())
    return {};
  auto Note = [&](ObjectId Handle, EventId Id) {
    if (auto It = Latest.find(Handle);
        It != Latest.end() && !T.Events[Id].isGeneric()) {
      EventId &Known = It->second[T.Events[Id].Thread];
      Known = std::max(Known, Id);
    }
  };
  for (auto [Id, E] : enumerate(T.Events)) {
    if (E.Queue.isCreated() && E.Queue.CreatedAt != 0)
      Note(E.Queue.Id, Id);
    if (E.Handle.Is == Value::Pointer)
      Note(E.Handle.Ref, Id);
  }
  for (const HandleUse &Use : T.Handles)
    Note(ByCreation.lookup(Use.Made), Use.When);

  std::vector<EarlyDestruction> Found;
  for (const HandleUse &End : T.Handles) {
    const Event &Ended = T.Events[End.When];
    for (auto [User, Use] : Latest.lookup(End.Destroyed)) {
      // Under a lock, a thread can tell that the handle is gone.
      if (Candidate C(Q);
          User == Ended.Thread || Q.Order.hostBefore(Use, End.When) ||
          C.isExcusedBy(shareLock(Ended.Locks, T.Events[Use].Locks) |
                        mayBeOverBy(Q, Use, End.When)) ||
          !C.confirm({End.When, Use}))
        continue;
      Found.push_back({End, Use});
      Latest.erase(End.Destroyed);
      break;
    }
  }
  return Found;
}

} // namespace cudatidy::analysis
