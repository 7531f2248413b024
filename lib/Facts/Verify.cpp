//===- Verify.cpp - Checks that facts are well formed ---------------------===//

#include "Facts/Verify.h"
#include "llvm/ADT/STLExtras.h"

namespace cudatidy::facts {
namespace {

/// Larger than any object, and small enough that sums cannot overflow.
constexpr int64_t MaxSize = int64_t(1) << 48;

class Verifier {
public:
  explicit Verifier(const Unit &U) : U(U) {}

  bool all(const auto &Items) const {
    return llvm::all_of(Items, [&](const auto &Item) { return valid(Item); });
  }
  template <class T> bool table(const std::vector<T> &Items) const {
    return !Items.empty() && all(Items);
  }

private:
  bool string(StringId Id) const { return Id < U.Strings.size(); }
  bool site(SiteId Id) const { return Id < U.Sites.size(); }
  bool function(FunctionId Id) const { return Id < U.Functions.size(); }
  static bool size(int64_t Bytes) { return Bytes >= 0 && Bytes < MaxSize; }

  bool valid(const Site &S) const {
    return string(S.File) && function(S.Function) && site(S.InMacro);
  }
  bool valid(const Source &S) const {
    return S.Root != Source::Symbol || S.Index < U.Globals.size();
  }
  bool valid(const Linear::Factor &F) const {
    return F.Of.Root == Source::Argument;
  }
  bool valid(const Linear::Summand &S) const { return all(S.Factors); }
  bool valid(const DeviceValue &V) const {
    return valid(V.Base) && all(V.Offset.Summands);
  }
  bool valid(const Guard &G) const {
    return valid(G.Left) && all(G.Right.Summands);
  }
  bool valid(const DeviceUse &Use) const {
    return valid(Use.Address) && size(Use.Size) && all(Use.When) &&
           site(Use.Where);
  }
  bool valid(const DeviceCall &Call) const {
    return function(Call.Callee) && all(Call.Args) && all(Call.When);
  }
  bool valid(const Global &G) const {
    return string(G.LinkName) && string(G.Name) && site(G.Where) &&
           size(G.Size) && size(G.ElementSize) && function(G.Initialiser);
  }
  bool valid(const Override &O) const {
    return function(O.Method) && function(O.By) && size(O.Offset);
  }
  bool valid(const Class &C) const { return all(C.Overrides); }
  bool valid(const CallText &C) const {
    return llvm::all_of(C.Arguments, [&](StringId Id) { return string(Id); });
  }

  bool valid(const Function &F) const {
    return string(F.LinkName) && string(F.Name) && string(F.Class) &&
           site(F.Where) && F.NumParams <= UINT16_MAX && all(F.Uses) &&
           all(F.DeviceCalls) &&
           llvm::all_of(F.Operands, [&](Reg R) { return R < F.Code.size(); }) &&
           (F.Code.empty() ||
            (F.Code[0].Kind == Op::Block && F.Code[0].End == F.Code.size() &&
             valid(F, 0, F.Code.size(), 0)));
  }

  size_t tableSize(RefKind Kind) const {
    switch (Kind) {
    case RefKind::None:
      return SIZE_MAX;
    case RefKind::String:
      return U.Strings.size();
    case RefKind::Global:
      return U.Globals.size();
    case RefKind::Function:
      return U.Functions.size();
    case RefKind::Class:
      return U.Classes.size();
    case RefKind::CallText:
      return U.Calls.size();
    }
    return 0;
  }

  bool valid(const Function &F, size_t Index, size_t Limit,
             unsigned Depth) const {
    const Instr &I = F.Code[Index];
    if (static_cast<size_t>(I.Kind) >= std::size(OpShapes) ||
        Depth > MaxNesting || I.End <= Index || I.End > Limit)
      return false;
    const OpShape &Shape = OpShapes[static_cast<size_t>(I.Kind)];
    if (I.NumOperands < Shape.Operands ||
        size_t(I.FirstOperand) + I.NumOperands > F.Operands.size() ||
        !site(I.Site) || I.Ref >= tableSize(Shape.Ref))
      return false;
    if (I.Kind != Op::Int && I.Kind != Op::Pure && !size(I.Imm))
      return false;

    unsigned Blocks = 0;
    for (size_t Child = Index + 1; Child < I.End; Child = F.Code[Child].End) {
      if ((I.Kind != Op::Block && F.Code[Child].Kind != Op::Block) ||
          !valid(F, Child, I.End, Depth + 1))
        return false;
      ++Blocks;
    }
    return Blocks >= Shape.Blocks;
  }

  const Unit &U;
};

} // namespace

bool isWellFormed(const Unit &U) {
  Verifier V(U);
  return !U.Strings.empty() && V.table(U.Sites) && V.table(U.Functions) &&
         V.table(U.Globals) && V.table(U.Classes) && V.table(U.Calls);
}

} // namespace cudatidy::facts
