//===- MachineControl.cpp - Blocks, branches and jumps --------------------===//

#include "Analysis/Limits.h"
#include "Analysis/Machine.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {

bool Machine::isExhausted() const {
  return Steps > MaxSteps || Log.Events.size() > limits::Events ||
         Threads.size() >= limits::Threads;
}

Value Machine::runBlock(Frame &F, Reg Block) {
  llvm::SaveAndRestore Deeper(Self->Nesting, Self->Nesting + 1);
  const Function &Facts = F.Code.Facts;
  for (Reg Index = Block + 1; Index < Facts.Code[Block].End;
       Index = Facts.Code[Index].End) {
    Abandoning |= Steps > MaxSteps + limits::StepsToFinish;
    Now.Dead |= Abandoning;
    // Dead code comes back to life at a label, which may lie further in.
    Op Kind = Facts.Code[Index].Kind;
    if (!Now.Dead || Kind == Op::Label ||
        (!F.Jumps.empty() && !Abandoning &&
         (Kind == Op::Scope || Kind == Op::If))) {
      Value &Result = F.Regs[Index] = execute(F, Index);
      if (Result.Is == Value::Unknown && Result.hasBaseOf(Count))
        Result = compute(BinaryOp::Add, Value::integer(2 - Count.Offset),
                         Value::integer(Result.Offset));
    }
  }
  Reg Result = Facts.operands(Facts.Code[Block])[0];
  return Result == NoReg ? Value() : F.Regs[Result];
}

Value Machine::execute(Frame &F, Reg Index) {
  const Instr &I = F.Code.Facts.Code[Index];
  const Module &Unit = F.Code.Owner;
  ++Steps;
  llvm::SmallVector<Value, 4> Operands;
  for (Reg Operand : F.Code.Facts.operands(I))
    Operands.push_back(Operand == NoReg ? Value() : F.Regs[Operand]);

  switch (I.Kind) {
  case Op::Int:
    return Value::integer(I.Imm);
  case Op::Unknown:
    return fresh();
  case Op::Pure: {
    Value Result = Value::unknown(hashOf(I.Kind, I.Imm));
    for (const Value &Input : Operands) {
      Result.Name = hashOf(Result.Name, defined(Input).hash());
      Result.Traits |= Input.inherited();
    }
    return Result;
  }
  case Op::Binary:
    return compute(static_cast<BinaryOp>(I.Imm), defined(Operands[0]),
                   defined(Operands[1]));
  case Op::Truncate:
    return truncate(Operands[0], I.Imm, (I.Flags & Signed) != 0);
  case Op::Param:
    return static_cast<size_t>(I.Imm) < F.Args.size() ? F.Args[I.Imm] : fresh();
  case Op::Result:
    return F.Into;
  case Op::FunctionRef:
    return {.Is = Value::Function, .Ref = Unit.Functions[I.Ref]->Index};
  case Op::Closure:
  case Op::AtExit: {
    Steps += F.Regs.size() / 16;
    Closures.push_back({&F.Code, Index + 1, F.Regs});
    Value Made{.Is = Value::Closure,
               .Ref = static_cast<uint32_t>(Closures.size() - 1)};
    if (I.Kind == Op::AtExit)
      AtExit.push_back(Made);
    return Made;
  }

  case Op::Local:
  case Op::Heap:
  case Op::GlobalRef:
  case Op::String:
  case Op::Offset:
  case Op::Load:
  case Op::Store:
  case Op::Copy:
  case Op::Fill:
  case Op::SetClass:
    return accessMemory(F, I, Operands);

  case Op::Block:
    return runBlock(F, Index);
  case Op::If:
    return runIf(F, Index, defined(Operands[0]));
  case Op::Loop:
    runLoop(F, Index);
    break;
  case Op::Scope:
    return runScope(F, Index + 1);
  case Op::Defer:
    F.Scopes.back().push_back(Index + 1);
    break;
  case Op::Label:
    arrive(F, I.Imm);
    // The loop that a goto makes is run once, on unknown variables.
    if ((I.Flags & JumpedBackTo) != 0 && !Abandoning) {
      Now.Dead = false;
      forgetNumbers(F);
    }
    break;
  case Op::Goto:
    leaveScopes(F, I.Ref);
    jump(F, I.Imm);
    break;
  case Op::Return:
    leaveScopes(F, F.Scopes.size());
    jump(F, FunctionEnd, Operands[0]);
    break;
  case Op::Stop:
    Now.Dead = true;
    break;
  case Op::Try:
    runTry(F, Index);
    break;
  case Op::Call:
    return call(Operands[0], {{Operands.begin() + 2, Operands.end()},
                              Operands[1],
                              here(F, I),
                              Unit,
                              I.Ref,
                              (I.Flags & Virtual) != 0});
  case Op::Launch: {
    llvm::SmallVector<KernelArgument> Args;
    for (size_t Next = 2; Next + 1 < Operands.size(); Next += 2)
      Args.push_back(
          {Operands[Next], Operands[Next + 1].constant().value_or(0)});
    const CallText &Text = Unit.Facts.Calls[I.Ref];
    launch({nullptr, "", {}, Text, Unit, here(F, I), Text.PerThreadStream},
           Operands[0], Operands[1], Args);
    break;
  }
  default:
    return synchronise(F, Index, Operands);
  }
  return {};
}

