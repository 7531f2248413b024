//===- MachineLaunch.cpp - What a kernel launch touches -------------------===//

#include "Analysis/Machine.h"
#include "Analysis/ValueRules.h"

using namespace cudatidy::facts;
using cudatidy::api::Role;

namespace cudatidy::analysis {

void Machine::launch(const CudaCall &Call, const Value &Kernel,
                     const Value &Handle, llvm::ArrayRef<KernelArgument> Args) {
  if (Kernel.Is == Value::Choice) {
    for (const Value &One : alternatives(Kernel))
      fork(
          fresh(), [&] { return launch(Call, One, Handle, Args), Value(); },
          [] { return Value(); });
    return;
  }
  const Routine *Code =
      Kernel.Is == Value::Function ? &P.Routines[Kernel.Ref] : nullptr;
  if (!Call.Row || !Call.Row->isDriver())
    bindContext();

  struct Passed {
    Value Pointer;
    size_t Position;
    bool InStruct;
  };
  llvm::SmallVector<Passed> Pointers;
  uint64_t Likeness = Kernel.hash();
  for (auto [Position, Argument] : llvm::enumerate(Args)) {
    Value Address = asPointer(Argument.Address);
    if (Address.Is != Value::Pointer)
      continue;
    if (Address.Name != 0) {
      Value Element = contents(Address.Ref).load(Address, Argument.Size);
      Pointers.push_back({Element, Position, /*InStruct=*/false});
      Likeness = hashOf(Likeness, Element.hash());
      continue;
    }
    Likeness =
        hashOf(Likeness, fingerprint(Address, Value::integer(Argument.Size)));
    contents(Address.Ref)
        .forEachValue(
            Address, Argument.Size,
            [&, Index = Position, Size = Argument.Size](const Value &V) {
              if (V.Is == Value::Pointer || V.Is == Value::Choice)
                Pointers.push_back({V, Index, Size > Word});
            });
  }
  llvm::StringRef Name = Code ? Code->Name : "";
  for (const Passed &Each : Pointers)
    checkKernelArgument(*this, Each.Pointer, Name, Call.At);
  if (How == Values)
    return;
  if (!Code || !Code->Facts.HasDeviceBody || Self->Capturing)
    assumeEffects(WritesByAddress, Call.At);
  if (Self->Capturing)
    return;

  Stream Queue = streamOf(Call, Handle);
  yield();
  EventId Id =
      record({.Is = Event::Work, .At = Call.At, .Queue = Queue, .Name = Name});
  if (Id == 0)
    return;
  for (const Passed &Each : Pointers) {
    Access A{.When = Id,
             .By = Access::Kernel,
             .InStruct = Each.InStruct,
             .Part = extentOf(Each.Pointer, {}),
             .Fingerprint = Likeness};
    if (!Each.InStruct && Code &&
        Each.Position < Code->Facts.ParamAccess.size())
      A.How = Code->Facts.ParamAccess[Each.Position];
    A.Part.Anywhere = (A.How & PlacedByArguments) != 0;
    if (!Each.InStruct && !Call.Row)
      A.Text = Call.textOf(Each.Position);
    touch(Each.Pointer, A);
  }
  if (!Code)
    return;

  // Many uses of one symbol say no more than a few.
  constexpr unsigned MaxUses = 8;
  llvm::SmallDenseMap<std::pair<const Variable *, uint8_t>, unsigned> Seen;
  for (const KernelUse &U : P.symbolsUsedBy(*Code)) {
    ++Steps;
    if (U.Symbol->Facts.Size == Word && U.Use->How == Reads)
      touch(contents(pointerIn(*U.Symbol)).load({}, Word),
            {.When = Id, .By = Access::Kernel, .Text = U.Symbol->Name});
    unsigned Earlier = Seen[{U.Symbol, U.Use->How}]++;
    if (Earlier <= MaxUses)
      Log.Accesses.push_back({.When = Id,
                              .By = Access::Kernel,
                              .How = U.Use->How,
                              .Symbol = U.Symbol,
                              .Instance = Log.Events[Id].Under,
                              .Part = {0, U.Use->Offset, U.Use->Size,
                                       U.Use->Size == 0 || Earlier == MaxUses},
                              .Fingerprint = Likeness,
                              .InKernel = U.Where});
  }
}

void Machine::launchWithArray(const CudaCall &Call) {
  Value Array = asPointer(Call.argument(Role::KernelArgs));
  llvm::SmallVector<KernelArgument> Args;
  if (Array.Is == Value::Pointer && Array.Name == 0)
    contents(Array.Ref).forEachValue(
        Array, ToTheEnd,
        [&](const Value &Address) { Args.push_back({Address, Word}); });
  // The runtime reads each argument from the host's memory.
  for (const KernelArgument &Argument : Args)
    checkHostAccess(*this, Argument.Address, /*Writes=*/false, Call.At);
  launch(Call, Call.argument(Role::Kernel), Call.argument(Role::Stream), Args);
}

} // namespace cudatidy::analysis
