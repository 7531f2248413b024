//===- Interpose.h - What the interposers share -----------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_AGENT_INTERPOSE_H
#define CUDATIDY_RUNTIME_AGENT_INTERPOSE_H

#include "Agent/Process.h"
#include <dlfcn.h>

#define CUDA_TIDY_EXPORT extern "C" [[gnu::visibility("default")]]

/// The return address of the function that uses it.
#define CALLER cudatidy::rt::addressOf(__builtin_return_address(0))

/// Declares the Hidden of a function, for NEXT.
#define HIDE(Name)                                                             \
  constinit static cudatidy::rt::Hidden Hidden_##Name{#Name};                  \
  [[gnu::constructor]] static void find_##Name() { Hidden_##Name.get(); }

/// The definition that this library hides.
#define NEXT(Name) reinterpret_cast<decltype(&(Name))>(Hidden_##Name.get())

#pragma GCC diagnostic ignored "-Wignored-attributes"

namespace cudatidy::rt {

/// Whether a call from this address is the program's own, and neither CUDA's
/// nor the checker's. The driver takes dozens of locks in each call, so this is
/// hot.
inline bool isUserCall(uint64_t Caller) {
  if (const uint64_t Size = DriverSize; Caller - DriverBegin < Size)
    return false;
  for (const auto &Entry : knownCallersAt(Caller))
    if (const uint64_t Known = Entry.load(std::memory_order_relaxed);
        Known / 2 == Caller)
      return Known % 2 != 0 && !Scope::active();
  return classifyCaller(Caller);
}

void observeSlowly(EventKind Kind, uint64_t Object, uint32_t Flags);

/// Emits an event on a host primitive.
[[gnu::always_inline]] inline void
observeUserCall(EventKind Kind, const volatile void *Object, uint32_t Flags) {
  if (Thread *T = FastThread;
      T &&
      (Kind == EventKind::Lock
           ? T->lockAgain(addressOf(Object), Flags != 0)
           : Kind == EventKind::Unlock && T->unlockAgain(addressOf(Object))))
    return;
  observeSlowly(Kind, addressOf(Object), Flags);
}

/// The same, unless the call is not the program's.
[[gnu::always_inline]] inline void
observe(uint64_t Caller, EventKind Kind, const volatile void *Object = nullptr,
        uint32_t Flags = 0) {
  if (isUserCall(Caller))
    observeUserCall(Kind, Object, Flags);
}

/// A function of the C library that this library hides. All are looked up as
/// the library loads, since a later dlsym would clear the program's dlerror().
struct Hidden {
  const char *Name;
  std::atomic<void *> Function = nullptr;

  void *get() {
    void *Known = Function.load(std::memory_order_relaxed);
    return Known ? Known : find();
  }
  [[gnu::cold]] void *find();
};

/// Sets a function pointer by dlsym, and returns whether it was found.
template <class Pointer>
bool findFunction(void *Library, const char *Name, Pointer &Function) {
  Function = reinterpret_cast<Pointer>(dlsym(Library, Name));
  return Function != nullptr;
}

/// Finds a function as the binary at Origin would without this library, even if
/// that was loaded with RTLD_LOCAL. Null if it has no such dependency.
void *findFromBinary(uint64_t Origin, const char *Name);

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_AGENT_INTERPOSE_H
