//===- Callbacks.cpp - What CUDA tells the checker ------------------------===//

#include "Adapter/Callbacks.h"
#include "Adapter/DeviceCode.h"
#include "Adapter/Driver.h"
#include "Adapter/FftPlans.h"
#include "Adapter/Recorder.h"
#include "Adapter/Translate.h"
#include "Virtual/Emulate.h"

namespace cudatidy::rt {
namespace {

struct Watched {
  const Signature *Layout = nullptr;
  Translation Events;
  Emulation Virtual;
  /// Its callback is enabled from the start.
  bool IsNeeded = false;
  bool MayLoad = false;
};

} // namespace

/// By domain and id. They are complete before the first callback.
constinit static std::array<std::span<Watched>, 2> Calls;
constinit static bool HasVirtualDevices = false;
constinit static std::function<void(Domain, uint32_t)> *EnableCallback =
    nullptr;
/// Checker::now() at the entry into the thread's call of each domain.
constinit static thread_local std::array<uint64_t, 2> Began{};
/// A callback came for a call that the checker made itself.
constinit static thread_local bool HeardOwnCall = false;

void prepareCallbacks(const Options &O) {
  HasVirtualDevices = O.VirtualDevices != 0;
  if (HasVirtualDevices)
    startVirtualDevices(O);
  const uint32_t Count =
      std::ranges::max(callbackNames(), {}, &CallbackName::Id).Id + 1;
  for (std::span<Watched> &Table : Calls)
    Table = {new Watched[Count], Count};
  for (const auto &[Of, Id, Name] : callbackNames()) {
    if (api::lookupDeviceAction(Name) == api::DeviceAction::ReturnsNoStatus)
      continue;
    Watched &Function = Calls[static_cast<size_t>(Of)][Id];
    Function.Events = translationOf(Name);
    if (HasVirtualDevices)
      Function.Virtual = {Name, Of, api::lookupDeviceAction(Name)};
    Function.IsNeeded =
        Function.Events.OnEntry || Function.Events.OnExit || HasVirtualDevices;
    // The runtime's calls nest the driver's, but the checker's own calls in
    // their callbacks may load code too.
    Function.MayLoad = O.Measure != Measuring::Off && api::mayLoadCode(Name) &&
                       (Of == Domain::Driver || Function.IsNeeded);
    Function.IsNeeded |= Function.MayLoad;
    if (Function.IsNeeded || Function.Events.TakesHandles)
      Function.Layout = &findSignature(Name);
  }
}

static void enableCallbacks(bool Needed) {
  for (const auto &[Of, Id, Name] : callbackNames())
    if (const Watched &Function = Calls[static_cast<size_t>(Of)][Id];
        Function.Layout && Function.IsNeeded == Needed)
      (*EnableCallback)(Of, Id);
}

void watchCalls(std::function<void(Domain, uint32_t Id)> Enable) {
  EnableCallback = new auto(std::move(Enable));
  enableCallbacks(/*Needed=*/true);
}

void watchHandles() {
  constinit static std::atomic<bool> Done = false;
  if (!Done.exchange(true))
    enableCallbacks(/*Needed=*/false);
}

/// What is checked in many functions, whatever else they do.
static void inspect(const Translation &Function, const ApiCall &Raw) {
  const auto Run = [&](void (*Check)(Call &)) {
    Call C(Function, Raw);
    Check(C);
  };
  if (Raw.enters()) {
    if (Function.TakesHandles && Process::get().Core.hasDeadHandles())
      Run(checkDeadHandles);
    if (Function.UsesMemory && hasSignals())
      Run(checkSignals);
    if (Function.MayEndUploads && hasUploads())
      Run([](Call &C) { checkUploads(C); });
  } else if (*Raw.Status == CUDA_ERROR_ILLEGAL_ADDRESS) {
    Run(onIllegalAddress);
  }
}

static void translate(const Translation &Function, const ApiCall &Raw,
                      uint64_t &Start) {
  if (Raw.enters())
    Start = Process::get().Core.now();
  inspect(Function, Raw);
  const auto Handler = Raw.enters() ? Function.OnEntry : Function.OnExit;
  if (!Handler || (!Raw.enters() && *Raw.Status != 0 && !Function.Always))
    return;
  Call C(Function, Raw);
  C.Began = Start;
  Handler(C);
  if (Recorder *R = Recorder::get(); R && !Raw.enters())
    R->collect(C);
}

static void handle(const Watched &Function, const ApiCall &Raw,
                   uint64_t &Start) try {
  // The events tell of the devices that the program sees.
  if (HasVirtualDevices && !Raw.enters())
    emulateExit(Function.Virtual, Raw);
  translate(Function.Events, Raw, Start);
  if (HasVirtualDevices && Raw.enters())
    emulateEntry(Function.Virtual, Raw);
} catch (const std::exception &Failure) {
  Scope().P.Out.problem(std::string("a call was not checked: ") +
                        Failure.what());
}

void onApiCall(Domain Of, uint32_t Id, const void *Arguments,
               const void *Status, const void *Context) {
  const std::span<Watched> Table = Calls[static_cast<size_t>(Of)];
  if (Scope::active()) {
    HeardOwnCall = true;
    return;
  }
  if (Id >= Table.size() || !Table[Id].Layout)
    return;
  const Watched &Function = Table[Id];
  const ApiCall Raw{
      Function.Layout, static_cast<char *>(const_cast<void *>(Arguments)),
      static_cast<int *>(const_cast<void *>(Status)), addressOf(Context)};
  if (Function.MayLoad && Raw.enters())
    beginLoad();
  handle(Function, Raw, Began[static_cast<size_t>(Of)]);
  if (Function.MayLoad && !Raw.enters())
    endLoad();
}

void onContextEnding(Scope &S, uint64_t Context) {
  if (Recorder *R = Recorder::get())
    R->endContext(S, Context);
  DeviceCode::get().endContext(Context);
  forgetSignals(Context);
  S.emit({.Kind = EventKind::DestroyContext,
          .Site = S.site(),
          .Context = Context});
}

void verifyCallbacks(Scope &S) {
  int Count = 0;
  HeardOwnCall = false;
  if (!S.P.Out.has(Progress::Checking) ||
      DRIVER(cuDeviceGetCount)(&Count) == CUDA_ERROR_DEINITIALIZED)
    return;
  if (!HeardOwnCall)
    S.P.Out.problem(
        "the rest of the run was not checked: a profiler in the program called "
        "cuptiFinalize, which ended CUDA's callbacks");
}

} // namespace cudatidy::rt
