//===- TraceRules.h - The rules that compare events -------------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_TRACERULES_H
#define CUDATIDY_ANALYSIS_TRACERULES_H

#include "Analysis/Ordering.h"
#include "Analysis/Reporter.h"
#include "llvm/ADT/MapVector.h"

namespace cudatidy::analysis {

using AccessList = llvm::ArrayRef<const Access *>;

/// A finished run, and the questions that several rules ask of it.
class Run {
public:
  Run(const Trace &T, const Routine &Root, ContextModel Model, Reporter &Out);

  const Trace &T;
  const Ordering Order;
  const ContextModel Model;
  Reporter &Out;
  /// In the order of the trace.
  llvm::MapVector<const Variable *, std::vector<const Access *>> BySymbol;
  llvm::MapVector<EventId, std::vector<const Access *>> ByAllocation;

  /// A thread that never chose a device differs from one that perhaps has.
  Answer sameContext(const Context &A, const Event &OfA, const Context &B,
                     const Event &OfB) const;
  Answer sameInstance(const Access &A, const Access &B) const {
    return sameContext(*A.Instance, T.of(A), *B.Instance, T.of(B));
  }
  /// Whether one run can have all these events, and they are evidence.
  bool canHappen(std::initializer_list<EventId> Events) const;
  /// A reset of Under that surely comes after Earlier and before Later, or 0.
  EventId resetBetween(EventId Earlier, const Context &Under,
                       EventId Later) const;
  /// Whether code that was not followed may have done it before Later.
  bool mayHaveUnseen(Effect What, EventId Later) const;
  /// Whether such code may have written the symbol before Later.
  bool mayHaveUnseenWrite(const Variable &Symbol, EventId Later) const;
  /// Counts comparisons, and gives whether there is time for them.
  bool spend(size_t Comparisons);

  // Story.cpp
  /// Adds the notes on one event: the thread's start, then the event itself.
  void tell(Draft &D, EventId Id, const llvm::Twine &What) const;
  /// The same for the event at which the finding stands.
  void tellCulprit(Draft &D, EventId Id) const { tell(D, Id, ""); }
  void tellLocks(Draft &D, EventId Id) const;
  void tellStream(Draft &D, EventId Id) const;
  void tellContext(Draft &D, EventId Id, const Context &C) const;
  /// "kernel 'k' reads 'x' here", and where in the kernel.
  void tellAccess(Draft &D, const Access &A, llvm::StringRef Verb,
                  llvm::StringRef What) const;

private:
  const Routine &Root;
  std::vector<EventId> Resets;
  std::vector<EventId> Unseen;
  uint64_t Spent = 0;
};

/// "kernel 'k'", or the API function's name.
std::string agentOf(const Trace &T, const Access &A);
/// "device 1", "a context from cuCtxCreate" and the like.
std::string describe(const Context &C);

/// Why a write can land between another write and a read that depends on it.
enum class Gap : uint8_t { None, NoLock, OtherLock, LockReleased, Streams };
Gap findGap(const Run &R, const Access &Write, const Access &Read,
            const Access &Intruder);

void checkSymbolRaces(Run &R);
void checkSymbolInstances(Run &R);
void checkContextPointers(Run &R);
void checkSharedPointers(Run &R);
/// The part of cuda-symbol-instance that needs no run: instances for each unit.
void checkUnitInstances(Reporter &Out);

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_TRACERULES_H
