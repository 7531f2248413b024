//===- Attach.cpp - Subscribes to CUPTI when the driver starts ------------===//

#include "Agent/Interpose.h"
#include "Cupti/DeviceCode.h"
#include "Cupti/Driver.h"
#include "Cupti/Translate.h"
#include <cupti.h>

using namespace cudatidy::rt;

/// By callback id. They are complete before the first callback.
constinit static std::span<Translation> DriverCalls;
constinit static std::span<Translation> RuntimeCalls;

static void onResource(CUpti_CallbackId Id, const CUpti_ResourceData &Data) {
  Scope S;
  const uint64_t Context = addressOf(Data.context);
  const auto *Module =
      static_cast<const CUpti_ModuleResourceData *>(Data.resourceDescriptor);
  switch (Id) {
  case CUPTI_CBID_RESOURCE_CONTEXT_CREATED:
    return S.P.Out.reach(Progress::Checking);
  case CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
    return S.emit({.Kind = EventKind::DestroyContext,
                   .Site = S.site(),
                   .Context = Context});
  case CUPTI_CBID_RESOURCE_MODULE_LOADED:
    return DeviceCode::get().loadModule(Context, Module->moduleId,
                                        {Module->pCubin, Module->cubinSize});
  case CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING:
    return DeviceCode::get().unloadModule(Context, Module->moduleId);
  default:
    return;
  }
}

static void onCall(const Translation &Function,
                   const CUpti_CallbackData &Data) {
  const bool Enters = Data.callbackSite == CUPTI_API_ENTER;
  if (Enters)
    *Data.correlationData = Process::get().Core.now();
  const int Status = Enters ? 0 : *static_cast<int *>(Data.functionReturnValue);
  const auto Handler = Enters ? Function.OnEntry : Function.OnExit;
  if (!Handler || (Status != 0 && !Function.Always))
    return;
  Call C(Function, Data.functionParams);
  C.Context = addressOf(Data.context);
  C.Began = *Data.correlationData;
  C.Status = Status;
  Handler(C);
}

static void onCallback(void *, CUpti_CallbackDomain Domain, CUpti_CallbackId Id,
                       const void *Data) try {
  if (Scope::active())
    return;
  if (Domain == CUPTI_CB_DOMAIN_RESOURCE)
    onResource(Id, *static_cast<const CUpti_ResourceData *>(Data));
  else
    onCall(
        (Domain == CUPTI_CB_DOMAIN_DRIVER_API ? DriverCalls : RuntimeCalls)[Id],
        *static_cast<const CUpti_CallbackData *>(Data));
} catch (const std::exception &Failure) {
  Scope().P.Out.problem(std::string("a call was not checked: ") +
                        Failure.what());
}

static bool isRemapped(const Fault &F) {
  CUdeviceptr Base = 0;
  size_t Size = 0;
  return DRIVER(cuMemGetAddressRange)(&Base, &Size, F.StaleAddress) ==
             CUDA_SUCCESS &&
         (Base != F.StaleAddress || Size != F.StaleSize);
}

/// Prefers a copy that the program has loaded, as PyTorch does.
static void *loadCupti(const std::string &Chosen) {
  if (!Chosen.empty())
    return dlopen(Chosen.c_str(), RTLD_NOW);
  const std::string Name = "libcupti.so." + std::to_string(CUDA_VERSION / 1000);
  if (void *Library = dlopen(Name.c_str(), RTLD_NOW))
    return Library;
  for (const char *Toolkit : std::initializer_list<const char *>{
           std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
           "/usr/local/cuda"})
    for (const char *Folder : {"/lib64/", "/lib/", "/extras/CUPTI/lib64/"})
      if (void *Library =
              Toolkit ? dlopen((Toolkit + (Folder + Name)).c_str(), RTLD_NOW)
                      : nullptr)
        return Library;
  return dlopen(Name.c_str(), RTLD_NOW); // For its error message.
}

#define CUPTI(Name) reinterpret_cast<decltype(&(Name))>(dlsym(Library, #Name))

/// Returns an error message, or nothing.
static std::string subscribe(const Options &O) {
  void *Library = loadCupti(O.Cupti);
  const auto Subscribe = Library ? CUPTI(cuptiSubscribe) : nullptr;
  if (!Subscribe)
    return std::string("cannot load CUPTI, which is part of the CUDA Toolkit "
                       "(--cupti names the file): ") +
           dlerror();
  const auto GetName = CUPTI(cuptiGetCallbackName);
  const auto Enable = CUPTI(cuptiEnableCallback);

  CUpti_SubscriberHandle Subscriber = nullptr;
  CUptiResult Status = Subscribe(&Subscriber, onCallback, nullptr);
  if (Status == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    return "CUPTI has another subscriber, such as a profiler, a debugger or "
           "compute-sanitizer, and allows only one";
  const auto Watch = [&](CUpti_CallbackDomain Domain, CUpti_CallbackId Id) {
    if (Status == CUPTI_SUCCESS)
      Status = Enable(1, Subscriber, Domain, Id);
  };
  const auto WatchCalls = [&](CUpti_CallbackDomain Domain,
                              CUpti_CallbackId Count,
                              std::span<Translation> &Table) {
    Table = {new Translation[Count], Count};
    for (CUpti_CallbackId Id = 1; Id != Count; ++Id) {
      if (const char *Name = nullptr;
          GetName(Domain, Id, &Name) == CUPTI_SUCCESS)
        Table[Id] = translationOf(Name);
      if (Table[Id].Layout)
        Watch(Domain, Id);
    }
  };
  WatchCalls(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_SIZE,
             DriverCalls);
  WatchCalls(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_SIZE,
             RuntimeCalls);
  for (const CUpti_CallbackId Id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
        CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED,
        CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING})
    Watch(CUPTI_CB_DOMAIN_RESOURCE, Id);
  if (Status == CUPTI_SUCCESS)
    return "";
  const char *Text = "unknown error";
  CUPTI(cuptiGetResultString)(Status, &Text);
  return std::string("CUPTI does not work with this driver or GPU: ") + Text;
}

/// The driver calls this in cuInit, because CUDA_INJECTION64_PATH names this
/// library.
CUDA_TIDY_EXPORT int InitializeInjection() {
  const Scope S;
  Process &P = S.P;
  if (P.Out.has(Progress::Attached))
    return 1;
  // The driver has taken a lock by now, unless the interposers were passed by.
  P.Blind = !P.Out.has(Progress::Linked);
  P.Out.reach(Progress::Attached);
  const Options *O = P.Out.configure();
  if (!O)
    return 1;
  P.Core.setPolicy(O->Rules);
  P.IsRemapped = isRemapped;
  if (!O->Record.empty())
    P.record(expandPath(O->Record));
  if (const std::string Error = subscribe(*O); !Error.empty())
    P.Out.problem(Error);

  P.Binaries.refresh();
  if (P.Blind)
    P.Out.notice("the checker was neither preloaded nor linked, so it sees no "
                 "host locks and finds only races between streams");
  if (P.Binaries.isProgramStripped())
    P.Out.notice("the program is stripped, so the host addresses of its device "
                 "variables are not recognised");
  return 1;
}
