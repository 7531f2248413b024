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
  /// It is 0 if the choice says nothing of the program's habits.
  Place Where = 0;
  Reg Index = 0;
};

/// The condition of an If that decides whether the code that is read runs.
struct Test {
  const Term *Condition;
  Place Where;
  /// The code runs if the two parts of the condition are equal, or if not.
  enum Kind : uint8_t { Equal, NotEqual, Other } Is;
  /// It is like `if (!done) { done = true; ... }`, for a global `done`.
  bool PassesOnce;
  /// The code is inside the If, and does not just follow its jump.
  bool Encloses = true;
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

  const Term *counterOf(Reg Loop) const {
    return Pool.make({.Is = Term::Counter, .N = Loop, .Code = R.Original});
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

  /// Whether the function sets the global that a condition tests.
  bool isOnceFlag(Reg Condition) const {
    Reg Load = Condition;
    while (Code[Load].Kind == Op::Binary &&
           literal(R, R.Facts.operands(Code[Load])[1]))
      Load = R.Facts.operands(Code[Load])[0];
    const Term *Value = Text.resultOf(Load);
    if (Value->Is != Term::Load || Value->Base->Is != Term::Global ||
        Value->Base->Var->Facts.ThreadLocal ||
        Value->Base->Var->Users.size() != 1)
      return false;
    unsigned Stores = 0, Sets = 0;
    for (const Instr &I : Code)
      if (std::span<const Reg> Args = R.Facts.operands(I);
          I.Kind == Op::Store && Code[Args[0]].Kind == Op::GlobalRef &&
          R.Owner.Globals[Code[Args[0]].Ref] == Value->Base->Var) {
        ++Stores;
        Sets += literal(R, Args[1]).has_value();
      }
    return Stores == 1 && Sets == 1;
  }

  Test testOf(Reg Branch, bool Holds) const {
    Reg Condition = R.Facts.operands(Code[Branch])[0];
    Test New{Text.resultOf(Condition), placeOf(Branch), Test::Other,
             isOnceFlag(Condition)};
    auto Operator = static_cast<BinaryOp>(Code[Condition].Imm);
    if (New.Condition->Is == Term::Mix && Code[Condition].Kind == Op::Binary &&
        (Operator == BinaryOp::Equal || Operator == BinaryOp::NotEqual))
      New.Is = Holds == (Operator == BinaryOp::Equal) ? Test::Equal
                                                      : Test::NotEqual;
    return New;
  }

  void walkIf(Reg Index) {
    Reg Then = Index + 1, Else = Code[Then].End;
    const Test Sides[] = {testOf(Index, true), testOf(Index, false)};
    size_t Outside = Tests.size();
    Selection Before = Now, After = Now;
    for (Reg Side : {Then, Else}) {
      Now = Before;
      Tests.push_back(Sides[Side == Else]);
      walk(Side);
      Tests.truncate(Outside);
      if (Now.Index == Before.Index || alwaysStops(R, Side))
        continue;
      // Of a side that returns, only the caller sees the choice.
      (Code[Code[Side].End - 1].Kind == Op::Return ? Out.Leaves : After) = Now;
    }
    Now = After;
    // After `if (i != mine) continue;` the other side holds.
    if (hasJump(R, Then) != hasJump(R, Else))
      Tests.emplace_back(Sides[hasJump(R, Then)]).Encloses = false;
  }

  void walkLoop(Reg Index) {
    size_t Outside = Tests.size();
    Loops.push_back(Index);
    walkInside(Index);
    Loops.pop_back();
    if (SetUp && SetUp->second == Index)
      SetUp.reset();
    Tests.truncate(Outside);
    // The last of the devices stays current.
    if (Now.Device && isChosenBy(*Now.Device, counterOf(Index)))
      Now.Device = Pool.number(-1);
  }

  void walkOnce(Reg Index) {
    const Term *Flag = Text.resultOf(R.Facts.operands(Code[Index])[0]);
    size_t Outside = Tests.size();
    Tests.push_back({Flag, placeOf(Index), Test::Other,
                     Flag->Is == Term::Global && !Flag->Var->Facts.ThreadLocal});
    walkInside(Index);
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
    case Op::Once:
      return walkOnce(Index);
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
    case Op::Copy:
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
      if (size_t At = 2 + (2 * size_t{Each.Param}); At < Args.size())
        New.Resources.push_back(
            {Text.read(Pool.member(Text.resultOf(Args[At]), Each.Offset)),
             /*IsHandle=*/false, textOf(Index, Each.Param)});
    New.Resources.push_back({Text.resultOf(Args[1]), /*IsHandle=*/true});
    add(std::move(New), Index);
    llvm::SmallSetVector<const Variable *, 4> Read;
    for (const KernelUse &Use : Kernel->Code->KernelUses)
      if (Use.symbol() && Read.insert(Use.symbol()))
        add({Work::ReadsSymbol,
             Kernel->Code->Name,
             {{Pool.make({.Is = Term::Global, .Var = Use.symbol()})}}},
            Index);
  }

  void callLibrary(Reg Index, const Routine &Callee,
                   std::span<const Reg> Args) {
    if (api::spansDevices(Callee.Name) || api::mayOnlyCopy(Callee.Name))
      return;
    Work New{.Name = Callee.Name};
    for (const PointerParam &Each : Callee.Facts.PointerParams)
      if (Each.Param < Args.size()) {
        // An iterator is passed by its address.
        const Term *Given = Text.resultOf(Args[Each.Param]);
        bool IsIterator = Given->Is == Term::Object &&
                          api::isTemplateLibraryFunction(Callee.Name);
        New.Resources.push_back({IsIterator ? Text.read(Given) : Given,
                                 /*IsHandle=*/false,
                                 textOf(Index, Each.Param)});
      }
    if (api::isLibraryFunction(Callee.Name) && !Args.empty())
      New.Resources.push_back({Text.resultOf(Args[0]), /*IsHandle=*/true});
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
      const Term *Device = Argument(Role::Device);
      // A program with `if (device >= 0) cudaSetDevice(device);` may never
      // choose one, so that is no habit.
      bool IsOptional = llvm::any_of(Tests, [&](const Test &Open) {
        const Term &Both = *Open.Condition;
        return Both.Is == Term::Mix && Open.Encloses &&
               ((Both.Base == Device && Both.Other->Is == Term::Number) ||
                (Both.Other == Device && Both.Base->Is == Term::Number));
      });
      Now = Saved.lookup_or(
          Device, Selection{Device, IsOptional ? 0 : placeOf(Index), Index});
    } else if ((effectsOf(Row) & (ChangesDevice | EndsContext)) ==
               ChangesDevice) {
      Now = {Argument(Role::Context), placeOf(Index), Index};
    } else if (Row.Does == Launch) {
      add({Work::Runs, Row.Name, {{Argument(Role::Stream), /*IsHandle=*/true}}},
          Index);
    } else if (Row.Does == CopyToSymbol) {
      add({Work::Uploads, Row.Name, {{Argument(Role::Symbol)}}}, Index);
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
      if ((Callee->Effects & StartsThreads) != 0)
        startThreads(Index, Args);
      auto It = Known.find(Callee->Original);
      if (It == Known.end()) {
        Unread |= Callee->hasCode() ? 0 : Callee->Effects;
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

  /// As in `startThread(work, &plan);`.
  void startThreads(Reg Index, std::span<const Reg> Args) {
    llvm::SaveAndRestore OwnDevice(Now, Selection());
    llvm::SaveAndRestore Inside(Thread, Index);
    for (Reg Argument : Args)
      if (const Term *Given = Text.resultOf(Argument);
          Given->Is == Term::Function)
        if (auto It = Known.find(Given->Code->Original); It != Known.end())
          for (const Work &Inner : It->second.Open)
            add(Inner, Index);
  }

  Work translate(Work Inner, const Routine &Callee) const {
    for (Work::Resource &Each : Inner.Resources)
      Each.Value = Text.translate(Each.Value, Callee);
    if (Inner.Device)
      Inner.Device = Text.translate(Inner.Device, Callee);
    return Inner;
  }

  /// As in `buffers[i] = allocate(bytes);`, or in `workers.push_back(worker);`
  /// once the worker has been set up on the iteration's device.
  void keep(Reg Index) {
    std::span<const Reg> Args = R.Facts.operands(Code[Index]);
    if (const Term *To = Text.resultOf(Args[0]);
        SetUp && To->Is == Term::Element && SetUp->second == Loops.back() &&
        (To->Other->Is != Term::Counter ||
         Text.resultOf(Args[1])->contains(SetUp->first.Resources.front().Value))) {
      Work Entry = SetUp->first;
      const Term *Counter = counterOf(Loops.back());
      Entry.Resources = {{Pool.load(Pool.element(To->Base, Counter))}};
      Entry.Device = Counter;
      Visit({Entry});
    }
    const Routine *Callee = calleeOf(R, Code[Args[1]]);
    if (auto It = Callee ? Known.find(Callee->Original) : Known.end();
        It != Known.end() && It->second.Makes && !It->second.Leaves.Device &&
        Code[Index].Imm == sizeof(void *))
      add({*It->second.Makes,
           Callee->Name,
           {{Pool.load(Text.resultOf(Args[0]))}}},
          Args[1]);
  }

  /// Whether an open test compares the work's device, or one of its indices.
  bool isPicky(const Work &Given) const {
    auto IsTested = [&](const Term *Index) {
      return llvm::any_of(Tests, [&](const Test &Open) {
        const Term &Both = *Open.Condition;
        return Both.Is == Term::Mix &&
               (Open.Is == Test::Other
                    // `i < count` picks nothing.
                    ? Both.Base == Index && Both.Other->Is == Term::Number
                    : Both.Base == Index || Both.Other == Index ||
                          (Both.Base->Is != Term::Number &&
                           Both.Other->Is != Term::Number &&
                           Both.contains(Index)));
      });
    };
    auto HasTestedIndex = [&](const Term &Part) {
      return Part.Is == Term::Element && IsTested(Part.Other);
    };
    return (Given.Device && (IsTested(Given.Device) ||
                             Given.Device->contains(HasTestedIndex))) ||
           llvm::any_of(Given.Resources, [&](const Work::Resource &Each) {
             return Each.Value->contains(HasTestedIndex);
           });
  }

  /// Whether a value comes from an object that the innermost loop makes, and
  /// Counter is that loop's.
  bool isNewInLoop(const Term &Value, const Term &Counter) const {
    const Term &Root = Value.root();
    return !Loops.empty() && &Counter == counterOf(Loops.back()) &&
           Root.Is == Term::Object && Root.Code == R.Original &&
           Root.N > Loops.back();
  }

  /// Notes an open test that lets an upload happen once, or on one device.
  void findLimit(Work &Upload) const {
    for (const Test &Open : Tests) {
      const Term &Both = *Open.Condition;
      Upload.PicksDevice = Open.Is == Test::Equal &&
                           Both.Other == Pool.number(0) && Upload.Device &&
                           (isChosenBy(*Upload.Device, Both.Base) ||
                            isNewInLoop(*Upload.Device, *Both.Base));
      if (Open.PassesOnce || Upload.PicksDevice) {
        Upload.OnlyOnce =
            Open.Where != 0 ? Open.Where : Upload.Chain.back().Where;
        return;
      }
    }
  }

  Sighting sightingOf(const Work &Done, bool FindsOwnDevice) const {
    Sighting Seen{Done};
    for (Reg Loop : Loops) {
      const Term *Counter = counterOf(Loop);
      if (!FindsOwnDevice && Loop > Now.Index && Loop > Thread)
        Seen.Unselected.push_back(Counter);
      Seen.OnEachDevice |= Done.Device && isChosenBy(*Done.Device, Counter);
    }
    if (Thread == 0)
      return Seen;
    bool IsTeam = Code[Thread].Kind == Op::Parallel;
    Seen.OnEachDevice |=
        IsTeam && Done.Device && isChosenBy(*Done.Device, counterOf(NoReg));
    Seen.Where = IsTeam && (Code[Thread].Flags & OpenMP) != 0
                     ? Sighting::InTeam
                     : Sighting::OnThread;
    Seen.Start = placeOf(Thread);
    return Seen;
  }

  /// Keeps the work for the callers, if they can tell more of it.
  bool handUp(Work Done) {
    constexpr size_t MostOpen = 128, LongestChain = 12;
    auto IsParam = [](const Term &Part) { return Part.Is == Term::Param; };
    bool HasOpenDevice = Done.Device ? Done.Device->contains(IsParam)
                                     : Thread == 0;
    if (Done.Does != Work::Uploads)
      llvm::erase_if(Done.Resources, [&](const Work::Resource &Each) {
        const Term &Root = Each.Value->root();
        return Root.Is == Term::Param
                   ? !Done.Device && Thread != 0
                   : Root.Is != Term::Global || !HasOpenDevice;
      });
    auto IsRepeat = [&](const Work &Old) {
      return Old.Does == Done.Does && Old.Device == Done.Device &&
             Old.OnlyOnce == Done.OnlyOnce && Old.IsPicky == Done.IsPicky &&
             llvm::equal(Old.Resources, Done.Resources,
                         [](auto &A, auto &B) { return A.Value == B.Value; });
    };
    if (llvm::any_of(Out.Open, IsRepeat))
      return true;
    if (Done.Resources.empty() || Done.Chain.size() == LongestChain ||
        Out.Open.size() == MostOpen)
      return false;
    Out.Open.push_back(std::move(Done));
    return true;
  }

  void add(Work New, Reg Index) {
    for (Work::Resource &Each : New.Resources)
      Each.Value = &Each.Value->withoutOffsets();
    llvm::erase_if(New.Resources, [&](const Work::Resource &Each) {
      return Each.Value->Is != Term::Param &&
             Each.Value->Is !=
                 (New.Does >= Work::Uploads ? Term::Global : Term::Load);
    });
    if (New.Resources.empty())
      return;
    New.Chain.push_back({placeOf(Index), &R});
    bool FindsOwnDevice = New.Device;
    if (!FindsOwnDevice) {
      New.Device = Now.Device;
      New.SelectedAt = Now.Where;
      New.SelectedIn = &R;
    }
    New.IsPicky |= isPicky(New);
    if (New.Does == Work::Uploads && New.OnlyOnce == 0)
      findLimit(New);
    Sighting Seen = sightingOf(New, FindsOwnDevice);
    if (New.Does == Work::Makes && New.Device && !Loops.empty())
      if (isChosenBy(*New.Device, counterOf(Loops.back())))
        SetUp = {New, Loops.back()};
    Seen.IsLast = !handUp(New) || !isCalledByName(R);
    Visit(Seen);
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
  /// What an iteration of a loop has made on a device of its own, and the loop.
  std::optional<std::pair<Work, Reg>> SetUp;
  llvm::SmallVector<Test> Tests;
};

} // namespace

bool isCalledByName(const Routine &R) {
  bool HasCallers = false;
  for (const Routine *Copy = R.Original; Copy; Copy = Copy->NextCopy) {
    if (Copy->AddressTaken || Copy->IsStored)
      return false;
    HasCallers |= !Copy->Callers.empty();
  }
  return HasCallers;
}

bool isChosenBy(const Term &Device, const Term *Index) {
  return &Device == Index ||
         (Device.Is == Term::Mix && isChosenBy(*Device.Base, Index)) ||
         (Device.Is == Term::Load && Device.contains([&](const Term &Part) {
           return Part.Is == Term::Element && Part.Other == Index;
         }));
}

void forEachSighting(const Program &P, Terms &Pool,
                     llvm::function_ref<void(const Sighting &)> Visit) {
  Summaries Known;
  llvm::DenseSet<const Routine *> Listed;
  std::vector<const Routine *> Order = calleesFirst(P);
  llvm::erase_if(Order, [&](const Routine *R) {
    return (R->Effects & CallsCuda) == 0 || !Listed.insert(R->Original).second;
  });
  // In a cycle, some callee is known only in the second round.
  for (bool IsFinal : {false, true})
    for (const Routine *R : Order) {
      Summary Own = Walker(P, Pool, Known, *R, [&](const Sighting &Seen) {
                      if (IsFinal)
                        Visit(Seen);
                    }).run();
      Known[R->Original] = std::move(Own);
    }
}

} // namespace cudatidy::analysis
