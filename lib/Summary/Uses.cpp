//===- Uses.cpp - The uses that a function holds --------------------------===//

#include "Summary/Uses.h"
#include "CudaModel/Traits.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {

static bool isUse(const Routine &In, const Instr &I) {
  if (I.Kind != Op::Call)
    return I.Kind == Op::Launch;
  const Instr &Target = In.Facts.Code[In.Facts.operands(I)[0]];
  if (Target.Kind != Op::FunctionRef)
    return false;
  const Routine &Callee = *In.Owner.Functions[Target.Ref];
  return Callee.Api ? api::isUse(*Callee.Api.Callee) : isLibraryUse(Callee);
}

bool isLibraryUse(const Routine &Callee) {
  return !Callee.hasCode() && !Callee.Facts.PointerParams.empty() &&
         (api::isLibraryFunction(Callee.Name) ||
          api::isTemplateLibraryFunction(Callee.Name));
}

llvm::SmallVector<Place> usesIn(const Routine &R) {
  llvm::SmallVector<Place> Places;
  if (R.hasCode() && !R.Facts.System)
    for (const Instr &I : R.Facts.Code)
      if (I.Site != 0 && isUse(R, I))
        Places.push_back(R.Owner.place(I.Site));
  return Places;
}

} // namespace cudatidy::analysis
