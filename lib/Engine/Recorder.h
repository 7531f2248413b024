//===- Recorder.h - Writes the trace ----------------------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_RECORDER_H
#define CUDATIDY_ENGINE_RECORDER_H

#include "Engine/Budget.h"
#include "Engine/Numbers.h"

namespace cudatidy::analysis {

/// Adds to the trace, with the running thread's path, context and locks. In a
/// run that traces no threads it adds nothing, and every event is 0.
class Recorder {
public:
  Recorder(RunState &Run, Budget &Cost, const Numbers &Ranges)
      : Run(Run), Cost(Cost), Ranges(Ranges), Threads(Run) {}

  EventId record(Event E);
  EventId latest(ThreadId Thread) { return Threads[Thread].Latest; }
  bool hasWorkedSinceLock() { return Threads->HasWorked; }
  /// Tells that an earlier event, which the thread is assumed to follow
  /// already, is now proved to come first.
  void prove(EventId Earlier);

  /// A release point stands for the event after which other threads can see
  /// what this one writes now. Under a lock, that event is yet to come: the
  /// unlock.
  uint32_t releasePoint() { return Threads->ReleasePoint; }
  EventId eventAt(uint32_t Point) const { return ReleasePoints[Point]; }

  Moment moment(const Step *At);
  /// Notes that a use runs, and why no rule can decide it if so.
  void visit(const Step *At, const Doubt &Lost = {});
  /// Puts a doubt on the thread's visits from number First on.
  void doubtVisits(size_t First, const Doubt &Why);
  /// Tells that the thread's events from number First on have led to an exit.
  void abandon(size_t First);
  void gap(const Step *At, EffectSet Effects, const Routine *Skipped,
           const Doubt &Why);

  /// The doubt about the approximated code that the thread is in, if any.
  Doubt &approximation() { return Threads->Approximation; }

  /// The launch of the graph whose work the thread is recording, if any.
  const Step *&replaying() { return Threads->Replaying; }
  /// Whether the thread has not waited since its last work in a stream of its
  /// own.
  bool endsWithQueuedWork() const;

private:
  struct ThreadState {
    EventId Latest = 0;
    uint32_t ReleasePoint = 0;
    /// Proved edges that wait for the thread's next event.
    llvm::SmallVector<Edge, 0> Pending;
    Doubt Approximation;
    const Step *Replaying = nullptr;
    bool HasWorked = false;
  };

  RunState &Run;
  Budget &Cost;
  const Numbers &Ranges;
  PerThread<ThreadState> Threads;
  std::vector<EventId> ReleasePoints{0};
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_RECORDER_H
