//===- Ordering.h - What comes first in every schedule ----------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_ORDERING_H
#define CUDATIDY_ANALYSIS_ORDERING_H

#include "Analysis/Trace.h"

namespace cudatidy::analysis {

/// Vector clocks over a trace. A mutex adds no order here, since another
/// schedule may take it the other way round; see orderedBySections.
class Ordering {
public:
  explicit Ordering(const Trace &T);

  /// Whether the host always reaches A before B.
  bool hostBefore(EventId A, EventId B) const;
  bool concurrent(EventId A, EventId B) const {
    return !hostBefore(A, B) && !hostBefore(B, A);
  }
  /// Whether A is over, on the device too, before B starts.
  bool doneBefore(EventId A, EventId B) const;
  /// The same, if A's critical section comes before B's.
  bool orderedBySections(EventId A, const Held &OfA, EventId B,
                         const Held &OfB) const;

private:
  /// The latest event that is known of each thread, or of each lane.
  using Clock = llvm::SmallVector<EventId, 4>;

  /// The work that one thread put into one stream.
  struct Lane {
    ThreadId Thread;
    Stream Queue;
    std::vector<EventId> Work;
  };

  void advance(EventId Id);
  void addWork(Clock &Into, EventId Work) const;
  /// Adds the work that was queued before Id, on streams that On waits for.
  void addQueuedBefore(Clock &Into, EventId Id, const Stream &On) const;
  void addRecorded(Clock &Into, EventId Id) const;
  unsigned laneFor(const Event &E);

  struct Clocks {
    Clock Host;
    /// The work that the thread knows to be over.
    Clock Known;
    /// For queued work, what is over before it starts.
    Clock Done;
    std::optional<unsigned> Lane;
  };

  const Trace &T;
  std::vector<Clocks> Of;
  std::vector<Lane> Lanes;
  std::vector<std::vector<EventId>> ByThread;
  llvm::DenseMap<ObjectId, EventId> LastRecord;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_ORDERING_H
