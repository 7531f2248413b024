//===- Lapses.cpp - Work that breaks its program's habits -----------------===//

#include "Summary/Lapses.h"
#include "Summary/Regions.h"
#include "llvm/ADT/MapVector.h"
#include <map>

using namespace llvm;

namespace cudatidy::analysis {
namespace {

/// A variable or a member, and the number of pointers that lead from it to an
/// array.
using Table = std::tuple<const Term *, uint32_t, unsigned>;

/// The tables on the way to a value, each with its index. A fixed one is null.
SmallMapVector<Table, const Term *, 4> tablesOf(const Term &Value) {
  if (&Value == &Value.root()) {
    SmallMapVector<Table, const Term *, 4> Only;
    Only[{&Value, 0, 0}];
    return Only;
  }
  auto Tables = tablesOf(*Value.Base);
  auto &[Last, Index] = Tables.back();
  auto [Root, Field, Loads] = Last;
  if (Value.Field != 0)
    Tables[{nullptr, Value.Field, 0}];
  else if (Value.Is == Term::Load)
    Tables[{Root, Field, Loads + 1}];
  else if (Value.Is == Term::Element && !Index)
    Index = Value.Other;
  return Tables;
}

/// The names by which a resource is known in other functions, the last first.
using Trail = SmallVector<uintptr_t, 4>;

Trail trailOf(const Term &Value) {
  auto Names = to_vector_of<uintptr_t, 4>(reverse(Value.fields()));
  if (const Term &Root = Value.root();
      Root.Is == Term::Global || (Root.Is == Term::Object && Names.empty()))
    Names.push_back(reinterpret_cast<uintptr_t>(&Root));
  return Names;
}

/// Finds what has been noted for the trails that may lead to the same place: a
/// function knows a buffer as `data`, and its caller as `grid.data`.
class Trails {
public:
  void add(const Trail &Names, Place Where) {
    if (!Names.empty())
      ByLastName[Names.front()][Names].insert(Where);
  }

  std::set<Place> find(const Trail &Names) const {
    std::set<Place> Found;
    if (auto It = Names.empty() ? ByLastName.end()
                                : ByLastName.find(Names.front());
        It != ByLastName.end())
      for (const auto &[Known, Places] : It->second)
        if (all_of(zip(Known, Names),
                   [](auto Both) { return get<0>(Both) == get<1>(Both); }))
          Found.insert(Places.begin(), Places.end());
    return Found;
  }

private:
  std::map<uintptr_t, std::map<Trail, std::set<Place>>> ByLastName;
};

/// Whether it is a lambda or a functor that no function calls by name.
bool isTask(const Routine &R) {
  return (R.isLambda() || R.Name.ends_with("::operator()")) &&
         !isCalledByName(R);
}

bool hasSelectingTeam(const Routine &R) {
  return (R.OwnEffects & StartsThreads) != 0 &&
         any_of(R.Facts.Code, [&](const facts::Instr &I) {
           return I.Kind == facts::Op::Parallel &&
                  (effectsIn(R, R.Facts.operands(I)[0]) & ChangesDevice) != 0;
         });
}

/// What the program does where it does select devices.
class Habits {
public:
  void learn(const Work &Done) {
    for (const Work::Resource &Each : Done.Resources) {
      if (Done.Does != Work::Runs)
        (Done.Does == Work::Makes ? OnDevice : Shared)
            .add(trailOf(*Each.Value), 0);
      if (Done.Does == Work::MakesShared || Done.SelectedAt == 0 ||
          (Done.Device->Is == Term::Number && Done.Device->N == 0))
        continue;
      Selected.add(trailOf(*Each.Value), Done.SelectedAt);
      for (auto [Which, Index] : tablesOf(*Each.Value))
        // Objects that each select their own device may all have one.
        if (Index && Done.Device->contains(Index) &&
            (Done.SelectedIn == Done.Chain.back().In ||
             !tablesOf(*Done.Device).contains(Which)))
          PerDevice[Which].insert(Done.SelectedAt);
    }
  }

