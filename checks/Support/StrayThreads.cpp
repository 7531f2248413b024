//===- StrayThreads.cpp - Threads that select no device -------------------===//

#include "Support/StrayThreads.h"

using namespace llvm;

namespace cudatidy::analysis {
namespace {

/// What a thread's parent and the first thread have allocated before its work.
struct Inheritance {
  bool OnZero = false, Elsewhere = false;
  /// An allocation on another device, by code that has run on device 0 too.
  EventId OnEach = 0;
};

Inheritance inheritanceOf(const Inquiry &Q, EventId Work) {
  const Event &Use = Q.T.Events[Work];
  ThreadId Parent = Q.T.Events[Q.T.Threads[Use.Thread].StartedBy].Thread;
  Inheritance Found;
  const Context *Zero = nullptr;
  for (auto [Id, E] : enumerate(ArrayRef(Q.T.Events).take_front(Work))) {
    if (E.Is != Event::Allocate || E.Shared || E.Thread == Use.Thread ||
        (E.Thread != 0 && E.Thread != Parent))
      continue;
    if (!Q.sameContext(*E.owner(), E, *Use.Under, Use).isNo()) {
      Found.OnZero = true;
      Zero = E.owner();
      continue;
    }
    Found.Elsewhere = true;
    if (Zero && Q.Index.wereSetUpAlike(*Zero, *E.owner()))
      Found.OnEach = Id;
  }
  return Found;
}

} // namespace

std::vector<StrayThread> findStrayThreads(const Inquiry &Q) {
  const Trace &T = Q.T;
  std::vector<StrayThread> Found;
  DenseSet<ThreadId> Tried;
  DenseSet<std::pair<Place, Place>> StartsAndWork;
  for (const UnresolvedAccess &A : T.Unresolved) {
    const Event &Use = T.Events[A.When.After];
    if (!needsOwningDevice(A.By) || Use.Is != Event::Work || Use.Thread == 0 ||
        Use.Under->From != Context::Default || Use.isGeneric() ||
        !Tried.insert(Use.Thread).second)
      continue;
    EventId Started = T.Threads[Use.Thread].StartedBy;
    const Event &Start = T.Events[Started];
    if (!Start.At)
      continue;
    bool HasTwin =
        !StartsAndWork.insert({placeOf(Start.At), placeOf(Use.At)}).second;
    Inheritance Given = inheritanceOf(Q, A.When.After);
    if (Given.Elsewhere && !Given.OnZero &&
        Start.Under->From == Context::Chosen)
      Found.push_back({A.When.After, A.By, Started, /*HasTwin=*/false});
    else if (HasTwin && Given.OnEach != 0)
      Found.push_back({A.When.After, A.By, Given.OnEach, HasTwin});
  }
  return Found;
}

} // namespace cudatidy::analysis
