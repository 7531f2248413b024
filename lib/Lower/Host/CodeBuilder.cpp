//===- CodeBuilder.cpp - Appends instructions to a function ---------------===//

#include "Lower/Host/CodeBuilder.h"

#include "Facts/Simplify.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace cudatidy::facts;

namespace cudatidy::lowering {

Reg CodeBuilder::emit(Op Kind, llvm::ArrayRef<Reg> Operands, int64_t Imm,
                      uint32_t Ref, uint8_t Flags) {
  Operands = Operands.take_front(UINT16_MAX);
  Reg Index = Code.size();
  Code.push_back({Kind, Flags, static_cast<uint16_t>(Operands.size()),
                  static_cast<uint32_t>(AllOperands.size()), Index + 1, Here,
                  Ref, Imm});
  llvm::append_range(AllOperands, Operands);
  return Index;
}

void CodeBuilder::block(Body Inside) {
  Reg Index = emit(Op::Block, NoReg);
  // A block and the instruction that holds it are a level each.
  llvm::SaveAndRestore Deeper(Nesting, Nesting + 2);
  if (Nesting < MaxNesting) {
    Reg Result = Inside();
    AllOperands[Code[Index].FirstOperand] = Result;
  } else {
    Truncated = true;
  }
  Code[Index].End = Code.size();
}

Reg CodeBuilder::nest(Op Kind, llvm::ArrayRef<Reg> Operands,
                      llvm::ArrayRef<Body> Blocks, uint8_t Flags) {
  Reg Index = emit(Kind, Operands, 0, 0, Flags);
  llvm::SaveAndRestore Back(Here);
  for (auto [Position, Inside] : llvm::enumerate(Blocks)) {
    llvm::SaveAndRestore Outer(Arms);
    if (Kind == Op::If)
      Arms.push_back({Operands[0], Position == 0, Flags});
    else if (Kind != Op::Approximate)
      Arms.clear();
    block(Inside);
  }
  Code[Index].End = Code.size();
  return Index;
}

void CodeBuilder::onlyIn(llvm::ArrayRef<Arm> Taken, Body Inside) {
  if (Taken.empty()) {
    Inside();
    return;
  }
  const Arm &First = Taken.front();
  auto Rest = [&] { onlyIn(Taken.drop_front(), Inside); };
  branch(First.Condition, First.IsThen ? Rest : Body(),
         First.IsThen ? Body() : Rest, First.Flags);
}

void CodeBuilder::defer(Body Cleanup) {
  // A scope's cleanups belong to no path, so the tests are made again.
  llvm::SmallVector<Arm, 2> Taken = Arms;
  nest(Op::Defer, {}, {[&] { onlyIn(Taken, Cleanup); }});
}

void CodeBuilder::build(Function &Into, Body Whole) {
  block(Whole);
  for (Instr &I : Code)
    if (I.Kind == Op::Goto)
      I.Ref -= std::min(I.Ref, Labels[I.Imm].Scopes);
  Into.Code = std::move(Code);
  Into.Operands = std::move(AllOperands);
  Into.Truncated = Truncated;
  simplify(Into);
}

Reg CodeBuilder::increase(Reg Address, Reg Amount, int64_t Size,
                          uint8_t Flags) {
  Reg Sum = binary(BinaryOp::Add, load(Address, Size, Flags), Amount);
  store(Address, Sum, Size, Flags);
  return Sum;
}

Reg CodeBuilder::scope(Body Inside) {
  llvm::SaveAndRestore Deeper(Scopes, Scopes + 1);
  return nest(Op::Scope, {}, Inside);
}

void CodeBuilder::approximate(Approximation How, Body Inside) {
  Reg Index = nest(Op::Approximate, {}, Inside);
  Code[Index].Imm = static_cast<int64_t>(How);
}

void CodeBuilder::repeat(Reg Count, llvm::function_ref<void(Reg)> Each) {
  Reg Index = temporary(Word);
  store(Index, integer(0));
  nest(Op::Loop, {},
       {[&] { return binary(BinaryOp::Less, load(Index), Count); },
        [&] { scope([&] { Each(load(Index)); }); },
        [&] { increase(Index, integer(1)); }});
}

CodeBuilder::Label CodeBuilder::newLabel() {
  Labels.emplace_back();
  return Labels.size() - 1;
}

void CodeBuilder::place(Label Target) {
  Labels[Target] = {emit(Op::Label, {}, Target), Scopes};
}

void CodeBuilder::jump(Label Target) {
  if (Reg Earlier = Labels[Target].Placed)
    Code[Earlier].Flags |= JumpedBackTo;
  emit(Op::Goto, {}, Target, Scopes);
}

} // namespace cudatidy::lowering
