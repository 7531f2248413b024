//===- Analysis.cpp - Chooses where the machine's runs begin --------------===//

#include "Analysis/Analysis.h"
#include "Analysis/Limits.h"
#include "Analysis/Machine.h"
#include "Analysis/TraceRules.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cudatidy {
namespace analysis {
namespace {

using Calls = SmallVector<const Routine *, 1>;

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

class Analyser {
public:
  Analyser(const Program &P, const AnalysisOptions &Options)
      : P(P), Options(Options), Out(P) {}

  AnalysisResult run() {
    checkValues();
    checkPrograms();
    if (Options.Library || !Options.ConcurrentEntryPoints.empty())
      checkEntryPoints();
    checkUnitInstances(Out);
    return Out.finish();
  }

private:
  /// Runs each function that names a symbol, and its nearest callers.
  void checkValues() {
    SetVector<const Routine *> Roots;
    for (const Routine &R : P.Routines) {
      if (R.Facts.Truncated)
        Out.giveUp(R, "its code nests too deeply", /*Unanalysed=*/true);
      if ((R.OwnEffects & NamesSymbol) != 0)
        Roots.insert(&R);
    }
    size_t Begin = 0;
    for (unsigned Depth = 0; Depth < limits::WrapperDepth; ++Depth)
      for (size_t End = Roots.size(); Begin < End; ++Begin)
        if (takesOrGivesValues(*Roots[Begin]))
          Roots.insert(Roots[Begin]->Callers.begin(),
                       Roots[Begin]->Callers.end());
    for (const Routine *R : Roots)
      if (R->Facts.HostOnly)
        Machine(Out, Machine::Values).run(*R);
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

  void checkTrace(const Trace &T, const Routine &Root) {
    if (T.Accesses.empty())
      return;
    Run R(T, Root, Options.Model, Out);
    checkSymbolInstances(R);
    checkContextPointers(R);
    checkSymbolRaces(R);
    checkSharedPointers(R);
  }

  /// Runs each main, and then whatever those runs did not reach.
  void checkPrograms() {
    DenseSet<const Routine *> Followed;
    auto RunFrom = [&](const Routine &Root, Machine::Mode How) {
      Machine M(Out, How);
      M.run(Root);
      checkTrace(M.trace(), Root);
      Followed.insert(M.trace().Followed.begin(), M.trace().Followed.end());
    };
    for (const Module &M : P.Modules)
      if (M.Main && (P.Effects & CallsCuda) != 0)
        RunFrom(*M.Main, Machine::FromMain);
    for (const Routine *R : callersFirst(P))
      if (R->Facts.HostOnly && (R->Effects & CallsCuda) != 0 &&
          (R->Effects & Interleaves) != 0 && !Followed.contains(R->Original))
        RunFrom(*R, Machine::FromEntry);
  }

  /// Gives the symbols that were uploaded.
  SmallSetVector<const Variable *, 4>
  runTogether(ArrayRef<const Routine *> First,
              ArrayRef<const Routine *> Second) {
    Machine M(Out, Machine::Concurrently);
    M.run(First, Second);
    checkTrace(M.trace(), *First.front());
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

    MapVector<const Variable *, Calls> Uploaders;
    for (const Routine *Entry : Entries) {
      // What a constructor uploads, the object's methods rely on.
      Calls Sequence{Entry};
      if (Entry->Facts.Constructor && (Entry->Effects & Uploads) != 0)
        append_range(Sequence,
                     Methods.lookup(Entry->Owner.string(Entry->Facts.Class)));
      for (const Variable *Symbol : runTogether(Sequence, Sequence))
        Uploaders[Symbol].push_back(Entry);
    }
    checkEntryPairs(Uploaders);
  }

  /// Two entry points may each be safe with itself, and not with the other.
  void checkEntryPairs(const MapVector<const Variable *, Calls> &Uploaders) {
    DenseSet<std::pair<const Routine *, const Routine *>> Tried;
    for (const Calls &Writers : make_second_range(Uploaders))
      for (auto [First, Second] : zip(Writers, drop_begin(Writers)))
        if (!is_contained(First->Callees, Second) &&
            !is_contained(Second->Callees, First) &&
            Tried.insert({First, Second}).second)
          runTogether(First, Second);
  }

  const Program &P;
  const AnalysisOptions &Options;
  Reporter Out;
};

} // namespace
} // namespace analysis

AnalysisResult analyse(ArrayRef<facts::Unit> Units,
                       const AnalysisOptions &Options) {
  analysis::Program Linked(Units);
  return analysis::Analyser(Linked, Options).run();
}

} // namespace cudatidy
