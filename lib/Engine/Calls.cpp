//===- Calls.cpp - Finds and enters the target of a call ------------------===//

#include "Engine/Calls.h"
#include "Summary/Regions.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {

static bool isSameMethod(const Routine &A, const Routine &B) {
  return A.Original == B.Original ||
         (A.Facts.LinkName != 0 &&
          A.Owner.string(A.Facts.LinkName) == B.Owner.string(B.Facts.LinkName));
}

Value Calls::makeClosure(const Routine &R, Reg Body,
                         const std::vector<Value> &Regs) {
  M.Cost.spend(Regs.size() / 16);
  Closures.push_back({&R, Body, Regs});
  return {.Is = Value::Closure,
          .Ref = static_cast<uint32_t>(Closures.size() - 1)};
}

Value Calls::classMarker(const Module &Unit, uint32_t Class, int64_t Offset) {
  Classes.emplace_back(&Unit, Class);
  return {.Is = Value::Class,
          .Ref = static_cast<uint32_t>(Classes.size() - 1),
          .Offset = Offset};
}

Value Calls::castClass(const Value &Object, uint32_t Signature) {
  if (Object.isInteger(0))
    return Object;
  if (Object.Is == Value::Choice)
    return forEachAlternative(
        Object, 0, [&](const Value &One) { return castClass(One, Signature); });
  Value Marker = M.Mem.load(Object, Word);
  if (Marker.Is != Value::Class)
    return Value::unknown(hashOf(Op::CastClass, Object.hash(), Signature),
                          Object.inherited())
        .derivedFrom(Object);
  auto [Unit, Index] = Classes[Marker.Ref];
  for (const Ancestor &A : Unit->Facts.Classes[Index].Ancestors)
    if (A.Signature == Signature) {
      Value Part =
          M.Mem.offset(Object, Value::integer(A.Offset - Marker.Offset));
      Part.Span = 0;
      return Part;
    }
  return Value::integer(0);
}

Value Calls::call(const Value &Callee, CallSite Site) {
  // A task that another thread queued runs after that.
  M.Sync.actOn(Callee);
  switch (Callee.Is) {
  case Value::Function:
    if (Site.Virtual && !Site.Args.empty())
      return dispatch(M.Run.P.Routines[Callee.Ref], std::move(Site));
    return callRoutine(M.Run.P.Routines[Callee.Ref], Site);
  case Value::Closure: {
    const Closure &C = Closures[Callee.Ref];
    if (M.Cost.isTooDeep() || M.Cost.isOverdrawn())
      return M.Policy.skip(
          *C.Code, Site,
          M.Cost.exhaustion().orElse(
              {DoubtKind::DepthLimit, placeOf(Site.At), C.Code}));
    return RunBlock(*C.Code, C.Body, C.Regs, Site);
  }
  case Value::Choice:
    // The table had more entries than the choice holds.
    if (Callee.From.Lost != 0)
      M.Out.gap(Site.At, M.Run.P.effectsOfPointer(Site.shape()), nullptr,
                {DoubtKind::IndirectCall, placeOf(Site.At)});
    return forEachAlternative(
        Callee, 0, [&](const Value &One) { return call(One, Site); });
  default:
    if (std::optional<Value> Any = candidatesFor(Callee, Site))
      return call(*Any, std::move(Site));
    return M.Policy.callUnknown(Callee, Site);
  }
}

std::optional<Value> Calls::candidatesFor(const Value &Callee,
                                          const CallSite &Site) {
  const Program &P = M.Run.P;
  auto It = P.BySignature.find(Site.Signature);
  if (It == P.BySignature.end() || !P.IsClosed || !M.Run.Config.StartsProgram ||
      Callee.Is != Value::Unknown || (It->second.Effects & CallsCuda) == 0 ||
      M.Run.Values.reasonFor(Callee, DoubtKind::None).Kind ==
          DoubtKind::LibraryCall)
    return std::nullopt;
  llvm::SmallVector<Value> Targets;
  EffectSet Listed = 0;
  for (const Routine *Candidate : It->second.Functions) {
    Targets.push_back(functionValue(*Candidate));
    Listed |= effectsOfCall(*Candidate);
  }
  Value Any = M.Mem.anyOf(Targets, Callee.hash());
  // A closure, or a function whose address was cast, may do more.
  if (!Any.isReference() || (P.effectsOfPointer(Site.shape()) & ~Listed) != 0)
    return std::nullopt;
  return Any;
}

