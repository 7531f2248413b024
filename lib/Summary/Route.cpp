//===- Route.cpp - The ways from any code to one function -----------------===//

#include "Summary/Route.h"
#include "Link/Parallel.h"
#include "Summary/Hazards.h"
#include "Summary/Regions.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

using Visitor = llvm::function_ref<void(const Routine &)>;

bool usesCuda(const Routine &R) { return (effectsOfCall(R) & CallsCuda) != 0; }

void forEachMade(const Routine &In, const Instr &I, Visitor Visit) {
  if (I.Kind == Op::SetClass)
    for (const Override &O : In.Owner.Facts.Classes[I.Ref].Overrides)
      Visit(*In.Owner.Functions[O.By]);
  for (Reg Operand :
       In.Facts.operands(I).subspan(I.Kind == Op::Call || I.Kind == Op::Launch))
    if (const Instr &Named = In.Facts.Code[Operand];
        Named.Kind == Op::FunctionRef)
      Visit(*In.Owner.Functions[Named.Ref]);
}

/// Visits the function that a call names, and those that may override it.
void forEachNamed(const Routine &Callee, const Instr &Call, Visitor Visit) {
  Visit(Callee);
  if ((Call.Flags & Virtual) != 0)
    llvm::for_each(llvm::make_pointee_range(Callee.Overriders), Visit);
}

/// One unit's part of the call graph, among the originals of functions.
struct Links {
  /// From a function to the index of another.
  std::vector<std::pair<const Routine *, unsigned>> Calls, Makes;
  /// From a function to a signature, and from that to a function.
  std::vector<std::pair<const Routine *, int64_t>> PointerCalls;
  std::vector<std::pair<uint32_t, const Routine *>> Pointees;

  void addPointee(uint32_t Signature, const Routine *Target) {
    if (Signature != 0 && Target && usesCuda(*Target))
      Pointees.emplace_back(Signature, Target->Original);
  }

  void scan(const Routine &R) {
    if (R.AddressTaken)
      addPointee(R.Facts.Signature, &R);
    llvm::SmallPtrSet<const Routine *, 16> Called;
    for (auto [Index, I] : llvm::enumerate(R.Facts.Code)) {
      for (Reg Inner = Index; I.Kind == Op::Closure && Inner < I.End; ++Inner)
        addPointee(I.Imm, calleeOf(R, R.Facts.Code[Inner]));
      if (const Routine *Named = calleeOf(R, I))
        forEachNamed(*Named, I, [&](const Routine &Callee) {
          if (Called.insert(&Callee).second)
            Calls.emplace_back(R.Original, Callee.Original->Index);
        });
      else if (I.Kind == Op::Call)
        PointerCalls.emplace_back(R.Original, I.Imm);
      forEachMade(R, I, [&](const Routine &Made) {
        if (usesCuda(Made))
          Makes.emplace_back(R.Original, Made.Original->Index);
      });
    }
  }
};

/// From 0 to 3.
unsigned riskOf(const Routine &R) {
  uint8_t Causes = R.Conduct ? R.Conduct->Causes : 0;
  return ((Causes & Hazards::SecondThread) != 0 ? 2 : 0) +
         ((Causes & Hazards::SecondContext) != 0 ? 1 : 0);
}

Rank best(const Rank &A, const Rank &B) {
  return {std::max(A.Calls, B.Calls), std::max(A.Makes, B.Makes)};
}

} // namespace

void CallGraph::forEachCalled(const Routine &In, const Instr &I,
                              Visitor Visit) const {
  if (const Routine *Callee = calleeOf(In, I)) {
    forEachNamed(*Callee, I, Visit);
  } else if (I.Kind == Op::Call) {
    if (auto It = Pointees.find(I.Imm); It != Pointees.end())
      llvm::for_each(llvm::make_pointee_range(It->second), Visit);
  }
}

