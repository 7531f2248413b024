//===- Teardown.cpp - What runs after main --------------------------------===//

#include "Engine/Teardown.h"

namespace cudatidy::analysis {

void Teardown::add(const Value &Closure, bool OfThread) {
  Handler New{Closure, Run.Values.Here};
  if (OfThread) {
    Threads->Handlers.push_back(New);
  } else if (Run.InLateInitialiser) {
    // It really ran before main.
    Handlers.insert(Handlers.begin(), New);
    if (StartedAfter && !StartedBeforeMain)
      ++*StartedAfter;
  } else {
    Handlers.push_back(New);
  }
}

void Teardown::run(const Handler &H, Caller Call) {
  Threads->Owner = H.Owner;
  Threads->BeganOn = Run.Now.On;
  Threads->TestedOn.reset();
  State Before = Run.Now;
  Call(H.Closure);
  // The others are run too, for their own faults.
  if (Run.Now.Dead)
    Run.Now = std::move(Before);
}

void Teardown::endThread(Caller Call) {
  std::vector<Handler> &Own = Threads->Handlers;
  while (!Own.empty() && !Run.Now.Dead) {
    Handler Last = Own.back();
    Own.pop_back();
    run(Last, Call);
  }
}

void Teardown::endProgram(Caller Call) {
  endThread(Call);
  // A runtime that only a handler starts outlives them all.
  size_t Late = StartedAfter.value_or(0);
  while (!Handlers.empty() && !Run.Now.Dead) {
    if (Handlers.size() <= Late)
      UnloadedBy = Run.Running;
    Handler Last = Handlers.back();
    Handlers.pop_back();
    run(Last, Call);
  }
}

/// A thread that no handler joins may have done its work long before the exit.
/// That it runs now is only the order of the simulation.
bool Teardown::isLate() const {
  return UnloadedBy && (Run.Running == UnloadedBy ||
                        Run.Running == Joins.joinedBy(*UnloadedBy));
}

Value Teardown::statusOf(llvm::StringRef Name, llvm::ArrayRef<Value> Args,
                         const Step *At) {
  if (!isLate())
    return Value::integer(0);
  // In `if (stream) cudaStreamDestroy(stream)`, a stream that the rest of a
  // long loop has hidden may never have been made.
  if (!Run.Config.TrustsUnseenCode && Run.Now.On != Threads->BeganOn &&
      llvm::any_of(Args, [&](const Value &V) {
        return V.Is == Value::Unknown &&
               Run.Values.reasonFor(V, DoubtKind::None).Kind ==
                   DoubtKind::LaterIterations;
      }))
    return Value::integer(0);
  Threads->Failed = {.At = At, .Name = Name, .Owner = Threads->Owner};
  Threads->TestedOn.reset();
  // cudaErrorCudartUnloading, and CUDA_ERROR_DEINITIALIZED.
  constexpr int64_t Unloading = 4;
  return {
      .Is = Value::Integer, .Traits = Value::FromLateCall, .Offset = Unloading};
}

void Teardown::onTest(const Value &Condition) {
  if (Condition.has(Value::FromLateCall))
    Threads->TestedOn = Run.Now.On;
}

void Teardown::onStop(const Step *At) {
  ThreadState &Self = *Threads;
  if (Self.TestedOn != Run.Now.On || Self.TryDepth != 0)
    return;
  Self.TestedOn.reset();
  Self.Failed.Stop = At;
  Run.Log.LateCalls.push_back(Self.Failed);
}

} // namespace cudatidy::analysis
