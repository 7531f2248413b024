//===- Kernels.cpp - What each kernel touches -----------------------------===//

#include "Summary/Kernels.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

using UseList = std::vector<KernelUse>;

/// Beyond this many, a function's accesses forget their offsets and guards.
constexpr size_t MaxUses = 128;
constexpr size_t MaxGuards = 6;
constexpr unsigned MaxDepth = 200;

/// Whether one can stand for both. Of `a[i - 1]`, `a[i]` and `a[i + 1]`, each
/// covers much the same bytes.
bool areAlike(const KernelUse &A, const KernelUse &B) {
  const Linear &First = A.Use.Address.Offset;
  const Linear &Second = B.Use.Address.Offset;
  return A.Root == B.Root && A.Use.How == B.Use.How &&
         A.Use.Address.Base == B.Use.Address.Base && First.Is == Second.Is &&
         First.Summands == Second.Summands && A.Use.When == B.Use.When &&
         (First.Is != Linear::Uniform ||
          (First.Constant == Second.Constant && A.Use.Size == B.Use.Size));
}

void add(UseList &All, KernelUse New) {
  const Source &Base = New.Use.Address.Base;
  if (!Base.isOutside())
    return;
  if (const Variable *Symbol = New.symbol();
      Symbol && llvm::is_contained({Space::Constant, Space::Texture},
                                   Symbol->Facts.Lives))
    New.Use.How = (New.Use.How & (InAlternative | Polls)) | Reads;
  if (All.size() >= MaxUses)
    New.Use = {.Address = {Base}, .How = New.Use.How};
  auto Old = llvm::find_if(
      All, [&](const KernelUse &Each) { return areAlike(Each, New); });
  if (Old != All.end()) {
    if (New.Use.Address.Offset.Constant == 0)
      Old->Use.Address.Offset.Constant = 0;
  } else if (New.symbol() || All.size() < 2 * MaxUses) {
    All.push_back(std::move(New));
  }
}

Variable *rootOf(const DeviceValue &Address, const Module &In) {
  return Address.Base.Root == Source::Symbol ? In.Globals[Address.Base.Index]
                                             : nullptr;
}

/// A callee's access in the caller's terms, unless the arguments switch it off.
std::optional<KernelUse>
inCaller(const KernelUse &Inner, const DeviceCall &Call, const Module &Caller) {
  DeviceValue Address = substitute(Inner.Use.Address, Call.Args);
  if (!Address.Base.isOutside())
    return std::nullopt;
  Variable *Root = Inner.Root ? Inner.Root : rootOf(Address, Caller);
  DeviceUse Use{std::move(Address), Inner.Use.Size, Inner.Use.How, Call.When,
                Inner.Use.Where};
  if (Call.InAlternative)
    Use.How |= InAlternative;
  for (const Guard &Own : Inner.Use.When) {
    Guard Test = substitute(Own, Call.Args);
    std::optional<bool> Holds = Test.outcome();
    if (Holds == false && Test.isUniform())
      return std::nullopt;
    if (!Holds && Use.When.size() < MaxGuards && Test.dependsOnArgument())
      Use.When.push_back(std::move(Test));
  }
  return KernelUse{std::move(Use), Root, Inner.Where};
}

class Flattener {
public:
  const UseList &usesOf(const Routine &R, unsigned Depth = 0) {
    auto [It, New] = Known.try_emplace(&R);
    if (!New || Depth > MaxDepth)
      return It->second;
    const Module &Unit = R.Owner;
    UseList All;
    for (const DeviceUse &Use : R.Facts.Uses)
      add(All, {Use, rootOf(Use.Address, Unit), Unit.place(Use.Where)});
    for (const DeviceCall &Call : R.Facts.DeviceCalls) {
      const Routine &Callee = *Unit.Functions[Call.Callee];
      for (const KernelUse &Inner : usesOf(Callee, Depth + 1))
        if (std::optional<KernelUse> Use = inCaller(Inner, Call, Unit))
          add(All, std::move(*Use));
      if (!Callee.Facts.HasDeviceBody)
        for (const DeviceValue &Given : Call.Args)
          add(All,
              {{.Address = {Given.Base}, .How = Reads | Escapes | Presumed},
               rootOf(Given, Unit),
               R.where()});
    }
    return It->second = std::move(All);
  }

private:
  std::unordered_map<const Routine *, UseList> Known;
};

} // namespace

void summariseKernels(Program &P, const Module &Unit) {
  // Few calls leave their file, so what is known of one is not kept for the
  // next.
  Flattener Functions;
  for (Routine &R : P.routinesOf(Unit))
    if (R.Facts.HasDeviceBody &&
        (R.Facts.IsKernel || (!R.hasCode() && !R.Callers.empty())))
      R.KernelUses = Functions.usesOf(R);
}

} // namespace cudatidy::analysis
