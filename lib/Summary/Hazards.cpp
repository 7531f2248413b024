//===- Hazards.cpp - What a program does that a fault needs ---------------===//

#include "Summary/Hazards.h"
#include "CudaModel/StreamOrder.h"
#include "CudaModel/Traits.h"
#include "Summary/Regions.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

using namespace cudatidy::facts;
using cudatidy::api::Action;

namespace cudatidy::analysis {
namespace {

/// What matters by its order. A Conduct holds sets of these.
enum Deed : uint8_t {
  /// It makes or uses something that belongs to the current context.
  Works = 1 << 0,
  Selects = 1 << 1,
  /// The same, for what may not be device 0.
  SelectsOther = 1 << 2,
  Resets = 1 << 3,
  /// It may leave something behind there, as a free does not.
  Fills = 1 << 4,
};

Conduct doing(uint8_t Deeds, uint8_t Causes = 0) {
  return {.Does = Deeds, .Leaves = Deeds, .Causes = Causes};
}

/// The hazards that arise if the one set of deeds comes before the other.
uint8_t clash(uint8_t Before, uint8_t After) {
  return ((Before & Fills) != 0 && (After & Selects) != 0
              ? Hazards::SecondContext
              : 0) |
         ((Before & Resets) != 0 && (After & Works) != 0 ? Hazards::EndedContext
                                                         : 0);
}

/// For code of which only the Effects are known, in any order.
Conduct conductOf(EffectSet Effects) {
  uint8_t Deeds =
      ((Effects & CallsCuda) != 0 ? Works : 0) |
      ((Effects & FillsContext) != 0 ? Fills : 0) |
      ((Effects & ChangesDevice) != 0 ? Selects | SelectsOther : 0) |
      ((Effects & EndsContext) != 0 ? Resets : 0);
  return doing(Deeds, clash(Deeds, Deeds));
}

bool makesBlockingStream(const Routine &In, const Instr &Call) {
  const Routine *Callee = calleeOf(In, Call);
  if (!Callee || !Callee->Api ||
      Callee->Api.Callee->Does != Action::CreateStream)
    return false;
  std::optional<int64_t> Flags =
      Callee->Api.Callee->find(api::Role::Flags)
          ? literalArgument(In, Call, api::Role::Flags)
          : 0;
  return Flags && api::createdStream(*Flags) == api::StreamKind::Blocking;
}

Conduct conductOfApi(const Routine &In, const Instr &Call,
                     const api::Function &Row) {
  switch (Row.Does) {
  case Action::SetDevice:
    return doing(literalArgument(In, Call, api::Role::Device) == 0
                     ? Selects
                     : Selects | SelectsOther);
  case Action::SetDefaultDevice:
  case Action::CreateContext:
  case Action::SetContext:
  case Action::PushContext:
  case Action::PopContext:
    return doing(Selects | SelectsOther);
  case Action::ResetDevice:
  case Action::DestroyContext:
  case Action::DetachContext:
  case Action::ReleasePrimary:
    return doing(Resets);
  case Action::GetDevice:
  case Action::GetContext:
  case Action::AttachContext:
  case Action::CountDevices:
  case Action::DeviceHandle:
  case Action::RetainPrimary:
  case Action::SyncDevice:
  case Action::NameKernel:
    return {};
  case Action::Free:
    return doing(Works);
  case Action::CreateStream:
    return doing(
        Works | Fills,
        Hazards::CreatedStream |
            (makesBlockingStream(In, Call) ? 0 : Hazards::NonBlockingStream));
  case Action::CreateGraph:
  case Action::BeginCapture:
    return doing(Works | Fills, Hazards::CreatedStream);
  case Action::LaunchGraph:
    return doing(Works | Fills, Hazards::CreatedStream | Hazards::SharedMemory);
  case Action::AllocateShared:
  case Action::Register:
  case Action::EnablePeer:
    return doing(Works | Fills, Hazards::SharedMemory);
  case Action::SymbolAddress:
    return doing(Works | Fills, Hazards::SymbolByAddress);
  case Action::ModuleGlobal:
    return doing(Works | Fills,
                 Hazards::SymbolByAddress | Hazards::SecondInstance);
  default:
    return doing(Works | Fills);
  }
}

Conduct conductOfCallee(const Routine &Callee) {
  if (Callee.hasCode())
    return Callee.Conduct ? *Callee.Conduct : conductOf(effectsOfCall(Callee));
  if (api::isLibraryFunction(Callee.Name) ||
      api::isTemplateLibraryFunction(Callee.Name))
    return doing(Works | Fills);
  if ((Callee.Facts.Model & MaySelectDevice) != 0)
    return doing(Selects | SelectsOther);
  bool IsHarmless = Callee.Foreign || Callee.Facts.OnlyReports ||
                    Callee.isInert() || !Callee.Overriders.empty();
  return doing(0, IsHarmless ? 0 : Hazards::All);
}

/// Goes through code in its order, and keeps what may have been done so far.
class Walker {
public:
  explicit Walker(const Program &P) : P(P) {}