Value Calls::forEachAlternative(const Value &Choice, size_t From,
                                llvm::function_ref<Value(const Value &)> Run) {
  llvm::ArrayRef<Value> All = M.Mem.alternatives(Choice);
  if (From + 1 == All.size())
    return Run(All[From]);
  auto This = [&] { return Run(All[From]); };
  auto Rest = [&] { return forEachAlternative(Choice, From + 1, Run); };
  Value IsThis = Value::unknown(hashOf(Choice.Name, From));
  if (std::optional<bool> Known = decide(M.Run.Now.On, IsThis))
    return *Known ? This() : Rest();
  return M.Paths.fork(IsThis, This, Rest);
}

const Override *Calls::overrideIn(const Value &Marker,
                                  const Routine &Method) const {
  if (Marker.Is != Value::Class)
    return nullptr;
  auto [Unit, Index] = Classes[Marker.Ref];
  for (const Override &O : Unit->Facts.Classes[Index].Overrides)
    if (isSameMethod(*Unit->Functions[O.Method], Method))
      return &O;
  return nullptr;
}

std::optional<bool> Calls::hasOverrider(const Value &Object, const Routine &R) {
  Value Marker =
      Object.Is == Value::Pointer ? M.Mem.peek(Object, Word) : Value();
  if (Marker.Is != Value::Class)
    return std::nullopt;
  auto [Unit, Index] = Classes[Marker.Ref];
  return llvm::any_of(Unit->Facts.Classes[Index].Overrides,
                      [&, Unit = Unit](const Override &O) {
                        return O.Offset == Marker.Offset &&
                               isSameMethod(*Unit->Functions[O.By], R);
                      });
}

Value Calls::dispatch(const Routine &Method, CallSite Site) {
  if (Site.Args[0].Is == Value::Choice)
    return forEachAlternative(Site.Args[0], 0, [&](const Value &Object) {
      CallSite OnOne = Site;
      OnOne.Args[0] = Object;
      return dispatch(Method, std::move(OnOne));
    });
  Site.Virtual = false;
  Value Marker = M.Mem.load(Site.Args[0], Word);
  // The later elements of `new Worker[Count]` are of the first one's class. The
  // count may come before it.
  if (const Object *Array = M.Mem.objectOf(Site.Args[0]);
      Array && Array->Is == Object::Heap)
    for (int64_t Start : {int64_t{0}, Word}) {
      Value First = Value::pointer(Site.Args[0].Ref);
      First.Offset = Start;
      if (Marker.Is != Value::Class &&
          overrideIn(M.Mem.peek(First, Word), Method))
        Marker = M.Mem.peek(First, Word);
    }
  if (const Override *O = overrideIn(Marker, Method)) {
    Site.Args[0] =
        M.Mem.offset(Site.Args[0], Value::integer(O->Offset - Marker.Offset));
    Site.Args[0].Span = 0;
    return callRoutine(*Classes[Marker.Ref].first->Functions[O->By], Site);
  }
  if (Marker.Is == Value::Class || Method.Overriders.empty())
    return callRoutine(Method, Site);

  // The object may be of any class that the program constructs.
  M.Mem.AnyClassGuessed = true;
  llvm::SmallVector<Value> Targets;
  EffectSet Effects = 0;
  for (const Routine *Overrider : Method.Overriders)
    if (Overrider->hasCode() || Overrider->Foreign) {
      Targets.push_back(functionValue(*Overrider));
      Effects |= Overrider->Effects | Overrider->PointerEffects;
    }
  Value Any = M.Mem.anyOf(Targets, Marker.hash());
  if (Any.Is == Value::Unknown) {
    Doubt Why{DoubtKind::IndirectCall, placeOf(Site.At)};
    for (const Routine *Overrider : Method.Overriders)
      M.Out.gap(Site.At, Overrider->Effects & (CallsCuda | NamesSymbol),
                Overrider, Why);
    if (!M.Run.Config.UnseenCodeIsForeign)
      M.Policy.assume(Effects, Site.At, nullptr, Why);
  }
  if (!M.Run.Config.CommitsToChoices || Any.Is != Value::Choice ||
      Marker.Is != Value::Unknown)
    return call(Any, std::move(Site));
  // In one configuration, the object keeps the class that is guessed for it.
  return forEachAlternative(Any, 0, [&](const Value &One) {
    if (auto [Unit, Index] = M.Run.P.Routines[One.Ref].OfClass; Unit)
      M.Mem.poke(Site.Args[0], Word, classMarker(*Unit, Index, 0));
    return call(One, Site);
  });
}

