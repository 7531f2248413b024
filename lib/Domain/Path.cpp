//===- Path.cpp - The branches that led somewhere -------------------------===//

#include "Domain/Path.h"
#include <unordered_map>

namespace cudatidy::analysis {
namespace {

unsigned lengthOf(const Path *P) { return P ? P->Length : 0; }

Value asTest(const Value &V) {
  return compute(facts::BinaryOp::NotEqual, V, Value::integer(0));
}

std::optional<bool> outcome(const Path *On, uint64_t Condition) {
  // Forgetting old tests keeps a long run of branches linear.
  constexpr unsigned Remembered = 256;
  for (unsigned Seen = 0; On && Seen < Remembered; On = On->Before, ++Seen)
    if (On->Condition == Condition)
      return On->Holds;
  return std::nullopt;
}

} // namespace

Path assume(const Path *Before, const Value &Test, bool Holds) {
  Value Condition = asTest(Test);
  return {Before,
          lengthOf(Before) + 1,
          Condition.Name,
          Holds != Condition.has(Value::Negated),
          Before && Before->Generic,
          Before && Before->Sampled,
          (Before && Before->Contended) || Condition.has(Value::Contended),
          Before && Before->Repeats};
}

Path genericStep(const Path *Before, const Value &Token, bool Sampled) {
  Path Step = assume(Before, Token, true);
  Step.Sampled = Sampled && (!Step.Generic || Step.Sampled);
  Step.Generic = true;
  return Step;
}

std::optional<bool> decide(const Path *On, const Value &V) {
  if (V.Is == Value::Undefined)
    return std::nullopt;
  Value Condition = asTest(V);
  if (Condition.Is == Value::Integer)
    return Condition.Offset != 0;
  if (std::optional<bool> Holds = outcome(On, Condition.Name))
    return *Holds != Condition.has(Value::Negated);
  return std::nullopt;
}

bool isEntailed(const Path *Wanted, const Path *A, const Path *B) {
  for (const Path *Shared = commonStart(Wanted, A); Wanted != Shared;
       Wanted = Wanted->Before)
    if (outcome(A, Wanted->Condition) != Wanted->Holds &&
        outcome(B, Wanted->Condition) != Wanted->Holds)
      return false;
  return true;
}

const Path *commonStart(const Path *A, const Path *B) {
  while (A != B) {
    if (lengthOf(A) < lengthOf(B))
      std::swap(A, B);
    A = A->Before;
  }
  return A;
}

bool areCompatible(const Path *A, const Path *B) {
  const Path *Start = commonStart(A, B);
  std::unordered_map<uint64_t, bool> Outcomes;
  for (; A != Start; A = A->Before)
    Outcomes[A->Condition] = A->Holds;
  for (; B != Start; B = B->Before)
    if (auto It = Outcomes.find(B->Condition);
        It != Outcomes.end() && It->second != B->Holds)
      return false;
  return true;
}

} // namespace cudatidy::analysis
