//===- Call.cpp - One CUDA call, as CUPTI reports it ----------------------===//

#include "Cupti/Call.h"
#include "Cupti/Driver.h"
#include <cupti.h>

namespace cudatidy::rt {

#define ARGUMENT(Struct, Field) {offsetof(Struct, Field), sizeof(Struct::Field)}
#define FUNCTION(Name, ...) Signature{#Name, {{__VA_ARGS__}}},
constexpr Signature Signatures[] = {
#include "Signatures.inc"
};

const Signature *findSignature(std::string_view Name) {
  const auto *It = std::ranges::find(Signatures, Name, &Signature::Name);
  return It == std::end(Signatures) ? nullptr : It;
}

uint64_t Call::argument(unsigned Position) const {
  const auto [Offset, Size] = Function.Layout->Arguments[Position];
  const std::string_view Bytes(Arguments + Offset, Size);
  switch (Size) {
  case 1:
    return readAt<uint8_t>(Bytes, 0);
  case 2:
    return readAt<uint16_t>(Bytes, 0);
  case 4:
    return readAt<uint32_t>(Bytes, 0);
  default:
    return readAt<uint64_t>(Bytes, 0);
  }
}

uint64_t Call::argument(api::Role R) const {
  const std::optional<unsigned> Position =
      Function.Row ? Function.Row->find(R) : std::nullopt;
  return Position ? argument(*Position) : 0;
}

uint64_t Call::lastArgument() const {
  const auto Count = std::ranges::count_if(
      Function.Layout->Arguments, [](auto One) { return One.Size != 0; });
  return argument(static_cast<unsigned>(Count - 1));
}

Event Call::event(EventKind Kind, uint64_t Object) const {
  return eventOn(argument(api::Role::Stream), Kind, Object);
}

Event Call::eventOn(uint64_t Stream, EventKind Kind, uint64_t Object) const {
  if (Stream == 0)
    Stream =
        Function.PerThreadStream ? api::PerThreadStream : api::LegacyStream;
  return {.Kind = Kind,
          .Object = Object,
          .Flags = failed() ? Flag::Failed : 0U,
          .Context = Context,
          .Stream = Stream,
          .Began = Began};
}

bool Call::isCapturing(uint64_t Stream) const {
  CUstreamCaptureStatus State = CU_STREAM_CAPTURE_STATUS_NONE;
  if (Captures > 0 && Stream != api::LegacyStream)
    DRIVER(cuStreamIsCapturing)(pointerTo<CUstream_st>(Stream), &State);
  return State != CU_STREAM_CAPTURE_STATUS_NONE;
}

void Call::emitInStream(const Event &E) {
  if (!isCapturing(E.Stream))
    emit(E);
}

} // namespace cudatidy::rt
