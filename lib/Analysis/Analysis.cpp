//===- Analysis.cpp - Chooses where the machine's runs begin --------------===//

#include "Analysis/Analysis.h"
#include "Analysis/Limits.h"
#include "Analysis/Machine.h"
#include "Analysis/TraceRules.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/ThreadPool.h"
#include <set>
#include <variant>

using namespace llvm;

namespace cudatidy {
namespace analysis {
namespace {

using Calls = SmallVector<const Routine *, 1>;
using Routines = DenseSet<const Routine *>;

/// The functions, each before those that it calls, as far as cycles allow.
std::vector<const Routine *> callersFirst(const Program &P) {
  std::vector<const Routine *> Order;
  std::vector<bool> Seen(P.Routines.size());
  SmallVector<std::pair<const Routine *, size_t>> Stack;
  auto Enter = [&](const Routine &R) {
    if (!Seen[R.Index] && R.hasCode())
      Stack.emplace_back(&R, 0);
    Seen[R.Index] = true;
  };
  for (const Routine &Root : P.Routines) {
    Enter(Root);
    while (!Stack.empty()) {
      auto &[R, Next] = Stack.back();
      if (Next < R->Callers.size())
        Enter(*R->Callers[Next++]);
      else
        Order.push_back(Stack.pop_back_val().first);
    }
  }
  return Order;
}

/// Whether a run from here can give a rule on threads or devices a finding.
/// Streams alone matter only to symbols.
bool mayInterleave(const Routine &R) {
  return R.Facts.HostOnly && (R.Effects & CallsCuda) != 0 &&
         ((R.Effects & (StartsThreads | ChangesDevice)) != 0 ||
          ((R.Effects & UsesStreams) != 0 &&
           (R.Effects & (NamesSymbol | Uploads)) != 0));
}

/// The functions to start from, in waves: each after those that may call it.
std::vector<Calls> entryWaves(const Program &P) {
  std::vector<Calls> Waves;
  std::vector<size_t> WavesAbove(P.Routines.size());
  for (const Routine *R : callersFirst(P)) {
    size_t &Own = WavesAbove[R->Index];
    for (const Routine *Caller : R->Callers)
      Own = std::max(Own, WavesAbove[Caller->Index]);
    if (!mayInterleave(*R))
      continue;
    Waves.resize(std::max(Waves.size(), Own + 1));
    Waves[Own++].push_back(R);
  }
  return Waves;
}

/// Equal for instantiations of one template that call the same source code and
/// name the same variables.
uint64_t likeness(const Program &P, const Routine &R) {
  std::set<std::tuple<std::string, unsigned, unsigned>> Places;
  auto Add = [&](Place Where) {
    Location L = P.locate(Where);
    Places.emplace(L.File, L.Line, L.Column);
  };
  Add(R.where());
  for (const Routine *Callee : R.Callees)
    Add(Callee->where());
  for (const facts::Instr &I : R.Facts.Code)
    if (I.Kind == facts::Op::GlobalRef)
      Add(R.Owner.Globals[I.Ref]->where());
  return hashOf(R.Name, hash_combine_range(Places.begin(), Places.end()));
}

class Analyser {
public:
  Analyser(const Program &P, const AnalysisOptions &Options, unsigned Jobs)
      : P(P), Options(Options), Jobs(Jobs), All(P) {}

  AnalysisResult run() {
    checkValues();
    checkPrograms();
    if (Options.Library || !Options.ConcurrentEntryPoints.empty())
      checkEntryPoints();
    checkUnitInstances(All);
    return All.finish();
  }

private:
  /// Gives what Task returns for each item. What it reports is added in the
  /// order of the items, so that the threads leave no trace in the result.
  template <class Range, class Callable,
            class Result = std::invoke_result_t<
                Callable, typename Range::value_type, Reporter &>>
  std::vector<Result> inParallel(const Range &Items, Callable Task) {
    std::vector<Result> Results(Items.size());
    std::vector<Reporter> Reports(Items.size(), Reporter(P));
    auto Do = [&](size_t I) { Results[I] = Task(Items[I], Reports[I]); };
    if (Jobs > 1 && Items.size() > 1) {
      DefaultThreadPool Pool(hardware_concurrency(Jobs));
      for (size_t I : seq(Items.size()))
        Pool.async(Do, I);
    } else {
      for_each(seq(Items.size()), Do);
    }
    for (Reporter &Report : Reports)
      All.absorb(std::move(Report));
    return Results;
  }

  /// Runs each function that names a symbol, and its nearest callers.
  void checkValues() {
    SetVector<const Routine *> Roots;
    for (const Routine &R : P.Routines) {
      if (R.Facts.Truncated)
        All.giveUp(R, "its code nests too deeply", /*Unanalysed=*/true);
      if ((R.OwnEffects & NamesSymbol) != 0)
        Roots.insert(&R);
    }
    size_t Begin = 0;
    for (unsigned Depth = 0; Depth < limits::WrapperDepth; ++Depth)
      for (size_t End = Roots.size(); Begin < End; ++Begin)
        if (takesOrGivesValues(*Roots[Begin]))
          Roots.insert(Roots[Begin]->Callers.begin(),
                       Roots[Begin]->Callers.end());
    inParallel(Roots, [](const Routine *R, Reporter &Out) {
      if (R->Facts.HostOnly)
        Machine(Out, Machine::Values).run(*R);
      return std::monostate();
    });
  }