  bool isShared(const Term &Value) const {
    return !Shared.find(trailOf(Value)).empty() &&
           OnDevice.find(trailOf(Value)).empty();
  }
  /// The calls that select a device for the resource.
  std::set<Place> selectionsFor(const Term &Value) const {
    return Selected.find(trailOf(Value));
  }
  /// Those that select it by the index of a table on the way to the resource,
  /// of the tables whose index here is accepted.
  std::set<Place>
  selectionsByIndex(const Term &Value,
                    function_ref<bool(const Term *)> Accepts) const {
    for (auto [Which, Index] : tablesOf(Value))
      if (auto It = PerDevice.find(Which);
          It != PerDevice.end() && Accepts(Index))
        return It->second;
    return {};
  }

private:
  Trails Selected, OnDevice, Shared;
  std::map<Table, std::set<Place>> PerDevice;
};

class ResourceJudge {
public:
  ResourceJudge(const Program &P, function_ref<bool(const Routine &)> IsEntry)
      : HasPeers((P.Effects & EnablesPeer) != 0), TeamsSelect(any_of(P.Routines, hasSelectingTeam)), IsEntry(IsEntry) {}

  void see(const Sighting &Seen) {
    const Work &Done = Seen.What;
    Known.learn(Done);
    if (Done.Does == Work::Makes && !Done.Device && Seen.Start != 0)
      for (const Work::Resource &Each : Done.Resources)
        MadeOnThread[Seen.Start].add(trailOf(*Each.Value), 0);
    if (Done.Does != Work::MakesShared && !Done.IsPicky)
      All.push_back(Seen);
  }

  std::vector<Lapse> finish() {
    for (const Sighting &Seen : All)
      any_of(Seen.What.Resources, [&](const Work::Resource &Each) {
        return (Each.IsHandle || (!HasPeers && !Known.isShared(*Each.Value))) &&
               judge(Seen, Each);
      });
    // What a program does as often as not is no lapse.
    std::map<std::pair<Place, Lapse::Kind>, std::set<const Routine *>> Culprits;
    for (const auto &[Each, Conforming, Margin] : Suspects)
      Culprits[{Each.Habit, Each.Is}].insert(Each.Is == Lapse::FixedIndex
                                                 ? Each.What.Chain.front().In
                                                 : Each.What.Chain.back().In);
    std::vector<Lapse> Found;
    for (auto &[Each, Conforming, Margin] : Suspects)
      if (Conforming >= Margin * Culprits[{Each.Habit, Each.Is}].size())
        Found.push_back(std::move(Each));
    return Found;
  }

private:
  bool judge(const Sighting &Seen, const Work::Resource &Used) {
    const Work &Done = Seen.What;
    const Term &Value = *Used.Value;
    auto Suspect = [&](Lapse::Kind Is, const std::set<Place> &Habit,
                       size_t Margin = 1) {
      if (!Habit.empty())
        Suspects.push_back({{Is, Done, Used,
                             Is == Lapse::OnThread ? Seen.Start
                                                   : Done.Chain.back().Where,
                             *Habit.begin()},
                            Habit.size(),
                            Margin});
      return !Habit.empty();
    };
    if (!Done.Device && Seen.Where != Sighting::Plain)
      // OpenMP's threads may still be on the devices of an earlier region.
      return Done.Does == Work::Runs &&
             MadeOnThread[Seen.Start].find(trailOf(Value)).empty() &&
             Suspect(Lapse::OnThread, Known.selectionsFor(Value),
                     Seen.Where == Sighting::InTeam && TeamsSelect ? 2 : 1);
    for (const Term *Counter : Seen.Unselected)
      if (Suspect(Lapse::InLoop,
                  Known.selectionsByIndex(Value, [&](const Term *Index) {
                    // In `buffers[i + first]`, they may all be on one device.
                    return Index && (Index->Is != Term::Mix || Index->N != 0) &&
                           isChosenBy(*Index, Counter);
                  }))) {
        // The first work in the loop stands for all.
        Place &Cause = Suspects.back().Of.Cause;
        Cause = FirstInLoop.try_emplace(Counter, Cause).first->second;
        return true;
      }
    if (Done.Does != Work::Runs)
      return false;
    if (const Routine &Top = *Done.Chain.back().In; !Done.Device)
      return IsEntry(Top)
                 ? Suspect(Lapse::InEntry, Known.selectionsFor(Value), 2)
                 : isTask(Top) &&
                       Suspect(Lapse::InTask, Known.selectionsFor(Value), 3);
    auto Follows = [&](const Work::Resource &Each) {
      return !Known
                  .selectionsByIndex(*Each.Value,
                                     [&](const Term *Index) {
                                       return Index &&
                                              Done.Device->contains(Index);
                                     })
                  .empty();
    };
    return (Seen.OnEachDevice || any_of(Done.Resources, Follows)) &&
           !Follows(Used) &&
           Suspect(Lapse::FixedIndex,
                   Known.selectionsByIndex(
                       Value, [](const Term *Index) { return !Index; }));
  }

