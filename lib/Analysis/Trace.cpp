//===- Trace.cpp - Compares contexts, streams, locks and ranges -----------===//

#include "Analysis/Trace.h"

namespace cudatidy::analysis {
namespace {

Answer certainly(bool Holds) { return Holds ? Answer::Yes : Answer::No; }

bool neverChose(const Context &C) {
  return C.From == Context::Default || C.From == Context::Inherited;
}

bool areNeighbours(const Element &A, const Element &B) {
  return A.Array != 0 && A.Array == B.Array && A.Offset != B.Offset;
}

/// Whether the mutex is a member of an object that a library's caller owns.
bool isInCallersObject(const Value &Mutex) {
  return Mutex.has(Value::FromCaller) && Mutex.Span != 0;
}

} // namespace

Answer isSameContext(const Context &A, const Context &B, const Path *On) {
  if (A.Created != 0 && B.Created != 0)
    return certainly(A.Created == B.Created);
  if (A.Created == B.Created &&
      (A.Device == B.Device || (neverChose(A) && neverChose(B))))
    return Answer::Yes;
  for (const Context *C : {&A, &B})
    if (C->From == Context::Lost || C->From == Context::Inherited)
      return Answer::Maybe;
  if (On && A.Created == B.Created &&
      decide(On, compute(facts::BinaryOp::Equal, A.Device, B.Device)) == true)
    return Answer::Maybe;
  if (A.Created != B.Created || A.Device.hasBaseOf(B.Device) ||
      areNeighbours(A.Listed, B.Listed) || A.From == Context::Default ||
      B.From == Context::Default)
    return Answer::No;
  return Answer::Maybe;
}

bool mayBeOrdered(const Stream &A, const Stream &B) {
  if (A.Is == Stream::Unknown || B.Is == Stream::Unknown ||
      (A.Is == B.Is && A.Id == B.Id))
    return true;
  if (A.Is == Stream::Legacy || B.Is == Stream::Legacy)
    return A.Is != Stream::NonBlocking && B.Is != Stream::NonBlocking;
  // A caller may pass one stream for two parameters, or the legacy one. Only
  // two callers' streams are taken to differ, and Id tells the caller.
  return (A.Is == Stream::Callers) != (B.Is == Stream::Callers);
}

bool mayExclude(const Held &A, const Held &B) {
  if (A.Shared && B.Shared)
    return false;
  const Value &First = A.Mutex;
  const Value &Second = B.Mutex;
  if (First.Is != Value::Pointer || Second.Is != Value::Pointer)
    return true;
  if (First.Ref == Second.Ref)
    return First.Name != Second.Name || First.Offset == Second.Offset;
  return (First.has(Value::Assumed) && !isInCallersObject(First)) ||
         (Second.has(Value::Assumed) && !isInCallersObject(Second));
}

Extent extentOf(const Value &Start, const Value &Bytes) {
  return {Start.Name, Start.Offset,
          std::max<int64_t>(Bytes.constant().value_or(0), 0)};
}

Answer overlap(const Extent &A, const Extent &B) {
  if (A.Anywhere || B.Anywhere || A.Index != B.Index)
    return Answer::Maybe;
  const Extent &Low = A.Offset <= B.Offset ? A : B;
  const Extent &High = A.Offset <= B.Offset ? B : A;
  uint64_t Gap = static_cast<uint64_t>(High.Offset) - Low.Offset;
  if (Gap == 0 || Gap < static_cast<uint64_t>(Low.Size))
    return Answer::Yes;
  return Low.Size == 0 ? Answer::Maybe : Answer::No;
}

} // namespace cudatidy::analysis
