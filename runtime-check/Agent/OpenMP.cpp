//===- OpenMP.cpp - Interposers for GCC's OpenMP library ------------------===//
//
// libgomp synchronises with atomics and inline system calls, so its entry
// points are the only place to see it.
//
//===----------------------------------------------------------------------===//

#include "Agent/Interpose.h"
#include <dlfcn.h>

using namespace cudatidy::rt;
using enum EventKind;

namespace {

struct Team {
  void (*Body)(void *);
  void *Data;
  // Only their addresses matter.
  char Fork;
  char Barrier;
  char Join;
};

/// Finds the definition that a binary would have used without this library.
/// Python loads extensions privately, each perhaps with its own libgomp.
class Next {
public:
  constexpr explicit Next(const char *Name) : Name(Name) {}

  template <class Result, class... Parameters>
  Result call(uint64_t Origin, Parameters... Arguments) {
    return reinterpret_cast<Result (*)(Parameters...)>(find(Origin))(
        Arguments...);
  }

private:
  void *find(uint64_t Origin);

  const char *Name;
  uint64_t CachedOrigin = 0;
  void *Cached = nullptr;
};

} // namespace

constinit static thread_local Team *CurrentTeam = nullptr;
constinit static thread_local uint64_t LastOrigin = 0;

void *Next::find(uint64_t Origin) {
  constexpr uint64_t Everyone = 1;
  if (CachedOrigin == Everyone || CachedOrigin == Origin)
    return Cached;
  const Scope S;
  CachedOrigin = Everyone;
  if ((Cached = dlsym(RTLD_NEXT, Name)))
    return Cached;
  CachedOrigin = Origin;
  // After a tail call, the return address is not in the binary that made it.
  for (const uint64_t Binary :
       {Origin, CurrentTeam ? reinterpret_cast<uint64_t>(CurrentTeam->Body) : 0,
        LastOrigin})
    if ((Cached = findFromBinary(Binary, Name))) {
      LastOrigin = Binary;
      return Cached;
    }
  if (void *Library = dlopen("libgomp.so.1", RTLD_LAZY))
    return Cached = dlsym(Library, Name);
  printError(std::string("cannot find the OpenMP library's ") + Name);
  std::abort();
}

static void emit(EventKind Kind, const void *Object) {
  Scope().emit({Kind, addressOf(Object)});
}

static void runMember(void *Data) {
  Team *Outer = std::exchange(CurrentTeam, static_cast<Team *>(Data));
  emit(Acquire, &CurrentTeam->Fork);
  CurrentTeam->Body(CurrentTeam->Data);
  emit(Release, &CurrentTeam->Join);
  CurrentTeam = Outer;
}

/// The arguments after the first two are integers, which pass through.
template <class... Integers>
static void runTeam(Next &Real, void (*Body)(void *), void *Data,
                    Integers... Rest) {
  Team T{Body, Data};
  emit(Release, &T.Fork);
  Real.call<void>(reinterpret_cast<uint64_t>(Body), runMember, &T, Rest...);
  emit(Acquire, &T.Join);
  for (const char *Object : {&T.Fork, &T.Barrier, &T.Join})
    emit(Forget, Object);
}

static void meetTeam(EventKind Kind) {
  if (CurrentTeam)
    emit(Kind, &CurrentTeam->Barrier);
}

#define REAL(Name) constinit static thread_local Next Real(#Name)

#define PARALLEL(Name, Parameters, ...)                                        \
  CUDA_TIDY_EXPORT void Name Parameters {                                      \
    REAL(Name);                                                                \
    runTeam(Real, Body, Data, Threads, __VA_ARGS__);                           \
  }
#define CHUNKED_LOOP(Schedule)                                                 \
  PARALLEL(GOMP_parallel_loop_##Schedule,                                      \
           (void (*Body)(void *), void *Data, unsigned Threads, long Start,    \
            long End, long Step, long Chunk, unsigned Flags),                  \
           Start, End, Step, Chunk, Flags)