  struct Suspicion {
    Lapse Of;
    /// The selections that keep to the habit, and how many it takes for each
    /// function that does not.
    size_t Conforming, Margin;
  };

  const bool HasPeers, TeamsSelect;
  const function_ref<bool(const Routine &)> IsEntry;
  Habits Known;
  std::map<Place, Trails> MadeOnThread;
  DenseMap<const Term *, Place> FirstInLoop;
  std::vector<Sighting> All;
  std::vector<Suspicion> Suspects;
};

/// Finds the symbols that are read on each device, and uploaded to one.
class SymbolJudge {
public:
  explicit SymbolJudge(function_ref<bool(const Routine &)> IsEntry)
      : IsEntry(IsEntry) {}

  void see(const Sighting &Seen) {
    const Work &Done = Seen.What;
    const Variable *Symbol = Done.Resources.front().Value->Var;
    if (!Symbol || !Symbol->isSymbol() || Symbol->Escapes)
      return;
    Record &Own = Symbols[Symbol];
    const Routine &Top = *Done.Chain.back().In;
    auto IsParam = [](const Term &Part) { return Part.Is == Term::Param; };
    if (Done.Does == Work::ReadsSymbol) {
      if (Done.IsPicky || !Done.Device || Done.Device->Is == Term::Number ||
          Own.IsReadOnEach)
        return;
      // A thread's function may be given its device, as an entry point may.
      Own.IsReadOnEach =
          Seen.OnEachDevice ||
          ((IsEntry(Top) || (Top.AddressTaken && Top.Facts.NumParams == 1)) &&
           Done.Device->contains(IsParam));
      Own.Read = Done.Chain.front().Where;
      return;
    }
    if (!Seen.IsLast)
      return;
    const Term *Device = Done.Device;
    bool IsFixed = Device ? Device->Is == Term::Number
                          : Top.Owner.Main == &Top && Seen.Start == 0;
    if ((Done.OnlyOnce == 0 && !IsFixed) ||
        (Own.Upload && Own.Upload->Device != Device && IsFixed))
      Own.MayReachEach = true;
    else if (!Own.Upload)
      Own.Upload = Done;
  }

  std::vector<Lapse> finish() const {
    std::vector<Lapse> Found;
    for (const auto &[Symbol, Own] : Symbols)
      if (Own.Read != 0 && Own.Upload && !Own.MayReachEach &&
          (Own.IsReadOnEach || Own.Upload->PicksDevice))
        Found.push_back({Lapse::UploadedOnce,
                         *Own.Upload,
                         {.Text = Symbol->Name},
                         Own.Upload->OnlyOnce != 0
                             ? Own.Upload->OnlyOnce
                             : Own.Upload->Chain.back().Where,
                         Own.Read});
    return Found;
  }

private:
  struct Record {
    /// A launch on a device that is not fixed.
    Place Read = 0;
    bool IsReadOnEach = false;
    /// One that is for a single device; and whether there is any other kind.
    std::optional<Work> Upload;
    bool MayReachEach = false;
  };

  const function_ref<bool(const Routine &)> IsEntry;
  MapVector<const Variable *, Record> Symbols;
};

} // namespace

std::vector<Lapse> findLapses(const Program &P,
                              function_ref<bool(const Routine &)> IsEntry) {
  if ((P.Effects & ChangesDevice) == 0)
    return {};
  Terms Pool;
  ResourceJudge Resources(P, IsEntry);
  SymbolJudge Symbols(IsEntry);
  forEachSighting(P, Pool, [&](const Sighting &Seen) {
    if (Seen.What.Does >= Work::Uploads)
      Symbols.see(Seen);
    else
      Resources.see(Seen);
  });
  std::vector<Lapse> Found = Resources.finish();
  append_range(Found, Symbols.finish());
  return Found;
}

} // namespace cudatidy::analysis
