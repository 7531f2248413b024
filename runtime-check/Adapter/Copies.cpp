//===- Copies.cpp - Copies and memsets ------------------------------------===//

#include "Adapter/Translate.h"

namespace cudatidy::rt {

using api::Role;

/// Larger uploads are taken to differ from each other, and to hold no pointers.
constexpr size_t MaxPayload = 1024;
constexpr size_t MaxSymbolPayload = size_t{64} * 1024;

/// The bytes that a small upload carries. Whatever the call says, its source
/// may be device memory.
static std::string_view readPayload(Call &C, uint64_t Source, uint64_t Size,
                                    std::string &Buffer) {
  if (C.failed() || Size > (isInSymbolCall() ? MaxSymbolPayload : MaxPayload))
    return {};
  if (C.isOnStack(Source) && C.isOnStack(Source + Size - 1))
    return {pointerTo<char>(Source), Size};
  Buffer.resize(Size);
  return readMemory(Source, Buffer) == Size ? Buffer : std::string_view();
}

/// A queued copy looks only at its own source, so a row of them costs little.
/// But one to pageable memory waits, and so may end any upload.
static void checkUploadsBefore(Call &C, const Event &Work) {
  for (const Touch &T : Work.Touches)
    if (T.How == Mode::Read)
      checkUploads(C, T.Address);
    else if (Work.has(Flag::ToHost) &&
             C.P.Core.residenceOf(T.Address) == api::Residence::Unknown)
      checkUploads(C);
}

/// Emits work, and returns its event unless it was only captured.
static std::optional<Event> emitWork(Call &C, Event E, bool Blocking,
                                     std::span<const Touch> Touches) {
  for (const Touch &T : Touches)
    checkStandIn(C, T.Address,
                 T.How == Mode::Read ? StandInUse::Source
                                     : StandInUse::Destination);
  if (C.isCapturing(E.Stream)) {
    if (E.Kind == EventKind::Copy && !C.failed())
      for (const Touch &T : watchPageable(C, Touches))
        C.emit({.Kind = EventKind::LendHostMemory,
                .Object = T.Address,
                .Site = C.site()});
    return std::nullopt;
  }
  E.Flags |= Blocking ? Flag::Blocking : 0U;
  E.Site = C.site();
  E.Touches = Touches;
  const bool IsQueued = !Blocking && !C.failed();
  if (IsQueued && hasUploads())
    checkUploadsBefore(C, E);
  C.emit(E);
  for (const Touch &T : Touches)
    if (IsQueued && T.How == Mode::Read)
      watchUpload(C, T.Address, T.Size);
    else if (IsQueued && mayBePolled(C, T))
      watchSignal(C, E.Stream, T.Address);
  return E;
}

/// The bytes that a copy or memset writes, or those of its first row.
static uint64_t sizeOf(const Call &C) {
  return C.argument(Role::Bytes) + 2 * C.argument(Role::Shorts) +
         4 * C.argument(Role::Words);
}

void beforeQueuedWrite(Call &C) {
  beforeWriting(C, {C.argument(Role::Dst), sizeOf(C), Mode::Write});
}

void onCopy(Call &C) {
  const api::Function &Row = *C.Function.Row;
  const uint64_t Size = C.argument(Role::Bytes);
  const uint64_t Source = C.argument(Role::Src);
  const uint64_t Target = C.argument(Role::Dst);
  if (Size == 0)
    return;
  const bool AnyWay = Row.Way == api::Direction::Default;
  std::string Buffer;
  const std::string_view Payload =
      AnyWay || Row.Way == api::Direction::HostToDevice
          ? readPayload(C, Source, Size, Buffer)
          : std::string_view();
  const Touch Touches[] = {
      {Source, Size, Mode::Read},
      {.Address = Target,
       .Size = Size,
       .How = Mode::Write,
       .Value = Payload.empty() ? 0 : hashBytes(Payload),
       .Origin = Payload.empty() || C.T.Stack.contains(Source) ? 0 : Source}};
  Event E = C.event(EventKind::Copy);
  if (AnyWay || Row.Way == api::Direction::DeviceToHost)
    E.Flags |= Flag::ToHost;
  const std::optional<Event> Done =
      emitWork(C, E, Row.When == api::Timing::Blocking, Touches);
  if (C.failed() && !AnyWay) {
    if (Row.Way != api::Direction::HostToDevice)
      checkDeviceEnd(C, Source);
    if (Row.Way != api::Direction::DeviceToHost)
      checkDeviceEnd(C, Target);
  }

  for (size_t At = -Target % sizeof(void *);
       Done && At + sizeof(void *) <= Payload.size(); At += sizeof(void *))
    if (const LiveStandIn *Found =
            C.P.Binaries.findStandIn(readAt<uint64_t>(Payload, At)))
      C.emit({.Kind = EventKind::EmbedStandIn,
              .Object = Target + At,
              .Site = Done->Site,
              .Name = Found->Name});
}

/// Without a stream, a copy between contexts is serialised with all work in the
/// current one and in both of them.
void onCopyPeer(Call &C) {
  if (C.failed())
    return onCopy(C);
  const uint64_t Marker = addressOf(&C.T);
  const auto Emit = [&](EventKind Kind, uint64_t WholeContext) {
    Event E = C.event(Kind, Marker);
    if (WholeContext != 0) {
      E.Flags = Flag::WholeContext;
      E.Context = WholeContext;
    }
    C.emit(E);
  };
  const uint64_t Contexts[] = {C.Context, C.argument(1U), C.argument(3U)};
  for (const uint64_t Context : Contexts) {
    Emit(EventKind::RecordEvent, Context);
    Emit(EventKind::WaitEvent, 0);
  }
  onCopy(C);
  Emit(EventKind::RecordEvent, 0);
  for (const uint64_t Context : Contexts)
    Emit(EventKind::WaitEvent, Context);
  Emit(EventKind::DestroyEvent, 0);
}

void onSet(Call &C) {
  const uint64_t Size = sizeOf(C);
  if (Size == 0)
    return;
  const Touch Target{.Address = C.argument(Role::Dst),
                     .Size = Size,
                     .How = Mode::Write,
                     .Value = C.argument(Role::Fill) == 0 ? ZeroValue : 0};
  // Without a stream, a memset of page-locked or managed memory waits.
  emitWork(C, C.event(EventKind::Set), !C.Function.Row->find(Role::Stream),
           {&Target, 1});
  checkDeviceEnd(C, Target.Address);
}

template <class Parameters>
static std::vector<Touch> firstRows(const Parameters &Copy, size_t SourceRow,
                                    size_t TargetRow) {
  std::vector<Touch> Touches;
  const auto Add = [&](CUmemorytype Type, const void *Host, CUdeviceptr Device,
                       uint64_t Offset, Mode How) {
    if (Type != CU_MEMORYTYPE_ARRAY && Copy.WidthInBytes != 0)
      Touches.push_back(
          {(Type == CU_MEMORYTYPE_HOST ? addressOf(Host) : Device) + Offset,
           Copy.WidthInBytes, How});
  };
  Add(Copy.srcMemoryType, Copy.srcHost, Copy.srcDevice,
      Copy.srcXInBytes + (SourceRow + Copy.srcY) * Copy.srcPitch, Mode::Read);
  Add(Copy.dstMemoryType, Copy.dstHost, Copy.dstDevice,
      Copy.dstXInBytes + (TargetRow + Copy.dstY) * Copy.dstPitch, Mode::Write);
  return Touches;
}

template <class Parameters>
static std::vector<Touch> firstRows(const Parameters &Copy) {
  if constexpr (std::is_same_v<Parameters, CUDA_MEMCPY2D>)
    return firstRows(Copy, 0, 0);
  else
    return firstRows(Copy, Copy.srcZ * Copy.srcHeight,
                     Copy.dstZ * Copy.dstHeight);
}

std::vector<Touch> touchesOf(const CUDA_MEMCPY3D &Copy) {
  return firstRows(Copy);
}

/// The second argument, if there is one, is the stream.
template <class Parameters> static void onPitchedCopy(Call &C) {
  const auto *Copy = pointerTo<Parameters>(C.argument(0U));
  if (!Copy)
    return;
  Event E = C.eventOn(C.argument(1U), EventKind::Copy);
  if (Copy->dstMemoryType != CU_MEMORYTYPE_DEVICE)
    E.Flags |= Flag::ToHost;
  emitWork(C, E, C.Raw.Layout->Arguments[1].Size == 0, firstRows(*Copy));
}

void onCopy2D(Call &C) { onPitchedCopy<CUDA_MEMCPY2D>(C); }
void onCopy3D(Call &C) { onPitchedCopy<CUDA_MEMCPY3D>(C); }
void onCopy3DPeer(Call &C) { onPitchedCopy<CUDA_MEMCPY3D_PEER>(C); }

void onCopyBatch(Call &C) {
  const auto *Targets = pointerTo<CUdeviceptr>(C.argument(0U));
  const auto *Sources = pointerTo<CUdeviceptr>(C.argument(1U));
  const auto *Sizes = pointerTo<size_t>(C.argument(2U));
  std::vector<Touch> Touches;
  for (size_t I = 0; I != C.argument(3U); ++I)
    if (Sizes[I] != 0) {
      Touches.push_back({Sources[I], Sizes[I], Mode::Read});
      Touches.push_back({Targets[I], Sizes[I], Mode::Write});
    }
  emitWork(C, C.eventOn(C.lastArgument(), EventKind::Copy), false, Touches);
}

} // namespace cudatidy::rt
