//===- MachineSync.cpp - What orders one thread after another -------------===//
//
// A thread that reads what another wrote is ordered after that write. This one
// rule covers flags, queues, counters, futures and once-only initialisation.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Machine.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {

EventId Machine::record(Event E) {
  if (How == Values || Initialising)
    return 0;
  E.Thread = Self->Id;
  E.On = Now.On;
  E.Under = Now.Current;
  E.Locks = Now.Locks;
  // `if (Device == 0)` tells which device was chosen.
  if (E.Under->From == Context::Chosen &&
      E.Under->Device.Is == Value::Unknown &&
      decide(Now.On, E.Under->Device) == false) {
    Context Known = *E.Under;
    Known.Device = Value::integer(0);
    E.Under = make(Known);
  }
  Self->Last = Log.Events.size();
  Log.Events.push_back(std::move(E));

  // No other thread sees a write in a critical section before its end.
  if (!Now.Locks || Self->Mark == 0) {
    Self->Mark = Marks.size();
    Marks.push_back(0);
  }
  return Marks[Self->Mark] = Self->Last;
}

void Machine::follow(llvm::ArrayRef<EventId> Earlier) {
  Event E;
  Self->Seen.resize(Threads.size());
  for (EventId Id : Earlier) {
    ThreadId Other = Log.Events[Id].Thread;
    if (Other != Self->Id && Id > Self->Seen[Other]) {
      Self->Seen[Other] = Id;
      E.After.push_back(Id);
    }
  }
  if (!E.After.empty())
    record(std::move(E));
}

void Machine::followAll() {
  llvm::SmallVector<EventId> Latest;
  for (const Thread &T : Threads)
    Latest.push_back(T.Last);
  follow(Latest);
}

void Machine::published(const Value &Address) {
  if (Threads.size() == 1 || Initialising)
    return;
  auto &List = Writers[{Address.Ref, Address.Name == 0 ? Address.Offset : -1}];
  llvm::erase_if(List,
                 [&](const auto &Entry) { return Entry.first == Self->Id; });
  List.emplace_back(Self->Id, Self->Mark);
}

bool Machine::observed(const Value &Address, bool Atomic) {
  // A library's callers did nothing to order its plain accesses.
  if (Threads.size() == 1 || Initialising ||
      (How == Concurrently && !Atomic && !Now.Locks && !Self->Awaiting))
    return false;
  auto It =
      Writers.find({Address.Ref, Address.Name == 0 ? Address.Offset : -1});
  if (It == Writers.end())
    return false;
  llvm::SmallVector<EventId, 4> Earlier;
  for (auto [Writer, Mark] : It->second)
    if (Writer != Self->Id)
      Earlier.push_back(Marks[Mark]);
  follow(Earlier);
  return !Earlier.empty();
}

void Machine::lock(const Value &Mutex, bool Shared, const Step *At) {
  Held New{asPointer(defined(Mutex)), "", Shared};
  if (const Object *Holder = objectOf(New.Mutex); Holder && New.Mutex.Span == 0)
    New.Name = Holder->Name;

  // A thread that was started under this lock waits for its release.
  for (const Held *Gate = Self->Gates; Gate; Gate = Gate->Before) {
    if (!mayExclude(*Gate, New) || Gate->TakenAt == 0)
      continue;
    waitUntil([&] { return Releases.contains(Gate->TakenAt); });
    follow(Releases.lookup(Gate->TakenAt));
  }
  New.TakenAt = record({.Is = Event::Lock, .At = At});
  New.Before = Now.Locks;
  Now.Locks = make(New);
}

void Machine::unlock(const Value &Mutex, const Step *At) {
  Value Address = asPointer(defined(Mutex));
  const Held *Found = Now.Locks;
  while (Found && Found->Mutex != Address)
    Found = Found->Before;
  if (!Found)
    return;
  Releases[Found->TakenAt] =
      record({.Is = Event::Unlock, .Pairs = Found->TakenAt, .At = At});
  const Held *Rest = Found->Before;
  for (const Held *Later = Now.Locks; Later != Found; Later = Later->Before) {
    Held Copy = *Later;
    Copy.Before = Rest;
    Rest = make(Copy);
  }
  Now.Locks = Rest;
  yield();
}

void Machine::await(Frame &F, Reg Condition) {
  std::optional<bool> Holds;
  waitUntil([&] {
    llvm::SaveAndRestore Inside(Self->Awaiting, true);
    Holds = decide(Now.On, runBlock(F, Condition));
    return Holds != false || Now.Dead;
  });
  if (!Holds)
    stall();
}

void Machine::runOnce(Frame &F, const Value &Flag, Reg Body) {
  enum Phase : uint8_t { NotRun, Running, Over };
  Value Address = asPointer(defined(Flag));
  Value Shadow = namedObject(hashOf(Op::Once, Address.hash()));
  auto Read = [&] { return load(Shadow, 1, /*Atomic=*/true); };
  if (!Read().isInteger(NotRun)) {
    waitUntil([&] { return !Read().isInteger(Running); });
    return;
  }
  store(Shadow, 1, Value::integer(Running));
  runScope(F, Body);
  store(Shadow, 1, Value::integer(Over));

  // Earlier calls may have changed a local static since.
  if (const Object *Static = objectOf(Address);
      How == Values && Static && Static->Var)
    clobber(Address, fresh().Name, 1);
}

Value Machine::synchronise(Frame &F, Reg Index,
                           llvm::ArrayRef<Value> Operands) {
  const Instr &I = F.Code.Facts.Code[Index];
  const Membership &Me = Self->Member;
  switch (I.Kind) {
  case Op::Spawn:
    return spawn(Operands[0], (I.Flags & Pooled) != 0, here(F, I),
                 F.Code.Owner);
  case Op::Join:
    joinThread(Operands[0]);
    break;
  case Op::Lock:
    lock(Operands[0], (I.Flags & SharedLock) != 0, here(F, I));
    break;
  case Op::Unlock:
    unlock(Operands[0], here(F, I));
    break;
  case Op::Await:
    await(F, Index + 1);
    break;
  case Op::Yield:
    yield();
    break;
  case Op::Once:
    runOnce(F, Operands[0], Index + 1);
    break;
  case Op::Parallel:
    runTeam(Operands[0], defined(Operands[1]), (I.Flags & OpenMP) != 0,
            here(F, I), F.Code.Owner);
    break;
  case Op::Barrier:
    barrier();
    break;
  case Op::TeamIndex:
    // An unseen caller may be inside a region.
    return Me.In || How == FromMain ? Me.Index : fresh(Value::Generic);
  case Op::TeamSize:
    if (Me.In)
      return Me.In->Size;
    return How == FromMain ? Value::integer(1) : fresh();
  case Op::OwnsShare: {
    if (!Me.In)
      return Value::integer(1);
    uint64_t Share = Operands[0].constant().value_or(Me.In->Members - 1);
    return Value::integer(Share % Me.In->Members == Me.Number);
  }
  default:
    break;
  }
  return {};
}

} // namespace cudatidy::analysis
