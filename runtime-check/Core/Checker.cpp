//===- Checker.cpp - Events in, faults out --------------------------------===//

#include "Core/Checker.h"
#include "Core/Diagnose.h"

namespace cudatidy::rt {

constexpr size_t MaxWrittenInstances = 16;
constexpr size_t MaxEmbeddedStandIns = 16;

void Checker::setPolicy(Policy P) {
  const std::scoped_lock Lock(Guard);
  Rules = P;
}

void Checker::allowRepeats() {
  const std::scoped_lock Lock(Guard);
  Found.allowRepeats();
}

std::vector<Fault> Checker::handle(Thread &T, const Event &E) {
  if (handleOnHost(T, E))
    return {};
  Host.catchUp(T);
  const std::scoped_lock Lock(Guard);
  handleOnDevice(T, E);
  return Found.take();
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
    Host.release(T, E.Object);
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
    return Regions.endContext(*Device.destroyContext(T, E));
  case EventKind::EnablePeer:
    Device.context(E.Context)->Peers.insert(Device.context(E.Object)->Number);
    return;
  case EventKind::DisablePeer:
    Device.context(E.Context)->Peers.erase(Device.context(E.Object)->Number);
    return;
  case EventKind::SharePool:
    DevicesWithPoolAccess.insert(static_cast<uint32_t>(E.Object));
    return;
  case EventKind::CreateStream:
    return Device.createStream(E);
  case EventKind::DestroyStream:
    return Device.destroyStream(E.Stream);
  case EventKind::SyncStream:
    return Device.syncStream(T, Device.queue(T, E));
  case EventKind::SyncContext:
    return Device.syncContext(T, *Device.context(E.Context));
  case EventKind::RecordEvent:
    return Device.recordEvent(T, E);
  case EventKind::WaitEvent:
    return Device.waitEvent(T, E);
  case EventKind::SyncEvent:
    return Device.syncEvent(T, E.Object);
  case EventKind::DestroyEvent:
    return Device.destroyEvent(E.Object);
  case EventKind::SignalHost:
    // Any thread may learn of it at any time from now on.
    Device.syncStream(T, Device.queue(T, E));
    return Host.publish(T);
  case EventKind::WaitUnseen:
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
  default:
    return;
  }
}

std::shared_ptr<Operation> Checker::begin(Thread &T, const Event &E,
                                          const Context &C) {
  if (!T.Slot)
    T.Slot = ThreadSlots.take();
  auto Op = std::make_shared<Operation>();
  Op->Kind = E.Kind;
  Op->Site = E.Site;
  if (E.Kind == EventKind::Launch) {
    const auto Known = KernelNames.find(E.Name);
    Op->Kernel = *(
        Known != KernelNames.end() ? Known : KernelNames.emplace(E.Name).first);
  }
  Op->ThreadId = T.Id;
  Op->ThreadCreatedAt = T.CreatedAt;
  std::copy_n(T.Holds.rbegin(), std::min(T.Holds.size(), Op->Locks.size()),
              Op->Locks.begin());
  Op->Began = E.Began;
  Op->SleptFrom = T.SleptFrom;
  Op->SleptUntil = T.SleptUntil;
  Op->ContextNumber = C.Number;
  Op->Device = C.Device;
  Op->Issue = {*T.Slot, ++Now};
  T.Knows.Seen.advance(Op->Issue);
  T.Knows.Firm.advance(Op->Issue);
  return Op;
}

void Checker::allocate(Thread &T, const Event &E) {
  const std::shared_ptr<Context> &C = E.has(Flag::Pooled)
                                          ? Device.queue(T, E).Owner
                                          : Device.context(E.Context);
  Regions.add({E.Object, E.Object + E.Size, E.Flags, C, begin(T, E, *C)});
}

