//===- MachineCalls.cpp - Calls, followed or not --------------------------===//

#include "Analysis/Limits.h"
#include "Analysis/Machine.h"
#include "Analysis/NameHints.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

bool isSameMethod(const Routine &A, const Routine &B) {
  return A.Original == B.Original ||
         (A.Facts.LinkName != 0 &&
          A.Owner.string(A.Facts.LinkName) == B.Owner.string(B.Facts.LinkName));
}

bool isOpenTwice(const Routine &R, const Step *At) {
  unsigned Open = 0;
  for (; At; At = At->Caller)
    Open += At->In == &R;
  return Open > 1;
}

Value functionValue(const Routine &R) {
  return {.Is = Value::Function, .Ref = R.Index};
}

} // namespace

Value Machine::call(const Value &Callee, CallSite Site) {
  switch (Callee.Is) {
  case Value::Function:
    if (Site.Virtual && !Site.Args.empty())
      return dispatch(P.Routines[Callee.Ref], std::move(Site));
    return callRoutine(P.Routines[Callee.Ref], Site);
  case Value::Closure: {
    const Closure &C = Closures[Callee.Ref];
    if (Self->Nesting >= limits::Nesting || Steps > 2 * MaxSteps)
      return callUnseen(C.Code, Site);
    return enter(*C.Code, C.Body, C.Regs, Site);
  }
  case Value::Choice: {
    llvm::ArrayRef<Value> Rest = alternatives(Callee);
    auto CallFrom = [&](auto &Recurse, size_t Index) -> Value {
      auto This = [&] { return call(Rest[Index], Site); };
      if (Index + 1 == Rest.size())
        return This();
      return fork(Value::unknown(hashOf(Callee.Name, Index)), This,
                  [&] { return Recurse(Recurse, Index + 1); });
    };
    return CallFrom(CallFrom, 0);
  }
  default:
    return callUnseen(nullptr, Site);
  }
}

Value Machine::dispatch(const Routine &Method, CallSite Site) {
  Site.Virtual = false;
  Value Marker = load(Site.Args[0], sizeof(void *));
  if (Marker.Is == Value::Class) {
    auto [Unit, Index] = Classes[Marker.Ref];
    for (const Override &O : Unit->Facts.Classes[Index].Overrides) {
      if (!isSameMethod(*Unit->Functions[O.Method], Method))
        continue;
      Site.Args[0] =
          offset(Site.Args[0], Value::integer(O.Offset - Marker.Offset), 0);
      Site.Args[0].Span = 0;
      return callRoutine(*Unit->Functions[O.By], Site);
    }
  }
  if (Marker.Is == Value::Class || Method.Overriders.empty())
    return callRoutine(Method, Site);

  // The object may be of any class that the program constructs.
  Value Any;
  uint16_t Effects = 0;
  for (const Routine *Overrider : Method.Overriders)
    if (Overrider->hasCode()) {
      Any = join(Any, functionValue(*Overrider), Marker.hash());
      Effects |= Overrider->Effects | Overrider->PointerEffects;
    }
  if (Any.Is == Value::Unknown && How != Concurrently)
    assumeEffects(Effects, Site.At);
  return call(Any, std::move(Site));
}

bool Machine::mattersToValues(const Routine &R, const CallSite &Site) const {
  auto IsStandIn = [&](const Value &V) {
    const Object *Target = objectOf(alternatives(V).front());
    return Target && Target->Is == Object::StandIn;
  };
  bool Carries = any_of(Site.Args, IsStandIn);
  for (const Value &Argument : Site.Args)
    if (Argument.Is == Value::Pointer)
      contents(Argument.Ref)
          .forEachValue(Argument, ToTheEnd,
                        [&](const Value &V) { Carries |= IsStandIn(V); });
  // A function further down than this has a run of its own.
  unsigned Depth = 0;
  for (const Step *At = Site.At; At; At = At->Caller)
    ++Depth;
  return Carries ||
         ((R.Effects & NamesSymbol) != 0 && Depth <= limits::WrapperDepth);
}

std::optional<uint64_t> Machine::allowance(const Routine &R,
                                           const CallSite &Site) const {
  if (How == Values ? mattersToValues(R, Site)
                    : (R.Effects & (CallsCuda | NamesSymbol)) != 0)
    return std::nullopt;
  return How != Values &&
                 ((R.Effects & ~CallsIndirectly) | R.PointerEffects) != 0
             ? limits::StepsToDispatch
             : limits::StepsToCompute;
}

