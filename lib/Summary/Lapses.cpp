//===- Lapses.cpp - Work that breaks its program's habits -----------------===//

#include "Summary/Lapses.h"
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
  if (const Term &Root = Value.root(); Root.Is == Term::Global)
    Names.push_back(reinterpret_cast<uintptr_t>(Root.Var));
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

/// Whether it is the counter, or the counter's entry in a list of devices.
bool isPlainIndex(const Term &Index, const Term *Counter) {
  return &Index == Counter ||
         (Index.Is == Term::Load && Index.contains([&](const Term &Part) {
           return Part.Is == Term::Element && Part.Other == Counter;
         }));
}

/// What the program does where it does select devices.
class Habits {
public:
  void learn(const Work &Done) {
    for (const Work::Resource &Each : Done.Resources) {
      // In a wrapper, it is not yet known whose buffer is made.
      if (Done.Does == Work::MakesShared)
        Shared.add(trailOf(*Each.Value), 0);
      if (Done.Does == Work::MakesShared || Done.SelectedAt == 0 ||
          Done.Device->Is == Term::Number)
        continue;
      Selected.add(trailOf(*Each.Value), Done.SelectedAt);
      for (auto [Which, Index] : tablesOf(*Each.Value))
        if (Index && Done.Device->contains(Index))
          PerDevice[Which].insert(Done.SelectedAt);
    }
  }

  bool isShared(const Term &Value) const {
    return !Shared.find(trailOf(Value)).empty();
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
  Trails Selected, Shared;
  std::map<Table, std::set<Place>> PerDevice;
};

class Judge {
public:
  Judge(const Program &P, function_ref<bool(const Routine &)> IsEntry)
      : HasPeers((P.Effects & EnablesPeer) != 0), IsEntry(IsEntry) {}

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
      Culprits[{Each.Habit, Each.Is}].insert(Each.What.Chain.back().In);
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
                     Seen.Where == Sighting::InTeam ? 2 : 1);
    if (Suspect(Lapse::InLoop,
                Known.selectionsByIndex(Value, [&](const Term *Index) {
                  return Index &&
                         any_of(Seen.Unselected, [&](const Term *Counter) {
                           return isPlainIndex(*Index, Counter);
                         });
                })))
      return true;
    if (Done.Does != Work::Runs)
      return false;
    if (!Done.Device)
      return IsEntry(*Done.Chain.back().In) &&
             Suspect(Lapse::InEntry, Known.selectionsFor(Value), 2);
    auto Follows = [&](const Work::Resource &Each) {
      return !Known
                  .selectionsByIndex(*Each.Value,
                                     [&](const Term *Index) {
                                       return Index &&
                                              Done.Device->contains(Index);
                                     })
                  .empty();
    };
    return any_of(Done.Resources, Follows) && !Follows(Used) &&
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

  const bool HasPeers;
  const function_ref<bool(const Routine &)> IsEntry;
  Habits Known;
  std::map<Place, Trails> MadeOnThread;
  std::vector<Sighting> All;
  std::vector<Suspicion> Suspects;
};

} // namespace

std::vector<Lapse> findLapses(const Program &P,
                              function_ref<bool(const Routine &)> IsEntry) {
  if ((P.Effects & ChangesDevice) == 0)
    return {};
  Terms Pool;
  Judge Court(P, IsEntry);
  forEachSighting(P, Pool, [&](const Sighting &Seen) { Court.see(Seen); });
  return Court.finish();
}

} // namespace cudatidy::analysis
