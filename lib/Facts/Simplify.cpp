//===- Simplify.cpp - Shorter code with the same meaning ------------------===//
//
// Lowering gives each variable memory and each literal an instruction, and
// keeps both sides of `if (sizeof(T) == 4)`. That would be most of the cache,
// and of the steps of a run.
//
//===----------------------------------------------------------------------===//

#include "Facts/Simplify.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"
#include <unordered_map>

using namespace llvm;

namespace cudatidy::facts {
namespace {

/// Whether the instruction does nothing but give a value.
bool onlyGivesValue(Op Kind) {
  return is_contained({Op::Int, Op::Unknown, Op::Pure, Op::Binary, Op::Truncate,
                       Op::Param, Op::Result, Op::Local, Op::String,
                       Op::Offset},
                      Kind);
}

/// Whether a finding or a doubt may point at it.
bool needsSite(Op Kind) {
  return !is_contained({Op::Int, Op::Pure, Op::Binary, Op::Truncate, Op::Param,
                        Op::Result, Op::FunctionRef, Op::Offset, Op::Block,
                        Op::Scope},
                       Kind);
}

/// The locals like `int n = count();`: stored to once, before any load and
/// under no test or loop of their own, and with no other use of their address.
std::vector<bool> findSetOnce(const Function &F) {
  // The innermost block that does not always run along with its parent.
  std::vector<Reg> Region(F.Code.size());
  for (auto [Index, I] : enumerate(F.Code))
    for (Reg Child = Index + 1; Child < I.End; Child = F.Code[Child].End)
      Region[Child] =
          I.Kind == Op::Block || I.Kind == Op::Scope ? Region[Index] : Child;

  std::vector<bool> IsSet(F.Code.size()), Fails(F.Code.size());
  for (auto [Index, I] : enumerate(F.Code))
    for (auto [Position, Local] : enumerate(F.operands(I))) {
      if (F.Code[Local].Kind != Op::Local)
        continue;
      bool IsWhole =
          Position == 0 && I.Flags == 0 && I.Imm == F.Code[Local].Imm;
      // A call of a variable is not lowered as one of the function in it.
      if (IsWhole && I.Kind == Op::Store && !IsSet[Local] &&
          Region[Index] == Region[Local] &&
          !is_contained({Op::FunctionRef, Op::Closure},
                        F.Code[F.operands(I)[1]].Kind))
        IsSet[Local] = true;
      else if (!IsWhole || I.Kind != Op::Load || !IsSet[Local])
        Fails[Local] = true;
    }
  for (size_t Index : seq(F.Code.size()))
    IsSet[Index] = IsSet[Index] && !Fails[Index];
  return IsSet;
}

class Simplifier {
public:
  explicit Simplifier(Function &F)
      : F(F), Code(F.Code), SetOnce(findSetOnce(F)), Fates(Code.size()),
        Same(to_vector(seq<Reg>(Code.size()))), Moved(Code.size()) {}

  void run() {
    visitInside(0);
    dropUnusedValues();
    emit(0);
    for (Reg &Operand : NewOperands)
      Operand = Moved[Operand];
    F.Code = std::move(NewCode);
    F.Operands = std::move(NewOperands);
  }

private:
  enum Fate : uint8_t {
    Keep,
    /// The instructions inside it take its place.
    Dissolve,
    Drop,
  };

  std::span<Reg> operands(Reg Index) {
    return std::span(F.Operands)
        .subspan(Code[Index].FirstOperand, Code[Index].NumOperands);
  }
  Reg resultOf(Reg Block) { return Same[operands(Block)[0]]; }
  std::optional<int64_t> constant(Reg Index) const {
    return Code[Index].Kind == Op::Int ? std::optional(Code[Index].Imm)
                                       : std::nullopt;
  }
  bool isComparison(Reg Index) const {
    return Code[Index].Kind == Op::Binary &&
           static_cast<BinaryOp>(Code[Index].Imm) >= BinaryOp::Equal;
  }

