//===- SymbolArgument.cpp - What is passed as a symbol --------------------===//

#include "Support/SymbolArgument.h"
#include "Support/Misuse.h"

using cudatidy::api::Action;
using cudatidy::api::Role;

namespace cudatidy::analysis {
namespace {

bool isStart(const Value &Address) {
  return Address.Offset == 0 && Address.Name == 0;
}

std::optional<BadSymbol> swapped(const Heap &Mem, const CudaCall &Call) {
  Value Other = Call.argument(
      Call.Row->Does == Action::CopyToSymbol ? Role::Src : Role::Dst);
  const Object *Target = Mem.objectOf(Other);
  if (!Target || Target->Is != Object::StandIn)
    return std::nullopt;
  return BadSymbol{BadSymbol::Swapped, Other};
}

/// A pointer to a string or to the device's memory.
std::optional<BadSymbol> byTarget(const Heap &Mem, const CudaCall &Call,
                                  const Value &Pointer) {
  const Object *Target = Mem.objectOf(Pointer);
  if (Target && Target->Is == Object::String)
    return BadSymbol{BadSymbol::String, Pointer};
  if (Target && (Target->isOnDevice() || Target->Is == Object::SharedMemory))
    return swapped(Mem, Call).value_or(
        BadSymbol{BadSymbol::DevicePointer, Pointer});
  return std::nullopt;
}

std::optional<BadSymbol> classify(const Heap &Mem, const CudaCall &Call,
                                  const Value &Address) {
  const Object *Target = Mem.objectOf(Address);
  if (!Target || Target->Is == Object::Assumed || Target->Is == Object::Handle)
    return std::nullopt;
  if (Target->Is == Object::StandIn) {
    if (isStart(Address))
      return std::nullopt;
    return BadSymbol{BadSymbol::Part, Address};
  }
  // A file that g++ compiles sees a device variable as an ordinary one.
  if (Target->Is == Object::Global && !Target->Var->Facts.Defined)
    return std::nullopt;
  if (std::optional<BadSymbol> Direct = byTarget(Mem, Call, Address))
    return Direct;

  Value Loaded = Mem.contents(Address.Ref).load(Address, Word);
  Value Held = Mem.alternatives(Loaded).front();
  if (const Object *Inner = Mem.objectOf(Held);
      Inner && Inner->Is == Object::StandIn)
    return BadSymbol{isStart(Held) ? BadSymbol::PointerToSymbol
                                   : BadSymbol::Part,
                     Held, Target};
  if (std::optional<BadSymbol> Indirect = byTarget(Mem, Call, Held))
    return Indirect;
  if (std::optional<BadSymbol> Swap = swapped(Mem, Call))
    return Swap;
  BadSymbol Found = Call.Text.SymbolIsString
                        ? BadSymbol{BadSymbol::String}
                        : BadSymbol{BadSymbol::HostVariable, Address};
  if (Held.Is == Value::Unknown || Held.Is == Value::Undefined)
    Found.Standing = FindingSet::Guess;
  return Found;
}

} // namespace

std::optional<BadSymbol> classifySymbol(const Heap &Mem, const CudaCall &Call) {
  Value Symbol = Call.argument(Role::Symbol);
  const Object *Named = Mem.objectOf(Symbol);
  // Binding takes a textureReference, which may be any host object.
  if (Call.Row->Does == Action::BindTexture &&
      !(Named && Named->Is == Object::String))
    return std::nullopt;
  // Of several possible values all must be bad, and the first is shown.
  std::optional<BadSymbol> First;
  for (const Value &Alternative : Mem.alternatives(Symbol)) {
    std::optional<BadSymbol> Next = classify(Mem, Call, Alternative);
    if (!Next)
      return std::nullopt;
    if (!First)
      First = Next;
    if (Next->Standing == FindingSet::Guess)
      First->Standing = FindingSet::Guess;
  }
  return First;
}

Draft draftBadSymbol(const Program &P, const CudaCall &Call, Rule Kind,
                     Place Origin, llvm::StringRef Subject,
                     const llvm::Twine &Fault, const llvm::Twine &Cure) {
  return draftMisuse(P,
                     {Kind, Call.At, Origin, Subject,
                      ("it reaches " + Call.Name + " here").str(), &Call},
                     Fault + ", so " + Call.Name +
                         " fails with cudaErrorInvalidSymbol; " + Cure);
}

} // namespace cudatidy::analysis
