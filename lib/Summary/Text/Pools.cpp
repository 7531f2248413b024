//===- Pools.cpp - Pools that are used without their lock -----------------===//

#include "Summary/Text/Pools.h"
#include "Summary/Locks.h"
#include "Summary/Regions.h"
#include "Summary/Text/Reading.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

struct Container {
  Place Guarded = 0;
  bool HoldsResources = false;
  /// The functions that take an entry without locking, and where.
  SmallVector<std::pair<const Routine *, Place>> Takers;
};

/// What a store adds to the size of a container, as its model keeps that.
int64_t growthAt(const Routine &R, Reg Store, const Reading &Text) {
  const Instr &I = R.Facts.Code[Store];
  std::span<const Reg> Args = R.Facts.operands(I);
  if (I.Kind != Op::Store || I.Imm != sizeof(size_t) ||
      R.Facts.Code[Args[0]].Kind != Op::Offset ||
      R.Facts.Code[Args[0]].Ref != 0)
    return 0;
  const Instr &Sum = R.Facts.Code[Args[1]];
  const Term *New = Text.resultOf(Args[1]);
  if (Sum.Kind != Op::Binary || New->Is != Term::Mix ||
      New->Base != Text.read(Text.resultOf(Args[0])) ||
      New->Other->Is != Term::Number)
    return 0;
  return static_cast<BinaryOp>(Sum.Imm) == BinaryOp::Sub ? -New->Other->N
                                                         : New->Other->N;
}

/// As in `while (!pool.empty())`, a loop that the container ends drains it.
bool isDrained(const Routine &R, Reg Store, const Reading &Text) {
  const Term *Size =
      Text.read(Text.resultOf(R.Facts.operands(R.Facts.Code[Store])[0]));
  return any_of(seq(Store), [&](Reg Index) {
    const Instr &I = R.Facts.Code[Index];
    return I.Kind == Op::Loop && I.End > Store &&
           Text.resultOf(Index + 1)->contains(Size);
  });
}

/// Whether some chain of calls gets to it with no lock held.
bool isReachedUnlocked(const Routine &R, unsigned Depth = 3) {
  if (R.Facts.Destructor)
    return false;
  bool IsCalled = false, Unlocked = false;
  for (const Routine *Copy = R.Original; Copy; Copy = Copy->NextCopy)
    for (const Routine *Caller : Copy->Callers)
      forEachWithLocks(*Caller, 0, [&](Reg Index, bool IsLocked) {
        if (calleeOf(*Caller, Caller->Facts.Code[Index]) != Copy || Unlocked)
          return;
        IsCalled = true;
        Unlocked =
            !IsLocked && (Depth == 0 || isReachedUnlocked(*Caller, Depth - 1));
      });
  return Unlocked || (!IsCalled && !R.isLambda());
}

} // namespace

std::vector<UnguardedPool> findUnguardedPools(const Program &P) {
  if ((P.Effects & OrdersThreads) == 0)
    return {};
  Terms Pool;
  MapVector<Term::Name, Container> All;
  for (const Routine &R : P.Routines) {
    if (R.Original != &R || !R.hasCode() || R.Facts.System)
      continue;
    Reading Text(Pool, R);
    forEachWithLocks(R, 0, [&](Reg Index, bool IsLocked) {
      if (R.Facts.Code[Index].Kind != Op::Store)
        return;
      Text.advanceTo(Index);
      int64_t Growth = growthAt(R, Index, Text);
      Term::Name Name =
          Text.resultOf(R.Facts.operands(R.Facts.Code[Index])[0])->name();
      if (std::abs(Growth) != 1 || Name == Term::Name())
        return;
      Container &Own = All[Name];
      Place Where = R.Owner.place(R.Facts.Code[Index].Site);
      Own.HoldsResources |= (R.Effects & Allocates) != 0;
      if (IsLocked)
        Own.Guarded = Where;
      else if (Growth < 0 && !isDrained(R, Index, Text))
        Own.Takers.emplace_back(&R, Where);
    });
  }
  std::vector<UnguardedPool> Found;
  for (const Container &Each : make_second_range(All))
    for (auto [Taker, Where] : Each.Takers)
      if (Each.Guarded != 0 && Each.HoldsResources && isReachedUnlocked(*Taker))
        Found.push_back({Where, Each.Guarded});
  return Found;
}

} // namespace cudatidy::analysis
