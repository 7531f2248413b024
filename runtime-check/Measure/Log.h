//===- Log.h - What patched kernels and the host share ----------*- C++ -*-===//
//
// A patched kernel appends its accesses to a ring in page-locked host memory,
// so the host reads them without a copy. Both nvcc and the host compiler read
// this file.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_MEASURE_LOG_H
#define CUDATIDY_RUNTIME_MEASURE_LOG_H

#include <cstdint>

namespace cudatidy::rt::log {

/// The values are those of the Sanitizer API's access flags.
enum Direction : uint8_t { Load = 1, Store = 2, Atomic = Load | Store };

/// Some of 32 adjacent elements of one size, which a launch accessed.
struct alignas(16) Record {
  /// The first element's address, shifted left by 8, then the logarithm of the
  /// element size in bits 2 to 7, and a Direction.
  uint64_t Key;
  /// A bit for each element.
  uint32_t Elements;
  /// The launch's ticket, shifted left by 8, and the lap of the ring.
  uint32_t Stamp;
};

inline constexpr uint32_t RingSize = 1U << 20;
/// Laps count from 1 to this, so a record of zeros is never valid.
inline constexpr uint32_t Laps = 255;
/// A launch appends at most this many loads, and as many other records.
inline constexpr uint32_t Quota = 1U << 14;
inline constexpr uint32_t TicketBits = 24;

/// The state of one context's patches, in device memory. A launch's callback
/// data is this struct's address, which is a multiple of 256, shifted left by
/// TicketBits - 8, plus the ticket. Null data turns the patches off.
struct DeviceState {
  Record *Ring;
  unsigned long long Appended;
  /// For the loads and for the rest of recent launches: the ticket in the high
  /// half, and the number of records in the low half.
  unsigned long long Counts[4096][2];
  /// Hashes of recent records, which keep most repeats out of the ring.
  unsigned long long Recent[1U << 17];
};

} // namespace cudatidy::rt::log

#endif // CUDATIDY_RUNTIME_MEASURE_LOG_H
