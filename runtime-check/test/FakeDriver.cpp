//===- FakeDriver.cpp - An imitation of a driver with patches -------------===//

#include "FakeDriver.h"
#include "Adapter/Sanitizer.h"
#include "FakeInjection.h"
#include "Measure/Log.h"
#include <algorithm>
#include <array>
#include <atomic>
#include <cupti.h>
#include <fstream>
#include <mutex>
#include <pthread.h>
#include <ranges>
#include <sstream>
#include <thread>

using namespace cudatidy::rt;
using namespace cudatidy::rt::sanitizer;

// A handle is the address of what it names: for a kernel that of its name, and
// for a node that of its Launch.
template <class Handle> static Handle handle(const void *Object) {
  return static_cast<Handle>(const_cast<void *>(Object));
}

static Callback Subscriber = nullptr;
static log::DeviceState *State = nullptr;
static std::atomic<bool> Patched = false;
static std::atomic<bool> Busy = false;
static std::atomic<int> Launching = 0;
static std::atomic<unsigned> PatchChanges = 0;
static std::atomic<unsigned> KernelQueries = 0;
constexpr uint64_t FirstAddress = 0x3000'0000'0000;
static std::atomic<uint64_t> NextAddress = FirstAddress;
static std::vector<fake::Launch> Graph;
/// If it has a size, it is the graph's node.
static CUDA_MEMCPY3D CapturedCopy{};
static bool Capturing = false;
static std::atomic<bool> Faulted = false;
static bool Unloaded = false;
static thread_local int Pushes = 0;

/// Whether the thread's current context is another than the module's.
static bool isElsewhere() {
  return Pushes == 0 && std::getenv("FAKE_OTHER_CONTEXT");
}

static bool isOnDevice(uint64_t Address) {
  return FirstAddress <= Address && Address < NextAddress;
}

static CUcontext context() { return handle<CUcontext>(&Subscriber); }
static CUmodule module() { return handle<CUmodule>(&Patched); }

template <class Parameters, class Action = void (*)()>
static void
call(uint32_t Id, Parameters Arguments, Action Act = [] {}, int Status = 0) {
  CallData Data{0, "", &Arguments, &Status, nullptr, context()};
  Subscriber(nullptr, DriverDomain, Id, &Data);
  Act();
  Data.IsExit = 1;
  Subscriber(nullptr, DriverDomain, Id, &Data);
}

#define CALL(Name, ...)                                                        \
  call<Name##_params>(CUPTI_DRIVER_TRACE_CBID_##Name, __VA_ARGS__)

static void tellOfModule(uint32_t Id) {
  const std::string Image =
      (std::ostringstream() << std::ifstream(CUBIN).rdbuf()).str();
  const ModuleData Data{context(), module(), Image.size(), Image.data()};
  Patched = false;
  Subscriber(nullptr, ResourceDomain, Id, &Data);
}

/// Appends what the patches would.
static void record(const fake::Launch &Work, uint32_t Ticket) {
  constexpr uint64_t Shift = 2;
  const uint64_t Count = std::min(Work.Count, uint64_t{log::Quota} * 32);
  for (uint64_t Done = 0; Done < Count; Done += 32) {
    const uint64_t Index = std::atomic_ref(State->Appended)++;
    log::Record &Slot = State->Ring[Index % log::RingSize];
    Slot.Key = (Work.First + (Done << Shift)) << 8 | Shift << 2 | log::Store;
    Slot.Elements = ~0U >> (32 - std::min<uint64_t>(Count - Done, 32));
    std::atomic_ref(Slot.Stamp) =
        Ticket << 8 | (Index / log::RingSize % log::Laps + 1);
  }
}

