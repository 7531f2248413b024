//===- ModelContainers.cpp - Sequences, maps and iterators ----------------===//
//
// Every sequence is an array: the address of its first element, then a count.
// An iterator is an element's address. A map from numbers is an array too.
//
//===----------------------------------------------------------------------===//

#include "Lower/Models/Models.h"

using namespace clang;

namespace cudatidy::lowering {
namespace {

class Sequence {
public:
  Sequence(HostLowering &L, Reg Address, QualType Element)
      : L(L), Address(Address), Element(Element),
        Size(std::max<int64_t>(L.size(Element), 1)) {}

  Reg count() const { return L.load(L.member(Address, Word)); }
  void setCount(Reg Count) const { L.store(L.member(Address, Word), Count); }
  Reg grow(int64_t By) const {
    return L.increase(L.member(Address, Word), L.integer(By));
  }
  Reg at(Reg Index) const { return L.element(L.load(Address), Index, Size); }
  Reg first() const { return L.load(Address); }
  Reg last() const {
    return at(L.binary(BinaryOp::Sub, count(), L.integer(1)));
  }
  Operand operand(Reg Index) const { return {at(Index), Element, true}; }

  void reset() const {
    L.store(Address, L.emit(Op::Heap));
    setCount(L.integer(0));
  }
  void forget() const {
    L.store(Address, L.unknown());
    setCount(L.unknown());
  }
  void destroyElements() const {
    if (Element.isDestructedType())
      L.repeat(count(), [&](Reg Index) { L.destroy(at(Index), Element); });
  }
  void dropFirst() const {
    L.destroy(first(), Element);
    L.store(Address, at(L.integer(1)));
    grow(-1);
  }

  /// Grows to Count elements, each made from Args.
  void resize(Reg Count, Operands Args) const {
    Reg Old = count();
    Reg Added = L.binary(BinaryOp::Sub, Count, Old);
    if (Args.empty() ? !isAggregate(Element) || Element.isTrivialType(L.Context)
                     : !isAggregate(Element))
      L.emit(Op::Fill,
             {at(Old), Args.empty() ? L.integer(0) : L.valueOf(Args[0]),
              L.binary(BinaryOp::Mul, Added, L.integer(Size))});
    else
      L.repeat(Added, [&](Reg Index) {
        L.construct(at(L.binary(BinaryOp::Add, Old, Index)), Element, Args);
      });
    setCount(Count);
  }

