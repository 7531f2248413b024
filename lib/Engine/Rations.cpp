//===- Rations.cpp - How often a function is run again --------------------===//

#include "Engine/Rations.h"
#include "Summary/Regions.h"
#include "Summary/Route.h"
#include "Trace/Compare.h"

namespace cudatidy::analysis {

uint64_t Rations::keyOf(const Routine &R, const Step *At) const {
  const Context &Current = *Run.Now.Current;
  uint64_t Key =
      hashOf(R.Original, Run.Running, Current.Created,
             Current.From == Context::Lost ? 0 : Current.Device.hash());
  for (; At; At = At->Caller)
    Key = hashOf(Key, At->Where, At->In);
  return Key;
}

bool Rations::isTooWide(const Routine &R) const {
  const RunConfig &Config = Run.Config;
  // On the way to its goal, a run takes one mode only.
  if (!R.Works || Config.CallersOwnArguments || Config.PresumesResources ||
      &R == Run.Log.Root || (Config.Goal && Config.Goal->passes(R)))
    return false;
  auto [It, IsNew] = Needs.try_emplace(&R);
  if (IsNew)
    It->second = stepsToFollow(Run.P, R);
  return It->second >=
         (Config.GrowsWithCode ? Config.Limits.MostSteps : Cost.granted());
}

std::optional<Rations::Refusal> Rations::refuse(const Routine &R,
                                                const Step *At) const {
  const Bounds &Limits = Run.Config.Limits;
  if (isTooWide(R))
    return Refusal{{DoubtKind::StepLimit, placeOf(At), Run.Log.Root},
                   effectsOfCall(R)};
  // What ends the recursion of a root's threads into it is for its callers to
  // say.
  if (R.Original == Run.Log.Root->Original && Run.Running != 0 &&
      !Run.Config.CallersOwnArguments)
    return Refusal{{DoubtKind::DepthLimit, placeOf(At), &R}, effectsOfCall(R)};
  Account All = ByFunction.lookup(payerOf(R));
  if (All.Calls < 2 || isShort(All))
    return std::nullopt;
  EffectSet Static = R.Effects | R.PointerEffects;
  if (((R.Effects | All.Did) & (CallsCuda | NamesSymbol | StartsThreads)) ==
      0) {
    bool Builds = All.MovedPointers || (All.Did & WaitsForThreads) != 0;
    if (All.Steps <= (Builds ? Limits.RationToBuild : Limits.RationToCompute))
      return std::nullopt;
    // What it may call through a pointer, as a pool's worker does, may differ.
    EffectSet Again =
        Run.Config.TrustsUnseenCode ? 0 : Static & (All.Did | OrdersThreads);
    if ((R.PointerEffects & CallsCuda) == 0)
      return Refusal{{DoubtKind::CallLimit, placeOf(At), &R}, Again};
  }

  auto Of = [&](uint64_t Key) {
    auto It = ByKey.find(Key);
    return It == ByKey.end() ? Account() : It->second;
  };
  // The second iteration of each loop is followed in full, whatever it costs:
  // it may be the one for the second GPU.
  Account Chain = Of(keyOf(R, At));
  uint64_t Ration =
      Limits.RationOfChain * ((Chain.DidLast & Allocates) != 0 ? 8 : 1);
  if (Cost.Stack.Repetitions > 1 && Chain.Calls >= 2 &&
      Chain.Steps > Cost.scaled(Ration)) {
    EffectSet Again = Chain.DidLast | (Chain.Did & WaitsForThreads) |
                      (Static & (WaitsForDevice | OrdersThreads));
    if (!Chain.Leaves)
      Again |= Static & (ChangesDevice | Uploads);
    return Refusal{{DoubtKind::LaterIterations, placeOf(At), &R},
                   Again,
                   /*IsRepeat=*/true,
                   Chain.Leaves};
  }
  uint64_t OfFunction = Run.Config.CommitsToChoices && Run.Config.StartsProgram
                            ? Limits.RationWhenDirected
                            : Limits.RationOfFunction;
  if (Account Here = Of(keyOf(R, nullptr));
      Here.Calls >= 4 && Here.Steps > Cost.scaled(OfFunction))
    return Refusal{{DoubtKind::StepLimit, placeOf(At), Run.Log.Root},
                   static_cast<EffectSet>(Static & (R.Effects | All.Did))};
  return std::nullopt;
}

bool Rations::onlyAborts(const Routine &R) const {
  if (!R.NeverReturns)
    return false;
  // A thread may wake others as it leaves with pthread_exit.
  EffectSet Matters = CallsCuda | NamesSymbol | StartsThreads |
                      (Run.Running != 0 ? EffectSet{OrdersThreads} : 0);
  return (R.Effects & Matters) == 0 &&
         (Run.Config.FollowsOnlySymbols ||
          ByFunction.lookup(payerOf(R)).Calls >= 2);
}

void Rations::observe(const Routine &R, const Step *At,
                      llvm::function_ref<void()> Call) {
  Account Before = ByFunction.lookup(payerOf(R));
  if (Before.Calls == 0 && Run.Config.GrowsWithCode)
    Cost.grant(R.Facts.Code.size() * Run.Config.Limits.StepsPerInstruction);
  const Context *Entered = Run.Now.Current;
  uint64_t Start = Cost.spent();
  uint64_t RefundedAtStart = Cost.refunded();
  RunState::Deeds Outer = std::exchange(Run.Done, {});
  Call();
  RunState::Deeds Done = Run.Done;
  Run.Done.Effects |= Outer.Effects;
  Run.Done.MovedPointers |= Outer.MovedPointers;
  Run.Done.TestedInput |= Outer.TestedInput;

  uint64_t Steps = Cost.spent() - Start;
  const Context *Left = std::exchange(Run.Now.Current, Entered);
  auto Add = [&](Account &To) {
    bool Agrees = To.Calls == 0 ||
                  (To.Leaves && isSameContext(*To.Leaves, *Left).isYes());
    To.Leaves = Agrees && !Run.Now.Dead ? Left : nullptr;
    ++To.Calls;
    To.Steps += Steps;
    To.Did |= To.DidLast = Done.Effects;
    To.MovedPointers |= Done.MovedPointers;
  };
  Account &All = ByFunction[payerOf(R)];
  Add(All);
  if (Steps > Run.Config.Limits.ShortCall) {
    Add(ByKey[keyOf(R, nullptr)]);
    Add(ByKey[keyOf(R, At)]);
    // Its own ration bounds what a computation costs in all.
    if (Run.Config.GrowsWithCode && !isShort(All) &&
        ((R.Effects | R.PointerEffects) &
         (CallsCuda | NamesSymbol | StartsThreads)) == 0)
      Cost.refund(Steps - (Cost.refunded() - RefundedAtStart));
  }
  Run.Now.Current = Left;
}

} // namespace cudatidy::analysis
