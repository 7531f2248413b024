//===- Launcher.cpp - What kernels and libraries touch --------------------===//

#include "Engine/Launcher.h"
#include "Summary/Uses.h"
#include "Trace/Compare.h"

using namespace cudatidy::facts;
using cudatidy::api::Role;

namespace cudatidy::analysis {

uint64_t
Launcher::readArguments(llvm::ArrayRef<Argument> Args, uint64_t Seed,
                        llvm::SmallVectorImpl<PassedPointer> &Pointers) {
  for (size_t Position = 0; Position < Args.size(); ++Position) {
    Value Address = Mem.asPointer(Args[Position].Address);
    int64_t Size = Args[Position].Size;
    if (Address.Is != Value::Pointer)
      continue;
    if (Address.Name != 0) {
      Value Element = Mem.peek(Address, Size);
      Pointers.push_back({Element, Position, /*InStruct=*/false});
      Seed = hashOf(Seed, Element.hash());
      continue;
    }
    Seed = hashOf(Seed, Mem.fingerprint(Address, Value::integer(Size)));
    Mem.contents(Address.Ref).forEachValue(Address, Size, [&](const Value &V) {
      if (V.Is == Value::Pointer || V.Is == Value::Choice)
        Pointers.push_back({V, Position, Size > Word});
    });
  }
  return Seed;
}

void Launcher::noteUnknownArguments(const Routine &Kernel,
                                    llvm::ArrayRef<Argument> Args,
                                    const Step *At) {
  for (const PointerParam &Slot : Kernel.Facts.PointerParams) {
    Value Address =
        Slot.Param < Args.size() ? Args[Slot.Param].Address : Value();
    // Only the first word of a struct in an array of arguments is read.
    if (Address.Is != Value::Pointer || Slot.Offset >= Args[Slot.Param].Size) {
      Device.noteUnresolved(
          Run.Values.reasonFor(Address, DoubtKind::UnknownPointer),
          Access::Kernel, At);
      continue;
    }
    Address.Offset += Slot.Offset;
    Value Pointer = Mem.peek(Address, Word);
    Device.noteIfUnresolved(Pointer, Access::Kernel, At);
    if (Slot.LeadsToPointers && Pointer.Is == Value::Pointer)
      Device.noteUnresolved({DoubtKind::DeviceTable, placeOf(At)},
                            Access::Kernel, At);
  }
}

void Launcher::touchSymbols(const Routine &Kernel, EventId Id,
                            uint64_t Fingerprint) {
  const Step *At = Run.Log.Events[Id].At;
  // The last use that is kept stands for any part of the symbol.
  uint64_t MaxParts = Run.Config.Limits.SymbolParts;
  llvm::SmallDenseMap<std::pair<const Variable *, uint8_t>, unsigned> Seen;
  for (const KernelUse &U : Run.P.symbolsUsedBy(Kernel)) {
    Cost.spend();
    unsigned Earlier = Seen[{U.Symbol, U.Use->How}]++;
    Value Pointer = Value::unknown(1).lostTo(
        Run.Values.number({DoubtKind::DeviceTable, placeOf(At)}));
    if (U.Symbol->Facts.Size == Word && U.Use->How == Reads) {
      Pointer = Device.pointerIn(*U.Symbol);
      Device.touch(Pointer,
                   {.When = Id, .By = Access::Kernel, .Text = U.Symbol->Name});
    }
    if (Earlier == 0 && U.Symbol->Facts.HoldsPointers &&
        (U.Use->How & Reads) != 0)
      Device.noteIfUnresolved(Pointer, Access::Kernel, At);
    if (Earlier <= MaxParts)
      Run.Log.Accesses.push_back(
          {.When = Id,
           .By = Access::Kernel,
           .How = U.Use->How,
           .Symbol = U.Symbol,
           .Instance = Run.Log.Events[Id].Under,
           .Part = {0, U.Use->Offset, U.Use->Size,
                    U.Use->Size == 0 || Earlier == MaxParts},
           .Fingerprint = Fingerprint,
           .InKernel = U.Where});
  }
}

void Launcher::launch(const CudaCall &Call, const Value &Kernel,
                      const Value &Handle, llvm::ArrayRef<Argument> Args) {
  Doubt Unknown{DoubtKind::UnknownKernel, placeOf(Call.At)};
  if (Kernel.Is == Value::Choice) {
    if (Kernel.From.Lost != 0)
      Out.visit(Call.At, Unknown);
    for (const Value &One : Mem.alternatives(Kernel))
      Paths.perhaps([&] { launch(Call, One, Handle, Args); });
    return;
  }
  const Routine *Code =
      Kernel.Is == Value::Function ? &Run.P.Routines[Kernel.Ref] : nullptr;
  if (!Call.Row || !Call.Row->isDriver())
    Devices.bind();

  llvm::SmallVector<PassedPointer> Pointers;
  uint64_t Fingerprint = readArguments(Args, Kernel.hash(), Pointers);
  llvm::StringRef Name = Code ? Code->Name : "";
  for (const PassedPointer &Each : Pointers)
    Watch.onKernelArgument(snapshot(Call.At), Each.Pointer, Name);
  if (!Run.Config.TracesThreads)
    return;
  Doubt Lost = Queues.capture().orElse(
      Code && Code->Facts.HasDeviceBody ? Doubt() : Unknown);
  Out.visit(Call.At, Lost);
  if (Lost) {
    Device.noteUnseenWrite(WritesByAddress, Call.At, Lost);
    Out.gap(Call.At, CallsCuda | NamesSymbol, nullptr, Lost);
  }
  if (Queues.capture())
    return;

  for (const PassedPointer &Each : Pointers)
    Sync.actOn(Each.Pointer);
  Stream Queue = Queues.resolve(Call, Handle);
  Sync.yield();
  EventId Id = Out.record(
      {.Is = Event::Work, .At = Call.At, .Queue = Queue, .Name = Name});
  if (Id == 0)
    return;
  for (const PassedPointer &Each : Pointers) {
    Access A{.When = Id,
             .By = Access::Kernel,
             .InStruct = Each.InStruct,
             .Part = extentOf(Each.Pointer, {}),
             .Fingerprint = Fingerprint};
    if (!Each.InStruct && Code &&
        Each.Position < Code->Facts.ParamAccess.size())
      A.How = Code->Facts.ParamAccess[Each.Position];
    A.Part.Anywhere = (A.How & PlacedByArguments) != 0;
    if (!Each.InStruct && !Call.Row)
      A.Text = Call.textOf(Each.Position);
    Device.touch(Each.Pointer, A);
    for (const Value &Inner : Device.pointersBehind(Each.Pointer))
      Device.touch(Inner, {.When = Id,
                           .By = Access::Kernel,
                           .InStruct = true,
                           .InTable = true,
                           .Fingerprint = Fingerprint});
  }
  if (Code) {
    noteUnknownArguments(*Code, Args, Call.At);
    touchSymbols(*Code, Id, Fingerprint);
  }
}

void Launcher::launchWithArray(const CudaCall &Call) {
  Value Array = Mem.asPointer(Call.argument(Role::KernelArgs));
  llvm::SmallVector<Argument> Args;
  if (Array.Is == Value::Pointer && Array.Name == 0)
    Mem.contents(Array.Ref).forEachValue(
        Array, ToTheEnd,
        [&](const Value &Address) { Args.push_back({Address, Word}); });
  // The runtime reads each argument from the host's memory.
  for (const Argument &Each : Args)
    Watch.onHostAccess(snapshot(Call.At), Each.Address, /*Writes=*/false);
  launch(Call, Call.argument(Role::Kernel), Call.argument(Role::Stream), Args);
}

void Launcher::callLibrary(const Routine &Callee, llvm::ArrayRef<Value> Args,
                           const Step *At) {
  Devices.bind();
  bool IsUse = isLibraryUse(Callee);
  if (IsUse)
    Out.visit(At);
  EventId Id = 0;
  for (size_t Position = 0; Position < Args.size(); ++Position) {
    // Thrust takes many of its pointers by reference.
    Value Pointer = Args[Position];
    const Object *Target = Mem.objectOf(Pointer);
    if (Target && Target->Is == Object::Local &&
        !api::isLibraryFunction(Callee.Name))
      Pointer = Mem.peek(Pointer, Word);
    Watch.onLibraryArgument(snapshot(At), Pointer, Callee.Name);
    if (IsUse &&
        llvm::any_of(Callee.Facts.PointerParams, [&](const PointerParam &Slot) {
          return Slot.Param == Position;
        }))
      Device.noteIfUnresolved(Pointer, Access::Library, At);
    Target = Mem.objectOf(Pointer);
    if (!Target || !Target->isOnDevice())
      continue;
    // The stream is a property of the library's handle.
    if (Id == 0)
      Id = Out.record(
          {.Is = Event::Work,
           .At = At,
           .Queue = {.Lost = {DoubtKind::LibraryCall, placeOf(At), &Callee}},
           .Name = Callee.Name});
    Device.touch(Pointer, {.When = Id, .By = Access::Library});
  }
}

} // namespace cudatidy::analysis