  void copyFrom(const Sequence &Other) const {
    Reg Count = Other.count();
    if (Element.isTriviallyCopyableType(L.Context))
      L.emit(Op::Copy, {first(), Other.first(),
                        L.binary(BinaryOp::Mul, Count, L.integer(Size))});
    else
      L.repeat(Count, [&](Reg Index) {
        L.construct(at(Index), Element, Other.operand(Index));
      });
    setCount(Count);
  }

private:
  HostLowering &L;
  Reg Address;
  QualType Element;
  int64_t Size;
};

Modelled constructSequence(const Use &U, const Sequence &Self,
                           QualType Element) {
  Operands Args = U.Args;
  if (!Args.empty() && nameOf(classOf(Args.back().Type)) == "allocator")
    Args = Args.drop_back();
  StringRef From = Args.empty() ? "" : nameOf(classOf(Args[0].Type));
  Self.reset();
  if (From == U.Class && Args[0].Expiring) {
    U.L.copy(U.This, Args[0].Holder, 2 * Word);
    Sequence(U.L, Args[0].Holder, Element).reset();
  } else if (From == U.Class || From == "initializer_list") {
    Self.copyFrom({U.L, Args[0].Holder, Element});
  } else if (!Args.empty() && Args[0].Type->isIntegralOrEnumerationType()) {
    Self.resize(U.value(0), Args.drop_front());
  } else if (!Args.empty()) {
    Self.forget();
  }
  return Done;
}

/// The size of what the iterator points to, or nothing for another type.
std::optional<int64_t> stride(const HostLowering &L, QualType Iterator) {
  StringRef Class = nameOf(classOf(Iterator));
  QualType Element = typeArgument(Iterator, 0);
  if (Element.isNull())
    return std::nullopt;
  if (Class == "__normal_iterator")
    Element = Element->getPointeeType();
  else if (!Class.starts_with("_Deque_") && !Class.starts_with("_List_"))
    return std::nullopt;
  return std::max<int64_t>(L.size(Element), 1);
}

} // namespace

Modelled modelSequence(const Use &U) {
  HostLowering &L = U.L;
  QualType Element = typeArgument(U.Self, 0);
  if (Element.isNull() || Element->isBooleanType())
    return std::nullopt;
  Sequence Self(L, U.This, Element);
  bool PopsFront = U.is("pop_front") || (U.is("pop") && U.Class == "queue");

  if (U.is("construct"))
    return constructSequence(U, Self, Element);
  if (U.is("size"))
    return Self.count();
  if (U.is("empty"))
    return L.isZero(Self.count());
  if (U.is("data", "front"))
    return Self.first();
  if (U.is("back", "top"))
    return Self.last();
  if (U.is("[]", "at"))
    return Self.at(U.value(0));
  if (U.is("push_back", "emplace_back", "push", "emplace") &&
      (U.Class == "queue" || U.Class == "stack" || !U.is("emplace"))) {
    Reg Slot = Self.at(Self.count());
    L.construct(Slot, Element, U.Args);
    Self.grow(1);
    return Slot;
  }

  if (U.is("begin", "cbegin", "end", "cend")) {
    L.store(U.Into,
            U.Name.ends_with("end") ? Self.at(Self.count()) : Self.first());
  } else if (U.is("destroy", "clear")) {
    Self.destroyElements();
    Self.reset();
  } else if (U.is("erase") && U.Args.size() == 1) {
    // A vector that serves as a queue loses its first element.
    Reg Position = L.load(U.Args[0].Holder);
    L.branch(
        L.binary(BinaryOp::Equal, Position, Self.first()),
        [&] { Self.dropFirst(); }, [&] { Self.forget(); });
    L.store(U.Into, Self.first());
  } else if (PopsFront) {
    Self.dropFirst();
  } else if (U.is("pop_back", "pop")) {
    L.destroy(Self.last(), Element);
    Self.grow(-1);
  } else if (U.is("resize")) {
    Self.resize(U.value(0), U.Args.drop_front());
  } else if (!U.is("reserve", "shrink_to_fit")) {
    return std::nullopt;
  }
  return Done;
}

Modelled modelMap(const Use &U) {
  HostLowering &L = U.L;
  QualType Key = typeArgument(U.Self, 0);
  QualType Mapped = typeArgument(U.Self, 1);
  if (Mapped.isNull() || !Key->isIntegralOrEnumerationType() ||
      !Mapped.isTrivialType(L.Context))
    return std::nullopt;
  if (U.is("construct") && U.Args.empty()) {
    Reg Entries = L.emit(Op::Heap);
    L.emit(Op::Fill, {Entries, L.integer(0), L.unknown()});
    L.store(U.This, Entries);
    return Done;
  }
  if (!U.is("[]", "at"))
    return std::nullopt;
  // What count() or size() gave before may no longer hold.
  if (U.is("[]"))
    L.store(U.word(1), L.unknown());
  return L.element(L.load(U.This), U.value(0), L.size(Mapped));
}

Modelled modelIterator(const Use &U) {
  HostLowering &L = U.L;
  std::optional<int64_t> Size = stride(L, U.Self);
  if (!Size)
    return std::nullopt;
  if (U.is("construct", "=") && U.Args.size() == 1) {
    L.store(U.This, isAggregate(U.Args[0].Type) ? L.load(U.Args[0].Holder)
                                                : U.value(0));
    return U.This;
  }
  if (U.is("base"))
    return U.This;
  Reg Here = L.load(U.This);
  if (U.is("*", "->"))
    return Here;
  bool Step = U.is("++", "--");
  if (!Step && !U.is("[]", "+", "-", "+=", "-="))
    return std::nullopt;

  Reg There = L.element(Here, Step ? L.integer(1) : U.value(0),
                        U.Name.starts_with("-") ? -*Size : *Size);
  if (U.is("[]"))
    return There;
  if (!U.is("+", "-"))
    L.store(U.This, There);
  if (U.Into != NoReg)
    L.store(U.Into, Step ? Here : There);
  return U.This;
}

Modelled modelIteratorOperator(const Use &U) {
  HostLowering &L = U.L;
  if (U.Args.size() != 2 || !U.is("==", "!=", "<", "-"))
    return std::nullopt;
  std::optional<int64_t> Size = stride(L, U.Args[0].Type);
  if (!Size || !stride(L, U.Args[1].Type))
    return std::nullopt;
  Reg Left = L.load(U.Args[0].Holder);
  Reg Right = L.load(U.Args[1].Holder);
  if (U.is("-"))
    return L.binary(BinaryOp::Div, L.binary(BinaryOp::Sub, Left, Right),
                    L.integer(*Size));
  if (U.is("<"))
    return L.binary(BinaryOp::Less, Left, Right);
  return L.binary(U.is("==") ? BinaryOp::Equal : BinaryOp::NotEqual, Left,
                  Right);
}

} // namespace cudatidy::lowering
