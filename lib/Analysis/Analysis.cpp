//===- Analysis.cpp - Plans the runs, and merges their results ------------===//

#include "Analysis/Analysis.h"
#include "Analysis/Roots.h"
#include "Analysis/UseTally.h"
#include "Link/Linker.h"
#include "Summary/Effects.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/ThreadPool.h"

using namespace llvm;
using namespace cudatidy::analysis;

namespace cudatidy {
namespace {

StringRef describe(Limit Which) {
  switch (Which) {
  case Limit::Nesting:
    return "calls nest too deeply";
  case Limit::Recursion:
    return "it is recursive";
  case Limit::Threads:
    return "it starts too many threads";
  case Limit::Budget:
    return "it runs too much code to follow at once";
  case Limit::Length:
    return "it is too long";
  case Limit::Comparisons:
    return "it makes too many accesses to compare";
  case Limit::Instantiations:
    return "it has too many instantiations to follow each";
  case Limit::SourceNesting:
    return "its code nests too deeply";
  }
  llvm_unreachable("every limit has a text");
}

class Analyser {
public:
  Analyser(const Program &P, const AnalysisOptions &Options, unsigned Jobs)
      : P(P), Options(Options), Jobs(Jobs), Runs(P, Options),
        Tally(P, Options.Library) {}

  AnalysisResult run() {
    checkValues();
    checkPrograms();
    if (Options.Library || !Options.ConcurrentEntryPoints.empty())
      checkEntryPoints();
    for (const Check *Rule : allChecks())
      Rule->onProgram(P, Uploaded, All);
    Tally.addFaults(All.Verdicts);
    return {All.Findings.take(), Tally.finish(),
            std::vector(make_second_range(Limits).begin(),
                        make_second_range(Limits).end()),
            std::move(Dump)};
  }

private:
  /// Runs Task on each item. The outcomes are merged in the order of the items,
  /// so that the threads leave no trace in the result.
  template <class Range, class Callable>
  std::vector<Outcome> inParallel(const Range &Items, Callable Task) {
    std::vector<Outcome> Outcomes(Items.size());
    auto Do = [&](size_t I) { Outcomes[I] = Task(Items[I]); };
    if (Jobs > 1 && Items.size() > 1) {
      DefaultThreadPool Pool(hardware_concurrency(Jobs));
      for (size_t I : seq(Items.size()))
        Pool.async(Do, I);
    } else {
      for_each(seq(Items.size()), Do);
    }
    for (Outcome &Each : Outcomes) {
      All.Findings.absorb(std::move(Each.Checked.Findings));
      Uploaded.insert(Each.Uploads.begin(), Each.Uploads.end());
      for (const Outcome::LimitReached &Reached : Each.Limits)
        giveUp(Reached);
      Dump += Each.Dump;
    }
    return Outcomes;
  }

  void giveUp(const Outcome::LimitReached &Reached) {
    Location Where = P.locate(Reached.In->where());
    if (Reached.In->Facts.System || Where.File.empty())
      return;
    GivenUp &Entry = Limits[{Where.File, Where.Line, Where.Column}];
    if (Entry.Reason.empty() || (Reached.Unanalysed && !Entry.Unanalysed))
      Entry = {Where, describe(Reached.Which).str(), Reached.Unanalysed};
  }

  void checkValues() {
    for (const Routine &R : P.Routines)
      if (R.Facts.Truncated)
        giveUp({&R, Limit::SourceNesting, /*Unanalysed=*/true});
    inParallel(symbolRoots(P, Runs.Limits.WrapperDepth),
               [&](const Routine *Root) { return Runs.runForValues(*Root); });
  }

