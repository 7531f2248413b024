//===- MachineMerge.cpp - Where paths meet --------------------------------===//

#include "Analysis/Limits.h"
#include "Analysis/Machine.h"

namespace cudatidy::analysis {
namespace {

bool isAddress(const Value &V) {
  return V.Is >= Value::Pointer && !V.has(Value::Assumed);
}

/// Names the test at which a path left Start.
uint64_t firstTurn(const Path *On, const Path *Start) {
  uint64_t Turn = 0;
  for (; On != Start; On = On->Before)
    Turn = hashOf(Turn, On->Condition, On->Holds);
  return Turn;
}

} // namespace

void Machine::catchUp(State &S) {
  if (S.Pauses == Self->Pauses)
    return;
  for (const auto &[Key, Entry] : llvm::make_range(
           Self->Missed.lower_bound({S.Pauses, 0}), Self->Missed.end())) {
    ++Steps;
    S.Objects[Key.second] = Entry;
  }
  S.Pauses = Self->Pauses;
}

Value Machine::join(const Value &A, const Value &B, uint64_t Cause) {
  if (A.Is == Value::Undefined || B.Is == Value::Undefined)
    return A.Is == Value::Undefined ? B : A;
  uint16_t Traits = A.inherited() | B.inherited() |
                    ((A.Traits | B.Traits) & Value::MaybeNull);
  auto With = [](Value V, uint16_t More) {
    V.Traits |= More;
    return V;
  };
  if (A == B)
    return With(A.has(Value::NonZero) ? B : A, Traits);
  // A null pointer cannot be used, so a use is of the other one.
  if (A.isInteger(0) && isAddress(B))
    return With(B, Value::MaybeNull);
  if (B.isInteger(0) && isAddress(A))
    return With(A, Value::MaybeNull);

  uint64_t Name = hashOf(Cause, A.hash(), B.hash());
  if (A.Is == Value::Pointer && B.Is == Value::Pointer && A.Ref == B.Ref) {
    Value Somewhere = With(A.Offset <= B.Offset ? A : B, Traits);
    Somewhere.Name = Name;
    return Somewhere;
  }
  if (isAddress(A) && isAddress(B)) {
    llvm::SmallVector<Value, 4> Either(alternatives(A));
    for (const Value &V : alternatives(B))
      if (!llvm::is_contained(Either, V))
        Either.push_back(V);
    if (Either.size() <= limits::Alternatives) {
      Choices.push_back(std::move(Either));
      return {.Is = Value::Choice,
              .Traits = Traits,
              .Ref = static_cast<uint32_t>(Choices.size() - 1),
              .Name = Name};
    }
  }
  return Value::unknown(Name, Traits & ~Value::MaybeNull);
}

const Context *Machine::joinContexts(const State &A, const State &B,
                                     uint64_t Cause) {
  const Context &First = *A.Current;
  const Context &Second = *B.Current;
  if (isSameContext(First, Second) == Answer::Yes)
    return First.Bound ? &First : &Second;
  // A guard selects its device only if that is not current already.
  if (First.Created == 0 && Second.Created == 0) {
    Value Equal = compute(facts::BinaryOp::Equal, First.Device, Second.Device);
    if (decide(A.On, Equal) == true)
      return &Second;
    if (decide(B.On, Equal) == true)
      return &First;
  }
  Context Either =
      *lostContext(hashOf(Cause, First.Device.hash(), Second.Device.hash()));
  for (auto [Side, Other] : {std::pair(&B, &First), std::pair(&A, &Second)}) {
    const Context &Own = *Side->Current;
    // An older choice may be just what the other side is there to undo.
    if (Own.From == Context::Chosen && !Own.Device.isInteger(0) &&
        !implies(commonStart(A.On, B.On), commonStart(Own.ChosenOn, Side->On)))
      Either.Perhaps = &Own;
    else if (!Either.Perhaps && Other->From == Context::Default)
      Either.Perhaps = Own.Perhaps;
  }
  return make(Either);
}

const Held *Machine::joinLocks(const Held *A, const Held *B) {
  // A lock that may be held is taken to be, which can only silence a rule.
  for (const Held *Own = A; B && B != Own; B = B->Before) {
    const Held *Same = Own;
    while (Same && Same->Mutex != B->Mutex)
      Same = Same->Before;
    if (Same)
      continue;
    Held Copy = *B;
    Copy.Before = A;
    A = make(Copy);
  }
  return A;
}

Value Machine::merge(State &Into, State Other, const Value &Mine,
                     const Value &Theirs) {
  catchUp(Into);
  if (Other.Dead)
    return Mine;
  catchUp(Other);
  if (Into.Dead) {
    Into = std::move(Other);
    return Theirs;
  }

  const Path *Start = commonStart(Into.On, Other.On);
  uint64_t Cause =
      hashOf(firstTurn(Into.On, Start), firstTurn(Other.On, Start));
  auto Join = [&](const Value &A, const Value &B) {
    Value Either = join(A, B, Cause);
    // After `if (!Ready) Ready = true;` it is true on both sides.
    if (Either.Is == Value::Unknown && decide(Into.On, A) == true &&
        decide(Other.On, B) == true)
      Either.Traits |= Value::NonZero;
    return Either;
  };
  Memory Original = Into.Objects;
  Original.forEachDifference(Other.Objects, [&](ObjectId Id,
                                                const Memory::Entry &A,
                                                const Memory::Entry &B) {
    ++Steps;
    const Memory::Entry &First = A ? A : Objects[Id].Initial;
    const Memory::Entry &Second = B ? B : Objects[Id].Initial;
    Steps += Second ? Second->numCells() / 4 : 0;
    if (First && Second)
      Into.Objects[Id] =
          std::make_shared<Contents>(Contents::merge(*First, *Second, Join));
    else if (Second)
      Into.Objects[Id] = Second;
  });
  Value Result = Join(Mine, Theirs);
  Into.Current = joinContexts(Into, Other, Cause);
  Into.Locks = joinLocks(Into.Locks, Other.Locks);
  Into.On = Start;
  return Result;
}

void Machine::widen(State Before, ObjectId FirstNew) {
  catchUp(Before);
  auto Forget = [](const Value &Old, const Value &New) {
    if (Old == New || Old.Is == Value::Undefined)
      return New;
    uint64_t Name = hashOf(Old.hash(), New.hash());
    if (Old.Is != Value::Pointer || New.Is != Value::Pointer ||
        Old.Ref != New.Ref)
      return Value::unknown(Name, Value::Generic | New.inherited());
    Value Further = New;
    Further.Name = Name;
    Further.Traits |= Value::Generic;
    return Further;
  };
  Memory After = Now.Objects;
  Before.Objects.forEachDifference(
      After, [&](ObjectId Id, const Memory::Entry &A, const Memory::Entry &B) {
        const Memory::Entry &Old = A ? A : Objects[Id].Initial;
        if (Old && B && (Id < FirstNew || Objects[Id].Initial))
          Now.Objects[Id] =
              std::make_shared<Contents>(Contents::merge(*Old, *B, Forget));
      });
}

bool Machine::hasChangedSince(State Before, ObjectId FirstNew) {
  catchUp(Before);
  bool Changed = false;
  Before.Objects.forEachDifference(
      Now.Objects,
      [&](ObjectId Id, const Memory::Entry &A, const Memory::Entry &B) {
        Changed |= Id < FirstNew && B && (!A || *A != *B);
      });
  return Changed;
}

} // namespace cudatidy::analysis
