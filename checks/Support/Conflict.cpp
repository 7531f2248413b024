//===- Conflict.cpp - Accesses that must not overlap in time --------------===//

#include "Support/Conflict.h"
#include "Support/Draft.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {

Truth does(const Access &A, uint8_t How) {
  if ((A.How & How) != 0)
    return true;
  bool Unclear =
      (A.How & Escapes) != 0 || (A.How & (Reads | Overwrites | Updates)) == 0;
  return Unclear && A.By != Access::Host
             ? Truth::maybe({DoubtKind::KernelAccess})
             : false;
}

Truth conflict(const Access &A, const Access &B) {
  if (((A.How | B.How) & Polls) != 0)
    return false;
  if (A.How != 0 && B.How != 0 && !A.InStruct && !B.InStruct &&
      (A.Fingerprint == B.Fingerprint ||
       (!A.Part.IfInRange && !B.Part.IfInRange)) &&
      // The grids of a launch on several GPUs have barriers of their own.
      !(A.Cooperates && B.Cooperates) &&
      (overwrites(A) || overwrites(B) || changes(A) != changes(B)))
    return true;
  return (does(A, Overwrites) | does(B, Overwrites)).isNo() &&
                 changes(A) == changes(B)
             ? false
             : Truth::maybe({DoubtKind::KernelAccess});
}

Truth collide(const Access &A, const Access &B) {
  // Of two launches that share out the rows, only one has the last row.
  Truth BothHappen = A.Part.IfAnyThread && B.Part.IfAnyThread
                         ? Truth::maybe({DoubtKind::KernelAccess})
                         : true;
  return (overlap(A.Part, B.Part) & BothHappen) |
         (A.By == Access::Kernel && B.By == Access::Kernel &&
          A.InKernel == B.InKernel &&
          (A.Fingerprint == B.Fingerprint ||
           (A.Part.LikelyAlike != 0 && A.Part == B.Part)));
}

Truth isSwitchedOff(const Trace &T, const Access &A, const Access &Later) {
  if (A.OnlyIf.Is == Value::Undefined)
    return false;
  if (std::optional<bool> Holds = decide(T.of(Later).On, A.OnlyIf))
    return !*Holds;
  for (const Event &E :
       llvm::ArrayRef(T.Events).slice(A.When, Later.When - A.When))
    if (decide(E.On, A.OnlyIf) == true)
      return Truth::maybe({DoubtKind::Conditional, placeOf(E.At)});
  return false;
}

static std::pair<uint64_t, int64_t> startOf(const Access &A) {
  return {A.Part.Index, A.Part.Offset};
}

Layout::Layout(const Trace &T, AccessList All) {
  IsUploadedWhole = llvm::all_of(All, [](const Access *A) {
    return !changes(*A) || (A->By == Access::Copy && !A->Part.Anywhere &&
                            A->Part.Index == 0 && A->Part.Offset == 0);
  });
  if (!T.GuessesParts || T.Events[All.front()->Allocation].Shared)
    return;
  llvm::DenseSet<std::pair<uint64_t, int64_t>> Given;
  for (const Access *A : All)
    if (A->By != Access::Copy)
      Given.insert(startOf(*A));
  IsCopiedByArrays = llvm::all_of(All, [&](const Access *A) {
    return A->By != Access::Copy ||
           (!A->Part.Anywhere && Given.contains(startOf(*A)));
  });
}

bool Layout::meet(const Access &A, const Access &B) const {
  return (A.Part.Anywhere || B.Part.Anywhere) &&
         (IsUploadedWhole || (IsCopiedByArrays && startOf(A) == startOf(B) &&
                              (A.By == Access::Copy || B.By == Access::Copy)));
}

static bool isSameStatement(const Event &A, const Event &B) {
  return A.Thread == B.Thread && placeOf(A.At) == placeOf(B.At) &&
         areOrdered(A.Queue, B.Queue).isYes();
}

/// What the last iteration of a loop prepares for the next is never needed.
static bool isLastOfSeveral(const Trace &T, const Access &A) {
  auto Repeats = [&](const Event &E) {
    return E.Is == Event::Work && isSameStatement(E, T.of(A));
  };
  llvm::ArrayRef Events = T.Events;
  const Event *Next = llvm::find_if(Events.drop_front(A.When + 1), Repeats);
  return llvm::any_of(Events.take_front(A.When), Repeats) &&
         (Next == Events.end() || Next->isGeneric());
}

