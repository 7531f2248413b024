//===- Terms.cpp - The operands of a model's steps ------------------------===//
//
// A modelled object holds one value in its first word, and a saved device in
// its last byte. The engine's cells keep any value, however few their bytes.
//
//===----------------------------------------------------------------------===//

#include "Lower/Models/Terms.h"

using namespace clang;
using cudatidy::models::Term;

namespace cudatidy::lowering {
namespace {

/// The offset and type of a member, also of a base or of another member.
std::optional<std::pair<int64_t, QualType>> locate(QualType T, StringRef Name) {
  const RecordDecl *Record = recordOf(T);
  if (!Record)
    return std::nullopt;
  SmallVector<std::pair<int64_t, QualType>> Parts;
  if (const CXXRecordDecl *Class = classOf(T))
    for (const CXXBaseSpecifier &Base : Class->bases())
      Parts.emplace_back(offsetOf(Class, Base), Base.getType());
  for (const FieldDecl *Field : Record->fields()) {
    if (nameOf(Field) == Name && !Field->isBitField())
      return std::pair(offsetOf(Field), Field->getType());
    Parts.emplace_back(offsetOf(Field), Field->getType());
  }
  for (auto [Offset, Part] : Parts)
    if (auto Inner = locate(Part, Name))
      return std::pair(Offset + Inner->first, Inner->second);
  return std::nullopt;
}

Operand dereferenced(HostLowering &L, const Operand &From) {
  if (!From.Type->isPointerType())
    return From;
  return {L.valueOf(From), From.Type->getPointeeType(), /*InMemory=*/true};
}

} // namespace

std::optional<Operand> Terms::base(const Term &T) const {
  const auto *Method = dyn_cast<CXXMethodDecl>(Call.Callee);
  if (T.Is == Term::Argument && std::cmp_less(T.Number, Call.Args.size()))
    return Call.Args[T.Number];
  if ((T.Is == Term::This || T.Is == Term::Held) && Method &&
      Call.This != NoReg)
    return Operand{
        Call.This,
        Method->getFunctionObjectParameterType().getUnqualifiedType(),
        /*InMemory=*/true};
  if (T.Is == Term::Result && Call.Into != NoReg)
    return Operand{Call.Into, Call.Callee->getReturnType(), /*InMemory=*/true};
  return std::nullopt;
}

std::optional<Operand> findMember(HostLowering &L, const Operand &Holder,
                                  StringRef Name) {
  Operand Object = dereferenced(L, Holder);
  auto Found = locate(Object.Type, Name);
  if (!Found)
    return std::nullopt;
  auto [Offset, Type] = *Found;
  Reg Address = L.member(Object.Holder, Offset, sizeOf(L.Context, Type));
  return Operand{Type->isReferenceType() ? L.load(Address) : Address,
                 Type.getNonReferenceType(), /*InMemory=*/true};
}

std::optional<Operand> Terms::resolve(const Term &T) {
  std::optional<Operand> Base = base(T);
  // One row serves the overloads that take a number and a class around it.
  if (!Base || T.Name.empty() || Base->Type->isIntegralOrEnumerationType())
    return Base;
  return findMember(L, *Base, T.Name);
}

Terms::Cell Terms::cellOf(const Operand &Object) {
  int64_t Size = sizeOf(L.Context, Object.Type);
  if (isAggregate(Object.Type))
    return {Object.Holder, Size >= Word ? Word : 1};
  return {Object.Holder, Size == 0 ? Word : Size};
}

std::optional<Reg> Terms::value(const Term &T) {
  if (T.Is == Term::Integer)
    return L.integer(T.Number);
  std::optional<Operand> Found = resolve(T);
  if (!Found)
    return std::nullopt;
  if (!Found->Type->isRecordType() || (T.Is == Term::This && T.Name.empty()))
    return L.valueOf(*Found);
  auto [Address, Size] = cellOf(*Found);
  // An operator may take its operand as an empty base class.
  const CXXRecordDecl *Class = classOf(Found->Type);
  return L.load(Address, T.Is == Term::Argument && Class && Class->isEmpty()
                             ? Word
                             : Size);
}

Reg Terms::mutex(const Term &T) {
  if (T.Is == Term::NamedLock)
    return L.emit(Op::String, {}, 0, L.Unit.string(T.Name));
  if (T.Is == Term::Held)
    return value(T).value_or(NoReg);
  std::optional<Operand> Found = resolve(T);
  return Found ? dereferenced(L, *Found).Holder : L.unknown();
}

void Terms::store(const Term &T, Reg Value) {
  if (T.Is == Term::Result && Call.Into == NoReg) {
    if (T.Name.empty())
      Result = Value;
    return;
  }
  std::optional<Operand> Found = resolve(T);
  if (!Found)
    return;
  // A reference to a pointer is itself the place.
  if (!Found->InMemory)
    Found = dereferenced(L, *Found);
  if (!Found->InMemory || Found->Type.isConstQualified())
    return;
  auto [Address, Size] = cellOf(*Found);
  L.store(Address, Value, Size);
}

SmallVector<Operand, 4> Terms::arguments(ArrayRef<Term> List) {
  SmallVector<Operand, 4> Args;
  for (const Term &T : List) {
    if (T.Is == Term::ArgumentsFrom)
      llvm::append_range(
          Args, llvm::drop_begin(Call.Args,
                                 std::min<size_t>(T.Number, Call.Args.size())));
    else if (T.Is == Term::Integer)
      Args.push_back({L.integer(T.Number), L.Context.LongTy});
    else if (T.Is == Term::Held)
      Args.push_back({mutex(T), L.Context.VoidPtrTy});
    else if (std::optional<Operand> Found = resolve(T))
      Args.push_back(*Found);
    else
      Args.push_back({L.unknown(), L.Context.VoidPtrTy});
  }
  return Args;
}

std::optional<Invocation> Terms::method(const Term &T) {
  std::optional<Operand> Base = T.Name.empty() ? std::nullopt : base(T);
  if (!Base)
    return std::nullopt;
  Operand Object = dereferenced(L, *Base);
  const CXXMethodDecl *Method = findMethod(classOf(Object.Type), T.Name);
  if (!Method)
    return std::nullopt;
  return Invocation{
      .Callee = Method, .This = Object.Holder, .Virtual = Method->isVirtual()};
}

Reg Terms::savedDevice() {
  if (Saved != NoReg)
    return Saved;
  // A function with no object restores what it saved itself.
  std::optional<Operand> Object = base({Term::This});
  int64_t Size = Object ? sizeOf(L.Context, Object->Type) : 0;
  return Saved = Size == 0 ? L.temporary(1) : L.member(Call.This, Size - 1, 1);
}

} // namespace cudatidy::lowering
