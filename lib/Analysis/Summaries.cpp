//===- Summaries.cpp - What each function may do --------------------------===//
//
// The summaries pick the functions worth following, and stand in for those that
// are not followed.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Program.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

uint16_t effectsOf(const api::Function &Row) {
  using enum api::Action;
  uint16_t Effects = CallsCuda;
  if (Row.find(api::Role::Symbol))
    Effects |= NamesSymbol;
  if (Row.When == api::Timing::Blocking)
    Effects |= WaitsForDevice;
  switch (Row.Does) {
  case CopyToSymbol:
  case SymbolAddress:
  case BindTexture:
    return Effects | Uploads;
  case Free:
  case SyncStream:
  case SyncEvent:
  case SyncDevice:
  case WaitEvent:
  case RecordEvent:
    return Effects | WaitsForDevice;
  case CreateStream:
    return Effects | UsesStreams;
  case EnablePeer:
    return Effects | EnablesPeer;
  case SetDevice:
  case ResetDevice:
  case CreateContext:
  case DestroyContext:
  case SetContext:
  case PushContext:
  case PopContext:
    return Effects | ChangesDevice;
  default:
    return Effects;
  }
}

class Scanner {
public:
  explicit Scanner(Routine &R) : R(R), Code(R.Facts.Code), Base(Code.size()) {}

  void run() {
    for (auto [Index, I] : llvm::enumerate(Code))
      scan(Index, I, R.Facts.operands(I));
    R.Callees.assign(Callees.begin(), Callees.end());
    for (Variable *V : Used) {
      V->Users.push_back(&R);
      if (!V->isSymbol())
        R.Writes.push_back(V);
    }
  }

private:
  void mayWrite(Reg Address) {
    if (Base[Address] && !Base[Address]->Facts.Const)
      Used.insert(Base[Address]);
  }

  void scanCall(const Instr &I, std::span<const Reg> Operands) {
    const Instr &Target = Code[Operands[0]];
    const Routine *Callee = Target.Kind == Op::FunctionRef
                                ? R.Owner.Functions[Target.Ref]
                                : nullptr;
    if (!Callee || (I.Flags & Virtual) != 0)
      R.OwnEffects |= CallsIndirectly;
    mayWrite(Operands[1]);
    std::span<const Reg> Args = Operands.subspan(2);
    for (auto [Index, Argument] : llvm::enumerate(Args))
      if (!Callee || Index >= 64 ||
          ((Callee->Facts.WritableParams >> Index) & 1))
        mayWrite(Argument);

    if (!Callee || !Callee->Api)
      return;
    auto Named = [&](api::Role Role) {
      std::optional<unsigned> Index = Callee->Api.Callee->find(Role);
      return Index && *Index < Args.size() ? Base[Args[*Index]] : nullptr;
    };
    if (Variable *Symbol = Named(api::Role::Symbol))
      Symbol->IsOwnBuffer |=
          Symbol == Named(api::Role::Src) || Symbol == Named(api::Role::Dst);
  }

  void scan(size_t Index, const Instr &I, std::span<const Reg> Operands) {
    switch (I.Kind) {
    case Op::GlobalRef: {
      Variable *V = Base[Index] = R.Owner.Globals[I.Ref];
      if (V->isSymbol()) {
        R.OwnEffects |= NamesSymbol;
        Used.insert(V);
      } else if (V->Facts.Initialiser != 0) {
        Callees.insert(V->Owner.Functions[V->Facts.Initialiser]);
      }
      return;
    }
    case Op::FunctionRef: {
      Routine *Callee = R.Owner.Functions[I.Ref];
      if (Callee->Api)
        R.OwnEffects |= effectsOf(*Callee->Api.Callee);
      else
        Callees.insert(Callee);
      Callees.insert(Callee->Overriders.begin(), Callee->Overriders.end());
      return;
    }
    case Op::Offset:
      Base[Index] = Base[Operands[0]];
      return;
    case Op::Load:
      return;
    case Op::Copy:
      mayWrite(Operands[0]);
      return;
    case Op::Call:
      scanCall(I, Operands);
      return;
    case Op::Launch:
      R.OwnEffects |=
          Code[Operands[1]].Kind == Op::Int && Code[Operands[1]].Imm == 0
              ? CallsCuda
              : CallsCuda | UsesStreams;
      return;
    case Op::Spawn:
    case Op::Parallel:
      R.OwnEffects |= StartsThreads;
      break;
    case Op::Join:
    case Op::Lock:
    case Op::Unlock:
    case Op::Await:
    case Op::Barrier:
    case Op::Once:
      R.OwnEffects |= OrdersThreads;
      return;
    case Op::Store:
      if ((I.Flags & Atomic) != 0)
        R.OwnEffects |= OrdersThreads;
      break;
    default:
      break;
    }
    for (Reg Operand : Operands)
      mayWrite(Operand);
  }

  Routine &R;
  const std::vector<Instr> &Code;
  /// The global that each register points into.
  std::vector<Variable *> Base;
  llvm::SmallSetVector<Routine *, 8> Callees;
  llvm::SmallSetVector<Variable *, 8> Used;
};

} // namespace

void summarise(Program &P) {
  std::vector<Routine *> Work;
  for (Routine &R : P.Routines) {
    if (!R.hasCode())
      continue;
    Scanner(R).run();
    for (Routine *Callee : R.Callees)
      Callee->Callers.push_back(&R);
    R.Effects = R.OwnEffects;
    P.Effects |= R.Effects;
    Work.push_back(&R);
  }
  while (!Work.empty()) {
    Routine *Callee = Work.back();
    Work.pop_back();
    for (Routine *Caller : Callee->Callers)
      if ((Callee->Effects & ~Caller->Effects) != 0) {
        Caller->Effects |= Callee->Effects;
        Work.push_back(Caller);
      }
  }
}

} // namespace cudatidy::analysis
