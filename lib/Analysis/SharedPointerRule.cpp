//===- SharedPointerRule.cpp - cuda-thread-shared-pointer -----------------===//

#include "Analysis/TraceRules.h"

using namespace llvm;
using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

class SharingCheck {
public:
  SharingCheck(Run &R, EventId Allocation, AccessList All)
      : R(R), Allocation(Allocation), All(All) {}

  void run() {
    for (auto [Index, Second] : enumerate(All)) {
      if (!R.spend(All.size()))
        return;
      for (const Access *First : All.take_front(Index))
        if (threadOf(*First) != threadOf(*Second))
          checkPair(*First, *Second);
      checkScratch(Index);
    }
  }

private:
  ThreadId threadOf(const Access &A) const { return R.T.of(A).Thread; }
  bool isFree(const Access &A) const { return R.T.of(A).Is == Event::Free; }
  static bool overwrites(const Access &A) { return (A.How & Overwrites) != 0; }
  static bool changes(const Access &A) {
    return (A.How & (Overwrites | Updates)) != 0;
  }
  /// Any number of kernels may update one place together.
  static bool conflict(const Access &A, const Access &B) {
    return A.How != 0 && B.How != 0 &&
           (overwrites(A) || overwrites(B) || changes(A) != changes(B));
  }
  static std::string nameOf(const Access &A, const Access &B) {
    return quoted(A.Text.empty() ? B.Text : A.Text, "a device pointer");
  }

  /// Launches that are alike touch the same bytes, whichever those are.
  static bool collide(const Access &A, const Access &B) {
    return overlap(A.Part, B.Part) == Answer::Yes ||
           (A.By == Access::Kernel && B.By == Access::Kernel &&
            A.Fingerprint == B.Fingerprint);
  }

  /// Whether both hold a common lock and, if Ordered, it also orders their
  /// work.
  bool areExclusive(const Access &A, const Access &B, bool Ordered) const {
    for (const Held *X = R.T.of(A).Locks; X; X = X->Before)
      for (const Held *Y = R.T.of(B).Locks; Y; Y = Y->Before)
        if (mayExclude(*X, *Y) &&
            (!Ordered || (R.Order.orderedBySections(A.When, *X, B.When, *Y) &&
                          R.Order.orderedBySections(B.When, *Y, A.When, *X))))
          return true;
    return false;
  }

  void checkPair(const Access &First, const Access &Second) {
    if (isFree(First) != isFree(Second)) {
      checkFree(isFree(First) ? First : Second, isFree(First) ? Second : First);
      return;
    }
    const Event &Earlier = R.T.of(First);
    const Event &Later = R.T.of(Second);
    if (!conflict(First, Second) || !collide(First, Second) ||
        mayBeOrdered(Earlier.Queue, Later.Queue) ||
        R.Order.doneBefore(First.When, Second.When) ||
        (First.By == Access::Copy && overwrites(First) && overwrites(Second) &&
         First.Fingerprint == Second.Fingerprint) ||
        (R.Order.concurrent(First.When, Second.When) &&
         areExclusive(First, Second, /*Ordered=*/true)))
      return;
    auto Verb = [](const Access &A) { return changes(A) ? "writes" : "reads"; };
    std::string Name = nameOf(Second, First);
    report(
        Second, First,
        agentOf(R.T, Second) + " " + Verb(Second) + " " + Name +
            " while another thread's " + agentOf(R.T, First) + " still " +
            Verb(First) +
            " it on a stream that nothing orders with this one; synchronise "
            "that stream before handing the pointer over, or wait for an event",
        [&](Draft &D) {
          R.tellAccess(D, First, Verb(First), "the memory");
          R.tellLocks(D, First.When);
          R.tellStream(D, First.When);
          R.tellCulprit(D, Second.When);
          R.tellLocks(D, Second.When);
          R.tellStream(D, Second.When);
        });
  }

  void checkFree(const Access &Free, const Access &Use) {
    const Event &Freed = R.T.of(Free);
    bool Afterwards = R.Order.hostBefore(Free.When, Use.When);
    if (R.Order.doneBefore(Use.When, Free.When) || Use.InStruct ||
        (Freed.On && Freed.On->Contended) ||
        (Afterwards ? !implies(R.T.of(Use).On, Freed.On)
                    : R.Order.concurrent(Use.When, Free.When) &&
                          areExclusive(Free, Use, !Freed.HostWaits)))
      return;
    report(
        Free, Use,
        nameOf(Free, Use) + " can be freed here " +
            (Afterwards ? "before" : "while") + " another thread's " +
            agentOf(R.T, Use) +
            " uses it; wait for that thread first, or hold one lock over the "
            "use and the free",
        [&](Draft &D) {
          R.tellCulprit(D, Free.When);
          R.tellLocks(D, Free.When);
          R.tellAccess(D, Use, "uses", "the memory");
          R.tellLocks(D, Use.When);
        });
  }

  /// A thread writes a buffer and reads it later, and another writes in
  /// between.
  void checkScratch(size_t Index) {
    const Access &Read = *All[Index];
    if ((Read.How & Reads) == 0)
      return;
    const Access *Write = nullptr;
    for (const Access *A : All.take_front(Index))
      if (overwrites(*A) && threadOf(*A) == threadOf(Read) && collide(*A, Read))
        Write = A;
    // What was written before the other threads began is input, not scratch.
    for (const Access *Intruder : Write ? All : AccessList()) {
      if (!overwrites(*Intruder) ||
          !R.Order.concurrent(Intruder->When, Write->When) ||
          !collide(*Intruder, *Write) ||
          Intruder->Fingerprint == Write->Fingerprint ||
          findGap(R, *Write, Read, *Intruder) == Gap::None ||
          !R.canHappen({Write->When, Read.When, Intruder->When}))
        continue;
      report(*Intruder, Read,
             agentOf(R.T, *Intruder) + " can overwrite " +
                 nameOf(*Intruder, Read) +
                 " between another thread's write and read of it; give each "
                 "thread its own buffer, or hold one lock over both",
             [&](Draft &D) {
               R.tellCulprit(D, Intruder->When);
               R.tellLocks(D, Intruder->When);
               R.tellAccess(D, *Write, "writes", "the memory");
               R.tellAccess(D, Read, "reads", "the memory");
               R.tellLocks(D, Read.When);
             });
    }
  }

  /// An allocation's conflicts have one cause, so one of each kind is reported.
  void report(const Access &Culprit, const Access &Other, const Twine &Message,
              function_ref<void(Draft &)> Tell) {
    bool &Done = isFree(Culprit) ? ReportedFree : ReportedUse;
    if (Done || !R.canHappen({Culprit.When, Other.When}))
      return;
    Done = true;
    Draft D(R.Out.P, Rule::ThreadSharedPointer, placeOf(R.T.of(Culprit).At),
            Culprit.Text, Message);
    D.note(placeOf(R.T.Events[Allocation].At), "the memory is allocated here");
    Tell(D);
    R.Out.add(std::move(D));
  }

  Run &R;
  const EventId Allocation;
  AccessList All;
  bool ReportedFree = false;
  bool ReportedUse = false;
};

} // namespace

void checkSharedPointers(Run &R) {
  // With a context for each thread, any sharing is a cross-context use.
  if (R.T.Threads.size() == 1 || R.Model == ContextModel::PerThread)
    return;
  for (const auto &[Allocation, Accesses] : R.ByAllocation)
    SharingCheck(R, Allocation, Accesses).run();
}

} // namespace cudatidy::analysis
