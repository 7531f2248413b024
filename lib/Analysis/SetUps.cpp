//===- SetUps.cpp - Who prepares the globals of an entry ------------------===//

#include "Analysis/SetUps.h"
#include "Analysis/Exports.h"
#include "Summary/Regions.h"
#include "llvm/ADT/SetOperations.h"

using namespace llvm;
using namespace cudatidy::facts;

namespace cudatidy::analysis {

/// Whether it is like `void setGpuCount(int N) { Count = N; }`.
static bool isSetter(const Routine &R) {
  return R.Facts.NumParams == 1 && R.Footprint.size() == 1 &&
         R.Footprint.front().Size == sizeof(int);
}

SetUps::SetUps(const Program &P, ArrayRef<const Routine *> ForUsers) : P(P) {
  for (const Routine *R : ForUsers)
    if (R->Facts.Class == 0 &&
        ((R->Effects & CallsCuda) != 0 || isSetter(*R)) && !onlyReleases(*R) &&
        !onlyResets(*R))
      if (Variables Fills = filledBy(*R); !Fills.empty())
        Fillers.push_back({R, std::move(Fills)});
}

SetUps::Variables SetUps::usedBy(const Routine &R) const {
  Variables Used;
  auto Add = [&](const Variable *V) {
    if (V && (!V->Users.empty() || V->WrittenByDevice))
      Used.insert(V);
  };
  for (const Routine *Below : P.cudaCodeFrom(&R)) {
    for (const Instr &I : Below->Facts.Code)
      if (I.Kind == Op::GlobalRef)
        Add(Below->Owner.Globals[I.Ref]);
    for (const Routine *Callee : Below->Callees) {
      if (Callee->Returns)
        Add(Callee->Returns->Global);
      for (const KernelUse &Use : Callee->KernelUses)
        Add(Use.Root);
    }
  }
  return Used;
}

SetUps::Variables SetUps::filledBy(const Routine &R) const {
  Variables Filled;
  bool Launches = runsKernels(P, R);
  // Of a function that does work of its own, only the new buffers count.
  for (const AccessPath &Written : R.Footprint)
    if (Written.Global &&
        (!Launches ||
         ((R.Effects & Allocates) != 0 &&
          std::cmp_greater_equal(Written.Global->Facts.Size, sizeof(void *)))))
      Filled.insert(Written.Global);
  for (const Routine *Below : P.cudaCodeFrom(&R)) {
    for (const Instr &I : Below->Facts.Code)
      if (I.Kind == Op::GlobalRef && (Below->Effects & Uploads) != 0 &&
          Below->Owner.Globals[I.Ref]->isSymbol() &&
          (!Launches || !Filled.empty()))
        Filled.insert(Below->Owner.Globals[I.Ref]);
    // A kernel without arguments can only be there to fill symbols.
    for (const Routine *Callee : Below->Callees)
      for (const KernelUse &Use : Callee->KernelUses)
        if (Use.symbol() && (Use.Use.How & Overwrites) != 0 &&
            Callee->Facts.PointerParams.empty())
          Filled.insert(Use.symbol());
  }
  return Filled;
}

RoutineList SetUps::of(const Routine &Entry) const {
  constexpr size_t Longest = 6;
  Variables Open = usedBy(Entry);
  std::vector<const Filler *> Chosen;
  for (bool Grew = true; Grew && Chosen.size() < Longest;) {
    Grew = false;
    for (const Filler &Each : Fillers) {
      if (Each.Code == &Entry || is_contained(Chosen, &Each) ||
          Chosen.size() == Longest || !set_intersects(Each.Fills, Open) ||
          any_of(Chosen, [&](const Filler *Other) {
            return set_is_subset(Each.Fills, Other->Fills);
          }))
        continue;
      Chosen.push_back(&Each);
      set_union(Open, usedBy(*Each.Code));
      Grew = true;
    }
  }
  // The devices are found first, then the buffers made, and then filled.
  auto Rank = [](const Routine *R) {
    return (R->Effects & Allocates) != 0      ? 1
           : (R->Effects & FillsContext) != 0 ? 2
                                              : 0;
  };
  sort(Chosen);
  RoutineList Calls(map_range(Chosen, std::mem_fn(&Filler::Code)));
  stable_sort(Calls, [&](const Routine *A, const Routine *B) {
    return Rank(A) < Rank(B);
  });
  return Calls;
}

} // namespace cudatidy::analysis
