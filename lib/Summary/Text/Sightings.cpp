//===- Sightings.cpp - Which device the text selects for what -------------===//

#include "Summary/Text/Sightings.h"
#include "Summary/Regions.h"
#include "Summary/Text/Conditions.h"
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
  const Term *counterOf(Reg Loop) const { return Text.at(Term::Counter, Loop); }

  void walkInside(Reg Outer) {
    for (Reg Index = Outer + 1; Index < Code[Outer].End;
         Index = Code[Index].End)
      walk(Index);
  }

  /// A guard's destructor restores the device, and a buffer's selects its own.
  void walkScope(Reg Scope) {
    Selection Before = Now;
    llvm::SaveAndRestore Inside(Deferred, EffectSet{0});
    walkInside(Scope);
    if ((Deferred & ChangesDevice) != 0)
      Now = (Deferred & Frees) == 0
                ? Before
                : Selection{Text.at(Term::Result, Scope), 0, Code[Scope].End};
  }

  void walkIf(Reg Index) {
    Reg Then = Index + 1, Else = Code[Then].End;
    size_t Outside = Tests.size();
    Selection Before = Now, After = Now;
    for (Reg Side : {Then, Else}) {
      Now = Before;
      Tests.enter(Index, /*Holds=*/Side == Then);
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
      Tests.enter(Index, /*Holds=*/!hasJump(R, Then), /*Encloses=*/false);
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
    size_t Outside = Tests.size();
    Tests.enterOnce(Index);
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
      if (EffectSet Effects = effectsIn(R, Index);
          (Effects & ChangesDevice) != 0)
        Deferred |= Effects;
      return;
    case Op::AtExit:
      return;
    case Op::Call:
      addOwnWork(Index);
      return call(Index);
    case Op::Launch:
      return addOwnWork(Index);
    case Op::Store:
    case Op::Copy:
      return keep(Index);
    default:
      return walkInside(Index);
    }
  }

  void select(Reg Index, const api::Function &Row) {
    auto Argument = [&](Role Is) { return argumentOf(Text, Index, Row, Is); };
    if (Row.Does == api::Action::GetDevice) {
      Saved[Pool.load(Argument(Role::Out))] = Now;
    } else if (Row.Does == api::Action::SetDevice) {
      // A program with `if (device >= 0) cudaSetDevice(device);` may never
      // choose one, so that is no habit.
      const Term *Device = Argument(Role::Device);
      Now = Saved.lookup_or(
          Device,
          Selection{Device, Tests.compare(Device) ? 0 : placeOf(Index), Index});
    } else if ((effectsOf(Row) & (ChangesDevice | EndsContext)) ==
               ChangesDevice) {
      Now = {Argument(Role::Context), placeOf(Index), Index};
    }
  }

  void noteMade(Work::Kind Does) {
    if (!Now.Device || Does == Work::MakesShared)
      Out.Makes = std::max(Does, Out.Makes.value_or(Does));
  }

  void addOwnWork(Reg Index) {
    for (Work &Each : workAt(Text, Index)) {
      if ((Each.Does == Work::Makes || Each.Does == Work::MakesShared) &&
          !Each.Resources.front().IsHandle)
        noteMade(Each.Does);
      add(std::move(Each), Index);
    }
  }

  void call(Reg Index) {
    const Instr &I = Code[Index];
    std::span<const Reg> Args = R.Facts.operands(I).subspan(2);
    auto Targets = Text.targets();
    Selection After = Now;
    EffectSet Unread =
        Targets.empty()
            ? P.effectsOfPointees({static_cast<uint32_t>(I.Imm),
                                   static_cast<uint32_t>(Args.size())})
            : 0;
    for (const Routine *Callee : Targets) {
      if (Callee->Api)
        return select(Index, *Callee->Api.Callee);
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
    Now = (Unread & ChangesDevice) != 0
              ? Selection{Text.at(Term::Result, Index), 0, Index}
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
         Text.resultOf(Args[1])->contains(
             SetUp->first.Resources.front().Value))) {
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

  Sighting sightingOf(const Work &Done, bool FindsOwnDevice) const {
    Sighting Seen{Done};
    for (Reg Loop : Loops) {
      const Term *Counter = counterOf(Loop);
      if (!FindsOwnDevice && Loop > Now.Index && Loop > Thread)
        Seen.Unselected.push_back(Counter);
      Seen.OnEachDevice |= Done.Device && isChosenBy(*Done.Device, Counter);
      Seen.SelectsInLoop |= Done.Device == Counter && Done.Chain.size() == 1;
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
    bool HasOpenDevice =
        Done.Device ? Done.Device->contains(IsParam) : Thread == 0;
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
    New.IsPicky |= Tests.arePicky(New);
    if (New.Does == Work::Uploads && New.OnlyOnce == 0)
      Tests.findLimit(New, Loops.empty() ? 0 : Loops.back());
    Sighting Seen = sightingOf(New, FindsOwnDevice);
    if (New.Does == Work::Makes && New.Device && !Loops.empty() &&
        isChosenBy(*New.Device, counterOf(Loops.back())))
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
  /// The effects of the scope's destructors that select a device.
  EffectSet Deferred = 0;
  /// The instruction that starts the thread which is being read, or 0.
  Reg Thread = 0;
  llvm::SmallVector<Reg> Loops;
  /// What an iteration of a loop has made on a device of its own, and the loop.
  std::optional<std::pair<Work, Reg>> SetUp;
  Conditions Tests{Text};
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
