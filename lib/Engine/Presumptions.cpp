//===- Presumptions.cpp - What unseen callers are taken to own ------------===//

#include "Engine/Presumptions.h"
#include "Summary/PageLocked.h"
#include "Summary/Regions.h"

using cudatidy::api::Role;

namespace cudatidy::analysis {

std::optional<Value> Presumptions::objectFor(const Value &V) {
  if (!Run.presumes(V))
    return std::nullopt;
  Value Pointer = Mem.asPointer(V);
  Pointer.Traits &= ~Value::Assumed;
  return Pointer.Is == Value::Pointer ? std::optional(Pointer) : std::nullopt;
}

Value Presumptions::onDevice(const Value &Pointer, const Step *At) {
  std::optional<Value> Own = objectFor(Pointer);
  if (Own && Mem.object(Own->Ref).Is == Object::Assumed)
    Device.adopt(*Own, At);
  return Own.value_or(Pointer);
}

Value Presumptions::onHost(const CudaCall &Call, Role End) {
  Value Pointer = Call.argument(End);
  std::optional<Value> Own = objectFor(Pointer);
  const auto &[Sure, OfDownloads] = *Run.Config.PageLocked;
  llvm::StringRef Name = variableIn(Call.textOf(End));
  if (!Own || !(Sure.contains(Name) ||
                (End == Role::Dst && OfDownloads.contains(Name))))
    return Pointer;
  if (Object &Buffer = Mem.object(Own->Ref); Buffer.Is == Object::Assumed) {
    Buffer.Is = Object::Heap;
    Buffer.Pinned = true;
  }
  return *Own;
}

llvm::SmallVector<Value> Presumptions::argumentsOf(const CudaCall &Call) {
  llvm::SmallVector<Value> Args(Call.Args);
  auto Argument = [&](Role Is) {
    std::optional<unsigned> Index = Call.Row->find(Is);
    return Index && *Index < Args.size() ? &Args[*Index] : nullptr;
  };
  if (Value *Mark = Argument(Role::Event))
    *Mark = objectFor(*Mark).value_or(*Mark);
  if (Value *Freed = Argument(Role::Pointer);
      Freed && Call.Row->Does == api::Action::Free &&
      !Run.Config.PageLocked->Sure.contains(
          variableIn(Call.textOf(Role::Pointer))))
    *Freed = onDevice(*Freed, Call.At);
  // Such a copy may be to pageable memory, and then the host waits for it.
  if (Call.Row->Does != api::Action::Set &&
      Call.direction() >= api::Direction::Default)
    return Args;
  for (Role End : {Role::Dst, Role::Src})
    if (Value *Pointer = Argument(End))
      *Pointer =
          Call.isHostEnd(End) ? onHost(Call, End) : onDevice(*Pointer, Call.At);
  return Args;
}

} // namespace cudatidy::analysis
