//===- Interpose.h - What the interposers share -----------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_AGENT_INTERPOSE_H
#define CUDATIDY_RUNTIME_AGENT_INTERPOSE_H

#include "Agent/Process.h"

#define CUDA_TIDY_EXPORT extern "C" [[gnu::visibility("default")]]

/// The return address of the function that uses it.
#define CALLER cudatidy::rt::addressOf(__builtin_return_address(0))

namespace cudatidy::rt {

/// Whether the program itself makes a call from this address.
inline bool isUserCall(uint64_t Caller) {
  if (isInternalCall(Caller))
    return false;
  const Scope S;
  return !S.P.isCudaCode(Caller, S.T);
}

/// Emits an event on a host primitive, unless the call is not the program's.
inline void observe(uint64_t Caller, EventKind Kind,
                    const volatile void *Object = nullptr, uint32_t Flags = 0) {
  if (isInternalCall(Caller))
    return;
  if (Scope S; !S.P.isCudaCode(Caller, S.T))
    S.emit({Kind, addressOf(Object), 0, Flags});
}

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_AGENT_INTERPOSE_H
