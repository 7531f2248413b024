//===- ModelSync.cpp - Locks, conditions, barriers and atomics ------------===//
//
// Only mutexes have instructions of their own. The rest is counters in memory,
// for a thread that reads another's write is ordered after it.
//
//===----------------------------------------------------------------------===//

#include "Lower/Models/Models.h"

using namespace clang;
using namespace cudatidy::facts;

namespace cudatidy::lowering {
namespace {

/// A latch or semaphore is no larger than this.
constexpr int64_t CounterSize = 4;

enum BarrierField : uint8_t {
  Expected = 0,
  Arrived = Word,
  Phase = 2 * Word,
  Completion = 3 * Word
};

/// Calls lock or unlock on a mutex, which may be of the project's own class.
void operate(HostLowering &L, Reg Mutex, QualType T, bool Acquire,
             bool Shared) {
  std::string Name = Acquire ? "lock" : "unlock";
  if (Shared)
    Name += "_shared";
  if (const CXXRecordDecl *Class = classOf(T))
    for (const CXXMethodDecl *Method : Class->methods())
      if (nameOf(Method) == Name && Method->param_empty()) {
        L.call(
            {.Callee = Method, .This = Mutex, .Virtual = Method->isVirtual()});
        return;
      }
  L.emit(Acquire ? Op::Lock : Op::Unlock, Mutex, 0, 0, Shared ? SharedLock : 0);
}

Reg add(HostLowering &L, Reg Counter, int64_t Amount) {
  return L.increase(Counter, L.integer(Amount), CounterSize, Atomic);
}

Reg count(HostLowering &L, Reg Counter) {
  return L.load(Counter, CounterSize, Atomic);
}

void takeOne(HostLowering &L, Reg Semaphore) {
  L.await([&] {
    return L.binary(BinaryOp::Less, L.integer(0), count(L, Semaphore));
  });
  add(L, Semaphore, -1);
}

void notify(HostLowering &L, Reg Condition) {
  add(L, Condition, 1);
  L.emit(Op::Yield);
}

void awaitNotice(HostLowering &L, Reg Condition,
                 llvm::function_ref<void(bool Acquire)> Operate) {
  Reg Before = count(L, Condition);
  Operate(false);
  L.await([&] {
    return L.binary(BinaryOp::NotEqual, count(L, Condition), Before);
  });
  Operate(true);
}

void initialiseBarrier(HostLowering &L, Reg Barrier, Reg Count) {
  L.zero(Barrier, Completion + Word);
  L.store(L.member(Barrier, Expected), Count);
}

/// Gives whether this thread was the last.
Reg arrive(HostLowering &L, Reg Barrier, bool Wait) {
  Reg PhaseAddress = L.member(Barrier, Phase);
  Reg Before = L.load(PhaseAddress, Word, Atomic);
  Reg Last = L.binary(
      BinaryOp::Equal,
      L.increase(L.member(Barrier, Arrived), L.integer(1), Word, Atomic),
      L.load(L.member(Barrier, Expected)));
  L.branch(
      Last,
      [&] {
        Reg Finish = L.load(L.member(Barrier, Completion));
        L.branch(Finish, [&] { L.emit(Op::Call, {Finish, NoReg}); });
        L.store(L.member(Barrier, Arrived), L.integer(0));
        L.increase(PhaseAddress, L.integer(1), Word, Atomic);
      },
      {}, OnlyIfCertain);
  if (Wait)
    L.await([&] {
      return L.binary(BinaryOp::NotEqual, L.load(PhaseAddress, Word, Atomic),
                      Before);
    });
  return Last;
}

/// A lock that may be refused, as by try_lock, is taken to be granted.
void lock(const Use &U, Reg Mutex, bool Shared) {
  auto Emit = [&] { U.L.emit(Op::Lock, Mutex, 0, 0, Shared ? SharedLock : 0); };
  if (U.Name.contains("try") || U.Name.contains("timed"))
    U.L.approximate(Approximation::TryLock, Emit);
  else
    Emit();
}

Modelled modelLockFunction(const Use &U) {
  StringRef Name = U.Name;
  bool Posix = Name.consume_front("pthread_mutex_") ||
               Name.consume_front("pthread_spin_") ||
               Name.consume_front("pthread_rwlock_") ||
               Name.consume_front("mtx_");
  if ((Posix && Name == "unlock") ||
      U.is("omp_unset_lock", "omp_unset_nest_lock", "LeaveCriticalSection",
           "ReleaseSRWLockExclusive", "ReleaseSRWLockShared"))
    U.L.emit(Op::Unlock, U.value(0));
  else if ((Posix && Name.ends_with("lock")) ||
           U.is("omp_set_lock", "omp_set_nest_lock", "EnterCriticalSection",
                "AcquireSRWLockExclusive", "AcquireSRWLockShared"))
    lock(U, U.value(0),
         /*Shared=*/Name.ends_with("rdlock") || Name.ends_with("Shared"));
  else if (!Posix && !U.is("omp_init_lock", "omp_destroy_lock",
                           "InitializeCriticalSection"))
    return std::nullopt;
  return U.L.integer(0);
}

} // namespace

Modelled modelMutex(const Use &U) {
  if (U.Name.starts_with("unlock"))
    U.L.emit(Op::Unlock, U.This);
  else if (U.Name.contains_insensitive("lock"))
    lock(U, U.This, /*Shared=*/U.Name.contains("shared"));
  else if (U.is("native_handle"))
    return U.This;
  return U.L.integer(1);
}

Modelled modelGuard(const Use &U) {
  HostLowering &L = U.L;
  bool Tracks = U.Class == "unique_lock" || U.Class == "shared_lock";
  QualType MutexType = typeArgument(U.Self, 0);
  auto Operate = [&](int64_t Index, bool Acquire) {
    operate(L, L.load(U.word(Index)), MutexType, Acquire,
            U.Class == "shared_lock");
    if (Tracks)
      L.store(U.word(1), L.integer(Acquire), 1);
  };
  auto HasTag = [&](StringRef Tag) {
    return llvm::any_of(U.Args, [&](const Operand &Argument) {
      return nameOf(classOf(Argument.Type)) == Tag;
    });
  };
  // A std::scoped_lock holds a word for each of its mutexes.
  int64_t Mutexes =
      U.Class == "scoped_lock" && outerNamespace(classOf(U.Self)) == "std"
          ? L.size(U.Self) / Word
          : 1;

  if (U.is("construct")) {
    if (U.takesOwnKind())
      return U.takeWords(2);
    L.zero(U.This, L.size(U.Self));
    int64_t Index = 0;
    for (const Operand &Argument : U.Args) {
      if (Index == Mutexes || nameOf(classOf(Argument.Type)) == "adopt_lock_t")
        continue;
      L.store(U.word(Index), Argument.Holder);
      if (!HasTag("defer_lock_t") && !HasTag("adopt_lock_t"))
        Operate(Index, true);
      ++Index;
    }
    if (Tracks && HasTag("adopt_lock_t"))
      L.store(U.word(1), L.integer(1), 1);
  } else if (U.is("destroy")) {
    L.branch(Tracks ? L.load(U.word(1), 1) : L.integer(1), [&] {
      for (int64_t Index = 0; Index < Mutexes; ++Index)
        Operate(Index, false);
    });
  } else if (U.is("unlock")) {
    Operate(0, false);
  } else if (U.is("owns_lock", "convert")) {
    return L.load(U.word(1), 1);
  } else if (U.is("mutex")) {
    return L.load(U.This);
  } else if (U.Name.contains("lock")) {
    Operate(0, true);
  } else {
    return std::nullopt;
  }
  return L.integer(1);
}

Modelled modelCondition(const Use &U) {
  HostLowering &L = U.L;
  if (U.is("construct"))
    L.zero(U.This, CounterSize);
  else if (U.Name.starts_with("notify"))
    notify(L, U.This);
  if (!U.Name.contains("wait") || U.Args.empty())
    return Done;

  auto Operate = [&](bool Acquire) {
    operate(L, U.Args[0].Holder, U.Args[0].Type, Acquire, /*Shared=*/false);
  };
  if (U.Args.size() == 1 || !parametersOf(U.Args.back().Type)) {
    awaitNotice(L, U.This, Operate);
    return L.integer(U.Returns->isBooleanType()); // Or cv_status::no_timeout.
  }
  auto Holds = [&] { return L.valueOf(L.invoke(U.Args.back(), {})); };
  L.branch(Holds(), {}, [&] {
    Operate(false);
    L.await(Holds);
    Operate(true);
  });
  return L.integer(1);
}

Modelled modelCounter(const Use &U) {
  HostLowering &L = U.L;
  Reg Amount = U.Args.empty() ? L.integer(1) : U.value(0);
  if (U.is("construct"))
    L.store(U.This, Amount, CounterSize);
  else if (U.is("release"))
    L.increase(U.This, Amount, CounterSize, Atomic);
  else if (U.Name.contains("acquire"))
    takeOne(L, U.This);
  else if (U.is("count_down", "arrive_and_wait", "count_down_and_wait"))
    L.increase(U.This, L.binary(BinaryOp::Sub, L.integer(0), Amount),
               CounterSize, Atomic);
  if (U.Name.ends_with("wait"))
    L.await([&] { return L.isZero(count(L, U.This)); });
  return L.integer(1);
}

Modelled modelBarrier(const Use &U) {
  HostLowering &L = U.L;
  if (U.is("construct")) {
    initialiseBarrier(L, U.This, U.value(0));
    if (U.Args.size() == 2 &&
        nameOf(classOf(U.Args[1].Type)) != "__empty_completion") {
      Operand Finish = L.keep(U.Args[1]);
      L.store(L.member(U.This, Completion),
              L.closure([&] { L.invoke(Finish, {}); }));
    }
    return Done;
  }
  if (U.Name.ends_with("wait") && U.Args.empty())
    return arrive(L, U.This, /*Wait=*/true);
  if (U.Name.starts_with("arrive"))
    return arrive(L, U.This, /*Wait=*/false);
  return U.is("destroy") ? Done : std::nullopt;
}

Modelled modelAtomic(const Use &U) {
  HostLowering &L = U.L;
  QualType T = typeArgument(U.Self, 0);
  if (!T.isNull() && (isAggregate(T) || (T->isPointerType() &&
                                         U.Name.contains_insensitive("fetch"))))
    return std::nullopt;
  int64_t Size = T.isNull() ? 1 : L.size(T);
  auto Load = [&] { return L.load(U.This, Size, Atomic); };
  auto Store = [&](Reg Value) {
    L.store(U.This, Value, Size, Atomic);
    return Value;
  };

  if (U.is("construct"))
    return Store(U.Args.empty() ? L.integer(0) : U.value(0));
  if (U.is("destroy", "notify_one", "notify_all"))
    return Done;
  if (U.is("load", "convert", "test"))
    return Load();
  if (U.is("wait")) {
    L.await([&] { return L.binary(BinaryOp::NotEqual, Load(), U.value(0)); });
    return Done;
  }

  // Another thread may get there first.
  L.emit(Op::Yield);
  if (U.is("store", "=", "clear"))
    return Store(U.is("clear") ? L.integer(0) : U.value(0));
  Reg Old = Load();
  if (U.is("exchange", "test_and_set")) {
    Store(U.is("exchange") ? U.value(0) : L.integer(1));
    return Old;
  }
  if (U.Name.starts_with("compare_exchange")) {
    Reg Equal = L.binary(BinaryOp::Equal, Old, U.value(0));
    L.branch(
        Equal, [&] { Store(U.value(1)); },
        [&] { L.store(U.address(0), Old, Size); });
    return Equal;
  }
  bool Step = U.is("++", "--");
  Reg Amount = Step ? L.integer(1) : U.value(0);
  Reg New = NoReg;
  if (U.is("++", "+=", "fetch_add"))
    New = L.binary(BinaryOp::Add, Old, Amount);
  else if (U.is("--", "-=", "fetch_sub"))
    New = L.binary(BinaryOp::Sub, Old, Amount);
  else
    New = L.emit(Op::Pure, {Old, Amount});
  Store(New);
  return U.Name.starts_with("fetch") || (Step && !U.Args.empty()) ? Old : New;
}

Modelled modelSyncFunction(const Use &U) {
  HostLowering &L = U.L;
  if (Modelled Result = modelLockFunction(U))
    return Result;
  if (U.is("lock") && U.Args.size() > 1) {
    for (const Operand &Mutex : U.Args)
      operate(L, Mutex.Holder, Mutex.Type, /*Acquire=*/true, /*Shared=*/false);
  } else if (U.is("call_once", "pthread_once") && U.Args.size() > 1) {
    L.nest(Op::Once, U.Args[0].Holder,
           {[&] { L.invoke(U.Args[1], U.Args.drop_front(2)); }});
  } else if (U.is("pthread_cond_init")) {
    L.zero(U.value(0), CounterSize);
  } else if (U.is("pthread_cond_signal", "pthread_cond_broadcast")) {
    notify(L, U.value(0));
  } else if (U.is("pthread_cond_wait", "pthread_cond_timedwait")) {
    awaitNotice(L, U.value(0), [&](bool Acquire) {
      L.emit(Acquire ? Op::Lock : Op::Unlock, U.value(1));
    });
  } else if (U.is("pthread_barrier_init")) {
    initialiseBarrier(L, U.value(0), U.value(2));
  } else if (U.is("pthread_barrier_wait")) {
    // PTHREAD_BARRIER_SERIAL_THREAD is -1.
    return L.binary(BinaryOp::Sub, L.integer(0),
                    arrive(L, U.value(0), /*Wait=*/true));
  } else if (U.is("sem_init")) {
    L.store(U.value(0), U.value(2), CounterSize);
  } else if (U.is("sem_post")) {
    add(L, U.value(0), 1);
  } else if (U.is("sem_wait", "sem_timedwait")) {
    takeOne(L, U.value(0));
  } else {
    return std::nullopt;
  }
  return L.integer(0);
}

} // namespace cudatidy::lowering
