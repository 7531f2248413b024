//===- Program.cpp - The linked facts of all units ------------------------===//

#include "Link/Program.h"

namespace cudatidy::analysis {

uint16_t Program::effectsOfPointer(size_t Arguments) const {
  uint16_t InSight = Pointees.lookup(Arguments) | Pointees.lookup(AnyArity);
  // A library's callback is taken to leave its symbols and peer access alone,
  // as its unseen callers are.
  return IsClosed && !LoadsCode ? InSight
                                : InSight | WritesByAddress | ChangesDevice |
                                      WaitsForDevice | OrdersThreads;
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

llvm::ArrayRef<KernelUse> Program::symbolsUsedBy(const Routine &Kernel) const {
  std::lock_guard Guard(KernelUsesLock);
  auto [It, New] = KernelUses.try_emplace(&Kernel);
  if (!New)
    return It->second;
  llvm::SmallSetVector<const Routine *, 16> Reached;
  Reached.insert(&Kernel);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const Routine &R = *Reached[Next];
    for (const facts::SymbolUse &Use : R.Facts.Uses)
      It->second.push_back(
          {R.Owner.Globals[Use.Symbol], &Use, R.Owner.place(Use.Where)});
    for (facts::FunctionId Callee : R.Facts.DeviceCallees)
      Reached.insert(R.Owner.Functions[Callee]);
  }
  return It->second;
}

std::vector<const Routine *> Program::reachableFrom(const Routine &Root,
                                                    size_t Limit) {
  llvm::SetVector<const Routine *, std::vector<const Routine *>> Reached;
  Reached.insert(&Root);
  for (size_t Next = 0; Next < Reached.size() && Reached.size() < Limit; ++Next)
    Reached.insert(Reached[Next]->Callees.begin(),
                   Reached[Next]->Callees.end());
  return Reached.takeVector();
}

} // namespace cudatidy::analysis
