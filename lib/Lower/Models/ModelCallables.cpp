//===- ModelCallables.cpp - std::function, std::bind and std::ref ---------===//

#include "Lower/Models/Models.h"
#include "Lower/Models/Overloads.h"

using namespace clang;

namespace cudatidy::lowering {
namespace {

const FunctionProtoType *prototypeOf(QualType T) {
  if (T.isNull())
    return nullptr;
  QualType Pointee = T->getPointeeType();
  return (Pointee.isNull() ? T : Pointee)->getAs<FunctionProtoType>();
}

/// The callable and the arguments that a binder holds, side by side.
SmallVector<Operand, 4> boundParts(HostLowering &L, Reg Binder, QualType T) {
  SmallVector<Operand, 4> Parts;
  int64_t Offset = 0;
  auto Add = [&](QualType Part) {
    Parts.push_back({L.member(Binder, Offset, 0), Part, /*InMemory=*/true});
    Offset += L.size(Part);
  };
  // std::bind gives a _Bind<Callable(Arguments...)>.
  if (const FunctionProtoType *Bound = prototypeOf(typeArgument(T, 0))) {
    Add(Bound->getReturnType());
    for (QualType Argument : Bound->param_types())
      Add(Argument);
  }
  return Parts;
}

std::optional<size_t> placeholderIndex(QualType T) {
  const auto *Class =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(classOf(T));
  if (nameOf(Class) != "_Placeholder")
    return std::nullopt;
  return Class->getTemplateArgs()[0].getAsIntegral().getZExtValue() - 1;
}

Reg resultOf(HostLowering &L, const Operand &Result, QualType Wanted) {
  if (Wanted->isVoidType() || Result.Type->isVoidType() || isAggregate(Wanted))
    return NoReg;
  return Wanted->isReferenceType() ? Result.Holder : L.valueOf(Result);
}

} // namespace

std::optional<ArrayRef<QualType>> parametersOf(QualType Callable) {
  const FunctionProtoType *Prototype = prototypeOf(Callable);
  if (const CXXRecordDecl *Class = classOf(Callable))
    forEachCallOperator(Class, [&](const CXXMethodDecl *Operator) {
      Prototype = prototypeOf(Operator->getType());
    });
  if (!Prototype)
    return std::nullopt;
  return Prototype->param_types();
}

void invokeWithUnknowns(HostLowering &L, const Operand &Callable) {
  SmallVector<Operand, 4> Args;
  for (QualType T : parametersOf(Callable.Type).value_or(ArrayRef<QualType>()))
    Args.push_back({L.unknown(), T.getNonReferenceType(),
                    T->isReferenceType() || isAggregate(T)});
  L.invoke(Callable, Args);
}

Reg eraseCallable(HostLowering &L, const Operand &Callable,
                  QualType Signature) {
  const FunctionProtoType *Prototype = prototypeOf(Signature);
  if (!Prototype)
    return L.unknown();
  Operand Kept = L.keep(Callable);
  return L.closure([&] {
    SmallVector<Operand, 4> Args;
    for (QualType T : Prototype->param_types())
      Args.push_back({L.emit(Op::Param, {}, static_cast<int64_t>(Args.size())),
                      T.getNonReferenceType(), /*InMemory=*/true,
                      !T->isLValueReferenceType()});
    QualType Returns = Prototype->getReturnType();
    Operand Result =
        L.invoke(Kept, Args, isAggregate(Returns) ? L.emit(Op::Result) : NoReg);
    L.emit(Op::Return, resultOf(L, Result, Returns));
  });
}

Reg callErased(HostLowering &L, Reg Closure, Operands Args, Reg Into) {
  SmallVector<Reg> Parts{Closure, Into};
  for (const Operand &Argument : Args)
    Parts.push_back(L.addressOf(Argument));
  return L.emit(Op::Call, Parts);
}

std::optional<Operand> modelInvocation(HostLowering &L, const Operand &Callable,
                                       Operands Args, Reg Into) {
  const CXXRecordDecl *Class = classOf(Callable.Type);
  QualType First = typeArgument(Callable.Type, 0);
  if (outerNamespace(Class) != "std" || First.isNull())
    return std::nullopt;
  if (nameOf(Class) == "reference_wrapper")
    return L.invoke({L.load(Callable.Holder), First, true}, Args, Into);
  if (nameOf(Class).starts_with("_Mem_fn"))
    return L.invoke({Callable.Holder, First, true}, Args, Into);
  if (nameOf(Class) != "_Bind")
    return std::nullopt;

  SmallVector<Operand, 4> Parts = boundParts(L, Callable.Holder, Callable.Type);
  if (Parts.empty())
    return std::nullopt;
  for (Operand &Part : Parts)
    if (std::optional<size_t> Index = placeholderIndex(Part.Type);
        Index && *Index < Args.size())
      Part = Args[*Index];
  return L.invoke(Parts[0], Operands(Parts).drop_front(), Into);
}

Modelled modelFunctionObject(const Use &U) {
  HostLowering &L = U.L;
  if (U.is("construct")) {
    if (U.takesOwnKind() &&
        L.Context.hasSameUnqualifiedType(U.Args[0].Type, U.Self))
      return U.takeWords(1);
    L.store(U.This, U.Args.empty() || U.Args[0].Type->isNullPtrType()
                        ? L.integer(0)
                        : eraseCallable(L, U.Args[0], typeArgument(U.Self, 0)));
    return Done;
  }
  if (U.is("convert"))
    return L.notZero(L.load(U.This));
  if (U.is("()"))
    return callErased(L, L.load(U.This), U.Args, U.Into);
  return U.is("destroy") ? Done : std::nullopt;
}

Modelled modelBinder(const Use &U) {
  HostLowering &L = U.L;
  if (U.is("construct") && U.takesOwnKind())
    L.copy(U.This, U.Args[0].Holder, L.size(U.Self));
  else if (U.is("construct") && U.Class == "reference_wrapper")
    L.store(U.This, U.address(0));
  else if (U.is("get", "convert"))
    return L.load(U.This);
  else if (U.is("()"))
    return resultOf(L, L.invoke({U.This, U.Self, true}, U.Args, U.Into),
                    U.Returns);
  else if (!U.is("destroy"))
    return std::nullopt;
  return Done;
}

Modelled modelCallableFunction(const Use &U) {
  HostLowering &L = U.L;
  if (U.Args.empty())
    return std::nullopt;
  StringRef Gives = nameOf(classOf(U.Returns));
  if (U.is("ref", "cref") && Gives == "reference_wrapper") {
    L.store(U.Into, U.address(0));
  } else if (U.is("mem_fn") && Gives == "_Mem_fn") {
    L.storeAs(U.Into, U.value(0), U.Args[0].Type);
  } else if (U.is("bind") && Gives == "_Bind") {
    for (auto [Part, Argument] :
         llvm::zip(boundParts(L, U.Into, U.Returns), U.Args))
      L.construct(Part.Holder, Part.Type, Argument);
  } else if (U.is("invoke")) {
    return resultOf(L, L.invoke(U.Args[0], U.Args.drop_front(), U.Into),
                    U.Returns);
  } else {
    return std::nullopt;
  }
  return Done;
}

} // namespace cudatidy::lowering
