//===- Sightings.cpp - Which device the text selects for what -------------===//

#include "Summary/Sightings.h"
#include "CudaModel/Traits.h"
#include "Summary/Reading.h"
#include "Summary/Regions.h"
#include "Summary/Uses.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace cudatidy::facts;
using cudatidy::api::Role;

namespace cudatidy::analysis {
namespace {

/// The latest choice of a device in the text.
struct Selection {
  const Term *Device = nullptr;
  Place Where = 0;
  Reg Index = 0;
};

struct Summary {
  /// What a caller may know more about.
  std::vector<Work> Open;
  /// The device that it selects and does not restore.
  Selection Leaves;
  /// What it makes without selecting a device. It may return that.
  std::optional<Work::Kind> Makes;
};

using Summaries = llvm::DenseMap<const Routine *, Summary>;

class Walker {
public:
  Walker(const Program &P, Terms &Pool, const Summaries &Known,
         const Routine &R, llvm::function_ref<void(const Sighting &)> Visit)
      : P(P), Pool(Pool), Known(Known), R(R), Code(R.Facts.Code), Visit(Visit),
        Text(Pool, R) {}

  Summary run() {
    walkScope(0);
    if (Now.Device)
      Out.Leaves = Now;
    return std::move(Out);
  }

private:
  Place placeOf(Reg Index) const { return R.Owner.place(Code[Index].Site); }
  const Term *unknown(Reg Index) const {
    return Pool.make({.Is = Term::Result, .N = Index, .Code = R.Original});
  }

  void walkInside(Reg Outer) {
    for (Reg Index = Outer + 1; Index < Code[Outer].End;
         Index = Code[Index].End)
      walk(Index);
  }

  /// A guard's destructor restores the device.
  void walkScope(Reg Scope) {
    Selection Before = Now;
    llvm::SaveAndRestore Inside(HasGuard, false);
    walkInside(Scope);
    if (HasGuard)
      Now = Before;
  }

  void walkIf(Reg Index) {
    Reg Test = R.Facts.operands(Code[Index])[0];
    Reg Then = Index + 1, Else = Code[Then].End;
    size_t Outside = Tests.size();
    if (auto Operator = static_cast<BinaryOp>(Code[Test].Imm);
        Code[Test].Kind == Op::Binary && !alwaysStops(R, Then) &&
        (Operator == BinaryOp::Equal || Operator == BinaryOp::NotEqual))
      Tests.push_back(Text.resultOf(Test));
    else
      Tests.push_back(Pool.mix(Text.resultOf(Test), Pool.number(0)));
    Selection Before = Now, After = Now;
    for (Reg Side : {Then, Else}) {
      Now = Before;
      walk(Side);
      if (Now.Index == Before.Index || alwaysStops(R, Side))
        continue;
      // Of a side that returns, only the caller sees the choice.
      (Code[Code[Side].End - 1].Kind == Op::Return ? Out.Leaves : After) = Now;
    }
    Now = After;
    if (!hasJump(R, Index))
      Tests.truncate(Outside);
  }

  void walkLoop(Reg Index) {
    size_t Outside = Tests.size();
    Loops.push_back(Index);
    walkInside(Index);
    Loops.pop_back();
    Tests.truncate(Outside);
  }

  void walkClosure(Reg Index) {
    Reg Start = Code[Index].End;
    while (Start < Code.size() &&
           !llvm::is_contained(R.Facts.operands(Code[Start]), Index))
      ++Start;
    if (Start == Code.size() ||
        (Code[Start].Kind != Op::Spawn && Code[Start].Kind != Op::Parallel))
      return;
    llvm::SaveAndRestore OwnDevice(Now, Selection());
    llvm::SaveAndRestore OwnLoops(Loops, {});
    llvm::SaveAndRestore Inside(Thread, Start);
    walkScope(Index);
  }

  void walk(Reg Index) {
    Text.advanceTo(Index);
    const Instr &I = Code[Index];
    switch (I.Kind) {
    case Op::Scope:
      return walkScope(Index);
    case Op::If:
      return walkIf(Index);
    case Op::Loop:
      return walkLoop(Index);
    case Op::Closure:
      return walkClosure(Index);
    case Op::Defer:
      HasGuard |= (effectsIn(R, Index) & ChangesDevice) != 0;
      return;
    case Op::AtExit:
      return;
    case Op::Call:
      return call(Index);
    case Op::Launch:
      return launch(Index);
    case Op::Store:
      return keep(Index);
    default:
      return walkInside(Index);
    }
  }