  /// Whether a goto that can run leads to it, or into it.
  bool isJumpedInto(Reg Index) const {
    return any_of(seq(Index, Code[Index].End), [&](Reg Inner) {
      const Instr &I = Code[Inner];
      return I.Kind == Op::Label &&
             ((I.Flags & JumpedBackTo) != 0 || Targets.contains(I.Imm));
    });
  }

  void replace(Reg Index, Reg By) {
    for (Reg Inner : seq(Index, Code[Index].End)) {
      Fates[Inner] = Drop;
      Same[Inner] = By;
    }
  }

  void dissolve(Reg Outer, Reg Block) {
    Fates[Outer] = Fates[Block] = Dissolve;
    Same[Outer] = resultOf(Block);
  }

  void foldTo(Reg Index, std::optional<int64_t> Value) {
    if (Value)
      Code[Index] = {.Kind = Op::Int, .End = Index + 1, .Imm = *Value};
  }

  void visitInside(Reg Block) {
    for (Reg Index = Block + 1; Index < Code[Block].End;
         Index = Code[Index].End)
      visit(Index);
    operands(Block)[0] = resultOf(Block);
  }

  void visitIf(Reg Index) {
    std::optional<int64_t> Holds = constant(operands(Index)[0]);
    Reg Then = Index + 1, Else = Code[Then].End;
    bool WasDead = IsDead, EndsDead = true;
    Reg Never = NoReg;
    for (Reg Side : {Then, Else}) {
      bool IsRuledOut = Holds && (*Holds != 0) != (Side == Then);
      if (IsRuledOut && !isJumpedInto(Side))
        Never = Side;
      IsDead = WasDead || IsRuledOut;
      visitInside(Side);
      EndsDead &= IsDead;
    }
    IsDead = EndsDead;
    if (Never != NoReg) {
      replace(Never, NoReg);
      dissolve(Index, Never == Then ? Else : Then);
    }
  }

  void visitScope(Reg Index) {
    bool Outer = std::exchange(ScopeIsNeeded, false);
    visitInside(Index + 1);
    if (!std::exchange(ScopeIsNeeded, Outer))
      dissolve(Index, Index + 1);
  }

  /// `do { ... } while (0)` is no loop.
  void visitLoop(Reg Index) {
    Reg Test = Index + 1, Body = Code[Test].End, Step = Code[Body].End;
    visitBlocks(Index);
    if ((Code[Index].Flags & BodyFirst) == 0 || constant(resultOf(Test)) != 0 ||
        !all_of(seq(Test + 1, Body),
                [&](Reg Inner) { return onlyGivesValue(Code[Inner].Kind); }))
      return;
    replace(Test, NoReg);
    dissolve(Index, Body);
    dissolve(Index, Step);
  }

  void visitBlocks(Reg Index) {
    for (Reg Block = Index + 1; Block < Code[Index].End;
         Block = Code[Block].End) {
      IsDead = false;
      visitInside(Block);
      IsDead = false;
    }
  }

  void visitValue(Reg Index, std::span<const Reg> Args) {
    const Instr &I = Code[Index];
    std::optional<int64_t> Left = constant(Args[0]);
    std::optional<int64_t> Right = constant(Args.back());
    auto Operator = static_cast<BinaryOp>(I.Imm);
    if (I.Kind == Op::Truncate && Left)
      foldTo(Index, truncate(*Left, I.Imm, (I.Flags & Signed) != 0));
    else if (I.Kind == Op::Binary && Left && Right)
      foldTo(Index, fold(Operator, *Left, *Right));
    else if (I.Kind == Op::Offset
                 ? Right == 0 && I.Imm == 0
                 : isComparison(Args[0]) &&
                       (I.Kind == Op::Truncate
                            ? I.Imm > 1
                            : Operator == BinaryOp::NotEqual && Right == 0))
      replace(Index, Args[0]);
  }

