//===- Recorder.cpp - Measures what launches touch ------------------------===//

#include "Adapter/Recorder.h"
#include "Adapter/Driver.h"

namespace cudatidy::rt {

using Plan = Planner::Plan;

namespace {

/// The launch call that a thread is in.
struct LaunchCall {
  std::vector<Planned> Plans;
  /// Where attach() looks first, as a graph's nodes come roughly in order.
  size_t Next = 0;
  bool Begun = false;
  bool Ended = false;
};

} // namespace

/// Exit handlers may launch after the thread's thread_local objects are gone,
/// so this lives with the thread's other state.
static LaunchCall &callOf(ThreadState &T) {
  if (!T.Launch)
    T.Launch = std::make_shared<LaunchCall>();
  return *static_cast<LaunchCall *>(T.Launch.get());
}

/// What the patches get of a ticket. It is never zero.
static uint32_t shorten(uint64_t Ticket) {
  return Ticket % ((1U << log::TicketBits) - 1) + 1;
}

void Recorder::start(const sanitizer::Library &Api, Measuring Which) {
  Instance = new Recorder(Api, Which);
  Process::get().Settle = [](Scope &S) { get()->settle(S); };
}

/// Changing a module's patches waits for the device, which would never end if
/// work there waits for this thread.
bool Recorder::mayWaitForDevice(Scope &S) {
  return Call::Captures <= 0 && (!MayBlock || S.P.Core.isIdle());
}

bool Recorder::patch(Scope &S, PatchedModule &M) {
  M.Unmeasured = 0;
  if (!M.IsPatched && !M.Frozen && mayWaitForDevice(S))
    Modules.set(S, M, /*On=*/true);
  return M.IsPatched;
}

/// Patches slow a kernel down even when they record nothing.
void Recorder::countUnmeasured(Scope &S, PatchedModule &M, uint64_t Threads,
                               bool Concurrent) {
  constexpr uint64_t ThreadsLikeOneLaunch = 1024;
  if (M.IsPatched &&
      (M.Unmeasured += Threads + ThreadsLikeOneLaunch) > M.Patience &&
      mayWaitForDevice(S) && (!Concurrent || S.P.Core.isIdle()))
    Modules.set(S, M, /*On=*/false);
}

void Recorder::prepareForGraph(Call &C, const Kernel &K) {
  if (K.Patches && !patch(C, *K.Patches))
    K.Patches->Frozen = true;
}

void Recorder::plan(Call &C, std::shared_ptr<Kernel> K, CUgraphNode Node,
                    uint64_t Key, uint64_t Threads, uint64_t Stream) {
  LaunchCall &Current = callOf(C.T);
  if (std::exchange(Current.Ended, false))
    Current.Plans.clear();
  Key = (Key * 31 + Stream) * 31 + addressOf(&C.T);
  Planned &P = Current.Plans.emplace_back(Planned{std::move(K), Node, Key});
  PatchedModule *M = P.Code->Patches.get();
  if (!M)
    return;
  const bool Concurrent = C.P.Core.isConcurrent();
  Plan Choice = Plan::Measure;
  if (Which == Measuring::Auto) {
    const std::scoped_lock Lock(P.Code->Guard);
    Choice = P.Code->Launches.plan({Key, Threads, Concurrent});
    if (Choice == Plan::Repeat)
      P.Known = P.Code->Launches.known(Key);
  }
  if (Choice != Plan::Measure) {
    countUnmeasured(C, *M, Threads, Concurrent);
  } else if (!patch(C, *M)) {
    const std::scoped_lock Lock(P.Code->Guard);
    P.Code->Launches.learn(Key, {}, /*Whole=*/false);
    Choice = Plan::Skip;
  }
  P.Flags = Choice == Plan::Skip ? Flag::Skipped : Flag::Measured;
  if (Choice == Plan::Skip || Choice == Plan::Repeat)
    return;

  // CUDA has started by now, so this runs before its own exit handlers.
  std::call_once(ExitHandler, [] { std::atexit([] { Scope().settle(); }); });
  const std::scoped_lock Lock(Guard);
  P.Ticket = ++LastTicket;
  const bool Records = Choice == Plan::Measure && M->Log->Records;
  Tickets[P.Ticket] = {P.Code, Key, Records};
  if (!Records)
    return;
  Logs.insert(M->Log);
  M->Log->Records->expect(shorten(P.Ticket));
  P.Data = addressOf(M->Log->State) >> 8 << log::TicketBits | shorten(P.Ticket);
}

void Recorder::beginLaunch(Call &C) {
  Modules.beginLaunch();
  LaunchCall &Current = callOf(C.T);
  Current.Begun = true;
  Current.Next = 0;
}

void Recorder::attach(const sanitizer::LaunchData &Launch, CUgraphNode Node) {
  const Scope S;
  LaunchCall &Current = callOf(S.T);
  Planned *Match = nullptr;
  for (size_t I = 0; Current.Begun && !Match && I != Current.Plans.size(); ++I)
    if (Planned &P = Current.Plans[Current.Next++ % Current.Plans.size()];
        P.Node == Node && P.Code->Patches &&
        P.Code->Patches->Handle == Launch.Module)
      Match = &P;
  const std::shared_ptr<PatchedModule> Other =
      Match ? nullptr : Modules.find(Launch.Module);
  const PatchedModule *M = Match ? Match->Code->Patches.get() : Other.get();
  // A graph's node would keep the data of its last launch.
  if (M && M->IsPatched &&
      Api.SetLaunchCallbackData(
          Launch.LaunchHandle, Launch.Function, Launch.StreamHandle,
          pointerTo<void>(Match ? Match->Data : 0)) == 0 &&
      Match)
    Match->Data = 0;
}

std::span<const Planned> Recorder::endLaunch(Call &C) {
  LaunchCall &Current = callOf(C.T);
  if (!std::exchange(Current.Begun, false))
    return {};
  Modules.endLaunch();
  if (std::exchange(Current.Ended, true))
    Current.Plans.clear();
  for (Planned &P : Current.Plans) {
    if (P.Code->Polls)
      noteBlockingWork();
    if (P.Ticket != 0 && (C.failed() || P.Data != 0)) {
      take(C, std::exchange(P.Ticket, 0), /*Finished=*/false);
      // Another thread may have taken the patches out since it was planned.
      P.Flags = P.Code->Patches->IsPatched ? 0U : Flag::Skipped;
    }
    if (P.Flags == 0 && !C.failed() && !ToldOfEstimates.exchange(true))
      C.P.Out.notice(
          "some launches cannot be measured, the first of them of " +
          describeKernel(P.Code->Name) +
          ", so what they touch is estimated from their machine code");
  }
  return Current.Plans;
}

std::vector<Touch> Recorder::take(Scope &S, uint64_t Ticket, bool Finished) {
  std::unique_lock Lock(Guard);
  const auto Entry = Tickets.extract(Ticket);
  if (!Entry)
    return {};
  const auto &[Code, Key, Records] = Entry.mapped();
  Measurement Result;
  if (std::optional<Ring> &Log = Code->Patches->Log->Records; Records && Log) {
    Log->drain();
    Result = Log->take(shorten(Ticket));
    if (Log->overran())
      S.P.Out.notice("kernels recorded their accesses faster than they were "
                     "read, so some accesses were not checked");
  }
  Lock.unlock();

  const std::scoped_lock PlannerLock(Code->Guard);
  if (Records) {
    Code->Launches.learn(Key, Result, Finished);
    return std::move(Result.Touches);
  }
  const Planner::Footprint Known = Code->Launches.known(Key);
  return Known ? *Known : std::vector<Touch>();
}

/// The caller holds Emitting.
void Recorder::emitDue(Scope &S, bool Force) {
  while (const std::optional<Backlog::Due> Launch = S.P.Core.due(Force)) {
    const std::vector<Touch> Touches =
        take(S, Launch->Ticket, Launch->Finished);
    S.emit({.Kind = EventKind::Measure,
            .Object = Launch->Ticket,
            .Touches = Touches});
  }
}

void Recorder::collect(Scope &S) {
  if (MayBlock.load(std::memory_order_relaxed) && S.P.Core.isIdle())
    MayBlock = false;
  if (S.P.Core.missedConcurrentLaunch() && !ToldOfMissed.exchange(true))
    S.P.Out.notice("some launches that were left unmeasured to save time ran "
                   "beside other work; --measure=all checks their buffers too");
  if (!S.P.Core.awaitsMeasurement())
    return;
  const std::unique_lock Turn(Emitting, std::try_to_lock);
  if (!Turn)
    return;
  {
    const std::scoped_lock Lock(Guard);
    for (const std::shared_ptr<ContextLog> &Log : Logs)
      Log->Records->drain();
  }
  emitDue(S, /*Force=*/false);
}

/// A kernel that never ends must not keep the program from exiting.
static void awaitBriefly(CUcontext Context) {
  // The headers of CUDA 12.4 lack this function.
  static const auto RecordEvent =
      findInDriver(static_cast<CUresult (*)(CUcontext, CUevent)>(nullptr),
                   "cuCtxRecordEvent");
  if (DRIVER(cuCtxPushCurrent)(Context) != CUDA_SUCCESS)
    return;
  if (CUevent Done = nullptr;
      DRIVER(cuEventCreate)(&Done, CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS) {
    const auto Deadline =
        std::chrono::steady_clock::now() + std::chrono::seconds(2);
    if (RecordEvent(Context, Done) == CUDA_SUCCESS)
      while (DRIVER(cuEventQuery)(Done) == CUDA_ERROR_NOT_READY &&
             std::chrono::steady_clock::now() < Deadline)
        std::this_thread::sleep_for(std::chrono::microseconds(50));
    DRIVER(cuEventDestroy)(Done);
  }
  DRIVER(cuCtxPopCurrent)(&Context);
}

void Recorder::settle(Scope &S) {
  const std::scoped_lock Turn(Emitting);
  emitDue(S, /*Force=*/false);
  if (!S.P.Core.awaitsMeasurement())
    return;
  std::unique_lock Lock(Guard);
  const std::set Contexts = Logs;
  Lock.unlock();
  // An event on a whole context would end a capture there.
  if (Call::Captures <= 0)
    for (const std::shared_ptr<ContextLog> &Log : Contexts)
      awaitBriefly(Log->Context);
  emitDue(S, /*Force=*/true);
}

void Recorder::endContext(Scope &S, uint64_t Context) {
  const std::shared_ptr<ContextLog> Log =
      Modules.endContext(pointerTo<CUctx_st>(Context));
  if (!Log)
    return;
  const std::scoped_lock Turn(Emitting);
  emitDue(S, /*Force=*/true);
  const std::scoped_lock Lock(Guard);
  Logs.erase(Log);
  Log->Records.reset();
}

} // namespace cudatidy::rt
