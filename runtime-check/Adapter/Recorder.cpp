//===- Recorder.cpp - Measures what launches touch ------------------------===//

#include "Adapter/Recorder.h"
#include "Adapter/Translate.h"

namespace cudatidy::rt {

using Plan = Planner::Plan;

/// What the patches get of a ticket. It is never zero.
static uint32_t shorten(uint64_t Ticket) {
  return Ticket % ((1U << log::TicketBits) - 1) + 1;
}

void Recorder::start(const sanitizer::Library &Api, Measuring Which) {
  Instance = new Recorder(Api, Which);
  Process::get().Settle = [](Scope &S) { get()->settle(S); };
}

bool Recorder::patch(Scope &S, PatchedModule &M) {
  M.Unmeasured = 0;
  if (!M.IsPatched && !M.Frozen && Call::Captures <= 0 &&
      S.P.Core.now() >= M.RetryAt)
    Modules.set(S, M, /*On=*/true);
  return M.IsPatched;
}

/// Patches slow a kernel down even when they record nothing.
void Recorder::countUnmeasured(Scope &S, PatchedModule &M, uint64_t Threads) {
  constexpr uint64_t ThreadsLikeOneLaunch = 1024;
  if (M.IsPatched &&
      (M.Unmeasured += Threads + ThreadsLikeOneLaunch) > M.Patience &&
      Call::Captures <= 0)
    Modules.set(S, M, /*On=*/false);
}

void Recorder::prepareForGraph(Call &C, const Kernel &K) {
  if (K.Patches && !patch(C, *K.Patches))
    K.Patches->Frozen = true;
}

Plan Recorder::choose(Call &C, Planned &P, uint64_t Threads, uint64_t Stream) {
  if (Which == Measuring::All)
    return Plan::Measure;
  LaunchState &Current = launchStateOf(C.T);
  LaunchState::Repeat &Last = entryOf(Current.Repeats, P.Key);
  if (Last.Code.get() != P.Code || Last.Key != P.Key) {
    const std::scoped_lock Lock(P.Code->Guard);
    if (const Plan Choice = P.Code->Launches.plan(
            {P.Key, Threads, C.P.Core.isConcurrent(), Stream});
        Choice != Plan::Repeat)
      return Choice;
    Last = {P.Code->shared_from_this(), P.Key, P.Code->Launches.known(P.Key)};
  }
  P.Flags = Last.Known->flags();
  P.Repeats = true;
  P.InferredBegin = Current.Inferred.size();
  for (const Touch &One : Last.Known->Touches)
    Current.Inferred.push_back(One);
  P.InferredEnd = Current.Inferred.size();
  return Plan::Repeat;
}

void Recorder::issueTicket(Planned &P, bool Records) {
  // CUDA has started by now, so this runs before its own exit handlers.
  std::call_once(ExitHandler, [] { std::atexit([] { Scope().settle(); }); });
  const std::shared_ptr<ContextLog> &Log = P.Code->Patches->Log;
  const std::scoped_lock Lock(Guard);
  P.Ticket = ++LastTicket;
  Tickets[P.Ticket] = {P.Code->shared_from_this(), P.Key, Records};
  if (!Records || !Log->Records)
    return;
  Logs.insert(Log);
  Log->Records->expect(shorten(P.Ticket));
  P.Data = addressOf(Log->State) >> 8 << log::TicketBits | shorten(P.Ticket);
}

void Recorder::plan(Call &C, Kernel &K, CUgraphNode Node, uint64_t Key,
                    uint64_t Threads, uint64_t Stream) {
  LaunchState &Current = launchStateOf(C.T);
  Current.forgetEndedCall();
  if (Stream == api::PerThreadStream)
    Stream = addressOf(&C.T);
  Planned &P = Current.Plans.emplace_back(Planned{&K, Node, mix(Key, Stream)});
  if (!K.Patches)
    return;
  Plan Choice = choose(C, P, Threads, Stream);
  if (Choice != Plan::Measure) {
    countUnmeasured(C, *K.Patches, Threads);
  } else if (!patch(C, *K.Patches)) {
    const std::scoped_lock Lock(K.Guard);
    K.Launches.learn(P.Key, {}, /*Whole=*/false);
    Choice = Plan::Skip;
  }
  P.Flags |= Choice == Plan::Skip ? Flag::Skipped : Flag::Measured;
  if (Choice == Plan::Measure || Choice == Plan::Follow)
    issueTicket(P, /*Records=*/Choice == Plan::Measure);
}

void Recorder::beginLaunch(Call &C, bool IsChain) {
  Modules.beginLaunch();
  LaunchState &Current = launchStateOf(C.T);
  Current.forgetEndedCall(); // A graph may have no kernel to plan.
  Current.Begun = true;
  Current.Next = 0;
  Current.IsChain = IsChain;
}

static Planned *findPlan(LaunchState &Current,
                         const sanitizer::LaunchData &Launch,
                         CUgraphNode Node) {
  const auto HasModule = [&](const Planned &P) {
    return P.Code->Home == Launch.Module && P.Code->Patches;
  };
  std::vector<Planned> &Plans = Current.Plans;
  for (size_t I = 0; I != Plans.size(); ++I) {
    if (Current.Next == Plans.size())
      Current.Next = 0;
    if (Planned &P = Plans[Current.Next++]; P.Node == Node)
      return HasModule(P) ? &P : nullptr;
  }
  // The driver names other nodes if it has cloned the graph. Then a kernel is
  // known by its name, if that is unique or if all kernels come in one order.
  const auto HasName = [&](const Planned &P) {
    return HasModule(P) && Launch.Name &&
           std::string_view(P.Code->LinkerName) == Launch.Name;
  };
  const auto First = std::ranges::find_if(
      Plans, [&](const Planned &P) { return !P.Attached && HasName(P); });
  if (!Node || First == Plans.end() ||
      (!Current.IsChain && std::ranges::count_if(Plans, HasName) != 1))
    return nullptr;
  return &*First;
}

void Recorder::attach(const sanitizer::LaunchData &Launch, CUgraphNode Node) {
  const Scope S;
  LaunchState &Current = launchStateOf(S.T);
  Planned *Match = Current.Begun ? findPlan(Current, Launch, Node) : nullptr;
  const std::shared_ptr<PatchedModule> Other =
      Match ? nullptr : Modules.find(Launch.Module);
  const PatchedModule *M = Match ? Match->Code->Patches.get() : Other.get();
  // A graph's node would keep the data of its last launch.
  if (M && M->IsPatched &&
      Api.SetLaunchCallbackData(
          Launch.LaunchHandle, Launch.Function, Launch.StreamHandle,
          pointerTo<void>(Match ? Match->Data : 0)) == 0 &&
      Match)
    Match->Attached = true;
}

std::span<const Planned> Recorder::endLaunch(Call &C) {
  LaunchState &Current = launchStateOf(C.T);
  if (!std::exchange(Current.Begun, false))
    return {};
  Current.Ended = true;
  for (Planned &P : Current.Plans) {
    if (P.Ticket != 0 && (C.failed() || (P.Data != 0 && !P.Attached))) {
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
  // Until here, the patches are as they were during the launch.
  Modules.endLaunch();
  return Current.Plans;
}

std::optional<Measurement> Recorder::take(Scope &S, uint64_t Ticket,
                                          bool Finished) {
  std::unique_lock Lock(Guard);
  const auto Entry = Tickets.extract(Ticket);
  if (!Entry)
    return std::nullopt;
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
    return Result;
  }
  const Planner::Footprint Known = Code->Launches.known(Key);
  return Known ? std::optional(*Known) : std::nullopt;
}

/// The caller holds Emitting.
void Recorder::emitDue(Scope &S, bool Force, bool Faulted) {
  while (const std::optional<Backlog::Due> Launch = S.P.Core.due(Force)) {
    Event E{EventKind::Measure, Launch->Ticket};
    const std::optional<Measurement> Result =
        take(S, Launch->Ticket, Launch->Finished);
    E.Flags = Result ? Result->flags() : Flag::Skipped | Flag::Varies;
    if (Result)
      E.Touches = Result->Touches;
    if (Faulted && touchesPageable(S, E.Touches))
      E.Flags |= Flag::Pageable;
    S.emit(E);
  }
}

void Recorder::collect(Scope &S) {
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

void Recorder::collectAfterFault(Scope &S) {
  const std::scoped_lock Turn(Emitting);
  emitDue(S, /*Force=*/true, /*Faulted=*/true);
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
  if (Call::Captures > 0 ||
      std::ranges::count_if(Contexts, [](const auto &Log) {
        return !awaitContext(Log->Context, std::chrono::seconds(2));
      }) != 0)
    S.P.Out.notice("some kernels may not have finished when they were checked, "
                   "so their last accesses were not");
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
