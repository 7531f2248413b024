//===- Window.cpp - From a write to the read that needs it ----------------===//

#include "Support/Window.h"

namespace cudatidy::analysis {

Exposure exposure(Inquiry &Q, Candidate &C, const Access &Write,
                  const Access &Read, const Access &Rival) {
  const HappensBefore &Order = Q.Order;
  const Event &OfWrite = Q.T.of(Write);
  const Event &OfRead = Q.T.of(Read);
  const Event &OfRival = Q.T.of(Rival);
  // A launch takes its texture bindings with it, so only the host's order
  // counts.
  bool OnHost = Rival.By == Access::Host;
  auto Before = [&](const Access &A, const Access &B) {
    return OnHost ? Order.hostBefore(A.When, B.When)
                  : Order.doneBefore(A.When, B.When);
  };
  if (Before(Rival, Write) || Before(Read, Rival))
    return Exposure::None;
  if (Order.hostBefore(Rival.When, Write.When) ||
      Order.hostBefore(Read.When, Rival.When))
    return Exposure::Streams;

  // An update of a value that was set before the thread began, or by another
  // thread, is meant to be seen. It only must not happen during the read.
  bool MayPrecedeWrite = !Order.hostBefore(Write.When, Rival.When);
  bool IsUpdate =
      !MayPrecedeWrite &&
      (OfWrite.Thread != OfRead.Thread ||
       Order.hostBefore(Write.When, Q.T.Threads[OfRival.Thread].StartedBy));
  Truth Intended =
      IsUpdate ? Truth::maybe({DoubtKind::SharedUpdate, placeOf(OfRival.At)})
               : false;
  bool SharesLock = false;
  bool Unordered = false;
  for (const Held *Theirs = OfRival.Locks; Theirs; Theirs = Theirs->Before) {
    for (const Held *Own = OfWrite.Locks; Own; Own = Own->Before)
      SharesLock |= !excludes(*Own, *Theirs).isNo();
    for (const Held *Mine = OfRead.Locks; Mine; Mine = Mine->Before) {
      Truth Excludes = excludes(*Mine, *Theirs);
      if (Excludes.isNo())
        continue;
      SharesLock = true;
      bool CoversWrite =
          OfWrite.Thread == OfRead.Thread && Mine->TakenAt < Write.When;
      if (!C.isExcusedBy(Excludes & (CoversWrite | Intended)))
        continue;
      if (OnHost ||
          (Order.orderedBySections(Read.When, *Mine, Rival.When, *Theirs) &&
           (!MayPrecedeWrite ||
            Order.orderedBySections(Rival.When, *Theirs, Write.When, *Mine))))
        return Exposure::None;
      C.blame(areOrdered(OfRead.Queue, OfRival.Queue).doubt());
      Unordered = true;
    }
  }
  if (Unordered)
    return Exposure::Streams;
  if (SharesLock)
    return Exposure::LockReleased;
  return OfRead.Locks && OfRival.Locks ? Exposure::OtherLock : Exposure::NoLock;
}

} // namespace cudatidy::analysis
