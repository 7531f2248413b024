//===- Pthreads.cpp - Interposers for the C library -----------------------===//
//
// std::thread, the standard mutexes, condition variables and call_once are made
// of these. Futures, latches, barriers and semaphores show only their release
// side, as pthread_once or as a futex wake.
//
//===----------------------------------------------------------------------===//

#include "Agent/Interpose.h"
#include <cstdarg>
#include <dlfcn.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace cudatidy::rt;
using enum EventKind;

[[gnu::cold]] static void *findNext(const char *Name) {
  void *Function = nullptr;
  // Without a version, old loaders return the obsolete condition variables.
  if (std::string_view(Name).starts_with("pthread_cond_"))
    Function = dlvsym(RTLD_NEXT, Name, "GLIBC_2.3.2");
  if (!Function)
    Function = dlsym(RTLD_NEXT, Name);
  return Function;
}

#pragma GCC diagnostic ignored "-Wignored-attributes"

/// The definition that this library hides.
#define NEXT(Name)                                                             \
  ([] {                                                                        \
    constinit static std::atomic<void *> Cache = nullptr;                      \
    if (!Cache.load(std::memory_order_relaxed))                                \
      Cache = findNext(#Name);                                                 \
    return reinterpret_cast<decltype(&(Name))>(                                \
        Cache.load(std::memory_order_relaxed));                                \
  }())

/// Emits an event once a call has succeeded. The object is named X.
#define AFTER(Name, Parameters, Arguments, Kind, Flags)                        \
  CUDA_TIDY_EXPORT int Name Parameters {                                       \
    const int Status = NEXT(Name) Arguments;                                   \
    if (Status == 0 || Status == EOWNERDEAD)                                   \
      observe(CALLER, Kind, X, Flags);                                         \
    return Status;                                                             \
  }

#define BEFORE(Name, Type, Kind)                                               \
  CUDA_TIDY_EXPORT int Name(Type *X) {                                         \
    observe(CALLER, Kind, X);                                                  \
    return NEXT(Name)(X);                                                      \
  }

/// The plain, trying, timed and clocked ways to take something.
#define TAKE(Prefix, Verb, Type, Kind, Flags)                                  \
  AFTER(Prefix##Verb, (Type * X), (X), Kind, Flags)                            \
  AFTER(Prefix##try##Verb, (Type * X), (X), Kind, Flags)                       \
  AFTER(Prefix##timed##Verb, (Type * X, const timespec *Until), (X, Until),    \
        Kind, Flags)                                                           \
  AFTER(Prefix##clock##Verb, (Type * X, clockid_t Id, const timespec *Until),  \
        (X, Id, Until), Kind, Flags)

#define WAIT(Name, Parameters, Arguments)                                      \
  CUDA_TIDY_EXPORT int Name Parameters {                                       \
    observe(CALLER, Unlock, Mutex);                                            \
    const int Status = NEXT(Name) Arguments;                                   \
    observe(CALLER, Lock, Mutex);                                              \
    return Status;                                                             \
  }

#define JOIN(Name, Parameters, Arguments)                                      \
  CUDA_TIDY_EXPORT int Name Parameters {                                       \
    const int Status = NEXT(Name) Arguments;                                   \
    if (Status == 0)                                                           \
      observe(CALLER, Acquire, pointerTo<void>(Id));                           \
    return Status;                                                             \
  }

// clang-format off
TAKE(pthread_mutex_, lock, pthread_mutex_t, Lock, 0)
TAKE(pthread_rwlock_, wrlock, pthread_rwlock_t, Lock, 0)
TAKE(pthread_rwlock_, rdlock, pthread_rwlock_t, Lock, Flag::Shared)
TAKE(sem_, wait, sem_t, Acquire, 0)
AFTER(pthread_spin_lock, (pthread_spinlock_t *X), (X), Lock, 0)
AFTER(pthread_spin_trylock, (pthread_spinlock_t *X), (X), Lock, 0)
BEFORE(pthread_mutex_unlock, pthread_mutex_t, Unlock)
BEFORE(pthread_rwlock_unlock, pthread_rwlock_t, Unlock)
BEFORE(pthread_spin_unlock, pthread_spinlock_t, Unlock)
BEFORE(pthread_mutex_destroy, pthread_mutex_t, Forget)
BEFORE(pthread_cond_signal, pthread_cond_t, Notify)
BEFORE(pthread_cond_broadcast, pthread_cond_t, Notify)
BEFORE(sem_post, sem_t, Release)
WAIT(pthread_cond_wait, (pthread_cond_t *X, pthread_mutex_t *Mutex), (X, Mutex))
WAIT(pthread_cond_timedwait,
     (pthread_cond_t *X, pthread_mutex_t *Mutex, const timespec *Until),
     (X, Mutex, Until))
WAIT(pthread_cond_clockwait,
     (pthread_cond_t *X, pthread_mutex_t *Mutex, clockid_t Id,
      const timespec *Until),
     (X, Mutex, Id, Until))
JOIN(pthread_join, (pthread_t Id, void **Result), (Id, Result))
JOIN(pthread_tryjoin_np, (pthread_t Id, void **Result), (Id, Result))
JOIN(pthread_timedjoin_np, (pthread_t Id, void **Result, const timespec *Until),
     (Id, Result, Until))
// clang-format on

CUDA_TIDY_EXPORT int pthread_barrier_wait(pthread_barrier_t *Barrier) {
  observe(CALLER, Release, Barrier);
  const int Status = NEXT(pthread_barrier_wait)(Barrier);
  observe(CALLER, Acquire, Barrier);
  return Status;
}

namespace {
struct Start {
  void *(*Routine)(void *);
  void *Argument;
  SiteId Site;
};
} // namespace

static void *startThread(void *Data) {
  const Start Copy = *static_cast<Start *>(Data);
  {
    Scope S;
    S.emit({.Kind = ThreadStart, .Site = Copy.Site});
    S.emit({Acquire, addressOf(Data)});
    S.emit({Forget, addressOf(Data)});
    // An earlier thread may have had the same id.
    S.emit({Forget, pthread_self()});
    delete static_cast<Start *>(Data);
  }
  return Copy.Routine(Copy.Argument);
}

CUDA_TIDY_EXPORT int pthread_create(pthread_t *Id,
                                    const pthread_attr_t *Attributes,
                                    void *(*Routine)(void *), void *Argument) {
  const auto Create = NEXT(pthread_create);
  if (!isUserCall(CALLER))
    return Create(Id, Attributes, Routine, Argument);
  Start *Data = nullptr;
  {
    Scope S;
    Data = new Start{Routine, Argument, S.site()};
    S.emit({Release, addressOf(Data)});
  }
  const int Status = Create(Id, Attributes, startThread, Data);
  if (Status != 0)
    delete Data;
  return Status;
}

static thread_local void (*OnceRoutine)() = nullptr;

CUDA_TIDY_EXPORT int pthread_once(pthread_once_t *Flag, void (*Routine)()) {
  const auto Once = NEXT(pthread_once);
  if (!isUserCall(CALLER))
    return Once(Flag, Routine);
  // A promise is fulfilled in here, and a ready future is read without a call.
  OnceRoutine = Routine;
  return Once(Flag, [] {
    OnceRoutine();
    Scope().emit({Publish});
  });
}

CUDA_TIDY_EXPORT long syscall(long Number, ...) {
  std::array<long, 6> Words;
  va_list List;
  va_start(List, Number);
  for (long &Word : Words)
    Word = va_arg(List, long);
  va_end(List);
  if (const int Command = static_cast<int>(Words[1]) & FUTEX_CMD_MASK;
      Number == SYS_futex &&
      (Command == FUTEX_WAKE || Command == FUTEX_WAKE_BITSET))
    observe(CALLER, Publish);
  return NEXT(syscall)(Number, Words[0], Words[1], Words[2], Words[3], Words[4],
                       Words[5]);
}

/// Whether the caller of a sleep, or its caller, repeats it.
static bool isInLoop(Scope &S, SiteId Site, uint64_t Caller, bool Resumes) {
  const std::vector<uint64_t> Stack = S.P.Sites.addresses(Site);
  auto Frame = std::ranges::find(Stack, Caller);
  if (Frame == Stack.end() || Site == S.T.LastSleep)
    return true;
  unsigned Loops = 0;
  for (int I = 0; I != 2 && Frame != Stack.end(); ++I, ++Frame) {
    std::array<char, 64> Code;
    Loops += countLoopsAround({Code.data(), readMemory(*Frame, Code)});
  }
  return Loops > (Resumes ? 1 : 0);
}

/// Runs a sleep. Resumes tells that a loop starts it again after a signal, as
/// in std::this_thread::sleep_for.
template <class Call>
static auto observeSleep(uint64_t Caller, double Seconds, bool Resumes,
                         Call RealSleep) {
  constexpr double ShortestStagger = 0.01;
  if (Seconds < ShortestStagger || !isUserCall(Caller))
    return RealSleep();
  const uint64_t Began = Scope().P.Core.now();
  const auto Status = RealSleep();
  Scope S;
  const SiteId Site = S.site();
  S.emit({.Kind = Sleep,
          .Began = isInLoop(S, Site, Caller, Resumes) ? UINT64_MAX : Began});
  S.T.LastSleep = Site;
  return Status;
}

CUDA_TIDY_EXPORT int nanosleep(const timespec *Time, timespec *Left) {
  const double Seconds = Time ? static_cast<double>(Time->tv_sec) +
                                    static_cast<double>(Time->tv_nsec) * 1e-9
                              : 0;
  return observeSleep(CALLER, Seconds, Time == Left,
                      [&] { return NEXT(nanosleep)(Time, Left); });
}

CUDA_TIDY_EXPORT int usleep(useconds_t Microseconds) {
  return observeSleep(CALLER, Microseconds * 1e-6, false,
                      [&] { return NEXT(usleep)(Microseconds); });
}

CUDA_TIDY_EXPORT unsigned sleep(unsigned Seconds) {
  return observeSleep(CALLER, Seconds, false,
                      [&] { return NEXT(sleep)(Seconds); });
}
