//===- Engine.h - One run of the abstract interpreter -----------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_ENGINE_H
#define CUDATIDY_ENGINE_ENGINE_H

#include "Engine/Observer.h"

namespace cudatidy::analysis {

struct Parts;
class Interpreter;
class UnseenCaller;

/// Runs a function and all that it calls on what is known, and leaves a trace.
/// An engine serves for one run, and its trace lives as long as it does.
class Engine {
public:
  using CallList = llvm::ArrayRef<const Routine *>;

  Engine(const Program &P, const RunConfig &Config, Observer &Watch);
  ~Engine();

  /// Runs the functions in turn: one, or the tests of one program.
  const Trace &run(CallList Roots);
  /// Calls a library as a program would. The calls of one round share their
  /// objects.
  struct Client {
    CallList SetUp;
    /// The calls of each round.
    CallList First, Second;
    enum Manner : uint8_t {
      OnThreads,
      /// They select devices themselves, if at all.
      InTurn,
      /// The caller selects another device for the second round. It passes a
      /// single function the same sizes, which a cache may be keyed by.
      OnTwoDevices,
      /// On two threads, with the object or handle that the set-up has made.
      OnOneObject,
      /// The first round's calls are made for an object on one device, and then
      /// for one on another.
      TwoObjectsInTurn,
      /// The same, but each call is made for both before the next.
      TwoObjectsAtOnce,
    } Rounds = OnThreads;
    /// If set, these are called last, and then the program ends.
    std::optional<CallList> TearDown;
  };
  const Trace &run(const Client &Calls);

private:
  void initialiseEarly(CallList Roots);
  void callOnThreads(const Client &Calls, UnseenCaller &Main);
  void callInRounds(const Client &Calls, UnseenCaller &Main);
  void callTwoObjects(const Client &Calls, UnseenCaller &Main);
  void finish();

  std::unique_ptr<Parts> M;
  std::unique_ptr<Interpreter> Code;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_ENGINE_H