void Checker::declareSymbol(const Event &E) {
  const Region *Old = Regions.find(E.Object);
  if (Old && Old->Symbol && !Old->isDead() && Old->Begin == E.Object &&
      Old->Symbol->Name == E.Name)
    return;
  const std::shared_ptr<Context> &C = Device.context(E.Context);
  Regions.add({E.Object, E.Object + E.Size, E.Flags, C, nullptr,
               std::make_shared<Instance>(Instance{
                   std::string(E.Name), E.Size, E.has(Flag::ZeroFilled), C})});
}

void Checker::free(Thread &T, const Event &E) {
  Region *R = Regions.find(E.Object);
  if (!R || R->Begin != E.Object || R->Symbol)
    return;
  const Queue Q = Device.queue(T, E);
  const std::shared_ptr<Operation> Op = begin(T, E, *Q.Owner);
  if (!checkPointer(T, E, *Op, *Q.Owner, *R, Mode::Free))
    return;
  if (E.has(Flag::Pooled)) {
    Op->StreamType = Q.Line.Is;
    Op->StreamNumber = Q.Line.Number;
    Op->Work = Device.enqueue(T, Q, Op->time());
  } else if (!R->has(Flag::Pooled)) {
    // A plain free waits for the device, unless the memory is a pool's.
    Device.syncContext(T, *R->Owner);
    Device.syncContext(T, *Q.Owner);
  }
  checkRaces(T, Op, E.has(Flag::Pooled) ? Q.Line.After : T.Knows.Awaited, *R,
             {R->Begin, R->End - R->Begin, Mode::Free});
  Regions.free(*R, Op);
}

void Checker::work(Thread &T, const Event &E) {
  const Queue Q = Device.queue(T, E);
  const std::shared_ptr<Operation> Work = begin(T, E, *Q.Owner);
  Work->StreamType = Q.Line.Is;
  Work->StreamNumber = Q.Line.Number;
  if (!E.has(Flag::Failed))
    Work->Work = Device.enqueue(T, Q, Work->time());
  const OperationRef Op = Work;

  bool Waits = false;
  for (Touch Use : E.Touches) {
    Region *R = Regions.find(Use.Address);
    // A copy to pageable memory is complete on return, even an "Async" one.
    if (E.has(Flag::Blocking))
      Waits |= !R || R->isDead() || R->has(Flag::Managed | Flag::Pinned);
    else if (E.has(Flag::ToHost))
      Waits |= (!R || R->isDead()) && Use.How == Mode::Write;
    if (!R || !checkPointer(T, E, *Op, *Q.Owner, *R, Use.How) ||
        E.has(Flag::Failed))
      continue;
    if (Use.Skip >= R->End - Use.Address)
      continue;
    Use.Address += Use.Skip;
    const uint64_t Room = R->End - Use.Address;
    Use.Size = Use.Size == 0 ? Room : std::min(Use.Size, Room);
    if (R->Symbol)
      checkInstance(Op, *R, Use);
    checkStandIns(*Op, *R, Use);
    checkRaces(T, Op, Q.Line.After, *R, Use);
  }
  if (Waits && !E.has(Flag::Failed))
    Device.syncStream(T, Q);
}

bool Checker::mayTouch(const Context &C, const Region &R) const {
  const Context &Owner = *R.Owner;
  if (&C == &Owner || !C.Device || !Owner.Device ||
      R.has(Flag::Managed | Flag::Pinned))
    return true;
  if (R.has(Flag::Pooled))
    return C.Device == Owner.Device ||
           DevicesWithPoolAccess.contains(*C.Device);
  return C.Peers.contains(Owner.Number);
}

