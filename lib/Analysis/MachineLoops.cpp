//===- MachineLoops.cpp - Loops -------------------------------------------===//
//
// The first iterations run one by one. Then whatever they changed is forgotten,
// and one generic iteration stands for all the rest.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Limits.h"
#include "Analysis/Machine.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {

class Machine::LoopRunner {
public:
  LoopRunner(Machine &M, Frame &F, Reg Index)
      : M(M), F(F), Test(Index + 1), Body(F.Code.Facts.Code[Test].End),
        Step(F.Code.Facts.Code[Body].End),
        SkipTest((F.Code.Facts.Code[Index].Flags & BodyFirst) != 0),
        Start(M.Steps) {
    Left.Dead = true;
  }

  void run() {
    for (unsigned Done = 0; enter();) {
      const Path *Entered = M.Now.On;
      Value Length = Done == 0 && WasUndecided ? length() : Value();
      size_t FirstEvent = M.Log.Events.size();
      iterate();
      if (Length.Is == Value::Unknown && spreadsWork(FirstEvent) &&
          !llvm::is_contained(M.Counts, Length))
        M.Counts.push_back(Length);
      if (M.Now.Dead)
        break;
      // A test inside the body that leaves the loop is as good as its own.
      Undecided += !WasUndecided && M.Now.On != Entered && !F.Jumps.empty();
      if (waitedForOthers())
        continue;
      if (++Done >= allowed()) {
        runTheRest();
        break;
      }
    }
    M.merge(M.Now, std::move(Left));
  }

private:
  /// `N - I`, if the test that has just run compares a known I with an unknown
  /// N.
  Value length() const {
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

  /// A loop that only asks each device what it can do does not.
  bool spreadsWork(size_t FirstEvent) const {
    return M.Self->Spreads &&
           llvm::any_of(
               llvm::drop_begin(M.Log.Events, FirstEvent), [](const Event &E) {
                 return E.Is == Event::Allocate || E.Is == Event::Work ||
                        (E.Is == Event::Order && E.At);
               });
  }

  bool isShortOfTime() const {
    return M.isExhausted() || M.Steps > M.Self->Deadline;
  }

  unsigned allowed() const {
    if (isShortOfTime())
      return 0;
    if (M.Steps - Start > M.MaxSteps / 8)
      return 1;
    if (Undecided >= 2 || M.Steps - Start > limits::StepsInLoop)
      return 2;
    return std::max(32U >> std::min(M.Self->Loops, 4U), 3U);
  }

  Value test() {
    return std::exchange(SkipTest, false) ? Value::integer(1)
                                          : M.defined(M.runBlock(F, Test));
  }

  /// Runs the test, and gives whether the body may run.
  bool enter() {
    Before = M.Now;
    FirstNew = M.Objects.size();
    FirstAccess = M.Log.Accesses.size();
    Value Condition = test();
    std::optional<bool> Holds = decide(M.Now.On, Condition);
    WasUndecided = !Holds;
    if (M.Now.Dead || Holds)
      return !M.Now.Dead && *Holds;
    ++Undecided;
    State Leaving = M.Now;
    Leaving.On = M.make(assume(M.Now.On, Condition, false));
    M.merge(Left, std::move(Leaving));
    Path Staying = assume(M.Now.On, Condition, true);
    Staying.Repeats |= Undecided > 1;
    M.Now.On = M.make(Staying);
    return true;
  }

  void iterate() {
    M.runBlock(F, Body);
    M.runBlock(F, Step);
  }

  /// An iteration that changed nothing polls for another thread.
  bool waitedForOthers() {
    constexpr unsigned MaxPolls = 64;
    if (M.Threads.size() == 1 || Polls == MaxPolls || isShortOfTime() ||
        M.Log.Accesses.size() != FirstAccess ||
        M.hasChangedSince(Before, FirstNew))
      return false;
    if (WasUndecided) {
      Polls = MaxPolls;
      M.stall();
      return false;
    }
    ++Polls;
    M.pause(Thread::Waiting);
    if (M.Self->Forced)
      Polls = MaxPolls;
    return true;
  }

  void runGenerically() {
    const Path *Outside = M.Now.On;
    Path Inside = assume(Outside, M.fresh(), true);
    Inside.Generic = true;
    const Path *Marker = M.Now.On = M.make(Inside);
    Before = M.Now;
    FirstNew = M.Objects.size();
    iterate();
    M.widen(Before, FirstNew);
    M.Now.On = Outside;
    for (State &Jumped : llvm::make_second_range(F.Jumps))
      if (implies(Jumped.On, Marker))
        Jumped.On = Outside;
  }

  void runTheRest() {
    // The loop may end just here.
    State Last = M.Now;
    if (decide(M.Now.On, test()) == false)
      return;
    M.Now = std::move(Last);
    M.catchUp(M.Now);

    M.widen(Before, FirstNew);
    if (isShortOfTime()) {
      M.assumeEffects(F.Code.Effects | F.Code.PointerEffects, F.Caller);
      return;
    }
    test();
    runGenerically();
    if (M.Now.Dead || decide(M.Now.On, test()) != true)
      return;

    // Only another thread, or a jump out of the body, can end it.
    if (M.waitUntil([&] { return decide(M.Now.On, test()) != true; }))
      return;
    if (M.Threads.size() > 1)
      runGenerically();
    M.Now.Dead |= !F.Jumps.empty();
  }

  Machine &M;
  Frame &F;
  const Reg Test, Body, Step;
  bool SkipTest;
  const uint64_t Start;
  /// The states in which the test has failed.
  State Left;
  /// As the latest iteration began.
  State Before;
  ObjectId FirstNew = 0;
  size_t FirstAccess = 0;
  bool WasUndecided = false;
  unsigned Undecided = 0;
  unsigned Polls = 0;
};

void Machine::runLoop(Frame &F, Reg Index) {
  llvm::SaveAndRestore Deeper(Self->Loops, Self->Loops + 1);
  llvm::SaveAndRestore Innermost(Self->Spreads, false);
  LoopRunner(*this, F, Index).run();
}

} // namespace cudatidy::analysis
