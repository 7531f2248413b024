//===- Sleeps.cpp - Interposers for sleeps --------------------------------===//

#include "Agent/Interpose.h"
#include <unistd.h>

using namespace cudatidy::rt;
using enum EventKind;

HIDE(nanosleep)
HIDE(usleep)
HIDE(sleep)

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
