//===- Program.cpp - The linked facts of all units ------------------------===//

#include "Link/Program.h"
#include "llvm/ADT/BitVector.h"

namespace cudatidy::analysis {

EffectSet Program::effectsOfPointees(CallShape Call) const {
  const auto &Loose = Call.Signature == 0 ? ByArity : Untyped;
  EffectSet InSight = Loose.lookup(Call.Arguments) | Loose.lookup(AnyArity);
  if (auto It = BySignature.find(Call.Signature); It != BySignature.end())
    InSight |= It->second.Effects;
  return InSight;
}

EffectSet Program::effectsOfPointer(CallShape Call) const {
  EffectSet InSight = effectsOfPointees(Call);
  // A library's callback is taken to leave its symbols and peer access alone,
  // as its unseen callers are.
  return IsClosed && !LoadsCode
             ? InSight
             : InSight | WritesByAddress | ChangesDevice | WaitsForDevice |
                   OrdersThreads | WaitsForThreads;
}

const Module &Program::moduleAt(Place Where) const {
  assert(Where != 0 && "no module holds the unknown place");
  return *std::prev(llvm::partition_point(
      Modules, [&](const Module &M) { return M.FirstPlace < Where; }));
}

Location Program::locate(Place Where) const {
  if (Where == 0)
    return {};
  const Module &M = moduleAt(Where);
  const facts::Site &Site = M.Facts.Sites[Where - M.FirstPlace];
  return {M.Facts.Strings[Site.File], Site.Line, Site.Column,
          M.Facts.Strings[M.Facts.Functions[Site.Function].Name]};
}

Place Program::macroBody(Place Where) const {
  if (Where == 0)
    return 0;
  const Module &M = moduleAt(Where);
  return M.place(M.Facts.Sites[Where - M.FirstPlace].InMacro);
}

const Routine *Program::routineAt(Place Where) const {
  if (Where == 0)
    return nullptr;
  const Module &M = moduleAt(Where);
  return M.Functions[M.Facts.Sites[Where - M.FirstPlace].Function];
}

void Program::indexCallees() {
  for (const Routine &R : Routines) {
    for (const Routine *Callee : R.Callees) {
      AnyCallees.All.push_back(Callee->Index);
      if ((Callee->Effects & CallsCuda) != 0)
        CudaCallees.All.push_back(Callee->Index);
    }
    for (CalleeIndex *Callees : {&AnyCallees, &CudaCallees})
      Callees->First.push_back(Callees->All.size());
  }
}

std::vector<const Routine *>
Program::reachableFrom(llvm::ArrayRef<const Routine *> Roots) const {
  return search(AnyCallees, Roots);
}

std::vector<const Routine *>
Program::cudaCodeFrom(llvm::ArrayRef<const Routine *> Roots) const {
  return search(CudaCallees, Roots);
}

std::vector<const Routine *>
Program::search(const CalleeIndex &Callees,
                llvm::ArrayRef<const Routine *> Roots) const {
  std::vector<unsigned> Order;
  llvm::BitVector Seen(Routines.size());
  auto Reach = [&](unsigned Index) {
    if (!Seen[Index])
      Order.push_back(Index);
    Seen.set(Index);
  };
  for (const Routine *Root : Roots)
    Reach(Root->Index);
  std::vector<const Routine *> Reached;
  while (Reached.size() < Order.size()) {
    unsigned Index = Order[Reached.size()];
    Reached.push_back(&Routines[Index]);
    std::for_each(Callees.All.begin() + Callees.First[Index],
                  Callees.All.begin() + Callees.First[Index + 1], Reach);
  }
  return Reached;
}

} // namespace cudatidy::analysis
