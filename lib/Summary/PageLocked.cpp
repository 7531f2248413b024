//===- PageLocked.cpp - Which host buffers seem page-locked ---------------===//

#include "Summary/PageLocked.h"
#include "Summary/Regions.h"

using namespace cudatidy::facts;
using cudatidy::api::Action;

namespace cudatidy::analysis {

/// Whether a pointer is a parameter or a local variable, or is behind one, and
/// is no member or global.
static bool isPassedOn(const Routine &R, Reg Pointer) {
  const Instr *I = &R.Facts.Code[Pointer];
  while (I->Kind == Op::Load || (I->Kind == Op::Offset && I->Imm == 0))
    I = &R.Facts.Code[R.Facts.operands(*I)[0]];
  return I->Kind == Op::Param || I->Kind == Op::Local;
}

PageLockedNames::PageLockedNames(const Program &P) {
  std::set<llvm::StringRef> OfMembers;
  bool PinsInWrapper = false;
  for (const Routine &R : P.Routines)
    for (const Instr &I : R.Facts.Code) {
      const Routine *Callee = calleeOf(R, I);
      if (!Callee || !Callee->Api)
        continue;
      const api::Function &Row = *Callee->Api.Callee;
      const auto &Texts = R.Owner.Facts.Calls[I.Ref].Arguments;
      std::span<const Reg> Args = R.Facts.operands(I).subspan(2);
      bool Pins =
          Row.Does == Action::AllocateShared || Row.Does == Action::Register;
      if (Texts.empty() || Args.empty() ||
          (!Pins &&
           (Row.When != api::Timing::Queued || Row.find(api::Role::Dst) != 0U)))
        continue;
      llvm::StringRef Name = variableIn(R.Owner.string(Texts.front()));
      bool InWrapper = isPassedOn(R, Args.front());
      (Pins ? Sure : InWrapper ? OfDownloads : OfMembers).insert(Name);
      PinsInWrapper |= Pins && InWrapper;
    }
  if (PinsInWrapper)
    OfDownloads.merge(OfMembers);
  if (Sure.empty())
    OfDownloads.clear();
  Sure.erase("");
}

} // namespace cudatidy::analysis