  llvm::StringRef textOf(Reg Index, size_t Argument) const {
    const auto &All = R.Owner.Facts.Calls[Code[Index].Ref].Arguments;
    return Argument < All.size() ? R.Owner.string(All[Argument]) : "";
  }

  void launch(Reg Index) {
    std::span<const Reg> Args = R.Facts.operands(Code[Index]);
    const Term *Kernel = Text.resultOf(Args[0]);
    if (Kernel->Is != Term::Function)
      return;
    Work New{.Name = Kernel->Code->Name};
    for (const PointerParam &Each : Kernel->Code->Facts.PointerParams)
      if (size_t At = 2 + (2 * size_t{Each.Param});
          At < Args.size() && literal(R, Args[At + 1]) == sizeof(void *))
        New.Resources.push_back({Text.read(Text.resultOf(Args[At])),
                                 /*IsHandle=*/false,
                                 textOf(Index, Each.Param)});
    New.Resources.push_back({Text.resultOf(Args[1]), /*IsHandle=*/true});
    add(std::move(New), Index);
  }

  void callLibrary(Reg Index, const Routine &Callee,
                   std::span<const Reg> Args) {
    if (api::spansDevices(Callee.Name) || api::mayOnlyCopy(Callee.Name))
      return;
    Work New{.Name = Callee.Name};
    for (const PointerParam &Each : Callee.Facts.PointerParams)
      if (Each.Param < Args.size())
        New.Resources.push_back({Text.resultOf(Args[Each.Param]),
                                 /*IsHandle=*/false,
                                 textOf(Index, Each.Param)});
    add(std::move(New), Index);
  }

  void callCuda(Reg Index, const api::Function &Row,
                std::span<const Reg> Args) {
    using enum api::Action;
    auto Argument = [&](Role Is) {
      std::optional<unsigned> At = Row.find(Is);
      return At && *At < Args.size() ? Text.resultOf(Args[*At])
                                     : unknown(Index);
    };
    if (Row.Does == GetDevice) {
      Saved[Pool.load(Argument(Role::Out))] = Now;
    } else if (Row.Does == SetDevice) {
      Now = Saved.lookup_or(
          Argument(Role::Device),
          Selection{Argument(Role::Device), placeOf(Index), Index});
    } else if ((effectsOf(Row) & (ChangesDevice | EndsContext)) ==
               ChangesDevice) {
      Now = {Argument(Role::Context), placeOf(Index), Index};
    } else if (llvm::is_contained(
                   {Allocate, AllocateShared, CreateStream, CreateHandle},
                   Row.Does)) {
      Work::Kind Does = Row.Does == AllocateShared ? Work::MakesShared
                                                   : Work::Makes;
      if (Row.Does == Allocate || Row.Does == AllocateShared)
        noteMade(Does);
      add({Does,
           Row.Name,
           {{Pool.load(Argument(Role::Out)),
             Row.Does == CreateStream || Row.Does == CreateHandle,
             variableIn(textOf(Index, Row.find(Role::Out).value_or(0)))}}},
          Index);
    }
  }

  void noteMade(Work::Kind Does) {
    if (!Now.Device || Does == Work::MakesShared)
      Out.Makes = std::max(Does, Out.Makes.value_or(Does));
  }

  void call(Reg Index) {
    const Instr &I = Code[Index];
    std::span<const Reg> Args = R.Facts.operands(I).subspan(2);
    auto Targets = Text.targets();
    Selection After = Now;
    EffectSet Unread =
        Targets.empty() ? P.effectsOfPointees({static_cast<uint32_t>(I.Imm),
                                               static_cast<uint32_t>(Args.size())})
                        : 0;
    for (const Routine *Callee : Targets) {
      if (Callee->Api)
        return callCuda(Index, *Callee->Api.Callee, Args);
      if (isLibraryUse(*Callee))
        return callLibrary(Index, *Callee, Args);
      auto It = Known.find(Callee->Original);
      if (It == Known.end()) {
        Unread |= Callee->Original == R.Original ? 0 : Callee->Effects;
        continue;
      }
      const auto &[Open, Leaves, Makes] = It->second;
      for (const Work &Inner : Open)
        add(translate(Inner, *Callee), Index);
      if (Makes)
        noteMade(*Makes);
      if (Leaves.Device)
        After = {Text.translate(Leaves.Device, *Callee), Leaves.Where, Index};
    }
    Now = (Unread & ChangesDevice) != 0 ? Selection{unknown(Index), 0, Index}
                                        : After;
  }

