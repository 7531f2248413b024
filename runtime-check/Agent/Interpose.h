//===- Interpose.h - What the interposers share -----------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_AGENT_INTERPOSE_H
#define CUDATIDY_RUNTIME_AGENT_INTERPOSE_H

#include "Agent/Process.h"

#define CUDA_TIDY_EXPORT extern "C" [[gnu::visibility("default")]]

/// The return address of the function that uses it.
#define CALLER cudatidy::rt::addressOf(__builtin_return_address(0))

namespace cudatidy::rt {

/// Whether a call from this address is the program's own, and neither CUDA's
/// nor the checker's. The driver takes dozens of locks in each call, so this is
/// hot.
inline bool isUserCall(uint64_t Caller) {
  for (const auto &Entry : std::span(knownCallersAt(Caller), 2))
    if (const uint64_t Known = Entry.load(std::memory_order_relaxed);
        Known / 2 == Caller)
      return Known % 2 != 0 && !Scope::active();
  return classifyCaller(Caller);
}

/// Emits an event on a host primitive, unless the call is not the program's.
inline void observe(uint64_t Caller, EventKind Kind,
                    const volatile void *Object = nullptr, uint32_t Flags = 0) {
  if (isUserCall(Caller))
    Scope().emit({Kind, addressOf(Object), 0, Flags});
}

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_AGENT_INTERPOSE_H
