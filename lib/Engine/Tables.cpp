//===- Tables.cpp - The slots of maps and sets ----------------------------===//

#include "Engine/Tables.h"

namespace cudatidy::analysis {

/// Whether the run saw the table made, and so knows all its keys.
static bool isKnown(const Value &Table) {
  return Table.Is == Value::Pointer && !Table.has(Value::Assumed);
}

bool Tables::mayBeEqual(llvm::ArrayRef<Value> A,
                        llvm::ArrayRef<Value> B) const {
  return llvm::all_of(llvm::zip(A, B), [&](const auto &Parts) {
    const auto &[Left, Right] = Parts;
    return decide(Run.Now.On, compute(facts::BinaryOp::Equal, Left, Right)) !=
           false;
  });
}

Value Tables::slot(const Value &Table, llvm::ArrayRef<Value> Parts) {
  Unknowns &Values = Run.Values;
  auto Lost = [&] {
    return Values.fresh(Values.reasonFor(Table, DoubtKind::UnknownPointer),
                        Table.Traits & Value::FromCallersObject);
  };
  if (!isKnown(Table) && Table.Is != Value::Unknown)
    return Lost();
  llvm::SmallVector<Value, 1> Key;
  for (const Value &Part : Parts)
    Key.push_back(Values.defined(Part));

  std::vector<Slot> &All = Slots[Table.hash()];
  Cost.spend(All.size() / 4);
  auto Own = llvm::find_if(All, [&](const Slot &S) { return S.Key == Key; });
  if (Own == All.end()) {
    Value Address = Mem.create({.Is = Object::Heap, .MadeAt = Values.Here},
                               isKnown(Table) ? Value::integer(0) : Lost());
    if (Address.Is != Value::Pointer)
      return Address;
    Positions[Address.Ref] = {Table, All.size()};
    Own = All.insert(Own, {Key, Address});
  }
  // The entry may be there under another name for the same key.
  if (isEmpty(*Own) && llvm::any_of(All, [&](const Slot &Other) {
        return mayBeEqual(Key, Other.Key) && !isEmpty(Other);
      }))
    Mem.fill(Own->Address, {},
             Values.fresh(Values.here(DoubtKind::UnknownIndex)));
  return Own->Address.derivedFrom(Table);
}

Value Tables::next(const Value &From) {
  Value Table = From;
  size_t Start = 0;
  if (auto It = Positions.find(From.Ref);
      From.Is == Value::Pointer && It != Positions.end()) {
    Table = It->second.first;
    Start = It->second.second + 1;
  }
  if (!isKnown(Table))
    return Value::unknown(
               hashOf(facts::Op::NextSlot, Run.Values.defined(From).hash()),
               From.inherited())
        .derivedFrom(From);
  for (const Slot &S : llvm::drop_begin(Slots[Table.hash()], Start)) {
    Cost.spend();
    std::optional<bool> Present = decide(Run.Now.On, Mem.peek(S.Address, Word));
    if (Present == false)
      continue;
    Value Address = S.Address;
    if (!Present)
      Address.Traits |= Value::MaybeNull;
    return Address;
  }
  return Value::integer(0);
}

} // namespace cudatidy::analysis