CallGraph::CallGraph(const Program &P, unsigned Jobs) : All(P.Routines.size()) {
  std::vector<Links> ByUnit(P.Modules.size());
  inParallel(ByUnit.size(), Jobs, [&](size_t Unit) {
    for (const Routine &R : P.routinesOf(P.Modules[Unit]))
      ByUnit[Unit].scan(R);
  });
  for (const Links &Found : ByUnit)
    for (auto [Signature, Target] : Found.Pointees)
      Pointees[Signature].insert(Target);
  for (const Links &Found : ByUnit) {
    for (auto [Caller, Callee] : Found.Calls)
      All[Callee].Callers.push_back(Caller);
    for (auto [Maker, Made] : Found.Makes)
      All[Made].Makers.push_back(Maker);
    for (auto [Caller, Signature] : Found.PointerCalls)
      if (auto It = Pointees.find(Signature); It != Pointees.end())
        for (const Routine *Callee : It->second)
          All[Callee->Index].Callers.push_back(Caller);
  }
}

llvm::DenseSet<const Routine *>
CallGraph::above(llvm::ArrayRef<const Routine *> Functions) const {
  llvm::DenseSet<const Routine *> Found;
  for (auto Work = llvm::to_vector(Functions); !Work.empty();)
    if (const Routine *R = Work.pop_back_val();
        Found.insert(R->Original).second) {
      llvm::append_range(Work, into(*R).Callers);
      llvm::append_range(Work, into(*R).Makers);
    }
  return Found;
}

Route::Route(const CallGraph &Graph, const Routine &Goal,
             std::vector<Place> Targets,
             const llvm::DenseSet<const Routine *> &Wanted)
    : Goal(Goal), Targets(std::move(Targets)), Graph(Graph), Wanted(Wanted) {
  using Queue = std::vector<const Routine *>;
  auto Reach = [](Distances &Known, Queue &Work, auto &Nearer, unsigned Far) {
    for (const Routine *R : Nearer)
      if (Known.try_emplace(R, Far).second)
        Work.push_back(R);
  };
  Queue Calling{Goal.Original}, Making;
  ToCall[Goal.Original] = 0;
  for (size_t Next = 0; Next < Calling.size(); ++Next) {
    const CallGraph::Edges &From = Graph.into(*Calling[Next]);
    unsigned Far = ToCall.lookup(Calling[Next]) + 1;
    Reach(ToCall, Calling, From.Callers, Far);
    Reach(ToMake, Making, From.Makers, Far);
  }
  for (size_t Next = 0; Next < Making.size(); ++Next) {
    const CallGraph::Edges &From = Graph.into(*Making[Next]);
    unsigned Far = ToMake.lookup(Making[Next]) + 1;
    Reach(ToMake, Making, From.Callers, Far);
    Reach(ToMake, Making, From.Makers, Far);
  }
}

const Routine *Route::madeBy(const Routine &In, const Instr &I) const {
  const Routine *Nearest = nullptr;
  forEachMade(In, I, [&](const Routine &Made) {
    if (auto It = ToCall.find(Made.Original);
        It != ToCall.end() && (!Nearest || It->second < ToCall.lookup(Nearest)))
      Nearest = Made.Original;
  });
  return Nearest;
}

void Route::forEachPart(
    llvm::function_ref<void(const Routine &, uint64_t)> Visit) const {
  enum Part : uint8_t { Calls, Makes, IsWanted, IsPointee };
  auto Plays = [&](const Routine &R, Part Which, uint64_t Detail) {
    Visit(R, (Detail << 5) | (riskOf(R) << 3) | (R.Works ? 4 : 0) | Which);
  };
  for (auto [R, Far] : ToCall)
    Plays(*R, Calls, Far);
  for (auto [R, Far] : ToMake)
    Plays(*R, Makes, Far);
  for (const Routine *R : Wanted)
    if (R->Works)
      Plays(*R, IsWanted, 0);
  for (auto [Index, Use] : llvm::enumerate(Goal.Uses))
    if (llvm::is_contained(Targets, Use.Where))
      Visit(Goal, ~uint64_t{Index});
  for (const auto &[Signature, Functions] : Graph.Pointees)
    for (const Routine *R : Functions)
      Plays(*R, IsPointee, Signature);
}

