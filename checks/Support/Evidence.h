//===- Evidence.h - Notes that show what a trace did ------------*- C++ -*-===//

#ifndef CUDATIDY_CHECKS_SUPPORT_EVIDENCE_H
#define CUDATIDY_CHECKS_SUPPORT_EVIDENCE_H

#include "Support/Inquiry.h"
#include "Support/Schedule.h"

namespace cudatidy::analysis {

/// "kernel 'k'", or the API function's name.
std::string agentOf(const Trace &T, const Access &A);
/// "stream 's'", or "an event".
std::string nameOf(const HandleUse &Use);
/// "device 1", "a context from cuCtxCreate" and the like.
std::string describe(const Context &C);
/// The same, or "another device" if the first was described in those words.
std::string describeSecond(const Context &First, const Context &Second);

/// A finding about events of a trace.
class Evidence : public Draft {
public:
  Evidence(const Inquiry &Q, Rule Kind, Place Where, llvm::StringRef Subject,
           const llvm::Twine &Message)
      : Draft(Q.P, Kind, Where, Subject, Message), T(Q.T), Model(Q.Model) {}

  void noteThread(ThreadId Id);
  /// The thread's start, then What at the event, then the calls that led there.
  /// The event at which the finding stands needs no What.
  void noteEvent(EventId Id, const llvm::Twine &What = "");
  /// "kernel 'k' reads 'x' here", and where in the kernel.
  void noteAccess(const Access &A, llvm::StringRef Verb, llvm::StringRef What);
  /// Names the mistake that other findings may share. The event is this one's
  /// use.
  void blame(Place Where, EventId Use, const llvm::Twine &Message);
  /// The same, if the event's thread was started and never selected a device.
  bool blameThreadWithoutDevice(EventId Id, EventId Use,
                                llvm::StringRef Outcome);
  void noteLocks(EventId Id);
  void noteStream(EventId Id);
  /// The last wait for a device between the work Id and the event Until, if it
  /// is for another device than the work's.
  void noteIdleWait(EventId Id, EventId Until);
  void noteContext(EventId Id, const Context &C);

  /// "kernel 'k' reads it", as a step for showOrder.
  Happening step(const Access &A, const llvm::Twine &What) const {
    return {T, A.When, agentOf(T, A) + " " + What};
  }
  /// "cudaMalloc allocates it".
  Happening step(EventId Id, const llvm::Twine &What) const {
    return {T, Id, T.Events[Id].Name + " " + What};
  }
  /// Gives the finding a timeline. It comes after the notes, which number the
  /// threads.
  void showOrder(llvm::ArrayRef<Happening> Order) {
    Result.Schedule =
        layOut(P, Order, [&](ThreadId Thread) { return numberOf(Thread); });
  }

private:
  const Trace &T;
  const ContextModel Model;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_CHECKS_SUPPORT_EVIDENCE_H
