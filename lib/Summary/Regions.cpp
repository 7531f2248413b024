//===- Regions.cpp - What a part of a function does -----------------------===//

#include "Summary/Regions.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {

static llvm::ArrayRef<Instr> codeOf(const Routine &R, Reg Region) {
  return llvm::ArrayRef(R.Facts.Code)
      .slice(Region, R.Facts.Code[Region].End - Region);
}

bool hasJump(const Routine &R, Reg Region) {
  return llvm::any_of(codeOf(R, Region), [](const Instr &I) {
    return I.Kind == Op::Return || I.Kind == Op::Goto;
  });
}

bool alwaysStops(const Routine &R, Reg Block) {
  llvm::ArrayRef<Instr> Code = R.Facts.Code;
  for (Reg Index = Block + 1; Index < Code[Block].End;) {
    const Instr &I = Code[Index];
    const Instr *Target =
        I.Kind == Op::Call ? &Code[R.Facts.operands(I)[0]] : nullptr;
    if (I.Kind == Op::Stop || (Target && Target->Kind == Op::FunctionRef &&
                               R.Owner.Functions[Target->Ref]->NeverReturns))
      return true;
    // The body of `do { ... } while (0)` runs too.
    if (I.Kind == Op::Loop && (I.Flags & BodyFirst) != 0 &&
        alwaysStops(R, Code[Index + 1].End))
      return true;
    bool IsPlain = I.Kind == Op::Scope || I.Kind == Op::Block;
    if (!IsPlain && hasJump(R, Index))
      return false;
    Index = IsPlain ? Index + 1 : I.End;
  }
  return false;
}

bool hasEffects(const Routine &R, Reg Region) {
  constexpr uint16_t Relevant = CallsCuda | StartsThreads | OrdersThreads;
  if (((R.Effects | R.PointerEffects) & Relevant) == 0)
    return false;
  return llvm::any_of(codeOf(R, Region), [&](const Instr &I) {
    if (I.Kind != Op::Call)
      return llvm::is_contained({Op::Launch, Op::Await, Op::Spawn, Op::Join,
                                 Op::Parallel, Op::Barrier},
                                I.Kind);
    const Instr &Target = R.Facts.Code[R.Facts.operands(I)[0]];
    if (Target.Kind != Op::FunctionRef || (I.Flags & Virtual) != 0)
      return true;
    const Routine &Callee = *R.Owner.Functions[Target.Ref];
    return Callee.Api ||
           ((Callee.Effects | Callee.PointerEffects) & Relevant) != 0;
  });
}

} // namespace cudatidy::analysis
