//===- Patches.cpp - Which modules are patched ----------------------------===//

#include "Adapter/Patches.h"
#include "Adapter/Driver.h"

// Measure/Patches.cu, compiled for each architecture.
asm(".pushsection .rodata\n.balign 16\n.local CudaTidyPatches\n"
    "CudaTidyPatches: .incbin \"" CUDA_TIDY_PATCHES "\"\n.popsection");
extern "C" [[gnu::visibility("hidden")]] const char CudaTidyPatches[];

namespace cudatidy::rt {
namespace {

/// The library works in the current context. That need not be the module's: the
/// driver may load a kernel into all contexts at once.
class InContext {
public:
  explicit InContext(CUcontext Context) {
    CUcontext Current = nullptr;
    DRIVER(cuCtxGetCurrent)(&Current);
    Pushed =
        Current != Context && DRIVER(cuCtxPushCurrent)(Context) == CUDA_SUCCESS;
  }
  ~InContext() {
    if (CUcontext Old = nullptr; Pushed)
      DRIVER(cuCtxPopCurrent)(&Old);
  }
  InContext(const InContext &) = delete;
  InContext &operator=(const InContext &) = delete;

private:
  bool Pushed = false;
};

} // namespace

std::string describe(const sanitizer::Library &Api, sanitizer::Result Status) {
  const char *Text = nullptr;
  Api.GetResultString(Status, &Text);
  return Text ? Text : "error " + std::to_string(Status);
}

bool awaitContext(CUcontext Context, std::chrono::milliseconds Limit) {
  // The headers of CUDA 12.4 lack this function.
  static const auto RecordEvent =
      findInDriver(static_cast<CUresult (*)(CUcontext, CUevent)>(nullptr),
                   "cuCtxRecordEvent");
  if (DRIVER(cuCtxPushCurrent)(Context) != CUDA_SUCCESS)
    return false;
  CUevent Done = nullptr;
  CUresult Status = DRIVER(cuEventCreate)(&Done, CU_EVENT_DISABLE_TIMING);
  if (Status == CUDA_SUCCESS) {
    const auto Deadline = std::chrono::steady_clock::now() + Limit;
    if ((Status = RecordEvent(Context, Done)) == CUDA_SUCCESS)
      while ((Status = DRIVER(cuEventQuery)(Done)) == CUDA_ERROR_NOT_READY &&
             std::chrono::steady_clock::now() < Deadline)
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    DRIVER(cuEventDestroy)(Done);
  }
  DRIVER(cuCtxPopCurrent)(&Context);
  return Status == CUDA_SUCCESS;
}

bool Patches::succeeded(Scope &S, sanitizer::Result Status) {
  if (Status != 0)
    S.P.Out.notice("some kernels cannot be patched, so what they touch is "
                   "estimated from their machine code: " +
                   describe(Api, Status));
  return Status == 0;
}

/// The caller holds Patching.
std::shared_ptr<ContextLog> Patches::prepare(Scope &S, CUcontext Context) {
  {
    const std::scoped_lock Lock(Guard);
    if (const auto [Known, New] = Logs.try_emplace(Context); !New)
      return Known->second;
  }
  constexpr size_t RingBytes = sizeof(log::Record) * log::RingSize;
  void *State = nullptr;
  void *Records = nullptr;
  if (!succeeded(S, Api.AddPatches(CudaTidyPatches, Context)) ||
      !succeeded(S, Api.Alloc(Context, &State, sizeof(log::DeviceState))) ||
      !succeeded(S, Api.AllocHost(Context, &Records, RingBytes)) ||
      !succeeded(S, Api.Memset(State, 0, sizeof(log::DeviceState), nullptr)) ||
      !succeeded(S, Api.MemcpyHostToDeviceAsync(State,
                                                static_cast<void *>(&Records),
                                                sizeof Records, nullptr)) ||
      !succeeded(S, Api.StreamSynchronize(nullptr)))
    return nullptr;
  static_assert(offsetof(log::DeviceState, Ring) == 0);
  std::memset(Records, 0, RingBytes);
  const std::scoped_lock Lock(Guard);
  return Logs[Context] = std::make_shared<ContextLog>(
             ContextLog{Context, static_cast<log::DeviceState *>(State),
                        Ring(static_cast<log::Record *>(Records))});
}

/// The caller holds Patching.
void Patches::patch(Scope &S, PatchedModule &M) {
  using namespace sanitizer;
  const Result Status =
      Api.PatchInstructions(GlobalAccess, M.Handle, "cudaTidyAccess");
  // An older library does not know all of these, nor do the GPUs of its time.
  Api.PatchInstructions(AsyncLoad, M.Handle, "cudaTidyAsyncLoad");
  Api.PatchInstructions(BulkLoad, M.Handle, "cudaTidyBulkLoad");
  Api.PatchInstructions(BulkStore, M.Handle, "cudaTidyBulkStore");
  Api.PatchInstructions(BulkReduction, M.Handle, "cudaTidyBulkReduce");
  M.IsPatched = succeeded(S, Status) && succeeded(S, Api.PatchModule(M.Handle));
  M.Frozen = !M.IsPatched;
}

void Patches::load(Scope &S, CUcontext Context, CUmodule Module) {
  const InContext Own(Context);
  // The driver holds locks of its own here, which the holder of this one may
  // be waiting for. Then the module's first launch patches it.
  const std::unique_lock Serial(Patching, std::chrono::milliseconds(500));
  std::shared_ptr<ContextLog> Log = Serial ? prepare(S, Context) : nullptr;
  if (!Serial) {
    const std::scoped_lock Lock(Guard);
    if (const auto Known = Logs.find(Context); Known != Logs.end())
      Log = Known->second;
  }
  if (!Log)
    return;
  const std::shared_ptr<PatchedModule> M(new PatchedModule{Module, Log});
  if (Serial)
    patch(S, *M);
  const std::scoped_lock Lock(Guard);
  Modules[Module] = M;
}

void Patches::unload(CUmodule Module) {
  const std::scoped_lock Lock(Guard);
  if (const auto Gone = Modules.extract(Module)) {
    Gone.mapped()->Frozen = true;
    Gone.mapped()->IsPatched = false;
  }
}

std::shared_ptr<ContextLog> Patches::endContext(CUcontext Context) {
  const std::scoped_lock Lock(Guard);
  std::erase_if(Modules, [&](const auto &Entry) {
    return Entry.second->Log->Context == Context;
  });
  const auto Gone = Logs.extract(Context);
  return Gone ? Gone.mapped() : nullptr;
}

std::shared_ptr<PatchedModule> Patches::find(CUmodule Module) {
  const std::scoped_lock Lock(Guard);
  const auto Known = Modules.find(Module);
  return Known == Modules.end() ? nullptr : Known->second;
}

void Patches::set(Scope &S, PatchedModule &M, bool On) {
  constexpr std::chrono::milliseconds Limit(500);
  constexpr uint64_t OperationsBeforeRetry = 1 << 16;
  Launches.close();
  // Another thread may just have done the same, or have tried to.
  if (On ? !M.IsPatched && !M.Frozen && S.P.Core.now() >= M.RetryAt
         : M.IsPatched && M.Unmeasured > M.Patience) {
    const InContext Own(M.Log->Context);
    // A launch may be stuck on a full queue, and the library waits for the
    // device without any limit.
    const bool AtRest =
        Launches.drain(Limit) && awaitContext(M.Log->Context, Limit);
    if (On && AtRest) {
      const std::scoped_lock Serial(Patching);
      patch(S, M);
    } else if (On) {
      M.RetryAt = S.P.Core.now() + OperationsBeforeRetry;
    } else {
      M.IsPatched = !AtRest || Api.UnpatchModule(M.Handle) != 0;
      // A module that is patched again and again waits longer each time.
      M.Patience = std::min(M.Patience * (AtRest ? 2 : 8), UINT64_MAX / 16);
    }
    M.Unmeasured = 0;
  }
  Launches.open();
}

} // namespace cudatidy::rt
