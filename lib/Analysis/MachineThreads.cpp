//===- MachineThreads.cpp - Threads, and whose turn it is -----------------===//
//
// Threads take turns at every point where they might meet. Running them in step
// keeps the order that they get by reading each other's writes to what the
// program really needs.
//
//===----------------------------------------------------------------------===//

#include "Analysis/Limits.h"
#include "Analysis/Machine.h"
#include "llvm/Support/SaveAndRestore.h"

namespace cudatidy::analysis {

Machine::Thread &Machine::startThread(const Step *At, const Context *Under,
                                      std::function<void()> Body) {
  Thread *Parent = Self;
  EventId Cause = Parent ? record({.At = At}) : 0;
  Thread &T = Threads.emplace_back();
  T.Id = Threads.size() - 1;
  T.Saved = {Now.Objects, Now.On, Under};
  T.Gates = Now.Locks;
  Log.Threads.push_back({Cause});
  if (Parent) {
    Parent->Children.push_back(T.Id);
    Parent->Spreads = true;
  }
  T.Stack = std::make_unique<Fiber>([this, &T, Cause, Run = std::move(Body)] {
    record({.After = {Cause}});
    Run();
    T.Is = Thread::Finished;
    ++Progress;
  });
  return T;
}

Machine::Thread *Machine::nextToRun() {
  Thread *Stuck = nullptr;
  for (size_t Turn = 1; Turn <= Threads.size(); ++Turn) {
    Thread &T = Threads[((Self ? Self->Id : 0) + Turn) % Threads.size()];
    T.Forced = false;
    if (T.Is == Thread::Finished)
      continue;
    if (T.Is == Thread::Ready ||
        (T.Is != Thread::Stalled && T.PausedAt != Progress))
      return &T;
    if (!Stuck ||
        std::pair(T.Is, T.PausedAt) < std::pair(Stuck->Is, Stuck->PausedAt))
      Stuck = &T;
  }
  if (Stuck) {
    Stuck->Forced = true;
    Abandoning |=
        Threads[0].Is == Thread::Finished && Stuck->Is != Thread::Stalled;
  }
  return Stuck;
}

void Machine::schedule() {
  while (Thread *Next = nextToRun()) {
    Self = Next;
    Memory Shared = std::move(Now.Objects);
    Now = std::move(Self->Saved);
    Now.Objects.forEachDifference(
        Shared,
        [&](ObjectId Id, const Memory::Entry &, const Memory::Entry &New) {
          ++Steps;
          uint32_t &Pause = Self->MissedIn[Id];
          Self->Missed.erase({Pause, Id});
          Pause = Self->Pauses;
          if (New || Objects[Id].Is != Object::Local)
            Self->Missed[{Pause, Id}] = New;
        });
    Now.Objects = std::move(Shared);
    Now.Pauses = ++Self->Pauses;
    Self->Is = Thread::Ready;
    Self->Stack->resume();
    Self->Saved = Now;
    if (Self->Is == Thread::Finished) {
      Self->Stack.reset();
      Self->Missed.clear();
    }
  }
  // A trace that was cut short may lack the events that make it safe.
  if (Steps > MaxSteps + limits::StepsToFinish)
    Log.Accesses.clear();
}

void Machine::pause(Thread::Status Why, bool Progressed) {
  Progress += Progressed;
  Self->Is = Why;
  Self->PausedAt = Progress;
  Self->Forced = true;
  uint64_t Start = Steps;
  if (Threads.size() > 1 && !Initialising && !Abandoning)
    Self->Stack->pause();
  Self->Deadline = llvm::SaturatingAdd(Self->Deadline, Steps - Start);
  Self->Is = Thread::Ready;
}

void Machine::yield() {
  // No thread is switched out of a critical section, so locks need no queue.
  if (!Now.Locks && !Self->Awaiting && !Now.Dead)
    pause(Thread::Ready);
}

bool Machine::waitUntil(llvm::function_ref<bool()> Holds, Thread::Status Why) {
  for (bool First = true; !Holds(); First = false) {
    if (!First && Self->Forced) {
      followAll();
      return false;
    }
    pause(Why, First);
  }
  return true;
}

void Machine::stall() {
  pause(Thread::Stalled);
  followAll();
}

Value Machine::callClosure(const Value &Callee, const Step *At,
                           const Module &From) {
  return call(Callee, {{}, {}, At, From});
}

Value Machine::spawn(const Value &Body, bool Pooled, const Step *At,
                     const Module &From) {
  if (How == Values || Initialising) {
    fork(
        fresh(), [&] { return callClosure(Body, At, From); },
        [] { return Value(); });
    return fresh(Value::NonZero);
  }
  if (Threads.size() >= limits::Threads) {
    Out.giveUp(*At->In, "it starts too many threads");
    assumeEffects(At->In->Effects & ~ChangesDevice, At);
    return fresh(Value::NonZero);
  }

  // A pool's thread is wherever its last task left it.
  const Context *Under = make(Context{});
  if (Pooled && isSameContext(*Now.Current, *Under) != Answer::Yes)
    Under = lostContext(fresh().Name);
  Thread &T = startThread(
      At, Under, [this, Body, &From] { callClosure(Body, nullptr, From); });
  if (Pooled)
    T.Member.Index = fresh(Value::Generic);
  Value Handle = create({.Is = Object::Thread, .Number = T.Id});
  yield();
  return Handle;
}

void Machine::joinThread(const Value &Handle) {
  llvm::SmallVector<ThreadId, 4> Awaited;
  const Object *Known = objectOf(Handle);
  if (Known && Known->Is == Object::Thread)
    Awaited = {Known->Number};
  else
    Awaited = Self->Children;
  for (size_t Next = 0; Next < Awaited.size(); ++Next) {
    Thread &T = Threads[Awaited[Next]];
    if (&T == Self)
      continue;
    waitUntil([&] { return T.Is == Thread::Finished; }, Thread::Joining);
    follow(T.Last);
    // An unknown handle may also be that of a task's task.
    if (!Known || Known->Is != Object::Thread)
      llvm::append_range(Awaited, T.Children);
  }
}

void Machine::runTeam(const Value &Body, const Value &Size, bool OpenMP,
                      const Step *At, const Module &From) {
  // OpenMP gives a nested region one thread unless it is asked for more.
  constexpr int64_t MaxMembers = 4;
  bool Alone = How == Values || Initialising || (OpenMP && Self->Member.In) ||
               ((At->In->Effects | At->In->PointerEffects) & CallsCuda) == 0 ||
               Threads.size() + MaxMembers > limits::Threads;
  std::optional<int64_t> Wanted = Size.constant();
  Team &Crew = Teams.emplace_back(Team{1, Size});
  if (!Alone)
    Crew.Members = std::clamp<int64_t>(Wanted.value_or(3), 1, MaxMembers);
  // The last member stands for all that are not run.
  bool Complete = Wanted == Crew.Members;
  auto MemberNumber = [&](unsigned Number) {
    bool Generic = !Complete && Number + 1 == Crew.Members;
    return Membership{
        &Crew, Number,
        Generic ? fresh(Value::Generic | (Number == 0 ? 0 : Value::NonZero))
                : Value::integer(Number)};
  };

  Thread &Master = *Self;
  bool Spread = Master.Spreads;
  Master.PoolContexts.resize(MaxMembers);
  llvm::SmallVector<Thread *, MaxMembers> Workers;
  for (unsigned Number = 1; Number < Crew.Members; ++Number) {
    const Context *Kept = OpenMP ? Master.PoolContexts[Number] : nullptr;
    Thread &T =
        startThread(At, Kept ? Kept : make(Context{}), [this, Body, &From] {
          callClosure(Body, nullptr, From);
          joinThread({});
        });
    T.Member = MemberNumber(Number);
    if (T.Member.Index.Is != Value::Integer) {
      Path Generic = assume(T.Saved.On, fresh(), true);
      Generic.Generic = true;
      T.Saved.On = make(Generic);
    }
    Workers.push_back(&T);
  }

  {
    llvm::SaveAndRestore Outer(Master.Member, MemberNumber(0));
    llvm::SaveAndRestore Earlier(Master.Children, {});
    callClosure(Body, At->Caller, From);
    joinThread({});
  }
  Master.Spreads = Spread;
  for (Thread *T : Workers) {
    waitUntil([&] { return T->Is == Thread::Finished; }, Thread::Joining);
    follow(T->Last);
    if (OpenMP)
      Master.PoolContexts[T->Member.Number] = T->Saved.Current;
  }
}

void Machine::barrier() {
  joinThread({});
  Membership &Me = Self->Member;
  if (!Me.In)
    return;
  unsigned Which = Me.BarriersPassed++;
  if (Me.In->Arrivals.size() <= Which)
    Me.In->Arrivals.resize(Which + 1);
  Me.In->Arrivals[Which].push_back(Self->Last);
  waitUntil([&] { return Me.In->Arrivals[Which].size() >= Me.In->Members; });
  follow(Me.In->Arrivals[Which]);
}

} // namespace cudatidy::analysis
