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
           (A.Part.LikelyAlike && A.Part == B.Part)));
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

bool isUploadedWhole(llvm::ArrayRef<const Access *> All) {
  return llvm::all_of(All, [](const Access *A) {
    return !changes(*A) || (A->By == Access::Copy && !A->Part.Anywhere &&
                            A->Part.Index == 0 && A->Part.Offset == 0);
  });
}

std::string nameOf(const Access &A, const Access &B) {
  return quoted(A.Text.empty() ? B.Text : A.Text, "a device pointer");
}

} // namespace cudatidy::analysis
