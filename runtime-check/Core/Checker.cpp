//===- Checker.cpp - Events in, faults out --------------------------------===//

#include "Core/Checker.h"
#include "Core/Diagnose.h"

namespace cudatidy::rt {

constexpr size_t MaxEmbeddedStandIns = 16;
/// A copy from pageable memory of up to this size has arrived when it returns.
constexpr uint64_t MaxInlineCopy = uint64_t{64} * 1024;

void Checker::setPolicy(Policy P) {
  const std::scoped_lock Lock(Guard);
  Rules = P;
}

void Checker::allowRepeats() {
  const std::scoped_lock Lock(Guard);
  Found.allowRepeats();
  countChange();
}

std::vector<Fault> Checker::handle(Thread &T, const Event &E) {
  if (handleOnHost(T, E)) {
    ++T.HostEvents;
    return {};
  }
  Host.catchUp(T);
  const std::scoped_lock Lock(Guard);
  handleOnDevice(T, E);
  ++T.Version;
  countChange();
  Regions.forgetBefore(Waiting.oldest());
  if (Awaits.load(std::memory_order_relaxed) == Waiting.empty())
    Awaits = !Waiting.empty();
  return Found.take();
}

std::optional<Backlog::Due> Checker::due(bool Force) {
  const std::scoped_lock Lock(Guard);
  return Waiting.due(Device.finished(), Force);
}

std::vector<std::string> Checker::takeNotes() {
  const std::scoped_lock Lock(Guard);
  return Unchecked.take();
}

std::optional<uint32_t> Checker::deviceOf(uint64_t Address) {
  const std::scoped_lock Lock(Guard);
  const Region *R = Regions.find(Address);
  return R && !R->isDead() ? R->Owner->Device : std::nullopt;
}

api::Residence Checker::residenceOf(uint64_t Address) {
  const std::scoped_lock Lock(Guard);
  const Region *R = Regions.find(Address);
  if (!R || R->isDead())
    return api::Residence::Unknown;
  return R->isOnDevice() ? api::Residence::Device : api::Residence::Pinned;
}

bool Checker::isPageLocked(uint64_t Address) {
  const std::scoped_lock Lock(Guard);
  const Region *R = Regions.find(Address);
  return R && !R->isDead() && R->has(Flag::Pinned);
}

bool Checker::isUploading(uint64_t Source) {
  const std::scoped_lock Lock(Guard);
  return Sources.isPending(Source, Device.finished());
}

bool Checker::isDead(HandleKind Kind, uint64_t Handle) {
  const std::scoped_lock Lock(Guard);
  return Owners.isDead(Kind, Handle);
}

bool Checker::handleOnHost(Thread &T, const Event &E) {
  switch (E.Kind) {
  case EventKind::ThreadStart:
    T.CreatedAt = E.Site;
    return true;
  case EventKind::Lock:
    Host.lock(T, E.Object, E.has(Flag::Shared));
    return true;
  case EventKind::Unlock:
    Host.unlock(T, E.Object);
    return true;
  case EventKind::Notify:
    Host.notify(T);
    return true;
  case EventKind::Release:
    Host.release(T, E.Object, E.has(Flag::Shared));
    return true;
  case EventKind::Acquire:
    Host.acquire(T, E.Object);
    return true;
  case EventKind::Forget:
    Host.forget(E.Object);
    return true;
  case EventKind::Publish:
    Host.publish(T);
    return true;
  case EventKind::Sleep:
    T.SleptFrom = E.Began;
    T.SleptUntil = now();
    return true;
  default:
    return false;
  }
}

void Checker::handleOnDevice(Thread &T, const Event &E) {
  switch (E.Kind) {
  case EventKind::ThreadEnd:
    Device.endThread(T);
    if (T.Slot)
      ThreadSlots.retire(*T.Slot);
    T.Slot.reset();
    return;
  case EventKind::CreateContext:
    return Device.createContext(E.Context, static_cast<uint32_t>(E.Object));
  case EventKind::DestroyContext:
    return destroyContext(T, E);
  case EventKind::EnablePeer:
    Device.context(E.Context)->Peers.insert(Device.context(E.Object)->Number);
    return;
  case EventKind::DisablePeer:
    Device.context(E.Context)->Peers.erase(Device.context(E.Object)->Number);
    return;
  case EventKind::SharePool:
    return Accesses.sharePoolsWith(static_cast<uint32_t>(E.Object));
  case EventKind::CreateStream:
    createHandle(T, E, HandleKind::Stream, E.Stream);
    return Device.createStream(E);
  case EventKind::DestroyStream:
    Owners.destroy(HandleKind::Stream, E.Stream);
    return Device.destroyStream(E.Stream);
  case EventKind::SyncStream:
    return Device.syncStream(T, Device.queue(T, E));
  case EventKind::SyncContext:
    return Device.syncContext(T, *Device.context(E.Context));
  case EventKind::RecordEvent:
    if (E.has(Flag::HostFunction))
      Sources.expectGates();
    return Device.recordEvent(T, E);
  case EventKind::WaitEvent:
    return Device.waitEvent(T, E);
  case EventKind::SyncEvent:
    return Device.syncEvent(T, E.Object);
  case EventKind::ReachEvent:
    return reachEvent(E);
  case EventKind::DestroyEvent:
    Owners.destroy(HandleKind::Event, E.Object);
    return Device.destroyEvent(E.Object);
  case EventKind::SignalHost:
    Sources.expectGates();
    // Any thread may learn of it at any time from now on.
    Device.syncStream(T, Device.queue(T, E));
    return Host.publish(T);
  case EventKind::WaitUnseen:
    Sources.expectGates();
    return Device.waitForEverything(T, Device.queue(T, E));
  case EventKind::Allocate:
    return allocate(T, E);
  case EventKind::Free:
    return free(T, E);
  case EventKind::DeclareSymbol:
    return declareSymbol(E);
  case EventKind::EmbedStandIn:
    if (Region *R = Regions.find(E.Object);
        R && R->StandIns.size() < MaxEmbeddedStandIns)
      R->StandIns.push_back({E.Object, std::string(E.Name), E.Site});
    return;
  case EventKind::Copy:
  case EventKind::Set:
  case EventKind::Launch:
    return work(T, E);
  case EventKind::UseStandIn:
    return diagnoseStandIn(Found, E);
  case EventKind::CallWithSymbol:
    return diagnoseSymbolCall(Found, E);
  case EventKind::Measure:
    return Waiting.measure(E, Accesses);
  default:
    return handleResource(T, E);
  }
}

/// The events that queue no work and order none.
void Checker::handleResource(Thread &T, const Event &E) {
  switch (E.Kind) {
  case EventKind::CreateEvent:
    return createHandle(T, E, HandleKind::Event, E.Object);
  case EventKind::CreateGraph:
    createHandle(T, E, HandleKind::Graph, E.Object);
    return Captured.createGraph(E);
  case EventKind::DestroyGraph:
    Owners.destroy(HandleKind::Graph, E.Object);
    return Captured.destroyGraph(E.Object);
  case EventKind::UseHandle:
    return Owners.checkUse(E, Found);
  case EventKind::RefuseHandles:
    return Owners.checkRefusal(E, *Device.context(E.Context), Found);
  case EventKind::ChangeHostMemory:
    return Sources.checkChange(E, Device.finished(), Found);
  case EventKind::LendHostMemory:
    return Captured.lend(E.Object, E.Site);
  case EventKind::EndHostMemory:
    return Captured.end(E, T.Id);
  case EventKind::EditGraph:
    Captured.destroyGraph(E.Object);
    return Captured.forgetEnded();
  case EventKind::ReplayGraph:
    return Captured.checkReplay(E, T.Id, Found);
  case EventKind::CrashOnHost:
    if (const Region *R = Regions.find(E.Object);
        R && !R->isDead() && R->isOnDevice())
      diagnoseHostAccess(Found, *R, E);
    return;
  case EventKind::RefusePageable:
    return diagnoseRefusedPageable(Found, E);
  case EventKind::AbortAfterTeardown:
    return diagnoseLateCall(Found, E);
  default:
    return;
  }
}

void Checker::createHandle(Thread &T, const Event &E, HandleKind Kind,
                           uint64_t Value) {
  if (E.has(Flag::InGraph | Flag::AnyContext))
    Owners.destroy(Kind, Value);
  else
    Owners.create(Kind, Value, Device.context(E.Context), E.Site, T.Id);
}

std::shared_ptr<Operation> Checker::begin(Thread &T, const Event &E,
                                          const Context &C) {
  if (!T.Slot)
    T.Slot = ThreadSlots.take();
  auto Op = std::make_shared<Operation>();
  Op->Kind = E.Kind;
  Op->Site = E.Site;
  if (E.Kind == EventKind::Launch)
    Op->Kernel = E.Name;
  Op->ThreadId = T.Id;
  Op->ThreadCreatedAt = T.CreatedAt;
  std::copy_n(T.Holds.rbegin(), std::min(T.Holds.size(), Op->Locks.size()),
              Op->Locks.begin());
  Op->Began = E.Began;
  Op->SleptFrom = T.SleptFrom;
  Op->SleptUntil = T.SleptUntil;
  Op->ContextNumber = C.Number;
  Op->Device = C.Device;
  if (E.Began < now() && LastThread != T.Id)
    T.LastOverlap = now();
  LastThread = T.Id;
  Op->LastOverlap = T.LastOverlap;
  Op->Issue = {*T.Slot, now() + 1};
  Now.store(Op->time(), std::memory_order_relaxed);
  T.Knows.Joined.advance(Op->Issue);
  T.Knows.Seen.advance(Op->Issue);
  T.Knows.Firm.advance(Op->Issue);
  return Op;
}

void Checker::enqueue(Thread &T, Operation &Op, Queue Q) {
  Op.StreamType = Q.Line.Is;
  Op.StreamNumber = Q.Line.Number;
  Op.Work = Device.enqueue(T, Q, Op.time());
}

void Checker::reachEvent(const Event &E) {
  if (const Clock *Work =
          Rules.AllVisible ? nullptr : Device.reachEvent(E.Object)) {
    Host.publish(*Work);
    // The copy counts as finished, but its bytes may be yet to come.
    if (Region *R = Regions.find(E.Size))
      R->ChangesUnseen = true;
  }
  Device.destroyEvent(E.Object);
}

void Checker::allocate(Thread &T, const Event &E) {
  const std::shared_ptr<Context> &C = E.has(Flag::Pooled)
                                          ? Device.queue(T, E).Owner
                                          : Device.context(E.Context);
  const std::shared_ptr<Operation> Op = begin(T, E, *C);
  Region New{E.Object, E.Object + E.Size, E.Flags, C, Op};
  if (E.has(Flag::Pooled)) {
    enqueue(T, *Op, Device.queue(T, E));
    New.Awaited = {Op, New.Begin, New.End};
  }
  Regions.add(std::move(New), now());
}

void Checker::declareSymbol(const Event &E) {
  const Region *Old = Regions.find(E.Object);
  if (Old && Old->Symbol && !Old->isDead() && Old->Begin == E.Object &&
      Old->Symbol->Name == E.Name)
    return;
  const std::shared_ptr<Context> &C = Device.context(E.Context);
  auto Symbol = std::make_shared<Instance>(
      Instance{std::string(E.Name), E.Size, E.has(Flag::ZeroFilled), C});
  Symbol->Initial = E.Initial;
  Regions.add({E.Object, E.Object + E.Size, E.Flags, C, nullptr, Symbol},
              now());
}

void Checker::destroyContext(Thread &T, const Event &E) {
  const std::shared_ptr<Context> C = Device.destroyContext(T, E);
  C->EndTime = now();
  Regions.endContext(*C);
  if (Owners.hasAnyOf(*C))
    HasDeadHandles = true;
}

void Checker::submit(const Issued &Work, const std::shared_ptr<Context> &Where,
                     std::span<const Touch> Touches, uint64_t Ticket) {
  if (Ticket == 0 && Waiting.empty())
    Accesses.check(Work, Touches);
  else
    Waiting.add(Work, Where, {Touches.begin(), Touches.end()}, Ticket);
}

void Checker::free(Thread &T, const Event &E) {
  Region *R = Regions.find(E.Object);
  if (!R || R->Begin != E.Object || R->Symbol)
    return;
  const Queue Q = Device.queue(T, E);
  const std::shared_ptr<Operation> Op = begin(T, E, *Q.Owner);
  const bool InStream = E.has(Flag::Pooled) && !R->isDead();
  if (InStream) {
    enqueue(T, *Op, Q);
  } else if (!R->isDead() && !R->has(Flag::Pooled)) {
    // A plain free waits for the device, unless the memory is a pool's.
    Device.syncContext(T, *R->Owner);
    Device.syncContext(T, *Q.Owner);
  }
  const Touch Whole{R->Begin, R->End - R->Begin, Mode::Free};
  submit({Op,
          *Q.Owner,
          E.Flags,
          E.Context != 0,
          {T.Knows, InStream ? Q.Line.After : T.Knows.Awaited,
           Device.finished(), Rules.AllVisible}},
         Q.Owner, {&Whole, 1}, 0);
  if (!R->isDead())
    Regions.free(*R, Op);
}

/// Whether the call returns only when its work is complete, because of this
/// touch of R. A copy to pageable memory does, even an "Async" one.
static bool makesCallWait(const Event &E, const Touch &Use, const Region *R) {
  const bool Pageable = !R || R->isDead();
  if (E.has(Flag::Blocking))
    return Pageable || R->has(Flag::Managed | Flag::Pinned);
  return E.has(Flag::ToHost) && Pageable && Use.How == Mode::Write;
}

/// Whether a host thread may poll R to learn that the kernel is done.
static bool maySignalHost(const Touch &Use, const Region *R) {
  if (R && R->has(Flag::Pinned))
    return writes(Use.How) || Use.How == Mode::Poll;
  return Use.How == Mode::Poll && (!R || R->has(Flag::Managed));
}

void Checker::work(Thread &T, const Event &E) {
  const Queue Q = Device.queue(T, E);
  std::shared_ptr<Operation> Fresh = begin(T, E, *Q.Owner);
  Fresh->StreamType = Q.Line.Is;
  Fresh->StreamNumber = Q.Line.Number;
  Fresh->Polls = E.has(Flag::Polls);
  const bool Failed = E.has(Flag::Failed);
  if (!Failed)
    Fresh->Work = Device.enqueue(T, Q, Fresh->time());
  const OperationRef Op = std::move(Fresh);
  const Issued Work{
      Op,
      *Q.Owner,
      E.Flags,
      E.Context != 0,
      {T.Knows, Q.Line.After, Device.finished(), Rules.AllVisible}};
  if (!Failed)
    Overlaps.add(*Op, Work.From);
  const bool Crosses =
      Q.Owner->Handle != E.Context && Op->isKernel() && !E.has(Flag::InGraph);
  if (Crosses && !E.has(Flag::AnyContext))
    Owners.checkLaunch(E, *Device.context(E.Context), Found);

  bool Waits = false;
  bool Signals = false;
  Later.clear();
  for (const Touch &Use : E.Touches) {
    if (Use.From != Basis::Stated) {
      Later.push_back(Use);
      continue;
    }
    Region *R = Regions.find(Use.Address);
    // The kernel runs in the stream's context, which has other instances.
    if (Crosses && R && R->Symbol && R->Owner != Q.Owner)
      continue;
    Waits |= makesCallWait(E, Use, R);
    Signals |= Op->isKernel() && maySignalHost(Use, R);
    if (R && !R->isDead() && !Failed) {
      checkStandIns(*Op, *R, Use);
      if (R->has(Flag::Pinned))
        Sources.add(Op, E.Flags, *R, Use, Device.finished());
    }
    // No measurement concerns a constant bank, so its faults show at once.
    if (R && R->has(Flag::Constant))
      Accesses.check(Work, *R, Use);
    else if (R)
      Later.push_back(Use);
  }
  submit(Work, Q.Owner, Later, Op->isKernel() ? E.Object : 0);
  if ((Waits || Signals) && !Failed)
    Device.syncStream(T, Q);
  if (Waits && !Failed && E.Kind == EventKind::Copy && E.has(Flag::Blocking))
    stage(T, E, Q);
  if (Signals) {
    Sources.expectGates();
    Host.publish(T);
  }
}

/// A blocking copy counts as complete, but the last part of a large one from
/// pageable memory is still in its stream.
void Checker::stage(Thread &T, const Event &E, Queue Q) {
  if (E.Touches.size() != 2 || E.Touches.back().Size <= MaxInlineCopy)
    return;
  const Touch &Bytes = E.Touches.back();
  const Region *Source = Regions.find(E.Touches.front().Address);
  Region *Target = Regions.find(Bytes.Address);
  if ((Source && !Source->isDead()) || !Target || Target->isDead() ||
      Target->Symbol || !Target->isOnDevice())
    return;
  const std::shared_ptr<Operation> Rest = begin(T, E, *Q.Owner);
  enqueue(T, *Rest, Q);
  Target->Awaited = {Rest, Bytes.Address, Bytes.Address + Bytes.Size};
}

void Checker::checkStandIns(const Operation &Op, Region &R, const Touch &Use) {
  Touch Bytes = Use;
  if (R.StandIns.empty() || !clip(Bytes, R))
    return;
  std::erase_if(R.StandIns, [&](const EmbeddedStandIn &StandIn) {
    if (StandIn.Address < (Op.isKernel() ? Use.Address : Bytes.Address))
      return false;
    if (Use.Chased)
      diagnoseEmbeddedStandIn(Found, Op, StandIn);
    return Use.How != Mode::Read &&
           StandIn.Address < Bytes.Address + Bytes.Size;
  });
}

} // namespace cudatidy::rt