  Work translate(Work Inner, const Routine &Callee) const {
    for (Work::Resource &Each : Inner.Resources)
      Each.Value = Text.translate(Each.Value, Callee);
    if (Inner.Device)
      Inner.Device = Text.translate(Inner.Device, Callee);
    return Inner;
  }

  /// As in `buffers[i] = allocate(bytes);`.
  void keep(Reg Index) {
    std::span<const Reg> Args = R.Facts.operands(Code[Index]);
    const Routine *Callee = calleeOf(R, Code[Args[1]]);
    if (auto It = Callee ? Known.find(Callee->Original) : Known.end();
        It != Known.end() && It->second.Makes && !It->second.Leaves.Device &&
        Code[Index].Imm == sizeof(void *))
      add({*It->second.Makes,
           Callee->Name,
           {{Pool.load(Text.resultOf(Args[0]))}}},
          Args[1]);
  }

  /// Whether an open test compares one of the work's indices.
  bool isPicky(const Work &Given) const {
    auto IsTested = [&](const Term &Part) {
      const Term *Index = Part.Other;
      return Part.Is == Term::Element &&
             llvm::any_of(Tests, [&](const Term *Test) {
               return Test->Is == Term::Mix &&
                      (Test->Base == Index || Test->Other == Index ||
                       (Test->Base->Is != Term::Number &&
                        Test->Other->Is != Term::Number &&
                        Test->contains(Index)));
             });
    };
    return llvm::any_of(Given.Resources, [&](const Work::Resource &Each) {
      return Each.Value->contains(IsTested);
    });
  }

  void add(Work New, Reg Index) {
    constexpr size_t MostOpen = 96, LongestChain = 12;
    for (Work::Resource &Each : New.Resources)
      Each.Value = &Each.Value->withoutOffsets();
    llvm::erase_if(New.Resources, [](const Work::Resource &Each) {
      return Each.Value->Is != Term::Load && Each.Value->Is != Term::Param;
    });
    if (New.Resources.empty())
      return;
    New.Chain.push_back({placeOf(Index), &R});
    New.IsPicky |= isPicky(New);
    Sighting Seen;
    if (!New.Device) {
      New.Device = Now.Device;
      New.SelectedAt = Now.Where;
      for (Reg Loop : Loops)
        if (Loop > Now.Index)
          Seen.Unselected.push_back(Pool.make(
              {.Is = Term::Counter, .N = Loop, .Code = R.Original}));
    }
    if (Thread != 0) {
      Seen.Where = Code[Thread].Kind == Op::Parallel &&
                           (Code[Thread].Flags & OpenMP) != 0
                       ? Sighting::InTeam
                       : Sighting::OnThread;
      Seen.Start = placeOf(Thread);
    }
    Seen.What = New;
    Visit(Seen);

    llvm::erase_if(New.Resources, [&](const Work::Resource &Each) {
      const Term &Root = Each.Value->root();
      return Root.Is != Term::Param && (Root.Is != Term::Global || New.Device);
    });
    auto IsRepeat = [&](const Work &Old) {
      return Old.Does == New.Does && Old.Device == New.Device &&
             llvm::equal(Old.Resources, New.Resources, [](auto &A, auto &B) {
               return A.Value == B.Value;
             });
    };
    if (!New.Resources.empty() && (Thread == 0 || New.Device) &&
        New.Chain.size() < LongestChain && Out.Open.size() < MostOpen &&
        llvm::none_of(Out.Open, IsRepeat))
      Out.Open.push_back(std::move(New));
  }

  const Program &P;
  Terms &Pool;
  const Summaries &Known;
  const Routine &R;
  const llvm::ArrayRef<Instr> Code;
  const llvm::function_ref<void(const Sighting &)> Visit;
  Reading Text;
  Summary Out;
  Selection Now;
  /// By the variable that cudaGetDevice has filled.
  llvm::DenseMap<const Term *, Selection> Saved;
  bool HasGuard = false;
  /// The instruction that starts the thread which is being read, or 0.
  Reg Thread = 0;
  llvm::SmallVector<Reg> Loops;
  llvm::SmallVector<const Term *> Tests;
};

} // namespace

void forEachSighting(const Program &P, Terms &Pool,
                     llvm::function_ref<void(const Sighting &)> Visit) {
  Summaries Known;
  for (const Routine *R : calleesFirst(P))
    if ((R->Effects & CallsCuda) != 0 && !Known.contains(R->Original)) {
      Summary Own = Walker(P, Pool, Known, *R, Visit).run();
      Known[R->Original] = std::move(Own);
    }
}

} // namespace cudatidy::analysis