  void visit(Reg Index) {
    const Instr &I = Code[Index];
    if ((IsDead || I.Kind == Op::Label) && !isJumpedInto(Index))
      return replace(Index, NoReg);
    if (I.Kind == Op::Block)
      return visitInside(Index);
    std::span<Reg> Args = operands(Index);
    Reg Address = Args.empty() ? NoReg : Args[0];
    for (Reg &Operand : Args)
      Operand = Same[Operand];
    switch (I.Kind) {
    case Op::Binary:
    case Op::Truncate:
    case Op::Offset:
      return visitValue(Index, Args);
    case Op::Local:
      if (SetOnce[Index])
        replace(Index, NoReg);
      // The end of a variable's life is an event.
      ScopeIsNeeded |= !SetOnce[Index] && I.Ref != 0;
      return;
    case Op::Store:
      // From here on, the local stands for its value.
      if (SetOnce[Address]) {
        Same[Address] = Args[1];
        replace(Index, NoReg);
      }
      return;
    case Op::Load:
      if (SetOnce[Address])
        replace(Index, Args[0]);
      return;
    case Op::If:
      return visitIf(Index);
    case Op::Scope:
      return visitScope(Index);
    case Op::Loop:
      return visitLoop(Index);
    case Op::Label:
      IsDead = false;
      return;
    case Op::Goto:
      Targets.insert(I.Imm);
      [[fallthrough]];
    case Op::Return:
    case Op::Stop:
      IsDead = true;
      return;
    default:
      ScopeIsNeeded |= I.Kind == Op::Defer;
      return visitBlocks(Index);
    }
  }

  void dropUnusedValues() {
    std::vector<bool> IsUsed(Code.size());
    auto Use = [&](Reg Index) {
      for (Reg Operand : operands(Index))
        IsUsed[Operand] = true;
    };
    // Only a block's result comes after the instruction that uses it.
    for (Reg Index : seq<Reg>(Code.size()))
      if (Fates[Index] == Keep && Code[Index].Kind == Op::Block)
        Use(Index);
    for (Reg Index : reverse(seq<Reg>(Code.size())))
      if (Fates[Index] == Keep && onlyGivesValue(Code[Index].Kind) &&
          !IsUsed[Index])
        Fates[Index] = Drop;
      else if (Fates[Index] == Keep)
        Use(Index);
  }

  void emit(Reg Index) {
    Instr I = Code[Index];
    if (Fates[Index] == Drop)
      return;
    Reg New = NewCode.size();
    if (I.Kind == Op::Int) {
      Moved[Index] = Integers.try_emplace(I.Imm, New).first->second;
      if (Moved[Index] != New)
        return;
    }
    if (Fates[Index] == Keep) {
      Moved[Index] = New;
      if (I.Kind == Op::Goto)
        I.Ref = count(ArrayRef(Scopes).take_back(I.Ref), Keep);
      I.Site = needsSite(I.Kind) ? I.Site : 0;
      I.FirstOperand = NewOperands.size();
      append_range(NewOperands, operands(Index));
      NewCode.push_back(I);
    }
    if (I.Kind == Op::Scope)
      Scopes.push_back(Fates[Index]);
    for (Reg Child = Index + 1; Child < I.End; Child = Code[Child].End)
      emit(Child);
    if (I.Kind == Op::Scope)
      Scopes.pop_back();
    if (Fates[Index] == Keep)
      NewCode[New].End = NewCode.size();
  }

  Function &F;
  std::vector<Instr> &Code;
  const std::vector<bool> SetOnce;
  std::vector<Fate> Fates;
  /// The register that has each one's value.
  SmallVector<Reg, 0> Same;

  /// No path leads to the instruction that is being visited.
  bool IsDead = false;
  bool ScopeIsNeeded = false;
  /// The labels of the gotos so far that can run.
  DenseSet<int64_t> Targets;

  std::vector<Instr> NewCode;
  std::vector<Reg> NewOperands;
  /// Each instruction's index in the new code.
  std::vector<Reg> Moved;
  std::unordered_map<int64_t, Reg> Integers;
  /// Those that enclose the instruction that is being emitted.
  SmallVector<Fate> Scopes;
};

} // namespace

void simplify(Function &F) { Simplifier(F).run(); }

} // namespace cudatidy::facts
