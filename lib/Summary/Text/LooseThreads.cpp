//===- LooseThreads.cpp - Threads that nothing waits for ------------------===//

#include "Summary/Text/LooseThreads.h"
#include "Summary/Regions.h"
#include "Summary/Text/Signals.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;
using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

/// Where a thread's handle is kept: in a member, or else in a variable.
using Home = std::pair<uint32_t, const Term *>;

Home homeOf(const Term &Value) {
  auto Names = Value.fields();
  return Names.empty() ? Home{0, &Value.root()} : Home{Names.back(), nullptr};
}

struct Thread {
  const Routine *In;
  Reg Spawn;
  SmallVector<Home, 2> Homes;
  /// Its handle leaves the variables of the function that starts it.
  bool Escapes = false;
};

/// Whether the last that a function does with threads before a Detach is to set
/// a flag or to queue something, and it does not wait after it.
bool followsRequest(const Routine &R, Reg Detach) {
  const auto &Code = R.Facts.Code;
  if (has(R, Op::Await, Detach) || has(R, Op::Yield, Detach))
    return false;
  for (const Instr &I : reverse(ArrayRef(Code).take_front(Detach))) {
    const Routine *Callee = calleeOf(R, I);
    EffectSet Effects = Callee ? Callee->Effects : effectsOfOp(R, I);
    if (I.Kind == Op::Yield || (Effects & (OrdersThreads | StartsThreads)) != 0)
      return Callee
                 ? (Effects & StartsThreads) == 0 &&
                       Callee->Facts.NumParams > 1 && !Callee->Facts.OnlyReports
                 : I.Kind == Op::Store;
  }
  return false;
}

/// What a program does with the handles of its threads.
class Handles {
public:
  Handles(const Program &P, Terms &Pool) : P(P) {
    for (const Routine &R : P.Routines)
      if (R.Original == &R &&
          ((R.OwnEffects & (StartsThreads | WaitsForThreads)) != 0 ||
           has(R, Op::Detach)))
        scan(R, Reading(Pool, R));
    DenseSet<Home> Others = Joined;
    for (const Thread &Each : Threads)
      for (const Home &Kept : Each.Homes)
        Others.erase(Kept);
    JoinsUnknownThread = !Others.empty();
  }

  /// Where it is detached, or 0.
  Place detachOf(const Thread &T) const {
    Place Where = 0;
    for (const Home &Each : T.Homes)
      Where = std::max(Where, Detached.lookup(Each));
    return Where;
  }

  /// Whether it is told to stop, and then detached where a join would be.
  bool isDismissed(const Thread &T) const {
    return Dismissed.contains(detachOf(T));
  }

  bool mayBeJoined(const Thread &T) const {
    if (any_of(T.Homes, [&](Home Each) { return Joined.contains(Each); }))
      return true;
    if (detachOf(T) != 0 || (P.HasMain && !JoinsUnknownThread))
      return false;
    // A group of threads keeps no handles, and joins them all.
    const Routine &R = *T.In;
    return T.Escapes || has(R, Op::Join, T.Spawn) ||
           (T.Homes.size() == 1 && JoinsUnknownThread && R.Facts.Constructor) ||
           any_of(drop_begin(R.Facts.Code, T.Spawn), [&](const Instr &I) {
             const Routine *Callee = calleeOf(R, I);
             return Callee && (Callee->Effects & WaitsForThreads) != 0;
           });
  }

  std::vector<Thread> Threads;

private:
  void scan(const Routine &R, Reading Text) {
    DenseMap<const Term *, size_t> Started;
    auto Keep = [&](const Term *Handle, const Term *Address) {
      auto It = Started.find(Handle);
      if (It == Started.end())
        return;
      Thread &T = Threads[It->second];
      if (Address)
        T.Homes.push_back(homeOf(*Address));
      const Term *Holder = Address ? &Address->withoutOffsets() : nullptr;
      T.Escapes |= !Holder || Holder->Is != Term::Object ||
                   R.Facts.Code[Holder->N].Kind != Op::Local;
    };
    for (auto [Index, I] : enumerate(R.Facts.Code)) {
      Text.advanceTo(Index + (I.Kind == Op::Spawn));
      auto Operand = [&](size_t N) {
        return Text.resultOf(R.Facts.operands(I)[N]);
      };
      switch (I.Kind) {
      case Op::Spawn:
        if ((I.Flags & Pooled) != 0)
          break;
        Started[Text.resultOf(Index)] = Threads.size();
        Threads.push_back({&R, Reg(Index), {homeOf(*Text.resultOf(Index))}});
        break;
      case Op::Join:
        Joined.insert(homeOf(*Operand(0)));
        break;
      case Op::Detach:
        Detached[homeOf(*Operand(0))] = R.Owner.place(I.Site);
        if (followsRequest(R, Index))
          Dismissed.insert(R.Owner.place(I.Site));
        break;
      case Op::Store:
        Keep(Operand(1), Operand(0));
        break;
      case Op::Copy:
        Keep(Text.read(Operand(1)), Operand(0));
        break;
      case Op::Call:
      case Op::Return:
        for (size_t N : seq(R.Facts.operands(I).size())) {
          Keep(Operand(N), nullptr);
          Keep(Text.read(Operand(N)), nullptr);
        }
        break;
      default:
        break;
      }
    }
  }

  const Program &P;
  DenseSet<Home> Joined;
  DenseMap<Home, Place> Detached;
  DenseSet<Place> Dismissed;
  bool JoinsUnknownThread = false;
};

/// Whether the function is like a server's, which does not end: it has an
/// endless loop around the thread's start or after it, or waits for a signal.
bool serves(const Routine &R, Reg Spawn) {
  return any_of(seq<Reg>(R.Facts.Code.size()), [&](Reg Index) {
    const Instr &I = R.Facts.Code[Index];
    if (I.Kind == Op::Loop)
      return I.End > Spawn && hasNoTest(R, Index) &&
             (Index < Spawn || !hasJump(R, Index));
    const Routine *Callee = calleeOf(R, I);
    return Index > Spawn && Callee && Callee->Facts.Class == 0 &&
           (Callee->Facts.Model & MayWaitForThreads) != 0;
  });
}

} // namespace

std::vector<LooseThread> findLooseThreads(const Program &P) {
  Terms Pool;
  const Handles All(P, Pool);
  std::vector<LooseThread> Found;
  std::optional<SignalSearch> Signals;
  for (const Thread &T : All.Threads) {
    const Routine &R = *T.In;
    const Instr &Spawn = R.Facts.Code[T.Spawn];
    Reg Body = R.Facts.operands(Spawn)[0];
    if (R.Facts.Code[Body].Kind != Op::Closure ||
        (effectsIn(R, Body) & CallsCuda) == 0 || All.mayBeJoined(T) ||
        serves(R, T.Spawn))
      continue;
    if (!Signals)
      Signals.emplace(P, Pool);
    if (Place LastCall = Signals->silentAfter(R, Body, All.isDismissed(T)))
      Found.push_back({R.Owner.place(Spawn.Site), All.detachOf(T), LastCall});
  }
  return Found;
}

} // namespace cudatidy::analysis
