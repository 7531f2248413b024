//===- Inquiry.cpp - The questions that rules ask of a trace --------------===//

#include "Support/Inquiry.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudatidy::analysis {

TraceIndex::TraceIndex(const Trace &T, size_t MaxStreams)
    : T(T), MaxStreams(MaxStreams), Possible(T, Edges::Possible, MaxStreams),
      Proved(T, Edges::Proved, MaxStreams) {
  for (const Access &A : T.Accesses) {
    (A.Symbol ? BySymbol[A.Symbol] : ByAnyAllocation[A.Allocation])
        .push_back(&A);
    if (!A.Symbol && !A.Perhaps)
      ByAllocation[A.Allocation].push_back(&A);
  }
  for (auto [Id, E] : llvm::enumerate(T.Events)) {
    if (E.Is == Event::Reset)
      Resets.push_back(Id);
    else if (E.Is == Event::Unseen)
      Unseen.push_back(Id);
    if (E.Is != Event::Allocate || !T.IsTrusting || E.Shared || E.Assumed ||
        E.isGeneric())
      continue;
    uint64_t Chain = 0;
    for (const Step *At = E.At; At; At = At->Caller)
      Chain = hashOf(Chain, At->Where);
    SetUps[E.owner()->Device.hash()].insert(Chain);
  }
}

bool TraceIndex::wereSetUpAlike(const Context &A, const Context &B) const {
  auto First = SetUps.find(A.Device.hash());
  auto Second = SetUps.find(B.Device.hash());
  return First != Second && First != SetUps.end() && Second != SetUps.end() &&
         llvm::set_intersects(First->second, Second->second);
}

/// A generic iteration knows less than those before it. Where two of those were
/// run, they decide, and what is unknown only in the generic one is no doubt.
static bool isSampled(const Path *On) {
  return On && On->Generic && On->Sampled;
}

void Inquiry::doubt(const Moment &When, const Doubt &Why) {
  if (Place Use = placeOf(When.At);
      !isSampled(When.On) && Out.Verdicts.isSafe(Use))
    Out.Verdicts.markUndecided(Use, Why);
}

bool Inquiry::spend(size_t Comparisons, AccessList Accesses) {
  Exhausted |= Comparisons > Left;
  if (!Exhausted) {
    Left -= Comparisons;
    return true;
  }
  for (const Access *A : Accesses)
    doubt(A->When, {DoubtKind::ComparisonLimit, T.Root->where(), T.Root});
  return false;
}

Truth Inquiry::sameContext(const Context &A, const Event &OfA, const Context &B,
                           const Event &OfB) const {
  // After `if (c) cudaSetDevice(d);` a new thread is still on device 0.
  auto LeavesBehind = [](const Context &Chooser, const Context &Other,
                         const Path *On) {
    return Chooser.OnOneBranch && Other.From == Context::Default &&
           areCompatible(Chooser.OnOneBranch->ChosenOn, On) &&
           decide(On, Chooser.OnOneBranch->Device) != false;
  };
  if (OfA.Thread != OfB.Thread &&
      (Model == ContextModel::PerThread || LeavesBehind(A, B, OfB.On) ||
       LeavesBehind(B, A, OfA.On)))
    return false;
  Truth Same = isSameContext(A, B, OfB.On);
  if (Same.doubt().Kind == DoubtKind::DeviceNumber &&
      Index.wereSetUpAlike(A, B) &&
      decide(OfB.On, compute(facts::BinaryOp::Equal, A.Device, B.Device)) !=
          true)
    return false;
  // The input that passes an overruled test may also deal the devices out.
  if (Same.isYes() && T.Overruled != 0 && OfA.Thread != OfB.Thread)
    return Truth::maybe({DoubtKind::DeviceNumber, T.Overruled});
  return Same;
}

bool Inquiry::endsBefore(EventId Id, EventId Later) const {
  const Event &E = T.Events[Id];
  // A thread that is waited for may have ended by itself, with pthread_exit.
  return E.Until != 0 &&
         (E.Thread == T.Events[Later].Thread ? Later >= E.Until
                                             : !Order.hostBefore(Id, Later));
}

/// Whether the event \p Id may have happened by the time \p Later does.
static bool mayPrecede(const Inquiry &Q, EventId Id, EventId Later) {
  return !Q.Order.hostBefore(Later, Id) && !Q.endsBefore(Id, Later);
}