  void add(const Conduct &Next) {
    Whole.Causes |= Next.Causes | clash(Now.Here, Next.Does);
    Whole.Does |= Next.Does;
    Whole.AtExit |= Next.AtExit;
    Now.Here |= Next.Leaves;
  }

  void walkFunction(const Routine &R) {
    walkScope(R, 0);
    if (llvm::any_of(R.Facts.Code, [](const Instr &I) {
          return I.Kind == Op::Label && (I.Flags & JumpedBackTo) != 0;
        }))
      Whole.Causes |= clash(Now.Jumped, Whole.Does);
  }

  Conduct finish() {
    Whole.Leaves = Now.Here | Now.Returned;
    return Whole;
  }

private:
  /// Gives what the blocks from First up to End do.
  uint8_t walk(const Routine &R, Reg First, Reg End) {
    uint8_t Outer = std::exchange(Whole.Does, 0);
    for (Reg Index = First; Index < End; Index = R.Facts.Code[Index].End)
      step(R, Index);
    return std::exchange(Whole.Does, Whole.Does | Outer);
  }

  uint8_t walkInside(const Routine &R, Reg Index) {
    return walk(R, Index + 1, R.Facts.Code[Index].End);
  }

  void walkScope(const Routine &R, Reg Index) {
    size_t Outer = Deferred.size();
    walkInside(R, Index);
    while (Deferred.size() > Outer) {
      // The cleanup runs on each way out, and what it leaves goes on with each.
      Progress Before = std::exchange(Now, {});
      uint8_t Does = walkInside(R, Deferred.pop_back_val());
      Whole.Causes |=
          clash(Before.Here | Before.Jumped | Before.Returned, Does);
      Now.Returned = Before.Returned | Now.Here;
      Now.Jumped = Before.Jumped | Now.Here;
      Now.Here |= Before.Here;
    }
  }

  /// Code that runs at some later time, if at all.
  uint8_t walkApart(const Routine &R, Reg Index) {
    Progress Before = std::exchange(Now, {});
    uint8_t Does = walkInside(R, Index);
    Now = Before;
    return Does;
  }

  void call(const Routine &R, const Instr &I) {
    std::span<const Reg> Operands = R.Facts.operands(I);
    const Routine *Callee = calleeOf(R, I);
    if (!Callee) {
      add(conductOf(
          P.effectsOfPointer({static_cast<uint32_t>(I.Imm),
                              static_cast<uint32_t>(Operands.size() - 2)})));
      return;
    }
    if (Callee->Api) {
      add(conductOfApi(R, I, *Callee->Api.Callee));
      return;
    }
    uint8_t Before = Now.Here, After = 0;
    auto Either = [&](const Routine &Target) {
      Now.Here = Before;
      add(conductOfCallee(Target));
      After |= Now.Here;
    };
    Either(*Callee);
    if ((I.Flags & Virtual) != 0)
      for (const Routine *Overrider : Callee->Overriders)
        Either(*Overrider);
    Now.Here = Callee->NeverReturns && (I.Flags & Virtual) == 0 ? 0 : After;
    if (!Callee->hasCode() && !Callee->OfToolkit)
      for (Reg Argument : Operands.subspan(2))
        handOver(R, Argument, *Callee);
  }

  /// Unseen code may call what it is given at any later time, and on any thread
  /// unless its model says otherwise.
  void handOver(const Routine &R, Reg Argument, const Routine &To) {
    Op Kind = R.Facts.Code[Argument].Kind;
    if (Kind != Op::FunctionRef && Kind != Op::Closure)
      return;
    Conduct Later = conductOf(effectsIn(R, Argument));
    if (Later.Does != 0 && (To.Facts.Model & CallsOnThisThread) == 0)
      Later.Causes |= Hazards::SecondThread;
    Later.AtExit = Later.Does;
    add(Later);
  }

