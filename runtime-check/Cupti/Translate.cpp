//===- Translate.cpp - From CUDA calls to events --------------------------===//

#include "Cupti/Translate.h"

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

static void onCreateStream(Call &C) {
  Event E = C.eventOn(C.result(), CreateStream);
  if ((C.argument(Role::Flags) & api::NonBlockingFlag) != 0)
    E.Flags = Flag::NonBlocking;
  C.emit(E);
}

static void allocate(Call &C, uint64_t Address, uint64_t Size, uint32_t Flags) {
  Event E = C.event(Allocate, Address);
  E.Size = Size;
  E.Flags = Flags;
  E.Site = C.site();
  C.emitInStream(E);
}

static void onAllocate(Call &C) {
  const api::Function &Row = *C.Function.Row;
  uint32_t Flags = Row.When == api::Timing::Queued ? Flag::Pooled : 0U;
  if (Row.Does == Action::AllocateShared)
    Flags = Row.Name.ends_with("Managed") ? Flag::Managed : Flag::Pinned;
  allocate(C, C.result(), C.argument(Role::Bytes), Flags);
}

static void onAllocatePitched(Call &C) {
  allocate(C, C.result(), *pointerTo<size_t>(C.argument(1U)) * C.argument(3U),
           0);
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
  switch (Row.Does) {
  case Action::Copy:
    return always(onCopy);
  case Action::Set:
    return always(onSet);
  case Action::Launch:
    return after(onLaunch);
  case Action::LaunchGraph:
    return after(onLaunchGraph);
  case Action::Allocate:
  case Action::AllocateShared:
    return after(Row.find(Role::Bytes) ? onAllocate : onAllocatePitched);
  case Action::Free:
    return {onFree};
  case Action::CreateStream:
    return after(onCreateStream);
  case Action::DestroyStream:
    return {[](Call &C) { C.emit(C.event(DestroyStream)); }};
  case Action::SyncStream:
    return after(onOrder<SyncStream>);
  case Action::BeginCapture:
    return after([](Call &) { ++Call::Captures; });
  case Action::EndCapture:
    return after([](Call &) { --Call::Captures; });
  case Action::DestroyEvent:
    return {onOrder<DestroyEvent>};
  case Action::RecordEvent:
    return after(onOrder<RecordEvent>);
  case Action::SyncEvent:
    return after(onOrder<SyncEvent>);
  case Action::WaitEvent:
    return after(onOrder<WaitEvent>);
  case Action::SyncDevice:
    return after(onSyncContext);
  case Action::EnablePeer:
    return after(onPeer<EnablePeer>);
  case Action::DisablePeer:
    return after(onPeer<DisablePeer>);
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
  return {};
}

static Translation translateDriverAction(api::DriverAction Does) {
  using Is = api::DriverAction;
  switch (Does) {
  case Is::CountDevices:
    return after(onCountDevices);
  case Is::LaunchWithConfig:
    return after(onLaunchEx);
  case Is::Copy2D:
    return always(onCopy2D);
  case Is::Copy3D:
    return always(onCopy3D);
  case Is::Copy3DPeer:
    return always(onCopy3DPeer);
  case Is::CopyBatch:
    return after(onCopyBatch);
  case Is::SetPoolAccess:
    return after(onSetPoolAccess);
  case Is::GetLibraryGlobal:
    return always(onGetLibraryGlobal);
  case Is::GetModuleGlobal:
    return always(onGetModuleGlobal);
  case Is::RunHostFunction:
    return {onStream<SignalHost>};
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
  case Is::InstantiateGraph:
    return after(onInstantiateGraph);
  case Is::UpdateGraph:
    return after(onUpdateGraph);
  case Is::ChangeGraphNode:
    return after(onChangeGraphNode);
  case Is::DestroyGraph:
    return {onDestroyGraph};
  }
  return {};
}

Translation translationOf(std::string_view Name) {
  const api::Function *Row = api::lookup(Name).Callee;
  Translation Result;
  if (Row)
    Result =
        Row->isDriver() ? translateDriverRow(*Row) : translateRuntimeRow(*Row);
  else if (const auto Does = api::lookupDriverAction(Name))
    Result = translateDriverAction(*Does);
  if (!Result.OnEntry && !Result.OnExit)
    return {};
  // A function without parameters has no struct.
  static constexpr Signature NoArguments{"", {}};
  Result.Layout = findSignature(Name);
  if (!Result.Layout && Row && Row->Does == Action::SyncDevice)
    Result.Layout = &NoArguments;
  Result.Row = Row;
  Result.PerThreadStream = Name.find("_ptds") != std::string_view::npos ||
                           Name.find("_ptsz") != std::string_view::npos;
  return Result.Layout ? Result : Translation{};
}

} // namespace cudatidy::rt