Inquiry::Reset Inquiry::resetBetween(EventId Earlier, const Context &Under,
                                     EventId Later) const {
  Reset Found;
  for (EventId Id : Index.Resets) {
    const Event &E = T.Events[Id];
    if (Order.hostBefore(Id, Earlier) || !mayPrecede(*this, Id, Later) ||
        !areCompatible(E.On, T.Events[Later].On))
      continue;
    bool Always = Order.hostBefore(Earlier, Id) &&
                  Order.hostBefore(Id, Later) &&
                  implies(T.Events[Later].On, E.On);
    // Nothing keeps another thread's reset from falling between the two.
    bool Races = E.Thread != T.Events[Later].Thread && E.Until == 0 &&
                 !E.Locks && !E.isGeneric() && Order.concurrent(Id, Later);
    Truth Happens =
        sameContext(*E.Other, E, Under, T.Events[Earlier]) &
        (Always || Races
             ? true
             : Truth::maybe({DoubtKind::Conditional, placeOf(E.At)}));
    if (Happens.isYes())
      return {true, Id};
    if (Found.Happens.isNo())
      Found = {Happens, Id};
  }
  return Found;
}

Truth Inquiry::unseenCodeDoes(Effect What, EventId Later) const {
  for (EventId Id : Index.Unseen)
    if ((T.Events[Id].Effects & What) != 0 && mayPrecede(*this, Id, Later))
      return Truth::maybe(T.Events[Id].Assumed);
  return false;
}

Truth Inquiry::unseenCodeWrites(const Variable &Symbol, EventId Later) const {
  auto IsWriter = [&](const Routine *R) {
    return (!R->hasCode() && !R->Foreign && !R->Facts.HasDeviceBody) ||
           llvm::any_of(Symbol.Users, [&](const Routine *User) {
             return User->Original == R->Original;
           });
  };
  llvm::SmallPtrSet<const Routine *, 8> Searched;
  auto MayWrite = [&](const Event &E) {
    if (Symbol.Escapes || (E.Effects & Uploads) == 0)
      return Symbol.Escapes;
    return !E.Skipped || (E.Skipped->PointerEffects & Uploads) != 0 ||
           (Searched.insert(E.Skipped).second &&
            llvm::any_of(P.reachableFrom(E.Skipped), IsWriter));
  };
  for (EventId Id : Index.Unseen)
    if (const Event &E = T.Events[Id];
        (E.Effects & (Uploads | WritesByAddress)) != 0 &&
        mayPrecede(*this, Id, Later) && MayWrite(E))
      return Truth::maybe(E.Assumed);
  return false;
}

Doubt Candidate::choiceAmong(llvm::ArrayRef<EventId> Events) const {
  const Trace &T = Q->T;
  for (EventId Id : Events)
    if (llvm::any_of(T.accessesOf(Id), std::mem_fn(&Access::Perhaps)))
      return {DoubtKind::ValueAtBranch, placeOf(T.Events[Id].At)};
  return {};
}

Doubt Candidate::assumedOrderAmong(llvm::ArrayRef<EventId> Events) const {
  for (EventId A : Events)
    for (EventId B : Events)
      if (A < B)
        if (Doubt Edge = Q->Index.Proved.missingEdge(Q->Index.Possible, A, B))
          return Edge;
  return {};
}

bool Candidate::confirm(std::initializer_list<EventId> Events) {
  const Trace &T = Q->T;
  if (llvm::none_of(Events, [&](EventId Id) { return Q->isOpen(Id); }))
    return false;
  const Event *Generic = nullptr;
  bool Sampled = true;
  for (EventId A : Events) {
    if (T.Events[A].isGeneric()) {
      Generic = &T.Events[A];
      Sampled &= isSampled(Generic->On);
    }
    for (EventId B : Events)
      if (A < B &&
          (!areCompatible(T.Events[A].On, T.Events[B].On) ||
           (T.Events[A].Thread == T.Events[B].Thread && Q->endsBefore(A, B))))
        return false;
  }
  VerdictSet &Verdicts = Q->Out.Verdicts;
  if (!Q->seeksDoubts()) {
    for (EventId Id : Events)
      if (Place Use = placeOf(T.Events[Id].At);
          !Generic && Verdicts.Entries.contains(Use))
        Verdicts.markFaulty(Use);
    return !Generic;
  }

  Why = choiceAmong(Events).orElse(Why);
  if (!Why)
    Why = assumedOrderAmong(Events);
  if (Generic && Sampled && Why)
    return false;
  if (Generic)
    Why = {DoubtKind::LaterIterations, placeOf(Generic->At)};
  // What is left is order that rests on what happens in critical sections.
  for (EventId Id : Events)
    if (Place Use = placeOf(T.Events[Id].At); Verdicts.isSafe(Use))
      Verdicts.markUndecided(Use, Why.orElse({DoubtKind::UnknownWait}));
  return false;
}

} // namespace cudatidy::analysis
