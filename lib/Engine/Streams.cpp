//===- Streams.cpp - Streams, events and capture --------------------------===//

#include "Engine/Streams.h"

using cudatidy::api::Role;

namespace cudatidy::analysis {

Stream Streams::resolve(const CudaCall &Call, const Value &Handle) {
  bool Missing = Handle.Is == Value::Undefined;
  if (Missing && Call.Row && Call.Row->find(Role::Stream))
    return {.Lost = Run.Values.here(DoubtKind::UnknownStream)};
  std::optional<int64_t> Number =
      Missing || decide(Run.Now.On, Handle) == false ? 0 : Handle.constant();
  if (auto Kind = Number ? api::defaultStream(*Number, Call.PerThreadStream)
                         : std::nullopt)
    return {Stream::Known, *Kind,
            Kind == api::StreamKind::PerThread ? Run.Running : 0};
  if (auto It = ByHandle.find(Handle.Ref);
      Handle.Is == Value::Pointer && It != ByHandle.end())
    return It->second;

  Stream Unknown{.Handle = Handle.hash(),
                 .Lost =
                     Run.Values.reasonFor(Handle, DoubtKind::UnknownStream)};
  if (Handle.Is == Value::Unknown &&
      Handle.has(Value::FromCaller | Value::FromCallersObject)) {
    Unknown.From = Stream::Callers;
    Unknown.Id = Run.Running;
  }
  return Unknown;
}

EventId Streams::enqueue(const CudaCall &Call, Event::Kind Kind,
                         const Doubt &Assumed) {
  return Out.record({.Is = Kind,
                     .At = Call.At,
                     .Queue = resolve(Call, Call.argument(Role::Stream)),
                     .Handle = Call.argument(Role::Event),
                     .Name = Call.Name,
                     .Assumed = Assumed});
}

void Streams::create(const CudaCall &Call) {
  Value Flags = Call.argument(Role::Flags);
  Value Handle =
      Flags.Is == Value::Undefined || Flags.Is == Value::Integer
          ? Mem.create({.Is = Object::Handle, .MadeAt = placeOf(Call.At)})
          : Run.Values.fresh(Run.Values.here(DoubtKind::UnknownStream),
                             Value::NonZero);
  if (Handle.Is == Value::Pointer)
    ByHandle[Handle.Ref] = {.From = Stream::Known,
                            .Kind = api::createdStream(Flags.Offset),
                            .Id = Handle.Ref,
                            .Under = Out.moment(Call.At).Under,
                            .CreatedAt = placeOf(Call.At)};
  Mem.store(Call.argument(Role::Out), Word, Handle);
}

void Streams::setCapturing(const CudaCall &Call, bool On) {
  *Capture = On ? Doubt{DoubtKind::Graph, placeOf(Call.At)} : Doubt();
  Mem.store(Call.argument(Role::Out), Word, Run.Values.fresh(Value::NonZero));
}

} // namespace cudatidy::analysis