static void run(const fake::Launch &Work, CUgraphNode Node) {
  ++Launching;
  uint64_t CallbackData = 0;
  const NodeData Data{.Node = Node,
                      .Type = CU_GRAPH_NODE_TYPE_KERNEL,
                      .Launch = {.Context = context(),
                                 .Module = module(),
                                 .Function = handle<CUfunction>(Work.Kernel),
                                 .Name = Work.Kernel,
                                 .LaunchHandle = &CallbackData}};
  if (Node)
    Subscriber(nullptr, GraphDomain, NodeBegins, &Data);
  else
    Subscriber(nullptr, LaunchDomain, LaunchBegins, &Data.Launch);
  std::this_thread::yield(); // Lets another thread try to change the patches.
  if (Patched && CallbackData != 0)
    record(Work, CallbackData % (1U << log::TicketBits));
  if (!isOnDevice(Work.First))
    Faulted = true;
  --Launching;
}

static Result setPatched(bool On) {
  if (Busy || Launching != 0)
    std::abort();
  Patched = On;
  ++PatchChanges;
  return 0;
}

void fake::start() {
  // The checker learns from the driver's locks that its interposers are in use.
  static pthread_mutex_t Internal = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&Internal);
  pthread_mutex_unlock(&Internal);
  std::atexit([] { Unloaded = true; });
  injectTool();
  const ContextData Data{context()};
  Subscriber(nullptr, ResourceDomain, ContextCreated, &Data);
  tellOfModule(ModuleLoaded);
}

static std::timed_mutex ModulesLock, ContextLock;

/// Aborts where the driver would deadlock.
static void lockInTurn(std::timed_mutex &First, std::timed_mutex &Second) {
  const std::scoped_lock Outer(First);
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  if (!std::unique_lock(Second, std::chrono::seconds(1)))
    std::abort();
}

void fake::loadData() {
  CALL(cuModuleLoadData, {}, [] { lockInTurn(ModulesLock, ContextLock); });
}

int cufftPlan1d(int *Plan, int Size, int, int) {
  lockInTurn(ContextLock, ModulesLock);
  CALL(cuModuleLoadData, {});
  *Plan = Size;
  return 0;
}

void fake::reloadModule() {
  tellOfModule(ModuleUnloading);
  tellOfModule(ModuleLoaded);
}

uint64_t fake::allocate(uint64_t Bytes) {
  CUdeviceptr Address = NextAddress.fetch_add((Bytes | 0xFF) + 1);
  CALL(cuMemAlloc_v2, {&Address, Bytes});
  return Address;
}

uint64_t fake::createStream() {
  const uint64_t Address = NextAddress.fetch_add(0x100);
  auto *Stream = reinterpret_cast<CUstream>(Address);
  CALL(cuStreamCreate, {&Stream, CU_STREAM_NON_BLOCKING});
  return Address;
}

void fake::launch(uint64_t Stream, Launch Work) {
  std::array<void *, 2> Arguments{&Work.Out, &Work.Argument};
  CALL(cuLaunchKernel,
       {handle<CUfunction>(Work.Kernel), Work.Blocks, 1, 1, 1, 1, 1, 0,
        reinterpret_cast<CUstream>(Stream), Arguments.data()},
       [&] { run(Work, nullptr); });
}

void fake::launchClonedGraph(uint64_t Stream,
                             const std::vector<Launch> &Nodes) {
  Graph = Nodes;
  auto *Executable = handle<CUgraphExec>(&Graph);
  CALL(cuGraphInstantiateWithFlags, {&Executable, handle<CUgraph>(&Graph)});
  CALL(cuGraphLaunch, {Executable, reinterpret_cast<CUstream>(Stream)}, [&] {
    for (const Launch &Clone : std::views::reverse(Nodes))
      if (Clone.Kernel)
        run(Clone, handle<CUgraphNode>(&Clone));
  });
}

void fake::changeNode() {
  CALL(cuGraphExecKernelNodeSetParams_v2,
       {handle<CUgraphExec>(&Graph), handle<CUgraphNode>(Graph.data())});
}

void fake::clear(uint64_t Stream, uint64_t Address) {
  CALL(cuMemsetD32Async, {Address, 0, 1, reinterpret_cast<CUstream>(Stream)});
}

void fake::synchronize() {
  call(
      CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, 0, [] {},
      Faulted ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS);
}

void fake::registerHost(int *Address, uint64_t Count) {
  CALL(cuMemHostRegister_v2, {Address, Count * sizeof(int)});
}