  void step(const Routine &R, Reg Index) {
    const Instr &I = R.Facts.Code[Index];
    switch (I.Kind) {
    case Op::Call:
      return call(R, I);
    case Op::Launch:
      return add(doing(Works | Fills));
    case Op::Spawn:
    case Op::Parallel:
    case Op::Enqueue: {
      Reg Body = R.Facts.operands(I)[0];
      EffectSet Effects = R.Facts.Code[Body].Kind == Op::Closure
                              ? effectsIn(R, Body)
                              : effectsOfCall(R);
      return add(
          doing(0, (Effects & CallsCuda) != 0 ? Hazards::SecondThread : 0));
    }
    case Op::If: {
      Reg Else = R.Facts.Code[Index + 1].End;
      uint8_t Before = Now.Here;
      walk(R, Index + 1, Else);
      std::swap(Before, Now.Here);
      walk(R, Else, I.End);
      Now.Here |= Before;
      return;
    }
    case Op::Loop: {
      uint8_t Before = Now.Here;
      uint8_t Does = walkInside(R, Index);
      Whole.Causes |= clash(Now.Here, Does);
      Now.Here |= Before;
      return;
    }
    case Op::Try:
      walk(R, Index + 1, R.Facts.Code[Index + 1].End);
      for (Reg Handler = R.Facts.Code[Index + 1].End; Handler < I.End;
           Handler = R.Facts.Code[Handler].End) {
        uint8_t Before = std::exchange(Now.Here, Whole.Does);
        walkInside(R, Handler);
        Now.Here = Before;
      }
      return;
    case Op::Scope:
      return walkScope(R, Index);
    case Op::Defer:
      return Deferred.push_back(Index);
    case Op::Closure:
      walkApart(R, Index);
      return;
    case Op::AtExit:
      Whole.AtExit |= walkApart(R, Index);
      return;
    case Op::Label:
      Now.Here |= Now.Jumped;
      return;
    case Op::Goto:
      Now.Jumped |= std::exchange(Now.Here, 0);
      return;
    case Op::Return:
      Now.Returned |= std::exchange(Now.Here, 0);
      return;
    case Op::Stop:
      Now.Here = 0;
      return;
    default:
      walkInside(R, Index);
    }
  }

  /// The deeds on the paths that get here, and on those that have left.
  struct Progress {
    uint8_t Here = 0, Jumped = 0, Returned = 0;
  };

  const Program &P;
  Conduct Whole;
  Progress Now;
  llvm::SmallVector<Reg> Deferred;
};

/// Whether several files have an instance of a symbol that a header defines.
bool repeatSymbol(llvm::ArrayRef<const Module *> Units) {
  llvm::StringMap<const Variable *> First;
  for (const Module *Unit : Units)
    for (const Variable *V : Unit->Globals)
      if (V->isSymbol() &&
          (First.try_emplace(V->Name, V).first->second != V ||
           llvm::any_of(V->Users, std::mem_fn(&Routine::Repeated))) &&
          V->Owner.string(V->Owner.Facts.Sites[V->Facts.Where].File) !=
              V->Owner.Facts.Path)
        return true;
  return false;
}

} // namespace

void findConduct(const Program &P, Routine &R) {
  Walker W(P);
  W.walkFunction(R);
  R.Conduct = W.finish();
}

bool makesBlockingStreams(const Program &P) {
  return llvm::any_of(P.Routines, [](const Routine &R) {
    return (R.OwnEffects & UsesStreams) != 0 && !R.Owner.Main &&
           llvm::any_of(R.Facts.Code, [&](const Instr &I) {
             return makesBlockingStream(R, I);
           });
  });
}

Hazards hazardsOf(const Program &P, llvm::ArrayRef<const Routine *> Roots,
                  const llvm::DenseSet<const Routine *> &Entered) {
  Walker W(P);
  std::vector<const Routine *> InTurn;
  for (const Variable *V : activeGlobals(P, Roots))
    InTurn.push_back(V->Owner.Functions[V->Facts.Initialiser]);
  llvm::append_range(InTurn, Roots);
  for (const Routine *R : InTurn)
    W.add(conductOfCallee(*R));
  Conduct Whole = W.finish();
  Whole.Causes |= clash(Whole.Leaves | Whole.AtExit, Whole.AtExit);

  // What is called through pointers is known above only by its effects.
  llvm::SetVector<const Module *> Units;
  for (const Routine *R : P.reachableFrom(InTurn)) {
    Units.insert(&R->Owner);
    if (R->Conduct) {
      Whole.Causes |= R->Conduct->Causes;
      Whole.Does |= R->Conduct->Does;
    }
  }
  if ((Whole.Does & SelectsOther) == 0)
    Whole.Causes &= ~Hazards::SecondContext;
  for (const Module *Unit : Units)
    for (const Routine *R : Unit->Functions)
      // Code that is out of sight may call it through a table or a base class.
      if ((R->IsStored || R->OverridesForeign) && R->Facts.HostOnly &&
          (R->Effects & CallsCuda) != 0 && !Entered.contains(R->Original))
        Whole.Causes |= Hazards::SecondThread;
  if (repeatSymbol(Units.getArrayRef()))
    Whole.Causes |= Hazards::SecondInstance;
  return {Whole.Causes};
}

} // namespace cudatidy::analysis