/// Returns whether the region is alive.
bool Checker::checkPointer(const Thread &T, const Event &E, const Operation &Op,
                           const Context &C, const Region &R, Mode How) {
  const auto Cross = [&](Crossing Why) {
    diagnoseCrossing(Found, R, Op, Why, How == Mode::Unknown);
  };
  if (R.isDead()) {
    // A copy that succeeds has found something else at the address.
    if (!E.has(Flag::Failed) && E.Kind != EventKind::Launch &&
        E.Kind != EventKind::Free)
      return false;
    if (!R.Freed)
      Cross(Crossing::EndedContext);
    else if (R.Freed->ThreadId != T.Id && How != Mode::Unknown &&
             !T.Knows.Firm.covers(R.Freed->Issue))
      diagnoseFreed(Found, R, Op);
    return false;
  }
  if (E.Context == 0 && E.has(Flag::Failed))
    Cross(Crossing::NoContext);
  else if (Op.isKernel() && !E.has(Flag::InGraph) && !mayTouch(C, R))
    Cross(Crossing::OtherContext);
  else if (Rules.Model == ContextModel::PerThread && R.Allocation &&
           !R.has(Flag::Managed | Flag::Pinned) &&
           R.Allocation->ThreadId != T.Id)
    Cross(Crossing::OtherThread);
  return true;
}

/// Whether a use of Here, which has its initial value, wants that of Other.
static bool missesValue(const Instance &Here, const Instance &Other, Mode How) {
  if (Other.Size != Here.Size || (Other.WroteZeros && Here.ZeroFilled))
    return false;
  // An initialiser may be a default, and a counter may be meant to start from
  // zero. Then only a value that nothing has read is lost.
  if (Other.Write->isKernel())
    return How == Mode::Read && !Other.WasRead;
  return !Other.WasRead || (Here.ZeroFilled && How == Mode::Read);
}

void Checker::checkInstance(const OperationRef &Op, const Region &R,
                            const Touch &Use) {
  Instance &Here = *R.Symbol;
  if (Use.How != Mode::Write && Use.How != Mode::Mark) {
    if (!Here.Write && Use.How != Mode::Unknown && Use.How != Mode::Poll) {
      for (const std::shared_ptr<Instance> &Other : Written[Here.Name])
        if (missesValue(Here, *Other, Use.How)) {
          diagnoseInstance(Found, *Op, *Other);
          break;
        }
    } else if (Rules.Model == ContextModel::PerThread && Here.Write &&
               !Here.Writers.contains(Op->ThreadId)) {
      diagnoseThreadInstance(Found, *Op, Here);
    }
    Here.WasRead = true;
  }
  if (Use.How == Mode::Read)
    return;

  if (!Here.Write) {
    auto &Recent = Written[Here.Name];
    Recent.push_front(R.Symbol);
    if (Recent.size() > MaxWrittenInstances)
      Recent.pop_back();
  }
  Here.WroteZeros = Use.Value == ZeroValue &&
                    (!Here.Write || Here.WroteZeros || Use.Size == Here.Size);
  Here.Write = Op;
  if (Rules.Model == ContextModel::PerThread)
    Here.Writers.insert(Op->ThreadId);
}

void Checker::checkStandIns(const Operation &Op, Region &R, const Touch &Use) {
  std::erase_if(R.StandIns, [&](const EmbeddedStandIn &StandIn) {
    if (StandIn.Address < Use.Address - (Op.isKernel() ? Use.Skip : 0))
      return false;
    if (Use.Chased)
      diagnoseEmbeddedStandIn(Found, Op, StandIn);
    return Use.How != Mode::Read && StandIn.Address < Use.Address + Use.Size;
  });
}

void Checker::checkRaces(const Thread &T, const OperationRef &Op,
                         const Clock &After, Region &R, const Touch &Use) {
  if (R.has(Flag::Pinned))
    return;
  std::vector<Race> Races;
  R.Uses.access(Op, Use, {T.Knows, After, Device.finished(), Rules.AllVisible},
                Races);
  // One race stands for the weaker ones on the same pair of sites.
  std::ranges::stable_sort(Races, std::greater(),
                           [](const Race &R) { return weight(R.Why); });
  // In the per-thread model, threads have nothing in common to race on.
  const bool PerThread = Rules.Model == ContextModel::PerThread;
  for (const Race &One : Races)
    if (!PerThread || One.Later.Op->ThreadId == One.Earlier.Op->ThreadId)
      diagnoseRace(Found, R, One);
}

} // namespace cudatidy::rt
