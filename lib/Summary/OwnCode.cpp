//===- OwnCode.cpp - What each function's own code does -------------------===//

#include "Summary/OwnCode.h"
#include "Link/Parallel.h"
#include "Summary/Regions.h"
#include "Summary/Uses.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

/// What a unit's code tells of things that other units may share. It is applied
/// afterwards, so that the units can be scanned side by side.
struct Marks {
  struct User {
    Variable *Of;
    const Routine *Is;
    bool Escapes;
  };
  struct Symbol {
    Variable *Named;
    bool IsOwnBuffer;
  };
  struct Address {
    Routine *Of;
    bool IsStored;
  };

  std::vector<User> Users;
  std::vector<Variable *> Assigned;
  std::vector<Symbol> Symbols;
  std::vector<Address> Addresses;
  Pointers Indirect;

  void apply(Pointers &All) const {
    for (auto [V, R, Escapes] : Users) {
      V->Users.push_back(R);
      V->Escapes |= Escapes;
    }
    for (Variable *V : Assigned)
      V->IsAssigned = true;
    for (auto [V, IsOwnBuffer] : Symbols) {
      V->ReachesDevice = true;
      V->IsOwnBuffer |= IsOwnBuffer;
    }
    for (auto [R, IsStored] : Addresses) {
      R->AddressTaken = true;
      R->IsStored |= IsStored;
      All.Functions.insert(R);
    }
    llvm::append_range(All.Callers, Indirect.Callers);
    llvm::append_range(All.Closures, Indirect.Closures);
    All.Cast.insert_range(Indirect.Cast);
    All.Named |= Indirect.Named;
  }
};

class Scanner {
public:
  Scanner(Routine &R, Marks &Out)
      : R(R), Out(Out), Indirect(Out.Indirect), Code(R.Facts.Code),
        Base(Code.size()) {}

  void run() {
    for (auto [Index, I] : llvm::enumerate(Code))
      scan(Index, I, R.Facts.operands(I));
    R.Callees.assign(Callees.begin(), Callees.end());
    for (Variable *V : Used)
      Out.Users.push_back({V, &R, /*Escapes=*/Mentions.lookup(V) != 0});
  }

private:
  void mayWrite(Reg Address) {
    if (Base[Address] && !Base[Address]->Facts.Const)
      Used.insert(Base[Address]);
  }

  void scanCall(const Instr &I, std::span<const Reg> Operands) {
    const Routine *Callee = calleeOf(R, I);
    if (!Callee || (I.Flags & Virtual) != 0)
      R.OwnEffects |= CallsIndirectly;
    // The overriders that are in sight count as callees.
    if (Callee && (I.Flags & Virtual) != 0)
      Callees.insert_range(Callee->Overriders);
    if (!Callee || ((I.Flags & Virtual) != 0 && !Callee->hasCode() &&
                    Callee->Overriders.empty()))
      Indirect.Callers.push_back(
          {&R,
           {Callee ? Callee->Facts.Signature : static_cast<uint32_t>(I.Imm),
            static_cast<uint32_t>(Operands.size() - 2)}});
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
    if (Variable *Symbol = Named(api::Role::Symbol)) {
      Out.Symbols.push_back(
          {Symbol, /*IsOwnBuffer=*/
           Symbol == Named(api::Role::Src) || Symbol == Named(api::Role::Dst)});
      Mentions[Symbol] -=
          Callee->Api.Callee->Does != api::Action::SymbolAddress;
    }
  }

  void scan(size_t Index, const Instr &I, std::span<const Reg> Operands) {
    for (Reg Operand :
         Operands.subspan(I.Kind == Op::Call || I.Kind == Op::Launch))
      if (Code[Operand].Kind == Op::FunctionRef) {
        Routine *Taken = R.Owner.Functions[Code[Operand].Ref];
        Out.Addresses.push_back({Taken, /*IsStored=*/I.Kind == Op::Store});
        Callees.insert_range(Taken->Overriders);
        // The cast may be in this unit, and the definition in another.
        if (R.Owner.Facts.Functions[Code[Operand].Ref].Signature == 0)
          Indirect.Cast.insert(Taken);
      } else if (Code[Operand].Kind == Op::Closure && I.Kind != Op::Spawn &&
                 I.Kind != Op::Parallel && I.Kind != Op::Enqueue) {
        Indirect.Closures.emplace_back(&R, Operand);
      }
    R.OwnEffects |= effectsOfOp(R, I);
    switch (I.Kind) {
    case Op::GlobalRef: {
      Variable *V = Base[Index] = R.Owner.Globals[I.Ref];
      if (V->isSymbol()) {
        R.OwnEffects |= NamesSymbol | NamesVariable;
        Used.insert(V);
        ++Mentions[V];
      } else if (V->Facts.Initialiser != 0) {
        Callees.insert(V->Owner.Functions[V->Facts.Initialiser]);
      }
      return;
    }
    case Op::FunctionRef: {
      Routine *Callee = R.Owner.Functions[I.Ref];
      R.OwnEffects |= Callee->hasCode() ? 0 : effectsOfCall(*Callee);
      if (!Callee->Api)
        Callees.insert(Callee);
      return;
    }
    case Op::String:
      if (api::Match Named = api::lookup(R.Owner.string(I.Ref)))
        Indirect.Named |= effectsOf(*Named.Callee);
      return;
    case Op::Offset:
      Base[Index] = Base[Operands[0]];
      return;
    case Op::Load:
    case Op::Text:
    case Op::Slot:
      return;
    case Op::Copy:
      mayWrite(Operands[0]);
      return;
    case Op::Call:
      scanCall(I, Operands);
      return;
    case Op::Store:
      if (Variable *V = Base[Operands[0]];
          V && V->Facts.Size == sizeof(void *) && !literal(R, Operands[1]))
        Out.Assigned.push_back(V);
      break;
    case Op::Launch:
      R.Works = true;
      return;
    case Op::Join:
    case Op::Detach:
    case Op::Lock:
    case Op::Unlock:
    case Op::Await:
    case Op::Barrier:
    case Op::Once:
      return;
    default:
      break;
    }
    for (Reg Operand : Operands)
      mayWrite(Operand);
  }

  Routine &R;
  Marks &Out;
  Pointers &Indirect;
  const std::vector<Instr> &Code;
  /// The global that each register points into.
  std::vector<Variable *> Base;
  llvm::SmallSetVector<Routine *, 8> Callees;
  llvm::SmallSetVector<Variable *, 8> Used;
  /// How often each symbol is named other than as the symbol of a copy.
  llvm::SmallDenseMap<Variable *, int> Mentions;
};

} // namespace

Pointers scanOwnCode(Program &P, unsigned Jobs) {
  std::vector<Marks> ByUnit(P.Modules.size());
  inParallel(ByUnit.size(), Jobs, [&](size_t Unit) {
    for (Routine &R : P.routinesOf(P.Modules[Unit]))
      if (R.hasCode()) {
        Scanner(R, ByUnit[Unit]).run();
        findUses(R);
      }
  });
  Pointers All;
  for (const Marks &Found : ByUnit)
    Found.apply(All);
  return All;
}

} // namespace cudatidy::analysis