Value Machine::callRoutine(const Routine &R, CallSite &Site) {
  const CallText &Text = Site.From.Facts.Calls[Site.Text];
  if (R.Api)
    return callCuda({R.Api.Callee, R.Api.Callee->Name, Site.Args, Text,
                     Site.From, Site.At,
                     R.Api.PerThreadStream || Text.PerThreadStream});
  if (!R.hasCode())
    return callUnseen(&R, Site);

  std::optional<uint64_t> Allowed = allowance(R, Site);
  llvm::StringRef Limit;
  if (Self->Nesting >= limits::Nesting)
    Limit = "calls nest too deeply";
  else if (isOpenTwice(R, Site.At))
    Limit = "it is recursive";
  uint64_t Start = Steps;
  uint64_t Outer = Self->Deadline;
  uint64_t Due = Allowed ? std::min(Outer, Steps + *Allowed) : UINT64_MAX;
  if (!Limit.empty() || isExhausted() ||
      Steps + (R.Facts.Code.size() / 4) > Due) {
    if (!Limit.empty() && (R.Effects & (NamesSymbol | CallsCuda)) != 0)
      Out.giveUp(R, Limit);
    return callUnseen(&R, Site);
  }

  Self->Deadline = Due;
  Value Result = enter(R, 0, {}, Site);
  uint64_t Extension = Allowed ? Self->Deadline - Due : Steps - Start;
  Self->Deadline = llvm::SaturatingAdd(Outer, Extension);
  // One that the run was inside when it reached a bound needs a run of its own.
  if (!isExhausted())
    Log.Followed.insert(R.Original);
  return Result;
}

Value Machine::enter(const Routine &R, Reg Body, std::vector<Value> Regs,
                     const CallSite &Site) {
  Regs.resize(R.Facts.Code.size());
  Steps += Regs.size() / 16;
  Frame F{R, std::move(Regs), Site.Args, Site.Into, Site.At};
  F.Scopes.emplace_back();
  runBlock(F, Body);
  leaveScopes(F, 1);
  jump(F, FunctionEnd);
  arrive(F, FunctionEnd);
  for (ObjectId Local : F.Locals)
    if (Now.Objects.find(Local))
      Now.Objects[Local] = nullptr;
  return F.Result;
}

void Machine::assumeEffects(uint16_t Effects, const Step *At,
                            const Routine *Skipped) {
  if (How == Values || Initialising)
    return;
  if ((Effects & (OrdersThreads | StartsThreads)) != 0)
    stall();
  if ((Effects & (Uploads | WritesByAddress | WaitsForDevice | EnablesPeer)) !=
      0)
    record({.Is = Event::Unseen,
            .Effects = Effects,
            .Skipped = Skipped,
            .At = At});
  if ((Effects & ChangesDevice) != 0)
    Now.Current = lostContext(fresh().Name);
}

Value Machine::callUnseen(const Routine *R, const CallSite &Site) {
  llvm::StringRef Name = R ? R->Name : "";
  bool IsCuda = R && !R->hasCode() && api::isCudaFunction(Name);
  bool IsLibrary = R && !R->hasCode() &&
                   (api::isLibraryFunction(Name) ||
                    Name.starts_with("thrust::") || Name.starts_with("cub::"));
  bool Foreign = R && (R->Foreign || IsCuda || IsLibrary);
  if (IsLibrary)
    callLibrary({nullptr, Name, Site.Args, Site.From.Facts.Calls[0], Site.From,
                 Site.At});

  // What it gives and writes depends on its arguments alone, if it is a
  // library's or only computes.
  uint64_t Cause = hashOf(Name);
  bool Determined =
      R && (R->hasCode() ? R->Effects == 0 && R->Writes.empty() : Foreign);
  for (const Value &Argument : Site.Args) {
    bool Follows = Argument.Is == Value::Pointer;
    if (!(IsCuda && Follows))
      Cause = hashOf(Cause, Follows ? fingerprint(Argument, {})
                                    : defined(Argument).hash());
  }
  if (!Determined || Site.Args.empty())
    Cause = fresh().Name;
  for (auto [Index, Argument] : llvm::enumerate(Site.Args))
    if ((Argument.Is == Value::Pointer || Argument.Is == Value::Choice ||
         (Argument.Is == Value::Unknown && R)) &&
        (!R || Index >= 64 || ((R->Facts.WritableParams >> Index) & 1) != 0))
      clobber(Argument, hashOf(Cause, Index), IsCuda || IsLibrary ? 1 : 2);
  if (Site.Into.Is != Value::Undefined)
    fill(Site.Into, {}, Value::unknown(Cause));

  uint16_t Effects = 0;
  if (R && R->hasCode()) {
    Effects = R->Effects | (How == Concurrently ? 0 : R->PointerEffects);
    clobberGlobals(R);
  } else if (Foreign || How == Concurrently || (R && R->Facts.OnlyReports)) {
    // The library's own threads and locks are in sight, so a function that is
    // missing from it is taken to be someone else's.
    Effects = effectsSuggestedBy(Name);
  } else {
    Effects = R ? uint16_t{Anything} : P.effectsOfPointer(Site.Args.size());
    clobberGlobals(nullptr);
  }
  assumeEffects(Effects, Site.At, R && R->hasCode() ? R : nullptr);

  if (IsCuda && Name.starts_with("cuda"))
    bindContext();
  if ((IsCuda || api::isLibraryFunction(Name)) && How != Values)
    return Value::integer(0);
  return Value::unknown(Cause);
}

} // namespace cudatidy::analysis
