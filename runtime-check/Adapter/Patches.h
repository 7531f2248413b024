//===- Patches.h - Which modules are patched --------------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_ADAPTER_PATCHES_H
#define CUDATIDY_RUNTIME_ADAPTER_PATCHES_H

#include "Adapter/Sanitizer.h"
#include "Agent/Process.h"
#include "Core/Gate.h"
#include "Measure/Ring.h"

namespace cudatidy::rt {

std::string describe(const sanitizer::Library &Api, sanitizer::Result Status);

/// Waits for a context's work, and returns whether that ended in time. Work may
/// never end, or may itself be waiting for the calling thread.
bool awaitContext(CUcontext Context, std::chrono::milliseconds Limit);

/// What the patches of one context write to.
struct ContextLog {
  CUcontext Context;
  log::DeviceState *State;
  /// Recorder's lock guards it. It is empty once the context has ended.
  std::optional<Ring> Records;
};

struct PatchedModule {
  CUmodule Handle;
  std::shared_ptr<ContextLog> Log;
  std::atomic<bool> IsPatched = false;
  /// It is never patched again.
  std::atomic<bool> Frozen = false;
  /// The threads of its unmeasured launches since the last measured one, and
  /// how many make it worth taking the patches out.
  std::atomic<uint64_t> Unmeasured = 0;
  std::atomic<uint64_t> Patience = uint64_t{1} << 20;
  /// Checker::now() from which patching may be tried again.
  std::atomic<uint64_t> RetryAt = 0;
};

/// Puts the patches into each module as it loads, and takes them out and puts
/// them back on request. It is thread-safe.
class Patches {
public:
  explicit Patches(const sanitizer::Library &Api) : Api(Api) {}

  void load(Scope &S, CUcontext Context, CUmodule Module);
  void unload(CUmodule Module);
  /// Returns its log, if it has one.
  std::shared_ptr<ContextLog> endContext(CUcontext Context);
  /// Null if the module cannot be patched.
  std::shared_ptr<PatchedModule> find(CUmodule Module);

  /// This waits for other threads' launch calls, and changes nothing unless the
  /// device soon comes to rest. Inside a launch callback it would deadlock.
  void set(Scope &S, PatchedModule &M, bool On);
  // These surround each launch call, so that no module changes during it.
  void beginLaunch() { Launches.enter(); }
  void endLaunch() { Launches.leave(); }

private:
  std::shared_ptr<ContextLog> prepare(Scope &S, CUcontext Context);
  void patch(Scope &S, PatchedModule &M);
  bool succeeded(Scope &S, sanitizer::Result Status);

  const sanitizer::Library &Api;
  /// The library wants its patching calls one at a time.
  std::timed_mutex Patching;
  Gate Launches;
  alignas(64) SpinLock Guard;
  /// A context whose preparation failed has null.
  std::map<CUcontext, std::shared_ptr<ContextLog>> Logs;
  std::unordered_map<CUmodule, std::shared_ptr<PatchedModule>> Modules;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_ADAPTER_PATCHES_H
