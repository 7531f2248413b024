//===- Inquiry.h - The questions that rules ask of a trace ------*- C++ -*-===//

#ifndef CUDATIDY_CHECKS_SUPPORT_INQUIRY_H
#define CUDATIDY_CHECKS_SUPPORT_INQUIRY_H

#include "Engine/Bounds.h"
#include "Support/Results.h"
#include "Trace/HappensBefore.h"
#include "llvm/ADT/MapVector.h"

namespace cudatidy::analysis {

using AccessList = llvm::ArrayRef<const Access *>;

/// A finished trace, indexed once for all checks.
struct TraceIndex {
  TraceIndex(const Trace &T, size_t MaxStreams);

  const Trace &T;
  const size_t MaxStreams;
  const HappensBefore Possible, Proved;
  /// In the order of the trace.
  llvm::MapVector<const Variable *, std::vector<const Access *>> BySymbol;
  using Allocations = llvm::MapVector<EventId, std::vector<const Access *>>;
  /// The second has the accesses that are only made perhaps, too.
  Allocations ByAllocation, ByAnyAllocation;
  std::vector<EventId> Resets, Unseen;

  /// Whether one chain of calls has allocated once under each of two device
  /// numbers, as the set-up of each GPU does. It is only known in a trusting
  /// run.
  bool wereSetUpAlike(const Context &A, const Context &B) const;

private:
  /// The hashes of the chains that have allocated, by that of the number.
  llvm::DenseMap<uint64_t, llvm::DenseSet<uint64_t>> SetUps;
};

/// One check's pass over one trace.
class Inquiry {
public:
  enum Goal : uint8_t {
    /// Whatever is not known counts in the program's favour.
    Findings,
    /// It counts against the program, and the uses at stake become undecided.
    Doubts,
  };

  Inquiry(const Program &P, const TraceIndex &Index, Goal Seeks,
          ContextModel Model, const Bounds &Limits, Results &Out)
      : P(P), Index(Index), T(Index.T),
        Order(Seeks == Findings ? Index.Possible : Index.Proved), Model(Model),
        MaxParts(Limits.SymbolParts), Out(Out), Seeks(Seeks),
        Left(Limits.Comparisons) {}

  const Program &P;
  const TraceIndex &Index;
  const Trace &T;
  const HappensBefore &Order;
  const ContextModel Model;
  /// The writes of different parts that one read can depend on.
  const size_t MaxParts;
  Results &Out;

  bool seeksDoubts() const { return Seeks == Doubts; }
  /// Whether a condition for a fault is met well enough for this pass.
  bool accepts(const Truth &Condition) const {
    return seeksDoubts() ? !Condition.isNo() : Condition.isYes();
  }
  /// The accesses to each allocation that count in this pass.
  const TraceIndex::Allocations &byAllocation() const {
    return seeksDoubts() ? Index.ByAnyAllocation : Index.ByAllocation;
  }
  /// Whether this pass can still change the verdict on the event's use.
  bool isOpen(EventId Id) const {
    return !seeksDoubts() || Out.Verdicts.isSafe(placeOf(T.Events[Id].At));
  }
  /// Makes the use at a moment undecided.
  void doubt(const Moment &When, const Doubt &Why);
  void doubt(EventId Id, const Doubt &Why) {
    doubt({.At = T.Events[Id].At, .On = T.Events[Id].On}, Why);
  }

  /// Counts comparisons. If there is no time for them, gives false, and the
  /// uses of these accesses become undecided.
  bool spend(size_t Comparisons, AccessList Accesses);
  bool isExhausted() const { return Exhausted; }

  /// A thread that never chose a device differs from one that perhaps has.
  Truth sameContext(const Context &A, const Event &OfA, const Context &B,
                    const Event &OfB) const;
  Truth sameInstance(const Access &A, const Access &B) const {
    return sameContext(*A.Instance, T.of(A), *B.Instance, T.of(B));
  }

  /// Whether the event is on the way to an exit, which Later does not follow.
  bool endsBefore(EventId Id, EventId Later) const;

  struct Reset {
    Truth Happens = false;
    EventId At = 0;
  };
  /// A reset of Under after Earlier and before Later.
  Reset resetBetween(EventId Earlier, const Context &Under,
                     EventId Later) const;
  /// Maybe, if code that was not followed may have done it before Later.
  Truth unseenCodeDoes(Effect What, EventId Later) const;
  /// Maybe, if such code may have written the symbol before Later.
  Truth unseenCodeWrites(const Variable &Symbol, EventId Later) const;

private:
  const Goal Seeks;
  uint64_t Left;
  bool Exhausted = false;
};

/// A possible fault. A rule states each condition once, and the same code gives
/// both its findings and its doubts:
///
///   Candidate C(Q);
///   if (C.needs(A) && !C.isExcusedBy(B) && C.confirm({Write, Read}))
///     report();
class Candidate {
public:
  explicit Candidate(Inquiry &Q) : Q(&Q) {}

  /// Gives whether the candidate stays alive.
  bool needs(const Truth &Condition) {
    blame(Condition.doubt());
    return Q->accepts(Condition);
  }
  bool isExcusedBy(const Truth &Excuse) { return !needs(!Excuse); }
  /// Names the reason to give, should the candidate end undecided.
  void blame(const Doubt &Reason) { Why = Why.orElse(Reason); }
  /// Gives whether these events are a finding, and settles their uses'
  /// verdicts.
  bool confirm(std::initializer_list<EventId> Events);

private:
  Doubt choiceAmong(llvm::ArrayRef<EventId> Events) const;
  Doubt assumedOrderAmong(llvm::ArrayRef<EventId> Events) const;

  Inquiry *Q;
  Doubt Why;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_CHECKS_SUPPORT_INQUIRY_H
