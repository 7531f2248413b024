//===- Lapses.cpp - Work that breaks its program's habits -----------------===//

#include "Summary/Text/Lapses.h"
#include "Summary/Regions.h"
#include "Summary/Text/Habits.h"
#include "Summary/Text/Uploads.h"

using namespace llvm;

namespace cudatidy::analysis {
namespace {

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

/// Whether it is a member of an argument that the function leaves as it is.
bool isSameInEachIteration(const Term &Value, const Routine &R) {
  const Term &Root = Value.root();
  return Root.Is == Term::Param && !Value.fields().empty() &&
         !Value.contains(
             [](const Term &Part) { return Part.Is == Term::Element; }) &&
         none_of(R.Footprint, [&](const AccessPath &Written) {
           return !Written.Global && Written.Param == Root.N;
         });
}

class ResourceJudge {
public:
  ResourceJudge(const Program &P, function_ref<bool(const Routine &)> IsEntry)
      : HasPeers((P.Effects & EnablesPeer) != 0),
        TeamsSelect(any_of(P.Routines, hasSelectingTeam)), IsEntry(IsEntry) {}

  void see(const Sighting &Seen) {
    const Work &Done = Seen.What;
    Known.learn(Done);
    if (Done.Does == Work::Makes && !Done.Device && Seen.Start != 0)
      for (const Work::Resource &Each : Done.Resources)
        MadeOnThread[Seen.Start].add(*Each.Value);
    if (Done.Does != Work::MakesShared && !Done.IsPicky)
      All.push_back(Seen);
  }

  std::vector<Lapse> finish() {
    for (const Sighting &Seen : All)
      for (const Work::Resource &Each : Seen.What.Resources)
        if ((Each.IsHandle || (!HasPeers && !Known.isShared(*Each.Value))) &&
            judge(Seen, Each))
          break;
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
        Suspects.push_back(
            {{Is, Done, Used,
              Is == Lapse::OnThread ? Seen.Start : Done.Chain.back().Where,
              *Habit.begin()},
             Habit.size(),
             Margin});
      return !Habit.empty();
    };
    if (!Done.Device && Seen.Where != Sighting::Plain)
      // OpenMP's threads may still be on the devices of an earlier region.
      return Done.Does == Work::Runs &&
             MadeOnThread[Seen.Start].find(Value).empty() &&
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
    if (Seen.SelectsInLoop && !Used.IsHandle &&
        isSameInEachIteration(Value, *Done.Chain.back().In) &&
        Suspect(Lapse::FixedIndex, {Done.SelectedAt}))
      return true;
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

} // namespace

std::vector<Lapse> findLapses(const Program &P,
                              function_ref<bool(const Routine &)> IsEntry) {
  if ((P.Effects & ChangesDevice) == 0)
    return {};
  Terms Pool;
  ResourceJudge Resources(P, IsEntry);
  UploadJudge Symbols(IsEntry);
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
