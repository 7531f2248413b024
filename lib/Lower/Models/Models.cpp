//===- Models.cpp - Finds the model of a library function -----------------===//

#include "Lower/Models/Models.h"

using namespace clang;

namespace cudatidy::lowering {
namespace {

using models::Action;

Modelled modelClass(const Use &U) {
  switch (U.Kind) {
  case ClassKind::None:
    return std::nullopt;
  case ClassKind::Vector:
  case ClassKind::Deque:
  case ClassKind::List:
  case ClassKind::Queue:
  case ClassKind::Stack:
    return modelSequence(U);
  case ClassKind::Iterator:
  case ClassKind::ReverseIterator:
    return modelIterator(U);
  case ClassKind::BitReference:
    return modelBitReference(U);
  case ClassKind::Map:
  case ClassKind::Set:
    return modelMap(U);
  case ClassKind::MapIterator:
    return modelMapIterator(U);
  case ClassKind::String:
    return modelString(U);
  case ClassKind::UniquePointer:
    return modelUniquePointer(U);
  case ClassKind::SharedPointer:
    return modelSharedPointer(U);
  case ClassKind::WeakPointer:
    return modelWeakPointer(U);
  case ClassKind::ThreadPointer:
    return modelThreadPointer(U);
  case ClassKind::Function:
    return modelFunctionObject(U);
  case ClassKind::Binder:
    return modelBinder(U);
  case ClassKind::Thread:
  case ClassKind::JoiningThread:
    return modelThread(U);
  case ClassKind::Future:
    return modelFuture(U);
  case ClassKind::Promise:
    return modelPromise(U);
  case ClassKind::LockGuard:
  case ClassKind::UniqueLock:
  case ClassKind::SharedLock:
    return modelGuard(U);
  case ClassKind::Condition:
    return modelCondition(U);
  case ClassKind::Counter:
    return modelCounter(U);
  case ClassKind::Barrier:
    return modelBarrier(U);
  case ClassKind::Atomic:
    return modelAtomic(U);
  }
  llvm_unreachable("unknown kind of class");
}

/// The class of the object as the call writes it, which may inherit the method.
const CXXRecordDecl *classCalledOn(const Invocation &Call) {
  const Expr *Object = nullptr;
  if (const auto *Member = dyn_cast_or_null<CXXMemberCallExpr>(Call.Written))
    Object = Member->getImplicitObjectArgument();
  else if (isa_and_nonnull<CXXOperatorCallExpr>(Call.Written) &&
           Call.This != NoReg)
    Object = Call.Written->getArg(0);
  if (!Object)
    return nullptr;
  QualType T = Object->IgnoreParenImpCasts()->getType();
  return classOf(T->isPointerType() ? T->getPointeeType() : T);
}

StringRef useName(const FunctionDecl *F) {
  if (isa<CXXConstructorDecl>(F))
    return "construct";
  if (isa<CXXDestructorDecl>(F))
    return "destroy";
  if (isa<CXXConversionDecl>(F))
    return "convert";
  if (F->isOverloadedOperator())
    return getOperatorSpelling(F->getOverloadedOperator());
  StringRef Name = nameOf(F);
  Name.consume_front("__builtin_");
  return Name;
}

void swapBytes(HostLowering &L, Reg First, Reg Second, int64_t Size) {
  Reg Spare = L.temporary(Size);
  L.copy(Spare, First, Size);
  L.copy(First, Second, Size);
  L.copy(Second, Spare, Size);
}

Modelled modelMethod(const Use &U) {
  if (U.is("swap") && U.Args.size() == 1) {
    swapBytes(U.L, U.This, U.address(0), U.L.size(U.Self));
    return Done;
  }
  if (Modelled Result = modelClass(U))
    return Result;
  if (U.is("=") && U.Args.size() == 1 && U.Kind != ClassKind::String) {
    U.L.assign(U.This, U.Self, U.Args[0]);
    return U.This;
  }
  return std::nullopt;
}

Modelled modelFunction(const Use &U) {
  if (U.is("swap") && U.Args.size() == 2) {
    swapBytes(U.L, U.address(0), U.address(1), U.L.size(U.Args[0].Type));
    return Done;
  }
  for (auto *Candidate :
       {modelMemoryFunction, modelSort, modelIteratorOperator,
        modelMapIteratorOperator, modelStringFunction, modelCallableFunction,
        modelSyncFunction, modelThreadFunction, modelCudaFunction})
    if (Modelled Result = Candidate(U))
      return Result;
  return std::nullopt;
}

} // namespace

Reg Use::value(size_t Index) const {
  return Index < Args.size() ? L.valueOf(Args[Index]) : L.unknown();
}

Reg Use::address(size_t Index) const {
  return Index < Args.size() ? L.addressOf(Args[Index]) : L.unknown();
}

Operands Use::withoutAllocator() const {
  return Args.drop_back(
      !Args.empty() && !memberType(Self, "allocator_type").isNull() &&
      L.Context.hasSameUnqualifiedType(Args.back().Type,
                                       memberType(Self, "allocator_type")));
}

bool Use::takesOwnKind() const {
  return Args.size() == 1 && nameOf(classOf(Args[0].Type)) == Class;
}

Reg Use::takeWords(int64_t Count) const {
  L.copy(This, Args[0].Holder, Count * Word);
  if (Args[0].Expiring)
    L.zero(Args[0].Holder, Count * Word);
  return This;
}

Modelled modelCall(HostLowering &L, const Invocation &Call) {
  const FunctionDecl *F = Call.Callee;
  const models::Model *M = L.Unit.Models.of(F, classCalledOn(Call));
  if (!M)
    return std::nullopt;
  Use U{L,         useName(F),         "", {},      Call.This, Call.Args,
        Call.Into, F->getReturnType(), F,  M->Class};
  const auto *Method = dyn_cast<CXXMethodDecl>(F);
  Modelled Result;
  if (Method && Method->isImplicitObjectMemberFunction() &&
      M->Class != ClassKind::None) {
    U.Class = nameOf(Method->getParent());
    U.Self = Method->getFunctionObjectParameterType().getUnqualifiedType();
    // The row of a class also matches the methods of those nested in it.
    if (L.Unit.Models.kindOf(U.Self) == U.Kind)
      Result = modelMethod(U);
  } else if (!Method && M->has(Action::Standard)) {
    Result = modelFunction(U);
  }
  if (Result || !hasCode(*M) || (Method && Method->isTrivial()))
    return Result;
  return lowerSteps(L, Call, *M);
}

bool modelConstruction(HostLowering &L, const CXXRecordDecl *Class, QualType T,
                       Reg Address, Operands Args) {
  return modelClass({.L = L,
                     .Name = "construct",
                     .Class = nameOf(Class),
                     .Self = T,
                     .This = Address,
                     .Args = Args,
                     .Kind = L.Unit.Models.kindOf(T)})
      .has_value();
}

void modelCallbacks(HostLowering &L, const Invocation &Call) {
  const models::Model *M = L.Unit.Models.of(Call.Callee);
  if (!M || isa<CXXMethodDecl>(Call.Callee))
    return;
  if (M->has(Action::LaunchesFunctors))
    launchThrustFunctors(L, Call);
  if (M->has(Action::CallsBack))
    for (const Operand &Argument : Call.Args)
      if (const CXXRecordDecl *Class = classOf(Argument.Type);
          Class && Class->isLambda() && !L.Unit.isSystem(Class))
        L.branch(L.unknown(), [&] { invokeWithUnknowns(L, Argument); });
}

bool hasSteps(HostLowering &L, const FunctionDecl *F) {
  const models::Model *M = L.Unit.Models.of(F);
  return M && hasCode(*M);
}

bool hasCleanup(HostLowering &L, QualType T) {
  return !T.isNull() && T.isDestructedType() &&
         L.Unit.Models.kindOf(T) != ClassKind::String;
}

Reg threadState(HostLowering &L) {
  return L.emit(Op::GlobalRef, {}, 0, L.Unit.threadState());
}

} // namespace cudatidy::lowering
