//===- ModelThreads.cpp - Starting threads and waiting for them -----------===//

#include "Lower/Models/Models.h"

using namespace clang;
using namespace cudatidy::facts;

namespace cudatidy::lowering {
namespace {

/// The state that a future shares with its source.
enum SharedState : uint8_t { Runner = 0, Ready = Word, Outcome = 2 * Word };

void destroyAll(HostLowering &L, Operands Kept) {
  for (const Operand &Each : Kept)
    if (hasCleanup(L, Each.Type))
      L.destroy(Each.Holder, Each.Type);
}

Reg newState(HostLowering &L) {
  Reg State = L.emit(Op::Heap);
  L.zero(State, Outcome);
  return State;
}

void fulfil(HostLowering &L, Reg State, const Operand *Value) {
  if (Value && !Value->Type->isVoidType())
    L.construct(L.member(State, Outcome, 0), Value->Type, *Value);
  L.store(L.member(State, Ready), L.integer(1), Word, Atomic);
}

Modelled modelAsync(const Use &U) {
  HostLowering &L = U.L;
  Operands Args = U.Args;
  Reg Deferred = L.integer(0);
  if (Args.size() > 1 && Args[0].Type->isEnumeralType()) {
    constexpr int64_t LaunchDeferred = 2;
    Deferred = L.binary(BinaryOp::Equal, U.value(0), L.integer(LaunchDeferred));
    Args = Args.drop_front();
  }
  SmallVector<Operand, 4> Kept = keepAll(L, Args);
  Reg State = newState(L);
  Reg Body = L.closure([&] {
    Operand Result = L.invoke(Kept[0], Operands(Kept).drop_front());
    fulfil(L, State, &Result);
    destroyAll(L, Kept);
  });
  L.branch(
      Deferred, [&] { L.emit(Op::Call, {Body, NoReg}); },
      [&] { L.store(State, L.emit(Op::Spawn, Body)); });
  L.store(U.Into, State);
  return Done;
}

/// Each member of a team calls each callable on its own part of the work.
Modelled modelParallelAlgorithm(const Use &U, bool OneCallEach) {
  HostLowering &L = U.L;
  Reg Body = L.closure([&] {
    int64_t Share = 0;
    for (const Operand &Argument : U.Args) {
      if (!parametersOf(Argument.Type))
        continue;
      L.branch(OneCallEach ? L.emit(Op::OwnsShare, L.integer(Share++))
                           : L.integer(1),
               [&] { invokeWithUnknowns(L, Argument); });
    }
  });
  L.emit(Op::Parallel, {Body, L.unknown()});
  return L.unknown();
}

/// A key is an object of its own, so that no two are equal.
Modelled modelThreadKey(const Use &U) {
  HostLowering &L = U.L;
  auto Slot = [&] { return L.emit(Op::Slot, {threadState(L), U.value(0)}); };
  if (U.is("pthread_getspecific"))
    return L.load(Slot());
  if (U.is("pthread_setspecific"))
    L.store(Slot(), U.value(1));
  else if (U.is("pthread_key_create") && !U.Args.empty())
    L.storeAs(U.value(0), L.emit(Op::Heap), U.Args[0].Type->getPointeeType());
  else
    return std::nullopt;
  return L.integer(0);
}

bool hasParallelPolicy(const Use &U) {
  return !U.Args.empty() &&
         llvm::is_contained({"parallel_policy", "parallel_unsequenced_policy"},
                            nameOf(classOf(U.Args[0].Type)));
}

} // namespace

SmallVector<Operand, 4> keepAll(HostLowering &L, Operands Args) {
  SmallVector<Operand, 4> Kept;
  for (const Operand &Argument : Args)
    Kept.push_back(L.keep(Argument));
  return Kept;
}

Reg spawn(HostLowering &L, Operands Args, uint8_t Flags) {
  SmallVector<Operand, 4> Kept = keepAll(L, Args);
  Reg Body = L.closure([&] {
    L.invoke(Kept[0], Operands(Kept).drop_front());
    destroyAll(L, Kept);
  });
  return L.emit(Op::Spawn, Body, 0, 0, Flags);
}

Modelled modelThread(const Use &U) {
  HostLowering &L = U.L;
  auto Join = [&] {
    Reg Handle = L.load(U.This);
    L.branch(Handle, [&] { L.emit(Op::Join, Handle); });
  };
  if (U.is("construct")) {
    if (U.takesOwnKind())
      return U.takeWords(1);
    SmallVector<Operand, 4> Args(U.Args);
    if (auto Wanted = Args.empty() ? std::nullopt : parametersOf(Args[0].Type);
        Wanted && !Wanted->empty() &&
        nameOf(classOf(Wanted->front().getNonReferenceType())) == "stop_token")
      Args.insert(Args.begin() + 1,
                  {L.emit(Op::Heap), Wanted->front().getNonReferenceType(),
                   /*InMemory=*/true});
    L.store(U.This, Args.empty() ? L.integer(0) : spawn(L, Args));
  } else if (U.is("join", "timed_join", "try_join_for")) {
    Join();
    L.store(U.This, L.integer(0));
    return L.integer(1);
  } else if (U.is("detach")) {
    L.emit(Op::Detach, L.load(U.This));
    L.store(U.This, L.integer(0));
  } else if (U.is("joinable")) {
    return L.notZero(L.load(U.This));
  } else if (U.is("destroy")) {
    if (U.Kind == ClassKind::JoiningThread)
      Join();
  } else if (U.is("request_stop", "interrupt", "native_handle", "get_id")) {
    return L.load(U.This);
  } else {
    return std::nullopt;
  }
  return Done;
}

Modelled modelFuture(const Use &U) {
  HostLowering &L = U.L;
  if (U.is("construct")) {
    if (U.Args.size() == 1)
      return U.takeWords(1);
    L.store(U.This, L.integer(0));
    return Done;
  }
  Reg State = L.load(U.This);
  auto JoinRunner = [&] {
    Reg Handle = L.load(L.member(State, Runner));
    L.branch(Handle, [&] { L.emit(Op::Join, Handle); });
  };
  if (U.is("valid"))
    return L.notZero(State);
  if (U.is("share")) {
    L.store(U.Into, State);
    L.store(U.This, L.integer(0));
    return Done;
  }
  if (U.is("destroy")) {
    L.branch(State, JoinRunner);
    return Done;
  }
  if (!U.is("get", "wait", "wait_for", "wait_until"))
    return std::nullopt;

  auto Wait = [&] {
    JoinRunner();
    L.await([&] { return L.load(L.member(State, Ready), Word, Atomic); });
  };
  if (U.is("get", "wait"))
    Wait();
  else
    L.approximate(Approximation::TimedWait, Wait);
  if (U.is("get") && U.Class == "future")
    L.store(U.This, L.integer(0));
  if (!U.is("get") || U.Returns->isVoidType())
    return L.integer(0); // future_status::ready
  Reg Value = L.member(State, Outcome, 0);
  if (U.Returns->isReferenceType())
    return Value;
  if (!isAggregate(U.Returns))
    return L.loadAs(Value, U.Returns);
  L.copy(U.Into, Value, L.size(U.Returns));
  return Done;
}

Modelled modelPromise(const Use &U) {
  HostLowering &L = U.L;
  QualType Signature = typeArgument(U.Self, 0);
  if (U.is("construct")) {
    if (U.takesOwnKind() &&
        L.Context.hasSameUnqualifiedType(U.Args[0].Type, U.Self))
      return U.takeWords(2);
    L.store(U.This, newState(L));
    if (U.Class == "packaged_task")
      L.store(U.word(1), L.integer(0));
    if (U.Class == "packaged_task" && U.Args.size() == 1)
      L.store(U.word(1), eraseCallable(L, U.Args[0], Signature));
  } else if (U.is("valid")) {
    return L.notZero(L.load(U.word(1)));
  } else if (U.is("get_future")) {
    L.store(U.Into, L.load(U.This));
  } else if (U.is("set_value", "set_exception", "set_value_at_thread_exit",
                  "set_exception_at_thread_exit")) {
    fulfil(L, L.load(U.This),
           U.is("set_value") && !U.Args.empty() ? U.Args.data() : nullptr);
  } else if (U.is("()")) {
    Reg State = L.load(U.This);
    Reg Slot = L.member(State, Outcome, 0);
    Reg Result =
        callErased(L, L.load(U.word(1)), typeArgument(U.Self, 0), U.Args, Slot);
    QualType Returns = Signature->castAs<FunctionType>()->getReturnType();
    if (!Returns->isVoidType() && !isAggregate(Returns))
      L.storeAs(Slot, Result, Returns);
    fulfil(L, State, nullptr);
  } else if (!U.is("destroy")) {
    return std::nullopt;
  }
  return Done;
}

Modelled modelThreadFunction(const Use &U) {
  HostLowering &L = U.L;
  if (U.is("async") && !U.Args.empty())
    return modelAsync(U);
  if (U.is("parallel_for", "parallel_for_each", "parallel_do",
           "parallel_reduce", "parallel_deterministic_reduce", "parallel_scan",
           "parallel_sort", "parallel_invoke", "parallel_pipeline") ||
      hasParallelPolicy(U))
    return modelParallelAlgorithm(U, U.is("parallel_invoke"));
  if (U.is("pthread_self"))
    return threadState(L);
  if (U.is("get_id") && U.Into != NoReg) {
    L.store(U.Into, threadState(L));
    return Done;
  }
  if (Modelled Result = modelThreadKey(U))
    return Result;
  if (U.is("omp_get_thread_num"))
    return L.emit(Op::TeamIndex);
  if (U.is("omp_get_num_threads"))
    return L.emit(Op::TeamSize);
  if (U.is("omp_get_max_threads"))
    return L.load(defaultTeamSize(L));
  if (U.is("omp_set_num_threads")) {
    L.store(defaultTeamSize(L), U.value(0));
    return Done;
  }
  return std::nullopt;
}

Reg defaultTeamSize(HostLowering &L) {
  return L.emit(Op::String, {}, 0, L.Unit.string("omp threads"));
}

} // namespace cudatidy::lowering
