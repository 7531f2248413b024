//===- TraceRules.cpp - Questions that several rules ask of a run ---------===//

#include "Analysis/TraceRules.h"
#include "Analysis/Limits.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudatidy::analysis {

Run::Run(const Trace &T, const Routine &Root, ContextModel Model, Reporter &Out)
    : T(T), Order(T), Model(Model), Out(Out), Root(Root) {
  for (const Access &A : T.Accesses)
    (A.Symbol ? BySymbol[A.Symbol] : ByAllocation[A.Allocation]).push_back(&A);
  for (auto [Id, E] : llvm::enumerate(T.Events)) {
    if (E.Is == Event::Reset)
      Resets.push_back(Id);
    else if (E.Is == Event::Unseen)
      Unseen.push_back(Id);
  }
}

Answer Run::sameContext(const Context &A, const Event &OfA, const Context &B,
                        const Event &OfB) const {
  auto Strays = [](const Context &Chooser, const Context &Other,
                   const Path *On) {
    return Chooser.Perhaps && Other.From == Context::Default &&
           areCompatible(Chooser.Perhaps->ChosenOn, On) &&
           decide(On, Chooser.Perhaps->Device) != false;
  };
  if (OfA.Thread != OfB.Thread &&
      (Model == ContextModel::PerThread || Strays(A, B, OfB.On) ||
       Strays(B, A, OfA.On)))
    return Answer::No;
  return isSameContext(A, B, OfB.On);
}

bool Run::canHappen(std::initializer_list<EventId> Events) const {
  for (EventId A : Events) {
    if (!T.Events[A].isEvidence())
      return false;
    for (EventId B : Events)
      if (A < B && !areCompatible(T.Events[A].On, T.Events[B].On))
        return false;
  }
  return true;
}

EventId Run::resetBetween(EventId Earlier, const Context &Under,
                          EventId Later) const {
  for (EventId Id : llvm::make_range(llvm::upper_bound(Resets, Earlier),
                                     llvm::upper_bound(Resets, Later))) {
    const Event &Reset = T.Events[Id];
    if (Order.hostBefore(Earlier, Id) && Order.hostBefore(Id, Later) &&
        sameContext(*Reset.Other, Reset, Under, T.Events[Earlier]) ==
            Answer::Yes &&
        implies(T.Events[Later].On, Reset.On))
      return Id;
  }
  return 0;
}

bool Run::mayHaveUnseen(Effect What, EventId Later) const {
  return llvm::any_of(Unseen, [&](EventId Id) {
    return (T.Events[Id].Effects & What) != 0 && !Order.hostBefore(Later, Id);
  });
}

bool Run::mayHaveUnseenWrite(const Variable &Symbol, EventId Later) const {
  auto MayWrite = [&](const Routine *R) {
    return (!R->hasCode() && !R->Foreign && !R->Facts.HasDeviceBody) ||
           llvm::any_of(Symbol.Users, [&](const Routine *User) {
             return User->Original == R->Original;
           });
  };
  llvm::SmallPtrSet<const Routine *, 8> Cleared;
  return llvm::any_of(Unseen, [&](EventId Id) {
    const Event &E = T.Events[Id];
    if ((E.Effects & (Uploads | WritesByAddress)) == 0 ||
        Order.hostBefore(Later, Id))
      return false;
    if (Symbol.Escapes || (E.Effects & Uploads) == 0)
      return Symbol.Escapes;
    return !E.Skipped || (E.Skipped->PointerEffects & Uploads) != 0 ||
           (Cleared.insert(E.Skipped).second &&
            llvm::any_of(Program::reachableFrom(*E.Skipped), MayWrite));
  });
}

bool Run::spend(size_t Comparisons) {
  bool Had = Spent <= limits::Comparisons;
  Spent += Comparisons;
  if (Had && Spent > limits::Comparisons)
    Out.giveUp(Root, "it makes too many accesses to compare");
  return Spent <= limits::Comparisons;
}

Gap findGap(const Run &R, const Access &Write, const Access &Read,
            const Access &Intruder) {
  const Ordering &Order = R.Order;
  const Event &OfWrite = R.T.of(Write);
  const Event &OfRead = R.T.of(Read);
  const Event &OfIntruder = R.T.of(Intruder);
  // A launch takes its bindings with it, so only the host's order counts.
  auto Before = [&](const Access &A, const Access &B) {
    return Intruder.By == Access::Host ? Order.hostBefore(A.When, B.When)
                                       : Order.doneBefore(A.When, B.When);
  };
  if (Before(Intruder, Write) || Before(Read, Intruder))
    return Gap::None;
  bool MayFollowRead = !Order.hostBefore(Intruder.When, Write.When);
  bool MayPrecedeWrite = !Order.hostBefore(Write.When, Intruder.When);
  if (!MayFollowRead || Order.hostBefore(Read.When, Intruder.When))
    return Gap::Streams;

  // An update of a value that was set before the thread began, or by another
  // thread, is meant to be seen. It only must not happen during the read.
  bool IsUpdate =
      !MayPrecedeWrite &&
      (OfWrite.Thread != OfRead.Thread ||
       Order.hostBefore(Write.When, R.T.Threads[OfIntruder.Thread].StartedBy));
  Gap Found = OfRead.Locks && OfIntruder.Locks ? Gap::OtherLock : Gap::NoLock;
  for (const Held *Theirs = OfIntruder.Locks; Theirs; Theirs = Theirs->Before) {
    for (const Held *Own = OfWrite.Locks; Own; Own = Own->Before)
      if (mayExclude(*Own, *Theirs) && Found != Gap::Streams)
        Found = Gap::LockReleased;
    for (const Held *Mine = OfRead.Locks; Mine; Mine = Mine->Before) {
      if (!mayExclude(*Mine, *Theirs))
        continue;
      bool CoversWrite =
          OfWrite.Thread == OfRead.Thread && Mine->TakenAt < Write.When;
      if (!CoversWrite && !IsUpdate) {
        Found = std::max(Found, Gap::LockReleased);
        continue;
      }
      if (Intruder.By == Access::Host ||
          (Order.orderedBySections(Read.When, *Mine, Intruder.When, *Theirs) &&
           (!MayPrecedeWrite || Order.orderedBySections(Intruder.When, *Theirs,
                                                        Write.When, *Mine))))
        return Gap::None;
      Found = Gap::Streams;
    }
  }
  return Found;
}

} // namespace cudatidy::analysis