  /// Whether a caller's run can show more than the function's own.
  static bool takesOrGivesValues(const Routine &R) {
    return R.Facts.NumParams != 0 || !R.Facts.HostOnly ||
           any_of(R.Facts.Code, [&](const facts::Instr &I) {
             return I.Kind == facts::Op::Result ||
                    (I.Kind == facts::Op::Return &&
                     R.Facts.operands(I)[0] != facts::NoReg);
           });
  }

  void checkTrace(const Trace &T, const Routine &Root, Reporter &Out) const {
    if (T.Accesses.empty())
      return;
    Run R(T, Root, Options.Model, Out);
    checkSymbolInstances(R);
    checkContextPointers(R);
    checkSymbolRaces(R);
    checkSharedPointers(R);
  }

  /// Gives the functions that were followed to their ends.
  Routines runFrom(const Routine &Root, Machine::Mode How,
                   Reporter &Out) const {
    auto RunWith = [&](const Value &Count) {
      Machine M(Out, How, Count);
      M.run(Root);
      checkTrace(M.trace(), Root, Out);
      return std::pair(M.trace().Followed,
                       to_vector(M.counts().take_front(limits::Counts)));
    };
    auto [Followed, Counts] = RunWith({});
    // Merging the runs with one device, two and more blurs which is which.
    for_each(Counts, RunWith);
    return Followed;
  }

  /// Runs each main, and then whatever those runs did not reach.
  void checkPrograms() {
    Routines Followed;
    auto RunAll = [&](const Calls &Roots, Machine::Mode How) {
      for (const Routines &Reached :
           inParallel(Roots, [&](const Routine *Root, Reporter &Out) {
             return runFrom(*Root, How, Out);
           }))
        Followed.insert(Reached.begin(), Reached.end());
    };
    Calls Mains;
    for (const Module &M : P.Modules)
      if (M.Main && (P.Effects & CallsCuda) != 0)
        Mains.push_back(M.Main);
    RunAll(Mains, Machine::FromMain);
    std::unordered_map<uint64_t, unsigned> Alike;
    for (Calls &Wave : entryWaves(P)) {
      // Units repeat a function that a header defines.
      erase_if(Wave, [&](const Routine *R) {
        if (!Followed.insert(R->Original).second)
          return true;
        bool TooMany = ++Alike[likeness(P, *R)] > limits::Instantiations;
        if (TooMany)
          All.giveUp(*R, "it has too many instantiations to follow each");
        return TooMany;
      });
      RunAll(Wave, Machine::FromEntry);
    }
  }

  /// Gives the symbols that were uploaded.
  SmallSetVector<const Variable *, 4>
  runTogether(ArrayRef<const Routine *> First, ArrayRef<const Routine *> Second,
              Reporter &Out) const {
    Machine M(Out, Machine::Concurrently);
    M.run(First, Second);
    checkTrace(M.trace(), *First.front(), Out);
    SmallSetVector<const Variable *, 4> Symbols;
    for (const Access &A : M.trace().Accesses)
      if (A.Symbol && A.By != Access::Kernel &&
          (A.How & facts::Overwrites) != 0)
        Symbols.insert(A.Symbol);
    return Symbols;
  }

  void checkEntryPoints() {
    Regex Chosen(Options.ConcurrentEntryPoints);
    Calls Entries;
    StringMap<Calls> Methods;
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

    auto Uploaded = inParallel(Entries, [&](const Routine *Entry,
                                            Reporter &Out) {
      // What a constructor uploads, the object's methods rely on.
      Calls Sequence{Entry};
      if (Entry->Facts.Constructor && (Entry->Effects & Uploads) != 0)
        append_range(Sequence,
                     Methods.lookup(Entry->Owner.string(Entry->Facts.Class)));
      return runTogether(Sequence, Sequence, Out);
    });
    MapVector<const Variable *, Calls> Uploaders;
    for (auto [Entry, Symbols] : zip(Entries, Uploaded))
      for (const Variable *Symbol : Symbols)
        Uploaders[Symbol].push_back(Entry);
    checkEntryPairs(Uploaders);
  }

  /// Two entry points may each be safe with itself, and not with the other.
  void checkEntryPairs(const MapVector<const Variable *, Calls> &Uploaders) {
    SetVector<std::pair<const Routine *, const Routine *>> Pairs;
    for (const Calls &Writers : make_second_range(Uploaders))
      for (auto [First, Second] : zip(Writers, drop_begin(Writers)))
        if (!is_contained(First->Callees, Second) &&
            !is_contained(Second->Callees, First))
          Pairs.insert({First, Second});
    inParallel(Pairs, [&](auto Pair, Reporter &Out) {
      return runTogether(Pair.first, Pair.second, Out);
    });
  }

  const Program &P;
  const AnalysisOptions &Options;
  const unsigned Jobs;
  Reporter All;
};

} // namespace
} // namespace analysis

AnalysisResult analyse(ArrayRef<facts::Unit> Units,
                       const AnalysisOptions &Options, unsigned Jobs) {
  analysis::Program Linked(Units, Options.WholeBuild);
  return analysis::Analyser(Linked, Options, Jobs).run();
}

} // namespace cudatidy