/// Whether nothing that waits for the write reads it before it is made again.
static bool isNeverRead(const Inquiry &Q, AccessList All, const Access &Write) {
  const Event &Own = Q.T.of(Write);
  const auto *Next = llvm::find_if(All, [&](const Access *A) {
    return A->When > Write.When && isSameStatement(Q.T.of(*A), Own) &&
           A->Part == Write.Part;
  });
  return llvm::none_of(All, [&](const Access *A) {
    // What begins at the start of the buffer is not what a halo is copied for.
    bool IsElsewhere = Write.By == Access::Copy && Write.Part.Index != 0 &&
                       startOf(*A) == std::pair<uint64_t, int64_t>() &&
                       !A->Part.Anywhere && !A->Part.Whole;
    return A->When > Write.When && Q.T.of(*A).Is != Event::Free &&
           !IsElsewhere && !does(*A, Reads).isNo() &&
           !overlap(Write.Part, A->Part).isNo() &&
           Q.Order.doneBefore(Write.When, A->When) &&
           (Next == All.end() ||
            (Q.T.of(*A).Thread == Own.Thread
                 ? A->When < (*Next)->When
                 : !Q.Order.doneBefore((*Next)->When, A->When)));
  });
}

static bool isNeverFed(const Inquiry &Q, AccessList All, const Access &Read) {
  return llvm::none_of(All, [&](const Access *A) {
    return !does(*A, Overwrites | Updates).isNo() &&
           !overlap(A->Part, Read.Part).isNo() &&
           (A->When == Read.When ||
            (A->When < Read.When && Q.Order.doneBefore(A->When, Read.When)));
  });
}

/// Whether the reader's stream has waited for an event that the run has not
/// seen recorded, as it may be in an iteration that was left out.
static bool waitsInVain(const Trace &T, const Access &Read) {
  llvm::ArrayRef Before = llvm::ArrayRef(T.Events).take_front(Read.When);
  auto Wait = llvm::find_if(llvm::reverse(Before), [&](const Event &E) {
    return E.Is == Event::StreamWait &&
           areOrdered(E.Queue, T.of(Read).Queue).isYes();
  });
  return Wait != Before.rend() && llvm::none_of(Before, [&](const Event &E) {
           return E.Is == Event::Record && E.Handle == Wait->Handle &&
                  isEntailed(E.On, Wait->On);
         });
}

/// Whether the reader has waited for one of the launches that run side by side,
/// as for the border of a grid and not for its interior.
static bool awaitsItsShare(const Inquiry &Q, AccessList All,
                           const Access &Write, const Access &Read) {
  return Write.By == Access::Kernel && llvm::any_of(All, [&](const Access *A) {
           auto [First, Second] = std::minmax(A->When, Write.When);
           return First != Second && A->InKernel == Write.InKernel &&
                  !Q.Order.doneBefore(First, Second) &&
                  Q.Order.doneBefore(A->When, Read.When);
         });
}

bool likelyFeeds(Inquiry &Q, AccessList All, const Access &A, const Access &B) {
  const Access &Write = changes(A) ? A : B;
  const Access &Read = changes(A) ? B : A;
  // A local run has not seen how the callers lay a buffer out.
  bool MayGuess =
      Q.T.GuessesParts || (Q.T.IsTrusting && startOf(A) == startOf(B));
  // Copies, and kernels that work in place, often share a buffer out. And the
  // host can read managed memory itself, and hand parts to a kernel that polls.
  return MayGuess && !Q.T.of(A).Polls && !Q.T.of(B).Polls &&
         (A.By != Access::Copy || B.By != Access::Copy) &&
         (Read.How & Reads) != 0 &&
         (!changes(Read) || Write.By != Access::Kernel) &&
         !Q.T.Events[Read.Allocation].Shared &&
         !overlap(A.Part, B.Part).isNo() &&
         (Write.When < Read.When ||
          Q.T.of(Write).Thread != Q.T.of(Read).Thread) &&
         Q.spend(All.size(), {}) &&
         (isNeverFed(Q, All, Read) ||
          (isNeverRead(Q, All, Write) && !isLastOfSeveral(Q.T, Write))) &&
         // The events that a local run waits for may be its callers'.
         !(Q.T.GuessesParts && waitsInVain(Q.T, Read)) &&
         !awaitsItsShare(Q, All, Write, Read);
}

bool isOvertaken(Inquiry &Q, AccessList All, const Access &Write,
                 const Access &Read) {
  const Trace &T = Q.T;
  // A thread that reads again and again watches the progress.
  auto Watches = [&](const Access *A) {
    return A->When != Read.When && isSameStatement(T.of(*A), T.of(Read)) &&
           Q.Order.concurrent(Write.When, A->When);
  };
  return (Read.How & Presumed) == 0 && Q.spend(All.size(), {}) &&
         ((!T.Events[Read.Allocation].Shared && isNeverFed(Q, All, Read)) ||
          (isNeverRead(Q, All, Write) && llvm::none_of(All, Watches) &&
           Read.By == Access::Copy));
}

std::string nameOf(const Access &A, const Access &B) {
  return quoted(A.Text.empty() ? B.Text : A.Text, "a device pointer");
}

} // namespace cudatidy::analysis
