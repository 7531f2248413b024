//===- StreamOrder.h - What waits for what, on the device -------*- C++ -*-===//
//
// NVIDIA's "Stream synchronization behavior" and "API synchronization
// behavior", as both checkers apply them. All implicit order lies within one
// context: the default streams of two devices do not wait for each other.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_CUDAMODEL_STREAMORDER_H
#define CUDATIDY_CUDAMODEL_STREAMORDER_H

#include "CudaModel/Api.h"

namespace cudatidy::api {

enum class StreamKind : uint8_t {
  /// One for each context.
  Legacy,
  /// One for each context and host thread.
  PerThread,
  Blocking,
  NonBlocking,
};

/// The default stream that a handle names, if it names one. Handle 0 is the
/// thread's own in code that is compiled with `--default-stream per-thread`.
constexpr std::optional<StreamKind> defaultStream(int64_t Handle,
                                                  bool CompiledPerThread) {
  if (Handle == PerThreadStream || (Handle == 0 && CompiledPerThread))
    return StreamKind::PerThread;
  if (Handle == LegacyStream || Handle == 0)
    return StreamKind::Legacy;
  return std::nullopt;
}

constexpr StreamKind createdStream(int64_t Flags) {
  return (Flags & NonBlockingFlag) != 0 ? StreamKind::NonBlocking
                                        : StreamKind::Blocking;
}

/// Whether work on one stream waits for what was queued before it on another
/// stream of the same context. The relation is symmetric.
constexpr bool waitsImplicitly(StreamKind A, StreamKind B) {
  return (A == StreamKind::Legacy || B == StreamKind::Legacy) &&
         A != StreamKind::NonBlocking && B != StreamKind::NonBlocking;
}

/// Where one end of a copy lies.
enum class Residence : uint8_t { Device, Pinned, Pageable, Unknown };

/// How far a copy has come when the call returns.
enum class Completion : uint8_t {
  Queued,
  /// The source has been read, but the data may not have reached the device.
  Staged,
  Done,
};

constexpr Completion completionOfCopy(Timing When, Residence From,
                                      Residence To) {
  if (To == Residence::Pageable)
    return Completion::Done;
  if (When != Timing::Blocking ||
      (From == Residence::Device && To == Residence::Device))
    return Completion::Queued;
  return From == Residence::Pageable ? Completion::Staged : Completion::Done;
}

} // namespace cudatidy::api

#endif // CUDATIDY_CUDAMODEL_STREAMORDER_H
