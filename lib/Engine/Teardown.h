//===- Teardown.h - What runs after main ------------------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_TEARDOWN_H
#define CUDATIDY_ENGINE_TEARDOWN_H

#include "Engine/ThreadModel.h"

namespace cudatidy::analysis {

/// The destructors of statics, and atexit handlers. They run in the reverse
/// order of their registration. CUDA's runtime registers its own teardown at
/// its first call, so in those that were registered earlier every CUDA call
/// fails.
class Teardown {
public:
  Teardown(RunState &Run, ThreadModel &Joins)
      : Run(Run), Joins(Joins), Threads(Run) {}

  using Caller = llvm::function_ref<void(const Value &Closure)>;
  void add(const Value &Closure, bool OfThread);
  /// Tells of a call that starts the runtime, or may.
  void runtimeStarts() {
    if (!StartedAfter)
      StartedAfter = Handlers.size();
  }
  /// The globals of several files are made in no certain order, so if one has
  /// started the runtime, it may have been the first.
  void mainBegins(bool AfterSeveralFiles) {
    StartedBeforeMain = StartedAfter.has_value();
    if (StartedBeforeMain && AfterSeveralFiles)
      StartedAfter = 0;
  }
  void endThread(Caller Call);
  void endProgram(Caller Call);

  /// The status that a CUDA call returns.
  Value statusOf(llvm::StringRef Name, llvm::ArrayRef<Value> Args,
                 const Step *At);
  /// Tells that a branch has been decided on this value.
  void onTest(const Value &Condition);
  /// Tells of an abort, an exit or a throw.
  void onStop(const Step *At);
  /// The number of try blocks that the running thread is in.
  unsigned &tryDepth() { return Threads->TryDepth; }

private:
  struct Handler {
    Value Closure;
    Place Owner;
  };
  struct ThreadState {
    std::vector<Handler> Handlers;
    unsigned TryDepth = 0;
    Place Owner = 0;
    /// The path on which its latest handler began.
    const Path *BeganOn = nullptr;
    /// The latest call that failed, and once it is tested the path there.
    LateCall Failed;
    std::optional<const Path *> TestedOn;
  };
  void run(const Handler &H, Caller Call);
  bool isLate() const;

  RunState &Run;
  ThreadModel &Joins;
  PerThread<ThreadState> Threads;
  std::vector<Handler> Handlers;
  /// How many of them were registered before the runtime started.
  std::optional<size_t> StartedAfter;
  bool StartedBeforeMain = false;
  /// The thread that runs the handlers, once the runtime has unloaded.
  std::optional<ThreadId> UnloadedBy;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_TEARDOWN_H
