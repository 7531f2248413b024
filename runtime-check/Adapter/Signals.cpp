//===- Signals.cpp - Copies that the host may poll for --------------------===//
//
// A host can wait for a stream with no call: it queues a small copy to
// page-locked memory, and spins until the bytes are there. Its loads leave no
// trace, and it may clear the flag again. So the checker records an event of
// its own just before the copy, and asks for it whenever more work is queued.
// Until the device has reached that event, no host can have seen the copy.
//
//===----------------------------------------------------------------------===//

#include "Adapter/Driver.h"
#include "Adapter/Translate.h"
#include <chrono>

namespace cudatidy::rt {
namespace {

struct Signal {
  /// The core's event, which also covers the copy.
  uint64_t Marker = 0;
  CUevent Event = nullptr;
  uint64_t Context = 0;
  uint64_t Stream = 0;
  uint64_t Target = 0;
  /// Event comes after the copy, so the bytes may be there a little earlier.
  bool Lags = false;
};

struct Signals {
  static Signals &get() {
    static Signals &Instance = *new Signals;
    return Instance;
  }

  /// It is never held over a call to the driver, which has locks of its own.
  std::mutex Guard;
  /// The oldest comes first.
  std::vector<Signal> Pending;
  /// Unused events, by context.
  std::unordered_map<uint64_t, std::vector<CUevent>> Spare;
};

} // namespace

/// The bytes of a copy arrive in no certain order, so a large one is no flag.
constexpr uint64_t MaxSignalBytes = 1024;
constexpr size_t MaxSignals = 64;
constexpr std::chrono::microseconds MaxLag(50);
constinit static std::atomic<bool> HasSignals = false;
/// The one that the thread's current call got at its entry, if Marker is set.
constinit static thread_local Signal Begun;

bool mayBePolled(Call &C, const Touch &Use) {
  return Use.How == Mode::Write && Use.Size != 0 &&
         Use.Size <= MaxSignalBytes && C.P.Core.isPageLocked(Use.Address);
}

/// Null if CUDA refuses, as for a stream of another context.
static CUevent recordOwnEvent(Call &C, uint64_t Stream) {
  auto &[Guard, Pending, Spare] = Signals::get();
  CUevent Event = nullptr;
  if (const std::scoped_lock Lock(Guard); !Spare[C.Context].empty()) {
    Event = Spare[C.Context].back();
    Spare[C.Context].pop_back();
  }
  if (!Event &&
      DRIVER(cuEventCreate)(&Event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
    return nullptr;
  if (DRIVER(cuEventRecord)(Event, pointerTo<CUstream_st>(Stream)) ==
      CUDA_SUCCESS)
    return Event;
  DRIVER(cuEventDestroy)(Event);
  return nullptr;
}

static bool isPending(uint64_t Marker) {
  auto &[Guard, Pending, Spare] = Signals::get();
  const std::scoped_lock Lock(Guard);
  return std::ranges::count(Pending, Marker, &Signal::Marker) != 0;
}

/// Returns whether it was still pending.
static bool retire(uint64_t Marker) {
  auto &[Guard, Pending, Spare] = Signals::get();
  const std::scoped_lock Lock(Guard);
  const auto It = std::ranges::find(Pending, Marker, &Signal::Marker);
  if (It == Pending.end())
    return false;
  Spare[It->Context].push_back(It->Event);
  Pending.erase(It);
  HasSignals = !Pending.empty();
  return true;
}

static void reach(Call &C, const Signal &S) {
  C.emit({EventKind::ReachEvent, S.Marker, S.Target});
}

static Signal watch(Call &C, uint64_t Stream, uint64_t Target, bool Lags) {
  constinit static std::atomic<uint64_t> LastMarker = uint64_t{3} << 60;
  const Signal New{
      ++LastMarker, recordOwnEvent(C, Stream), C.Context, Stream, Target, Lags};
  C.emit(C.eventOn(Stream, EventKind::RecordEvent, New.Marker));
  if (!New.Event) {
    reach(C, New);
    return New;
  }
  auto &[Guard, Pending, Spare] = Signals::get();
  std::unique_lock Lock(Guard);
  Pending.push_back(New);
  HasSignals = true;
  const uint64_t Evicted =
      Pending.size() > MaxSignals ? Pending.front().Marker : 0;
  Lock.unlock();
  if (Evicted != 0 && retire(Evicted))
    C.emit({EventKind::DestroyEvent, Evicted});
  return New;
}

void beforeWriting(Call &C, const Touch &Target) {
  Begun = {};
  if (!mayBePolled(C, Target) || C.isCapturing(C.stream()))
    return;
  // No poll for this copy can excuse a change that has already happened.
  checkUploads(C);
  Begun = watch(C, C.stream(), Target.Address, /*Lags=*/false);
}

void watchSignal(Call &C, uint64_t Stream, uint64_t Target) {
  const Signal Own = std::exchange(Begun, {});
  if (Own.Target != Target) {
    watch(C, Stream, Target, /*Lags=*/true);
    return;
  }
  C.emit(C.eventOn(Stream, EventKind::RecordEvent, Own.Marker));
  if (!isPending(Own.Marker))
    reach(C, Own);
}

bool hasSignals() { return HasSignals.load(std::memory_order_relaxed); }

static bool hasArrived(const Signal &S) {
  const auto Deadline = std::chrono::steady_clock::now() + MaxLag;
  while (DRIVER(cuEventQuery)(S.Event) == CUDA_ERROR_NOT_READY)
    if (!S.Lags || std::chrono::steady_clock::now() > Deadline)
      return false;
  return true;
}

void checkSignals(Call &C) {
  auto &[Guard, Pending, Spare] = Signals::get();
  std::unique_lock Lock(Guard);
  const std::vector<Signal> All = Pending;
  // Only the first call waits, or a long graph would slow all other streams.
  for (Signal &S : Pending)
    S.Lags = false;
  Lock.unlock();

  // In any other mode, a query would end the captures that are in progress.
  CUstreamCaptureMode Capture = CU_STREAM_CAPTURE_MODE_RELAXED;
  DRIVER(cuThreadExchangeStreamCaptureMode)(&Capture);
  std::vector<std::pair<uint64_t, uint64_t>> Busy;
  for (const Signal &S : All) {
    if (std::ranges::count(Busy, std::pair(S.Context, S.Stream)) != 0)
      continue;
    if (hasArrived(S)) {
      // Another thread that no longer finds it must find its effect.
      reach(C, S);
      retire(S.Marker);
    } else if (S.Stream != api::PerThreadStream && isPending(S.Marker)) {
      // The event of one that another thread has retired may be a later one's.
      Busy.emplace_back(S.Context, S.Stream);
    }
  }
  DRIVER(cuThreadExchangeStreamCaptureMode)(&Capture);
}

void forgetSignals(uint64_t Context) {
  auto &[Guard, Pending, Spare] = Signals::get();
  const std::scoped_lock Lock(Guard);
  std::erase_if(Pending, [&](const Signal &S) { return S.Context == Context; });
  Spare.erase(Context);
  HasSignals = !Pending.empty();
}

} // namespace cudatidy::rt