void Calls::dispatchEvents(const Routine &Library, const CallSite &Site) {
  if ((Library.Facts.Model & CallsOnThisThread) != 0)
    for (const Value &Argument : Site.Args)
      if (Argument.Is == Value::Function)
        Handlers.insert(&M.Run.P.Routines[Argument.Ref]);
  if ((Library.Facts.Model & RunsEventLoop) == 0)
    return;
  // A handler may register others, or run the loop again.
  auto Open = std::exchange(Handlers, {});
  for (size_t Next = 0; Next < Open.size(); ++Next) {
    M.Paths.perhaps(
        [&] { callRoutine(*Open[Next], {{}, {}, Site.At, Site.From}); });
    Open.insert_range(std::exchange(Handlers, {}));
  }
  Handlers = std::move(Open);
}

Value Calls::callRoutine(const Routine &R, const CallSite &Site) {
  if (R.Api) {
    const CallText &Text = Site.From.Facts.Calls[Site.Text];
    llvm::ArrayRef<Value> Args = Site.Args;
    // Lowering appends the members that have a role.
    size_t Members = api::membersOf(*R.Api.Callee).empty() ||
                             Args.size() <= R.Facts.NumParams
                         ? 0
                         : Args.size() - R.Facts.NumParams;
    return M.Cuda.call(
        {.Row = R.Api.Callee,
         .Name = R.Api.Callee->Name,
         .Args = Args.drop_back(Members),
         .Text = Text,
         .From = Site.From,
         .At = Site.At,
         .PerThreadStream = R.Api.PerThreadStream || Text.PerThreadStream,
         .Members = Args.take_back(Members),
         .UsesResult = Site.UsesResult});
  }
  if (!R.hasCode()) {
    dispatchEvents(R, Site);
    return M.Policy.callUndefined(R, Site);
  }

  if (M.Shares.onlyAborts(R)) {
    M.Run.Now.Dead = true;
    return {};
  }
  if (M.Course.leavesOpen(R))
    return M.Policy.skip(R, Site,
                         Doubt{DoubtKind::CallLimit, placeOf(Site.At), &R});

  if (M.Course.feeds(R, Site.At))
    return M.Policy.skip(
        R, Site,
        Rations::Refusal{{DoubtKind::CallLimit, placeOf(Site.At), &R}});

  std::optional<uint64_t> Allowance = M.Policy.allowance(R, Site);
  if (Doubt Refused = M.Cost.refuseCall(R, Site.At, Allowance)) {
    if (Refused.Kind == DoubtKind::DepthLimit &&
        (R.Effects & (NamesSymbol | CallsCuda)) != 0)
      M.Run.Log.Limits.insert(
          {&R, M.Cost.isTooDeep() ? Limit::Nesting : Limit::Recursion});
    return M.Policy.skip(R, Site, Refused);
  }
  if (std::optional<Rations::Refusal> Refused = M.Shares.refuse(R, Site.At);
      Refused && !(Refused->Why.Kind == DoubtKind::CallLimit &&
                   M.Buffers.includesJustLent(Site.Args))) {
    if (Refused->Why.Kind == DoubtKind::StepLimit && M.Run.Config.TracesThreads)
      M.Run.Log.Limits.insert({M.Run.Log.Root, Limit::Budget});
    return M.Policy.skip(R, Site, *Refused);
  }
  // A thread's own function may end with pthread_exit.
  bool Exits = endsWithStop(R) && (R.Effects & StartsThreads) == 0 &&
               (M.Run.Running == 0 || (Site.At && Site.At->Caller));
  llvm::SaveAndRestore Inside(M.Cost.Stack.Exits, M.Cost.Stack.Exits || Exits);
  Value Result;
  size_t Ended = M.Course.pathsEnded();
  M.Shares.observe(R, Site.At, [&] {
    M.Cost.follow(Allowance, [&] { Result = RunBlock(R, 0, {}, Site); });
    M.Run.Done.MovedPointers |= M.Mem.isObjectAddress(Result);
    Result = M.Course.reopen(R, Result);
  });
  // One that the run was inside when it reached a bound needs a run of its own.
  if (!M.Cost.isExhausted() &&
      (!M.Run.Now.Dead || Ended == M.Course.pathsEnded()))
    M.Run.Log.Followed.insert(R.Original);
  return Result;
}

} // namespace cudatidy::analysis