#define RUNTIME_LOOP(Schedule)                                                 \
  PARALLEL(GOMP_parallel_loop_##Schedule,                                      \
           (void (*Body)(void *), void *Data, unsigned Threads, long Start,    \
            long End, long Step, unsigned Flags),                              \
           Start, End, Step, Flags)
/// A function that waits for the team, or for its turn in an ordered loop.
#define MEETING(Name)                                                          \
  CUDA_TIDY_EXPORT void Name() {                                               \
    REAL(Name);                                                                \
    meetTeam(Release);                                                         \
    Real.call<void>(CALLER);                                                   \
    meetTeam(Acquire);                                                         \
  }
/// The same, in a region that may be cancelled.
#define CANCELLABLE(Name)                                                      \
  CUDA_TIDY_EXPORT bool Name() {                                               \
    REAL(Name);                                                                \
    meetTeam(Release);                                                         \
    const bool Cancelled = Real.call<bool>(CALLER);                            \
    meetTeam(Acquire);                                                         \
    return Cancelled;                                                          \
  }
#define LOCK(Take, Give)                                                       \
  CUDA_TIDY_EXPORT void Take(void *Object) {                                   \
    REAL(Take);                                                                \
    Real.call<void>(CALLER, Object);                                           \
    emit(Lock, Object);                                                        \
  }                                                                            \
  CUDA_TIDY_EXPORT void Give(void *Object) {                                   \
    REAL(Give);                                                                \
    emit(Unlock, Object);                                                      \
    Real.call<void>(CALLER, Object);                                           \
  }
#define TRY_LOCK(Name)                                                         \
  CUDA_TIDY_EXPORT int Name(void *Object) {                                    \
    REAL(Name);                                                                \
    const int Taken = Real.call<int>(CALLER, Object);                          \
    if (Taken != 0)                                                            \
      emit(Lock, Object);                                                      \
    return Taken;                                                              \
  }

// clang-format off
PARALLEL(GOMP_parallel,
         (void (*Body)(void *), void *Data, unsigned Threads, unsigned Flags),
         Flags)
PARALLEL(GOMP_parallel_sections,
         (void (*Body)(void *), void *Data, unsigned Threads, unsigned Count,
          unsigned Flags),
         Count, Flags)
CHUNKED_LOOP(dynamic)
CHUNKED_LOOP(guided)
CHUNKED_LOOP(nonmonotonic_dynamic)
CHUNKED_LOOP(nonmonotonic_guided)
RUNTIME_LOOP(runtime)
RUNTIME_LOOP(nonmonotonic_runtime)
RUNTIME_LOOP(maybe_nonmonotonic_runtime)
MEETING(GOMP_barrier)
MEETING(GOMP_loop_end)
MEETING(GOMP_sections_end)
MEETING(GOMP_ordered_start)
MEETING(GOMP_ordered_end)
CANCELLABLE(GOMP_barrier_cancel)
CANCELLABLE(GOMP_loop_end_cancel)
CANCELLABLE(GOMP_sections_end_cancel)
LOCK(GOMP_critical_name_start, GOMP_critical_name_end)
LOCK(omp_set_lock, omp_unset_lock)
LOCK(omp_set_nest_lock, omp_unset_nest_lock)
TRY_LOCK(omp_test_lock)
TRY_LOCK(omp_test_nest_lock)
// clang-format on

static const char UnnamedCritical = 0;

CUDA_TIDY_EXPORT void GOMP_critical_start() {
  REAL(GOMP_critical_start);
  Real.call<void>(CALLER);
  emit(Lock, &UnnamedCritical);
}

CUDA_TIDY_EXPORT void GOMP_critical_end() {
  REAL(GOMP_critical_end);
  emit(Unlock, &UnnamedCritical);
  Real.call<void>(CALLER);
}