Value Machine::fork(const Value &Condition, llvm::function_ref<Value()> Then,
                    llvm::function_ref<Value()> Else) {
  State Other = Now;
  Now.On = make(assume(Other.On, Condition, true));
  Value First = Then();
  std::swap(Now, Other);
  catchUp(Now);
  Now.On = make(assume(Now.On, Condition, false));
  Value Second = Else();
  std::swap(Now, Other);
  return merge(Now, std::move(Other), First, Second);
}

Value Machine::runIf(Frame &F, Reg Index, const Value &Condition) {
  const std::vector<Instr> &Code = F.Code.Facts.Code;
  auto Then = [&] { return runBlock(F, Index + 1); };
  auto Else = [&] { return runBlock(F, Code[Index + 1].End); };
  if (Now.Dead) {
    Then();
    return Now.Dead ? Else() : Value();
  }
  if (std::optional<bool> Holds = decide(Now.On, Condition))
    return *Holds ? Then() : Else();
  if ((Code[Index].Flags & OnlyIfCertain) != 0)
    return Else();
  return fork(Condition, Then, Else);
}

Value Machine::runScope(Frame &F, Reg Body) {
  F.Scopes.emplace_back();
  Value Result = runBlock(F, Body);
  leaveScopes(F, 1);
  F.Scopes.pop_back();
  return Result;
}

void Machine::leaveScopes(Frame &F, size_t Count) {
  size_t Open = F.Scopes.size();
  for (size_t Left = 1; Left <= std::min(Count, Open) && !Now.Dead; ++Left) {
    // Taken out, so that a cleanup cannot run itself.
    auto Cleanups = std::exchange(F.Scopes[Open - Left], {});
    for (Reg Cleanup : llvm::reverse(Cleanups))
      if (!Now.Dead && Steps < 2 * MaxSteps)
        runBlock(F, Cleanup);
    F.Scopes[Open - Left] = std::move(Cleanups);
  }
}

void Machine::forgetNumbers(const Frame &F) {
  Steps += F.Locals.size();
  if (isExhausted())
    return;
  for (ObjectId Local : F.Locals) {
    bool HoldsNumber = false;
    contents(Local).forEachValue({}, ToTheEnd, [&](const Value &V) {
      HoldsNumber |= V.Is == Value::Integer;
    });
    if (HoldsNumber)
      clobber(Value::pointer(Local), fresh().Name, 1);
  }
}

void Machine::runTry(Frame &F, Reg Index) {
  const std::vector<Instr> &Code = F.Code.Facts.Code;
  Reg Handlers = Code[Index + 1].End;
  auto Body = [&] { return runBlock(F, Index + 1); };
  // Only the value rules look at what happens after a throw.
  if (How != Values || Handlers == Code[Index].End) {
    Body();
    return;
  }
  fork(fresh(), Body, [&] {
    // The body may have got anywhere.
    forgetNumbers(F);
    return runBlock(F, Handlers);
  });
}

void Machine::jump(Frame &F, int64_t Label, const Value &Result) {
  if (Now.Dead)
    return;
  auto [It, New] = F.Jumps.insert({Label, Now});
  Value Merged = New ? Result : merge(It->second, Now, F.Result, Result);
  if (Label == FunctionEnd)
    F.Result = Merged;
  Now.Dead = true;
}

void Machine::arrive(Frame &F, int64_t Label) {
  auto *It = F.Jumps.find(Label);
  if (It == F.Jumps.end())
    return;
  merge(Now, std::move(It->second));
  F.Jumps.erase(It);
}

} // namespace cudatidy::analysis
