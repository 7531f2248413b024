//===- StrayThreads.h - Threads that select no device -----------*- C++ -*-===//

#ifndef CUDATIDY_CHECKS_SUPPORT_STRAYTHREADS_H
#define CUDATIDY_CHECKS_SUPPORT_STRAYTHREADS_H

#include "Support/Inquiry.h"

namespace cudatidy::analysis {

/// Copies, memsets and frees work from any device, under unified addressing.
inline bool needsOwningDevice(Access::Agent By) {
  return By == Access::Kernel || By == Access::Library;
}

/// A thread works on device 0 with pointers that the run has lost, and which
/// are likely to be another device's.
struct StrayThread {
  EventId Work;
  Access::Agent By;
  /// An event on that device: the thread's start, or an allocation.
  EventId Elsewhere;
  /// Another thread from the same place does the same, and each device has
  /// buffers. Otherwise only the device of the thread's parent has any.
  bool HasTwin;
};

std::vector<StrayThread> findStrayThreads(const Inquiry &Q);

} // namespace cudatidy::analysis

#endif // CUDATIDY_CHECKS_SUPPORT_STRAYTHREADS_H
