//===- UnseenCaller.cpp - Calls the roots of a run ------------------------===//

#include "Engine/UnseenCaller.h"
#include "Summary/Regions.h"

using cudatidy::facts::ObjectParam;

namespace cudatidy::analysis {

Value UnseenCaller::fresh(const Routine &R, uint16_t Traits) {
  const RunConfig &Config = M.Run.Config;
  return M.Run.Values.fresh(
      Config.StartsProgram ? Doubt()
                           : Doubt{DoubtKind::CallersState, R.where(), &R},
      Traits | (Config.PresumesResources ? 0 : Value::Input) |
          (Config.CallersOwnArguments ? Value::FromCaller : 0));
}

std::optional<Value> UnseenCaller::selfFor(const Routine &R) {
  uint32_t Own = R.Facts.Objects.front().Type;
  if (!R.Facts.Constructor) {
    if (auto *Known = Objects.find(Own); Known != Objects.end())
      return Known->second;
    // A factory has handed it out as one of its bases.
    for (const Value &Made : llvm::make_second_range(Objects))
      if (std::optional<bool> Has =
              R.OverridesExported ? Code.hasOverrider(Made, R) : std::nullopt)
        return *Has ? std::optional(Made) : std::nullopt;
  }
  Value Self = fresh(R, Value::NonZero);
  for (const ObjectParam &Part : R.Facts.Objects)
    if (Part.Param == 0)
      Objects[Part.Type] = Self;
  return Self;
}

std::optional<llvm::SmallVector<Value, 6>>
UnseenCaller::argumentsFor(const Routine &R) {
  llvm::SmallVector<Value, 6> Args(R.Facts.NumParams);
  llvm::ArrayRef<ObjectParam> Typed = R.Facts.Objects;
  if (R.Facts.Class != 0 && !Typed.empty()) {
    std::optional<Value> Self = selfFor(R);
    if (!Self)
      return std::nullopt;
    Args.front() = *Self;
  } else if (std::optional<UntypedHandle> Handle = untypedHandleOf(R);
             Handle && Objects.contains(0)) {
    Value &Given = Args[Handle->Param] = Objects[0];
    if (Handle->IsIndirect) {
      Given = M.Mem.asPointer(fresh(R, Value::NonZero));
      M.Mem.poke(Given, Word, Objects[0]);
    }
  }
  for (const ObjectParam &Each : Typed) {
    // Two of a kind are an input and an output, or two arrays.
    auto IsAlike = [&](const ObjectParam &P) { return P.Type == Each.Type; };
    if (Each.Type == ObjectParam::Transient || Each.IsMade ||
        Each.Param >= Args.size() || Args[Each.Param].Is != Value::Undefined ||
        llvm::count_if(Typed, IsAlike) != 1)
      continue;
    Value &Kept = Objects[Each.Type];
    Args[Each.Param] = Kept = Kept.Is == Value::Undefined ? fresh(R) : Kept;
  }
  for (Value &Argument : Args)
    if (Argument.Is == Value::Undefined)
      Argument = fresh(R);
  return Repeated ? Repeated->try_emplace(&R, Args).first->second : Args;
}

Value UnseenCaller::newObjectIn(const Value &V) const {
  for (const Value &One : M.Mem.alternatives(V))
    if (const Object *Made = M.Mem.objectOf(One);
        Made && (Made->Is == Object::Heap || Made->Is == Object::Global))
      return One;
  return {};
}

void UnseenCaller::keepResults(const Routine &R, const CallSite &Site,
                               const Value &Result, ObjectId FirstNew) {
  auto Behind = [&](const Value &Address) {
    Value Slot = M.Mem.asPointer(Address);
    return Slot.Is == Value::Pointer ? newObjectIn(M.Mem.peek(Slot, Word))
                                     : Value();
  };
  auto Keep = [&](uint32_t Type, const Value &Made) {
    if (Made.Is != Value::Undefined)
      Objects[Type] = Made;
    return Made.Is != Value::Undefined;
  };
  bool IsTyped = R.Facts.Class != 0;
  for (const ObjectParam &Each : R.Facts.Objects) {
    IsTyped |= Each.IsMade;
    if (Each.IsMade && Each.Param < Site.Args.size())
      Keep(Each.Type, Behind(Site.Args[Each.Param]));
    // A smart pointer is returned in memory.
    else if (Each.IsMade && !Keep(Each.Type, newObjectIn(Result)))
      Keep(Each.Type, Behind(Site.Into));
  }
  if (IsTyped || Keep(0, newObjectIn(Result)))
    return;
  for (const Value &Argument : Site.Args)
    if (Argument != Objects.lookup(0) && Keep(0, Behind(Argument)))
      return;
  // A plug-in hands it to its host by a call, and the host passes it back.
  for (ObjectId Id = FirstNew; !Objects.contains(0) && Id < M.Mem.nextId();
       ++Id)
    if (M.Mem.ownsResource(M.Run.Now.Objects, Value::pointer(Id), /*Depth=*/1))
      Keep(0, Value::pointer(Id));
}

void UnseenCaller::call(const Routine &R) {
  std::optional<llvm::SmallVector<Value, 6>> Args = argumentsFor(R);
  if (!Args)
    return;
  CallSite Site{
      {Args->begin(), Args->end()}, M.Run.Values.fresh(), nullptr, R.Owner};
  State Before = M.Run.Now;
  ObjectId FirstNew = M.Mem.nextId();
  M.Run.Log.Followed.insert(R.Original);
  Value Result = Code.enter(R, 0, {}, Site);
  if (M.Run.Now.Dead)
    M.Paths.merge(M.Run.Now, std::move(Before));
  else if (M.Run.Config.CallersOwnArguments)
    keepResults(R, Site, Result, FirstNew);
  if (M.Run.Config.CallersMayWait)
    M.Out.record({.Is = Event::Unseen,
                  .Effects = WaitsForDevice,
                  .Assumed = {DoubtKind::CallersState, R.where(), &R}});
}

void UnseenCaller::callInTurn(llvm::ArrayRef<const Routine *> List) {
  for (const Routine *R : List)
    call(*R);
}

UnseenCaller UnseenCaller::sharing(const Routine &R) {
  UnseenCaller Other = stranger();
  // Its other objects are each thread's own.
  auto First =
      llvm::find_if(R.Facts.Objects, std::mem_fn(&ObjectParam::mayHoldState));
  if (M.Run.Config.PresumesResources && untypedHandleOf(R))
    Objects.try_emplace(0, fresh(R, Value::NonZero));
  if (untypedHandleOf(R) && Objects.contains(0))
    Other.Objects[0] = Objects[0];
  else if (auto Args = argumentsFor(R); Args &&
                                        First != R.Facts.Objects.end() &&
                                        First->Param < Args->size())
    Other.Objects[First->Type] = (*Args)[First->Param];
  return Other;
}

} // namespace cudatidy::analysis
