//===- Translate.cpp - From CUDA calls to events --------------------------===//

#include "Adapter/Translate.h"
#include "Adapter/Driver.h"

namespace cudatidy::rt {

using api::Action;
using api::Role;
using enum EventKind;

/// Emits an event that needs only the call's stream and CUDA event.
template <EventKind Kind> static void onOrder(Call &C) {
  C.emitInStream(C.event(Kind, C.argument(Role::Event)));
}

/// The same, when the stream comes first and the function has no row.
template <EventKind Kind> static void onStream(Call &C) {
  C.emitInStream(C.eventOn(C.argument(0U), Kind));
}

template <EventKind Kind, bool IsGreen = false>
static void onContextEvent(Call &C) {
  Event E = C.event(Kind, C.argument(1U));
  E.Flags = Flag::WholeContext;
  // A green context has no handle of this kind, so the current one stands in.
  if (!IsGreen && C.argument(0U) != 0)
    E.Context = C.argument(0U);
  C.emit(E);
}

static void onBatchOfMemoryOperations(Call &C) {
  onStream<WaitUnseen>(C);
  onStream<SignalHost>(C);
}

template <EventKind Kind> static void onSemaphores(Call &C) {
  C.emitInStream(C.eventOn(C.lastArgument(), Kind));
}

/// A host function shows that its stream's earlier work is complete only when
/// it runs, so the checker queues one of its own just before it. How the
/// program's function passes the news on may be invisible, so every thread gets
/// it.
static void beforeHostFunction(Call &C) {
  constinit static std::atomic<uint64_t> LastMarker = uint64_t{1} << 61;
  Event Queued = C.eventOn(C.argument(0U), RecordEvent, ++LastMarker);
  Queued.Flags = Flag::HostFunction;
  if (C.isCapturing(Queued.Stream))
    return;
  C.emit(Queued);
  const CUhostFn OnRun = [](void *Marker) {
    Scope S;
    S.emit({SyncEvent, addressOf(Marker)});
    S.emit({DestroyEvent, addressOf(Marker)});
    S.emit({Publish});
  };
  if (DRIVER(cuLaunchHostFunc)(pointerTo<CUstream_st>(Queued.Stream), OnRun,
                               pointerTo<void>(Queued.Object)) !=
      CUDA_SUCCESS) {
    C.emit({DestroyEvent, Queued.Object});
    onStream<SignalHost>(C);
  }
}

static void onCreateContext(Call &C) {
  Event E = C.event(CreateContext, C.lastArgument());
  E.Context = C.result();
  C.emit(E);
}

static void onCountDevices(Call &C) {
  if (*pointerTo<int>(C.argument(0U)) > 0)
    C.P.Out.reach(Progress::Checking);
}

static void onSyncContext(Call &C) {
  Event E = C.event(SyncContext);
  if (const uint64_t Named = C.argument(0U); Named != 0)
    E.Context = Named;
  C.emit(E);
}

template <EventKind Kind> static void onPeer(Call &C) {
  C.emit(C.event(Kind, C.argument(Role::Context)));
}

static void onSetPoolAccess(Call &C) {
  for (const CUmemAccessDesc &Access :
       std::span(pointerTo<CUmemAccessDesc>(C.argument(1U)), C.argument(2U)))
    C.emit(C.event(SharePool, Access.location.id));
}

/// A program that is told that it has access need not ask for it.
static void onGetPoolAccess(Call &C) {
  const auto &Place = *pointerTo<CUmemLocation>(C.argument(2U));
  if (*pointerTo<CUmemAccess_flags>(C.argument(0U)) !=
          CU_MEM_ACCESS_FLAGS_PROT_NONE &&
      Place.type == CU_MEM_LOCATION_TYPE_DEVICE)
    C.emit(C.event(SharePool, Place.id));
}

static void onCreateStream(Call &C) {
  Event E = C.eventOn(C.result(), CreateStream);
  if ((C.argument(Role::Flags) & api::NonBlockingFlag) != 0)
    E.Flags = Flag::NonBlocking;
  E.Site = C.site();
  C.emit(E);
}

static void onRecordEvent(Call &C) {
  if (C.failed())
    checkRefusedHandles(C, C.stream());
  else
    onOrder<RecordEvent>(C);
}

/// It succeeds only if both events are complete.
static void onTimeEvents(Call &C) {
  if (C.failed())
    return checkRefusedHandles(C, 0);
  for (const Role Which : {Role::Event, Role::OtherEvent})
    C.emit(C.event(SyncEvent, C.argument(Which)));
}

static void onCreateGreenStream(Call &C) {
  Event E = C.eventOn(*pointerTo<uint64_t>(C.argument(0U)), CreateStream);
  E.Flags = Flag::NonBlocking | Flag::AnyContext;
  C.emit(E);
}

static void allocate(Call &C, uint64_t Address, uint64_t Size, uint32_t Flags) {
  Event E = C.event(Allocate, Address);
  E.Size = Size;
  E.Flags = Flags;
  E.Site = C.site();
  C.emitInStream(E);
}

/// A named pool may be of any device, whichever stream allocates from it.
static bool isFromOtherDevice(Call &C) {
  CUdevice Current = 0;
  int Owner = 0;
  return C.P.Out.configure()->VirtualDevices != 0 ||
         DRIVER(cuCtxGetDevice)(&Current) != CUDA_SUCCESS ||
         DRIVER(cuPointerGetAttribute)(&Owner,
                                       CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                       C.result()) != CUDA_SUCCESS ||
         Owner != Current;
}

static void onAllocate(Call &C) {
  const api::Function &Row = *C.Function.Row;
  uint32_t Flags = Row.When == api::Timing::Queued ? Flag::Pooled : 0U;
  if (Row.Does == Action::AllocateShared)
    Flags = Row.Name.ends_with("Managed") ? Flag::Managed : Flag::Pinned;
  if (Flags == 0 && C.P.Binaries.isLibraryCode(findApiCaller(C)))
    Flags = Flag::OfLibrary;
  const bool NamesPool = Row.find(Role::Stream) == 3U;
  if (NamesPool && !C.isCapturing(C.stream()) && isFromOtherDevice(C))
    Flags |= Flag::OtherPool;
  allocate(C, C.result(), C.argument(Role::Bytes), Flags);
}

static void onAllocatePitched(Call &C) {
  allocate(C, C.result(), *pointerTo<size_t>(C.argument(1U)) * C.argument(3U),
           0);
}

static void onRegister(Call &C) {
  constexpr unsigned BytesAt = 1;
  const uint64_t Address = C.argument(Role::AnyPointer);
  if (C.P.Core.residenceOf(Address) == api::Residence::Unknown)
    allocate(C, Address, C.argument(BytesAt), Flag::Pinned | Flag::Registered);
}

static void onUnregister(Call &C) {
  Event E = C.event(Free, C.argument(0U));
  E.Site = C.site();
  C.emit(E);
}

/// On entry, because another thread may get the address before this returns.
static void onFree(Call &C) {
  Event E = C.event(Free, C.argument(Role::Pointer));
  if (E.Object == 0)
    return;
  checkStandIn(C, E.Object, StandInUse::Freed);
  E.Flags = C.Function.Row->When == api::Timing::Queued ? Flag::Pooled : 0U;
  E.Site = C.site();
  C.emitInStream(E);
}

static Translation after(void (*Handler)(Call &)) { return {nullptr, Handler}; }
static Translation always(void (*Handler)(Call &)) {
  return {nullptr, Handler, /*Always=*/true};
}

static Translation translateDriverRow(const api::Function &Row) {
  const bool IsQueued = Row.When == api::Timing::Queued;
  switch (Row.Does) {
  case Action::Copy:
    if (IsQueued)
      return {beforeQueuedWrite, onCopy, /*Always=*/true};
    // A peer copy has its two contexts among its arguments.
    return always(Row.find(Role::Src) == 2U ? onCopyPeer : onCopy);
  case Action::Set:
    return {Row.find(Role::Stream) ? beforeQueuedWrite : nullptr, onSet,
            /*Always=*/true};
  case Action::Launch:
    return {beforeLaunch, onLaunch, /*Always=*/true};
  case Action::LaunchGraph:
    return {beforeLaunchGraph, onLaunchGraph, /*Always=*/true};
  case Action::Allocate:
  case Action::AllocateShared:
    return after(Row.find(Role::Bytes) ? onAllocate : onAllocatePitched);
  case Action::Free:
    if (Row.Name.ends_with("Host"))
      return {onFree};
    return {onFree,
            [](Call &C) { checkDeviceEnd(C, C.argument(Role::Pointer)); },
            /*Always=*/true};
  case Action::Register:
    return after(onRegister);
  case Action::CreateStream:
    return after(onCreateStream);
  case Action::DestroyStream:
    return {[](Call &C) { C.emit(C.event(DestroyStream)); }};
  case Action::SyncStream:
    return after(onOrder<SyncStream>);
  case Action::BeginCapture:
    return after([](Call &) { ++Call::Captures; });
  case Action::EndCapture:
    // A capture that has been invalidated ends too.
    return always([](Call &C) {
      if (!C.failed() || C.Status == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED)
        --Call::Captures;
    });
  case Action::CreateEvent:
    return after(onCreateEvent);
  case Action::TimeEvents:
    return always(onTimeEvents);
  case Action::DestroyEvent:
    return {onOrder<DestroyEvent>};
  case Action::RecordEvent:
    return always(onRecordEvent);
  case Action::SyncEvent:
    return after(onOrder<SyncEvent>);
  case Action::WaitEvent:
    return after(onOrder<WaitEvent>);
  case Action::SyncDevice:
    return after(onSyncContext);
  case Action::EnablePeer:
    return after(onPeer<EnablePeer>);
  case Action::DisablePeer:
    return {[](Call &C) { C.settle(); }, onPeer<DisablePeer>};
  case Action::DestroyContext:
  case Action::DetachContext:
  case Action::ResetDevice:
    return {[](Call &C) { C.settle(); }, afterEndingContext};
  case Action::ReleasePrimary:
    return after(afterEndingContext);
  case Action::CreateContext:
  case Action::RetainPrimary:
    return after(onCreateContext);
  default:
    return {};
  }
}

static Translation translateRuntimeRow(const api::Function &Row) {
  if (Row.find(Role::Symbol))
    return {beforeSymbolCall, afterSymbolCall, /*Always=*/true};
  if (Row.Does == Action::Allocate || Row.Does == Action::AllocateShared)
    return after(onPointerResult);
  if (Row.Does == Action::ResetDevice)
    return after(afterEndingContext);
  return {};
}

static Translation translateDriverAction(api::DriverAction Does) {
  using Is = api::DriverAction;
  switch (Does) {
  case Is::CountDevices:
    return after(onCountDevices);
  case Is::LaunchWithConfig:
    return {beforeLaunch, onLaunch, /*Always=*/true};
  case Is::Copy2D:
    return always(onCopy2D);
  case Is::Copy3D:
    return always(onCopy3D);
  case Is::Copy3DPeer:
    return always(onCopy3DPeer);
  case Is::CopyBatch:
    return after(onCopyBatch);
  case Is::CopyFromArray:
    return after([](Call &C) { C.emit(C.eventOn(0, SyncStream)); });
  case Is::CreateGreenStream:
    return after(onCreateGreenStream);
  case Is::OpenSharedEvent:
    return after(onCreateEvent);
  case Is::UnregisterHostMemory:
    return {onUnregister};
  case Is::SetPoolAccess:
    return after(onSetPoolAccess);
  case Is::GetPoolAccess:
    return after(onGetPoolAccess);
  case Is::GetLibraryGlobal:
    return always(onGetLibraryGlobal);
  case Is::GetModuleGlobal:
    return always(onGetModuleGlobal);
  case Is::RunHostFunction:
    return {beforeHostFunction};
  case Is::WriteValue:
    return {onStream<SignalHost>};
  case Is::WaitValue:
    return after(onStream<WaitUnseen>);
  case Is::WriteAndWaitValues:
    return {onBatchOfMemoryOperations};
  case Is::SignalSemaphores:
    return {onSemaphores<SignalHost>};
  case Is::WaitSemaphores:
    return after(onSemaphores<WaitUnseen>);
  case Is::RecordContextEvent:
    return after(onContextEvent<RecordEvent>);
  case Is::WaitContextEvent:
    return after(onContextEvent<WaitEvent>);
  case Is::RecordGreenContextEvent:
    return after(onContextEvent<RecordEvent, true>);
  case Is::WaitGreenContextEvent:
    return after(onContextEvent<WaitEvent, true>);
  case Is::EditGraph:
    return after([](Call &C) { C.emit({EditGraph}); });
  case Is::InstantiateGraph:
    return {beforeReadingGraph, onInstantiateGraph};
  case Is::UpdateGraph:
    return {beforeReadingGraph, onUpdateGraph};
  case Is::ChangeGraphNode:
    return after(onChangeGraphNode);
  case Is::DestroyGraph:
    return {onDestroyGraph};
  }
  return {};
}

static bool mayEndUploads(const api::Function &Row) {
  return Row.isDriver() &&
         (Row.Does == Action::SyncStream || Row.Does == Action::SyncEvent ||
          Row.Does == Action::SyncDevice ||
          ((Row.Does == Action::Copy || Row.Does == Action::Free) &&
           Row.When != api::Timing::Queued));
}

static bool usesMemory(const Translation &Function) {
  return Function.OnEntry == onFree ||
         std::ranges::count(std::array{onCopy, onCopyPeer, onCopy2D, onCopy3D,
                                       onCopy3DPeer, onCopyBatch, onSet,
                                       onLaunch, onLaunchGraph},
                            Function.OnExit) != 0;
}

Translation translationOf(std::string_view Name) {
  const api::Function *Row = api::lookup(Name).Callee;
  Translation Result;
  if (const auto Does = api::lookupDriverAction(Name))
    Result = translateDriverAction(*Does);
  else if (Row)
    Result =
        Row->isDriver() ? translateDriverRow(*Row) : translateRuntimeRow(*Row);
  Result.TakesHandles = Row && takesHandles(*Row);
  if (!Result.OnEntry && !Result.OnExit && !Result.TakesHandles)
    return {};
  Result.setRow(Row);
  Result.MayEndUploads = Row && mayEndUploads(*Row);
  Result.UsesMemory = usesMemory(Result);
  Result.PerThreadStream = Name.find("_ptds") != std::string_view::npos ||
                           Name.find("_ptsz") != std::string_view::npos;
  // An obsolete version of a function may have no struct for its arguments.
  const bool Readable = findSignature(Name).Arguments[0].Size != 0 ||
                        (Row && (Row->Does == Action::SyncDevice ||
                                 Row->Does == Action::ResetDevice));
  return Readable ? Result : Translation{};
}

} // namespace cudatidy::rt