void fake::unregisterHost(int *Address) {
  CALL(cuMemHostUnregister, {Address});
}

void fake::upload(uint64_t Stream, uint64_t To, const int *From,
                  uint64_t Count) {
  CALL(
      cuMemcpyHtoDAsync_v2,
      {To, From, Count * sizeof(int), reinterpret_cast<CUstream>(Stream)},
      [] {}, isOnDevice(To) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
}

void fake::uploadRow(uint64_t Stream, uint64_t To, const int *From) {
  const CUDA_MEMCPY2D Copy{.srcMemoryType = CU_MEMORYTYPE_HOST,
                           .srcHost = From,
                           .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                           .dstDevice = To,
                           .WidthInBytes = sizeof(int)};
  CALL(cuMemcpy2DAsync_v2, {&Copy, reinterpret_cast<CUstream>(Stream)});
}

void fake::download(uint64_t Stream, int *To, uint64_t From) {
  CALL(cuMemcpyDtoHAsync_v2,
       {To, From, sizeof(int), reinterpret_cast<CUstream>(Stream)});
}

void fake::captureUpload(uint64_t Stream, uint64_t To, const int *From) {
  CALL(cuStreamBeginCapture_v2, {reinterpret_cast<CUstream>(Stream)});
  Capturing = true;
  upload(Stream, To, From);
  Capturing = false;
  CALL(cuStreamEndCapture, {reinterpret_cast<CUstream>(Stream)});
  Graph = {{}};
  CapturedCopy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                  .srcHost = From,
                  .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                  .dstDevice = To,
                  .WidthInBytes = sizeof(int)};
}

void fake::replay(uint64_t Stream) {
  auto *Executable = handle<CUgraphExec>(&Graph);
  CALL(cuGraphInstantiateWithFlags, {&Executable, handle<CUgraph>(&Graph)});
  CALL(cuGraphLaunch, {Executable, reinterpret_cast<CUstream>(Stream)});
}

uint64_t fake::crashOn(uint64_t Stream) {
  const volatile uint64_t Kept = Stream;
  static const volatile uint64_t *volatile Freed = nullptr;
  return *Freed + Kept; // NOLINT(clang-analyzer-core.NullDereference)
}

void fake::reset() {
  CALL(cuDevicePrimaryCtxReset_v2, {}, [] {
    const ContextData Data{context()};
    Subscriber(nullptr, ResourceDomain, ContextEnding, &Data);
  });
}

int cudaFakeWork() {
  static pthread_once_t Once = PTHREAD_ONCE_INIT;
  pthread_once(&Once, [] {});
  return Unloaded ? cudaErrorCudartUnloading : cudaSuccess;
}

void fake::keepBusy(bool On) { Busy = On; }
bool fake::isPatched() { return Patched; }
unsigned fake::patchChanges() { return PatchChanges; }
unsigned fake::kernelQueries() { return KernelQueries; }

// The names of the functions, and of their parameters, are NVIDIA's.
// NOLINTBEGIN(readability-*)
extern "C" {

Result sanitizerSubscribe(void **, Callback Function, void *) {
  Subscriber = Function;
  return 0;
}
Result sanitizerPatchModule(CUmodule) { return setPatched(true); }
Result sanitizerUnpatchModule(CUmodule) { return setPatched(false); }
Result sanitizerSetLaunchCallbackData(void *Launch, CUfunction, void *,
                                      const void *Data) {
  *static_cast<uint64_t *>(Launch) = reinterpret_cast<uint64_t>(Data);
  return 0;
}
Result sanitizerAlloc(CUcontext, void **Address, size_t) {
  alignas(256) static log::DeviceState Memory;
  *Address = State = &Memory;
  return 0;
}
Result sanitizerAllocHost(CUcontext, void **Address, size_t) {
  static std::array<log::Record, log::RingSize> Memory;
  *Address = Memory.data();
  return 0;
}
Result sanitizerMemcpyHostToDeviceAsync(void *To, void *From, size_t Bytes,
                                        void *) {
  std::copy_n(static_cast<char *>(From), Bytes, static_cast<char *>(To));
  return 0;
}
Result sanitizerUnsubscribe(void *) { return 0; }
Result sanitizerEnableCallback(uint32_t, void *, int, uint32_t) { return 0; }
Result sanitizerGetResultString(Result, const char **) { return 0; }
Result sanitizerAddPatches(const void *, CUcontext) { return 0; }
Result sanitizerPatchInstructions(int, CUmodule, const char *) { return 0; }
Result sanitizerMemset(void *, int, size_t, void *) {
  return isElsewhere() ? 1 : 0;
}
Result sanitizerStreamSynchronize(void *) { return 0; }

CUresult cuDeviceGetCount(int *) {
  return Unloaded ? CUDA_ERROR_DEINITIALIZED : CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int *Value, CUdevice_attribute, CUdevice) {
  *Value = std::getenv("FAKE_PAGEABLE_ACCESS") ? 1 : 0;
  return CUDA_SUCCESS;
}
CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus *Status) {
  *Status = Capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                      : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}