  /// Runs each main, and then whatever those runs did not reach.
  void checkPrograms() {
    DenseSet<const Routine *> Followed;
    auto RunAll = [&](const RoutineList &Roots, const RunConfig &Config) {
      for (const Outcome &Run : inParallel(Roots, [&](const Routine *Root) {
             return Runs.runFrom(*Root, Config);
           })) {
        Followed.insert(Run.Followed.begin(), Run.Followed.end());
        if (Config.StartsProgram || Options.Library)
          Tally.addRun(Run);
        else
          Tally.addFaults(Run.Checked.Verdicts);
      }
    };
    RoutineList Mains;
    for (const Module &M : P.Modules)
      if (M.Main && (P.Effects & CallsCuda) != 0)
        Mains.push_back(M.Main);
    RunAll(Mains, RunConfig::forProgram(Runs.Limits));

    std::unordered_map<uint64_t, unsigned> Alike;
    for (RoutineList &Wave : entryWaves(P)) {
      erase_if(Wave, [&](const Routine *R) {
        // Units repeat a function that a header defines.
        if (!Followed.insert(R->Original).second)
          return true;
        if (++Alike[likeness(P, *R)] <= Runs.Limits.Instantiations)
          return false;
        giveUp({R, Limit::Instantiations});
        if (Options.Library)
          Tally.addSkipped(*R, {DoubtKind::InstantiationLimit, R->where(), R});
        return true;
      });
      RunAll(Wave, RunConfig::forEntry(Runs.Limits));
    }
  }

  void checkEntryPoints() {
    Regex Chosen(Options.ConcurrentEntryPoints);
    RoutineList Entries;
    StringMap<RoutineList> Methods;
    for (const Routine &R : P.Routines) {
      if (R.Original != &R || !R.Facts.HostOnly ||
          (R.Effects & CallsCuda) == 0 || R.Facts.Destructor ||
          !((Options.Library && R.Facts.Exported) ||
            (!Options.ConcurrentEntryPoints.empty() && Chosen.match(R.Name))))
        continue;
      Entries.push_back(&R);
      if (R.Facts.Class != 0 && !R.Facts.Constructor)
        Methods[R.Owner.string(R.Facts.Class)].push_back(&R);
    }

    std::vector<Outcome> Outcomes =
        inParallel(Entries, [&](const Routine *Entry) {
          // What a constructor uploads, the object's methods rely on.
          RoutineList Sequence{Entry};
          if (Entry->Facts.Constructor && (Entry->Effects & Uploads) != 0)
            append_range(Sequence, Methods.lookup(Entry->Owner.string(
                                       Entry->Facts.Class)));
          return Runs.runConcurrently(Sequence, Sequence);
        });
    MapVector<const Variable *, RoutineList> Uploaders;
    for (auto [Entry, Run] : zip(Entries, Outcomes)) {
      Tally.addRun(Run);
      for (const Variable *Symbol : Run.Written)
        Uploaders[Symbol].push_back(Entry);
    }
    checkEntryPairs(Uploaders);
  }

  /// Two entry points may each be safe with itself, and not with the other.
  void
  checkEntryPairs(const MapVector<const Variable *, RoutineList> &Uploaders) {
    SetVector<std::pair<const Routine *, const Routine *>> Pairs;
    for (const RoutineList &Writers : make_second_range(Uploaders))
      for (auto [First, Second] : zip(Writers, drop_begin(Writers)))
        if (!is_contained(First->Callees, Second) &&
            !is_contained(Second->Callees, First))
          Pairs.insert({First, Second});
    for (const Outcome &Run : inParallel(Pairs, [&](auto Pair) {
           return Runs.runConcurrently(Pair.first, Pair.second);
         }))
      Tally.addRun(Run);
  }

  const Program &P;
  const AnalysisOptions &Options;
  const unsigned Jobs;
  const Runner Runs;
  Results All;
  UseTally Tally;
  UploadPlaces Uploaded;
  std::map<std::tuple<std::string, unsigned, unsigned>, GivenUp> Limits;
  std::string Dump;
};

} // namespace

AnalysisResult analyse(ArrayRef<facts::Unit> Units,
                       const AnalysisOptions &Options, unsigned Jobs) {
  Program Linked;
  link(Linked, Units, Options.WholeBuild);
  summarise(Linked);
  return Analyser(Linked, Options, Jobs).run();
}

} // namespace cudatidy
