//===- Engine.h - One run of the abstract interpreter -----------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_ENGINE_H
#define CUDATIDY_ENGINE_ENGINE_H

#include "Engine/Observer.h"

namespace cudatidy::analysis {

struct Parts;
class Interpreter;

/// Runs a function and all that it calls on what is known, and leaves a trace.
/// An engine serves for one run, and its trace lives as long as it does.
class Engine {
public:
  using CallList = llvm::ArrayRef<const Routine *>;

  Engine(const Program &P, const RunConfig &Config, Observer &Watch);
  ~Engine();

  const Trace &run(const Routine &Root);
  /// Two threads each call their functions in turn. Methods share the thread's
  /// object.
  const Trace &runConcurrently(CallList First, CallList Second);

  /// The unknown lengths of the loops over devices or threads.
  llvm::ArrayRef<Value> loopLengths() const;

private:
  void initialiseEarly(const Routine &Main);
  void callAsUnseenCaller(const Routine &R, const Value &Object);
  Value callersValue(const Routine &R, uint16_t Traits);
  void finish();

  std::unique_ptr<Parts> M;
  std::unique_ptr<Interpreter> Code;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_ENGINE_H
