//===- Window.h - From a write to the read that needs it --------*- C++ -*-===//

#ifndef CUDATIDY_CHECKS_SUPPORT_WINDOW_H
#define CUDATIDY_CHECKS_SUPPORT_WINDOW_H

#include "Support/Inquiry.h"

namespace cudatidy::analysis {

/// Why another write can land between a write and a read that depends on it.
enum class Exposure : uint8_t {
  /// It cannot.
  None,
  NoLock,
  /// The two threads hold different locks.
  OtherLock,
  /// A common lock is held for a part of the time only.
  LockReleased,
  /// The host keeps them apart, and the device does not.
  Streams,
};

Exposure exposure(Inquiry &Q, Candidate &C, const Access &Write,
                  const Access &Read, const Access &Rival);

} // namespace cudatidy::analysis

#endif // CUDATIDY_CHECKS_SUPPORT_WINDOW_H
