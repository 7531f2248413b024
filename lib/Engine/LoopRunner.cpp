//===- LoopRunner.cpp - Runs one loop -------------------------------------===//

#include "Engine/LoopRunner.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {

LoopRunner::LoopRunner(Parts &M, Frame &F, Reg Index, BlockRunner RunBlock)
    : M(M), Now(M.Run.Now), F(F), RunBlock(RunBlock), Test(Index + 1),
      Body(F[Test].End), Increment(F[Body].End), Where(M.Run.Values.Here),
      SkipTest((F[Index].Flags & BodyFirst) != 0), FirstStep(M.Cost.spent()),
      FirstVisit(M.Run.Log.Visits.size()) {
  Left.Dead = true;
}

void LoopRunner::run(llvm::SmallVectorImpl<Value> &Lengths) {
  llvm::SaveAndRestore Deeper(M.Cost.Stack.Loops, M.Cost.Stack.Loops + 1);
  llvm::SaveAndRestore Innermost(M.Threads.distributesWork(), false);
  while (enter()) {
    const Path *Entered = Now.On;
    Value Length = Done == 0 && WasUndecided ? length() : Value();
    size_t FirstEvent = M.Run.Log.Events.size();
    iterate();
    if (Length.Is == Value::Unknown && distributesWork(FirstEvent) &&
        !llvm::is_contained(Lengths, Length))
      Lengths.push_back(Length);
    if (Now.Dead)
      break;
    // A test inside the body that leaves the loop is as good as its own.
    Undecided += !WasUndecided && Now.On != Entered && !F.Jumps.empty();
    if (waitedForOthers())
      continue;
    if (++Done >=
        M.Cost.iterationsAllowed(M.Cost.spent() - FirstStep, Undecided)) {
      runTheRest();
      break;
    }
  }
  M.Run.Values.Here = Where;
  M.Paths.merge(Now, std::move(Left));
}

Value LoopRunner::length() const {
  const Function &Facts = F.Code.Facts;
  for (const Instr &I : llvm::ArrayRef(Facts.Code).slice(Test, Body - Test)) {
    auto Is = [&](BinaryOp Op) { return I.Imm == static_cast<int64_t>(Op); };
    if (I.Kind != Op::Binary ||
        !(Is(BinaryOp::Less) || Is(BinaryOp::UnsignedLess) ||
          Is(BinaryOp::NotEqual)) ||
        llvm::is_contained(Facts.operands(I), NoReg))
      continue;
    const Value &Counter = F.Regs[Facts.operands(I)[0]];
    const Value &Bound = F.Regs[Facts.operands(I)[1]];
    if (Counter.Is == Value::Integer && Bound.Is == Value::Unknown &&
        !Bound.has(Value::Boolean | Value::Generic))
      return compute(BinaryOp::Sub, Bound, Counter);
  }
  return {};
}

/// A loop that selects each device only to ask what it can do does not.
bool LoopRunner::distributesWork(size_t FirstEvent) {
  return M.Threads.distributesWork() &&
         llvm::any_of(llvm::drop_begin(M.Run.Log.Events, FirstEvent),
                      [](const Event &E) {
                        return E.Is == Event::Allocate || E.Is == Event::Work ||
                               (E.Is == Event::Order && E.At);
                      });
}

Value LoopRunner::test() {
  if (std::exchange(SkipTest, false))
    return Value::integer(1);
  Value Condition = M.Run.Values.defined(RunBlock(Test));
  M.Sync.actOn(Condition);
  return Condition;
}

bool LoopRunner::enter() {
  Before = Now;
  FirstNew = M.Mem.nextId();
  FirstAccess = M.Run.Log.Accesses.size();
  Value Condition = test();
  std::optional<bool> Holds = decide(Now.On, Condition);
  WasUndecided = !Holds;
  if (Now.Dead || Holds)
    return !Now.Dead && *Holds;
  ++Undecided;
  State Leaving = Now;
  Leaving.On = M.Run.make(assume(Now.On, Condition, false));
  M.Paths.merge(Left, std::move(Leaving));
  Path Staying = assume(Now.On, Condition, true);
  Staying.Repeats |= Undecided > 1;
  Now.On = M.Run.make(Staying);
  return true;
}

void LoopRunner::iterate() {
  RunBlock(Body);
  RunBlock(Increment);
}

bool LoopRunner::waitedForOthers() {
  constexpr unsigned MaxPolls = 64;
  if (M.Turns.numThreads() == 1 || Polls == MaxPolls ||
      M.Cost.isShortOfTime() || M.Run.Log.Accesses.size() != FirstAccess)
    return false;
  State Start = Before;
  M.Turns.catchUp(Start);
  if (M.Mem.hasChangedSince(Start.Objects, FirstNew))
    return false;
  if (WasUndecided) {
    Polls = MaxPolls;
    M.Sync.waitForAllOthers({DoubtKind::UnknownWait, Where});
    return false;
  }
  Polls = M.Turns.pause(Scheduler::Pause::ForCondition) ? Polls + 1 : MaxPolls;
  return true;
}

void LoopRunner::widen() {
  State Start = Before;
  M.Turns.catchUp(Start);
  M.Run.Values.Here = Where;
  M.Mem.widen(Start.Objects, FirstNew);
}

void LoopRunner::runGenerically() {
  const Path *Outside = Now.On;
  const Path *Inside = Now.On = M.Run.make(
      genericStep(Outside, M.Run.Values.fresh(), /*Sampled=*/Done >= 2));
  Before = Now;
  FirstNew = M.Mem.nextId();
  iterate();
  widen();
  Now.On = Outside;
  for (State &Jumped : llvm::make_second_range(F.Jumps))
    if (implies(Jumped.On, Inside))
      Jumped.On = Outside;
}

void LoopRunner::runTheRest() {
  // The loop may end just here.
  State Last = Now;
  if (decide(Now.On, test()) == false)
    return;
  Now = std::move(Last);
  M.Turns.catchUp(Now);

  widen();
  if (M.Cost.isShortOfTime()) {
    Doubt Why =
        M.Cost.exhaustion().orElse({DoubtKind::CallLimit, Where, &F.Code});
    if (Done < 2)
      M.Out.doubtVisits(FirstVisit, Why);
    M.Policy.assume(F.Code.Effects | F.Code.PointerEffects, F.Caller, nullptr,
                    Why);
    return;
  }
  test();
  runGenerically();
  if (Now.Dead || decide(Now.On, test()) != true)
    return;

  // Only another thread, or a jump out of the body, can end it.
  if (M.Sync.waitUntil([&] { return decide(Now.On, test()) != true; }))
    return;
  if (M.Turns.numThreads() > 1)
    runGenerically();
  Now.Dead |= !F.Jumps.empty();
}

} // namespace cudatidy::analysis