CUresult cuCtxGetCurrent(CUcontext *Current) {
  *Current = isElsewhere() ? handle<CUcontext>(&Busy) : context();
  return CUDA_SUCCESS;
}
CUresult cuCtxPushCurrent(CUcontext) {
  ++Pushes;
  return CUDA_SUCCESS;
}
CUresult cuCtxPopCurrent(CUcontext *) {
  --Pushes;
  return CUDA_SUCCESS;
}
CUresult cuEventCreate(CUevent *Event, unsigned) {
  *Event = handle<CUevent>(&Busy);
  return CUDA_SUCCESS;
}
CUresult cuEventRecord(CUevent, CUstream) { return CUDA_SUCCESS; }
CUresult cuCtxRecordEvent(CUcontext, CUevent) { return CUDA_SUCCESS; }
CUresult cuEventQuery(CUevent) {
  return Busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule *Module, CUfunction) {
  ++KernelQueries;
  *Module = module();
  return CUDA_SUCCESS;
}
CUresult cuFuncGetName(const char **Name, CUfunction Function) {
  *Name = handle<const char *>(Function);
  return CUDA_SUCCESS;
}
CUresult cuFuncGetParamInfo(CUfunction, size_t Index, size_t *Offset,
                            size_t *Size) {
  *Offset = Index * sizeof(int *);
  *Size = Index == 0 ? sizeof(int *) : sizeof(int);
  return Index < 2 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphGetNodes(CUgraph, CUgraphNode *Nodes, size_t *Count) {
  *Count = Graph.size();
  for (size_t I = 0; Nodes && I != Graph.size(); ++I)
    Nodes[I] = handle<CUgraphNode>(&Graph[I]);
  return CUDA_SUCCESS;
}
CUresult cuGraphNodeGetType(CUgraphNode Node, CUgraphNodeType *Type) {
  *Type = handle<fake::Launch *>(Node)->Kernel ? CU_GRAPH_NODE_TYPE_KERNEL
                                               : CU_GRAPH_NODE_TYPE_CONDITIONAL;
  if (CapturedCopy.WidthInBytes != 0)
    *Type = CU_GRAPH_NODE_TYPE_MEMCPY;
  return CUDA_SUCCESS;
}
CUresult cuGraphMemcpyNodeGetParams(CUgraphNode, CUDA_MEMCPY3D *Parameters) {
  *Parameters = CapturedCopy;
  return CUDA_SUCCESS;
}
CUresult cuGraphKernelNodeGetParams(CUgraphNode Node,
                                    CUDA_KERNEL_NODE_PARAMS *Parameters) {
  static std::array<void *, 2> Arguments;
  fake::Launch &Work = *handle<fake::Launch *>(Node);
  Arguments = {&Work.Out, &Work.Argument};
  *Parameters = {handle<CUfunction>(Work.Kernel),
                 Work.Blocks,
                 1,
                 1,
                 1,
                 1,
                 1,
                 0,
                 Arguments.data()};
  return CUDA_SUCCESS;
}
}
// NOLINTEND(readability-*)