unsigned Route::worthOf(const Routine &R, Reg Begin, Reg End) const {
  unsigned Worth = 0;
  for (Reg Index = Begin; Index < End; ++Index)
    Graph.forEachCalled(R, R.Facts.Code[Index], [&](const Routine &Callee) {
      if (Callee.Works)
        Worth = std::max(Worth, 1 + riskOf(Callee) +
                                    (Wanted.contains(Callee.Original) ? 4 : 0));
    });
  return Worth;
}

Rank Route::rankOf(const Routine &R, Reg Index) const {
  auto Of = [&](const Distances &Known, const Routine &Next) -> uint64_t {
    auto It = Known.find(Next.Original);
    if (It == Known.end())
      return 0;
    return (uint64_t{riskOf(Next)} << 48) |
           (uint64_t{UINT16_MAX - std::min(It->second, UINT16_MAX - 1U)}
            << 32) |
           (UINT32_MAX - Index);
  };
  Rank Own;
  const Instr &I = R.Facts.Code[Index];
  if (&R == &Goal && (I.Kind == Op::Call || I.Kind == Op::Launch) &&
      llvm::is_contained(Targets, R.Owner.place(I.Site)))
    Own.Calls = Of(ToCall, Goal);
  Graph.forEachCalled(R, I, [&](const Routine &Callee) {
    Own = best(Own, {Of(ToCall, Callee), Of(ToMake, Callee)});
  });
  forEachMade(R, I, [&](const Routine &Made) {
    Own = best(Own, {0, std::max(Of(ToCall, Made), Of(ToMake, Made))});
  });
  return Own;
}

Rank Route::rankBlock(const Routine &R, Reg Block, Rank After,
                      llvm::DenseMap<int64_t, Rank> &Labels,
                      std::vector<Rank> &Blocks) const {
  llvm::ArrayRef<Instr> Code = R.Facts.Code;
  auto Inside = [&](Reg Outer) {
    llvm::SmallVector<Reg> Parts;
    for (Reg Index = Outer + 1; Index < Code[Outer].End;
         Index = Code[Index].End)
      Parts.push_back(Index);
    return Parts;
  };
  for (auto Steps = Inside(Block); Reg Index : llvm::reverse(Steps)) {
    const Instr &I = Code[Index];
    const Routine *Callee = calleeOf(R, I);
    if (I.Kind == Op::Goto) {
      After = Labels.lookup(I.Imm);
    } else if (I.Kind == Op::Label) {
      Labels[I.Imm] = After;
    } else if (I.Kind == Op::Return || I.Kind == Op::Stop ||
               (Callee && Callee->NeverReturns)) {
      After = rankOf(R, Index);
    } else if (I.Kind == Op::If) {
      Rank Else = rankBlock(R, Code[Index + 1].End, After, Labels, Blocks);
      After = best(rankBlock(R, Index + 1, After, Labels, Blocks), Else);
    } else if (I.Kind == Op::Block || I.Kind == Op::Scope) {
      After = rankBlock(R, I.Kind == Op::Block ? Index : Index + 1, After,
                        Labels, Blocks);
    } else {
      // Any other block, such as a loop's, may be run or not.
      for (auto Parts = Inside(Index); Reg Part : llvm::reverse(Parts))
        After = best(After, rankBlock(R, Part, After, Labels, Blocks));
      After = best(After, rankOf(R, Index));
    }
  }
  return Blocks[Block] = After;
}

std::vector<Rank> Route::rankBlocks(const Routine &R) const {
  std::vector<Rank> Blocks(R.Facts.Code.size());
  llvm::DenseMap<int64_t, Rank> Labels;
  rankBlock(R, 0, {}, Labels, Blocks);
  return Blocks;
}

} // namespace cudatidy::analysis
