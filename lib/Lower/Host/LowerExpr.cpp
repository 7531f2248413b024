//===- LowerExpr.cpp - Expressions that give a scalar or an address -------===//

#include "Lower/Host/HostLowering.h"
#include "Lower/Models/Models.h"
#include "clang/AST/CXXInheritance.h"

using namespace clang;
using namespace cudatidy::facts;

namespace cudatidy::lowering {
namespace {

bool isExact(QualType T) {
  return T->isIntegralOrEnumerationType() || T->isPointerType() ||
         T->isNullPtrType() || T->isMemberPointerType();
}

std::optional<BinaryOp> exactOperator(BinaryOperatorKind Kind, bool Unsigned) {
  switch (Kind) {
  case BO_Add:
    return BinaryOp::Add;
  case BO_Sub:
    return BinaryOp::Sub;
  case BO_Mul:
    return BinaryOp::Mul;
  case BO_Div:
    return BinaryOp::Div;
  case BO_Rem:
    return BinaryOp::Rem;
  case BO_Shl:
    return BinaryOp::Shl;
  case BO_Shr:
    return BinaryOp::Shr;
  case BO_And:
    return BinaryOp::And;
  case BO_Or:
    return BinaryOp::Or;
  case BO_Xor:
    return BinaryOp::Xor;
  case BO_EQ:
    return BinaryOp::Equal;
  case BO_NE:
    return BinaryOp::NotEqual;
  case BO_LT:
    return Unsigned ? BinaryOp::UnsignedLess : BinaryOp::Less;
  case BO_LE:
    return Unsigned ? BinaryOp::UnsignedLessEqual : BinaryOp::LessEqual;
  default:
    return std::nullopt;
  }
}

} // namespace

int64_t HostLowering::size(QualType T) const {
  const CXXRecordDecl *Class = classOf(T);
  return Class && Class->isEmpty() ? 0 : sizeOf(Context, T);
}

Reg HostLowering::loadAs(Reg Address, QualType T) {
  return load(Address, size(T), T.isVolatileQualified() ? Atomic : 0);
}

void HostLowering::storeAs(Reg Address, Reg Value, QualType T) {
  store(Address, Value, size(T), T.isVolatileQualified() ? Atomic : 0);
}

Reg HostLowering::valueOf(const Operand &From) {
  if (!From.InMemory || From.Type->isFunctionType() || isAggregate(From.Type))
    return From.Holder;
  return loadAs(From.Holder, From.Type);
}

Reg HostLowering::addressOf(const Operand &From) {
  if (From.InMemory)
    return From.Holder;
  Reg Address = temporary(size(From.Type));
  storeAs(Address, From.Holder, From.Type);
  return Address;
}

Reg HostLowering::field(Reg Base, const FieldDecl *Field) {
  return emit(Op::Offset, {Base, integer(offsetOf(Field))},
              sizeOf(Context, Field->getType()), signatureOf(Field));
}

Reg HostLowering::truncate(Reg Value, QualType T) {
  int64_t Size = size(T);
  if (!T->isIntegralOrEnumerationType() || Size == 0 || Size >= Word)
    return Value;
  return emit(Op::Truncate, Value, Size * CHAR_BIT, 0,
              T->isSignedIntegerOrEnumerationType() ? Signed : 0);
}

Reg HostLowering::evaluateFull(const Expr *E) {
  if (isa<ExprWithCleanups>(E))
    return scope([&] { return evaluate(E); });
  return evaluate(E);
}

Reg HostLowering::evaluate(const Expr *E) {
  if (!E || E->getType().isNull())
    return unknown();
  E = E->IgnoreParens();
  Locator At(*this, E->getExprLoc());
  if (At.tooDeep())
    return unknown();
  if (E->isPRValue() && isAggregate(E->getType())) {
    Reg Address = temporary(size(E->getType()));
    initialiseAggregate(Address, E);
    destroyAtScopeEnd(Address, E->getType());
    return Address;
  }

  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return lowerCast(Cast);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return lowerCall(Call, NoReg);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return lowerBinary(Binary);
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(E))
    return lowerConditional(Choice, [&](const Expr *Arm) {
      // With no result, nothing needs the arm's temporaries after it. If one's
      // destructor aborts, what the arm did then never meets the other path.
      auto Evaluate = [&] { return evaluate(Arm); };
      return E->getType()->isVoidType() ? scope(Evaluate) : Evaluate();
    });

  switch (E->getStmtClass()) {
  case Stmt::DeclRefExprClass:
    return reference(cast<DeclRefExpr>(E)->getDecl());
  case Stmt::MemberExprClass:
    return lowerMember(cast<MemberExpr>(E));
  case Stmt::UnaryOperatorClass:
    return lowerUnary(cast<UnaryOperator>(E));
  case Stmt::ArraySubscriptExprClass: {
    const auto *Subscript = cast<ArraySubscriptExpr>(E);
    Reg Base = evaluate(Subscript->getBase());
    Reg Index = evaluate(Subscript->getIdx());
    return E->isGLValue()
               ? element(Base, Index, strideOf(Context, E->getType()))
               : unknown();
  }
  case Stmt::CXXThisExprClass:
    return This;
  case Stmt::StringLiteralClass: {
    constexpr size_t Longest = 200;
    StringRef Text = cast<StringLiteral>(E)->getBytes().take_front(Longest);
    return emit(Op::String, {}, 0, Unit.string(Text));
  }
  case Stmt::FloatingLiteralClass:
    return emit(Op::Pure, {},
                llvm::bit_cast<int64_t>(
                    cast<FloatingLiteral>(E)->getValueAsApproximateDouble()));
  case Stmt::CXXNullPtrLiteralExprClass:
  case Stmt::GNUNullExprClass:
  case Stmt::ImplicitValueInitExprClass:
  case Stmt::CXXScalarValueInitExprClass:
    return integer(0);
  case Stmt::InitListExprClass: {
    const auto *List = cast<InitListExpr>(E);
    return List->getNumInits() == 0 ? integer(0) : evaluate(List->getInit(0));
  }
  case Stmt::MaterializeTemporaryExprClass:
    return materialise(cast<MaterializeTemporaryExpr>(E));
  case Stmt::CompoundLiteralExprClass: {
    Reg Address = emit(Op::Heap);
    initialise(Address, E->getType(),
               cast<CompoundLiteralExpr>(E)->getInitializer());
    return E->isGLValue() ? Address : loadAs(Address, E->getType());
  }
  case Stmt::AtomicExprClass:
    if (Modelled Result = modelAtomicExpr(*this, cast<AtomicExpr>(E)))
      return *Result;
    return evaluateOther(E);
  case Stmt::CXXNewExprClass:
    return lowerNew(cast<CXXNewExpr>(E));
  case Stmt::CXXDeleteExprClass:
    lowerDelete(cast<CXXDeleteExpr>(E));
    return NoReg;
  case Stmt::CXXThrowExprClass:
    evaluate(cast<CXXThrowExpr>(E)->getSubExpr());
    return emit(Op::Stop);
  case Stmt::OpaqueValueExprClass:
    if (Reg Known = OpaqueValues.lookup(cast<OpaqueValueExpr>(E)))
      return Known;
    return evaluate(cast<OpaqueValueExpr>(E)->getSourceExpr());
  case Stmt::StmtExprClass:
    return scope([&] {
      Reg Last = NoReg;
      for (const Stmt *S : cast<StmtExpr>(E)->getSubStmt()->body())
        Last =
            isa<Expr>(S) ? evaluateFull(cast<Expr>(S)) : (statement(S), NoReg);
      return Last;
    });
  default:
    if (const Expr *Inner = wrappedBy(E))
      return evaluate(Inner);
    return evaluateOther(E);
  }
}

Reg HostLowering::evaluateOther(const Expr *E) {
  // Else each error check would count as edited when it moves.
  if (isLineNumber(Context, E))
    return emit(Op::Pure, {}, 0, 0, NeverZero);
  if (std::optional<int64_t> Constant = constantOf(Context, E))
    return integer(*Constant);
  if (isa<UnaryExprOrTypeTraitExpr, CXXTypeidExpr, CXXNoexceptExpr>(E))
    return unknown();

  SmallVector<Reg> Parts{unknown(), NoReg};
  for (const Stmt *Child : E->children())
    if (const auto *Part = dyn_cast_or_null<Expr>(Child))
      Parts.push_back(evaluate(Part));
  // What Clang could not make sense of may do anything, to whatever it
  // mentions. The rest, such as va_arg or a vector's lane, only gives a value.
  return E->containsErrors() || E->isInstantiationDependent() ||
                 isa<AtomicExpr, CoroutineSuspendExpr, PseudoObjectExpr>(E)
             ? emit(Op::Call, Parts)
             : Parts.front();
}

Reg HostLowering::reference(const ValueDecl *D) {
  if (Reg Known = Variables.lookup(D))
    return Known;
  if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(D))
    return integer(static_cast<int64_t>(
        Enumerator->getInitVal().extOrTrunc(64).getZExtValue()));
  if (const auto *F = dyn_cast<FunctionDecl>(D))
    return emit(Op::FunctionRef, {}, 0, pointeeFor(*this, F));
  if (const auto *Field = dyn_cast<FieldDecl>(D))
    return integer(offsetOf(Field));
  if (const auto *Binding = dyn_cast<BindingDecl>(D))
    return evaluate(Binding->getBinding());
  const auto *Var = dyn_cast<VarDecl>(D);
  if (!Var || !Var->hasGlobalStorage())
    return unknown();

  // On the device's side of a parse, what a __host__ __device__ function does
  // with a symbol is not what it does on the host.
  if (Context.getLangOpts().CUDAIsDevice && Current &&
      hasWritten<CUDADeviceAttr>(Current) && Unit.space(Var) != Space::Host)
    return unknown();
  Reg Address = emit(Op::GlobalRef, {}, 0, Unit.global(Var));
  return Var->getType()->isReferenceType() ? load(Address) : Address;
}

Reg HostLowering::lowerMember(const MemberExpr *Member) {
  Reg Base = evaluate(Member->getBase());
  const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
  if (!Field)
    return reference(Member->getMemberDecl());
  Reg Address = field(Base, Field);
  if (Field->getType()->isReferenceType())
    return load(Address);
  return Member->isGLValue() ? Address : loadAs(Address, Field->getType());
}

static Reg movedUnlessNull(HostLowering &L, Reg Address, int64_t Offset) {
  if (Offset == 0)
    return Address;
  return L.branch(
      L.isZero(Address), [&] { return Address; },
      [&] { return L.member(Address, Offset, 0); }, OnlyIfCertain);
}

Reg HostLowering::upcast(Reg Address, QualType From, QualType To) {
  const CXXRecordDecl *Derived = classOf(From), *Wanted = classOf(To);
  CXXBasePaths Paths;
  if (!Derived || !Wanted || !Derived->isDerivedFrom(Wanted, Paths))
    return Address;
  int64_t Offset = 0;
  for (const CXXBasePathElement &Step : Paths.front()) {
    if (Step.Base->isVirtual() && Derived->isPolymorphic() &&
        !Unit.isSystem(Derived))
      return emit(Op::CastClass, Address, signatureOf(Wanted));
    Offset += offsetOf(Step.Class, *Step.Base);
  }
  return movedUnlessNull(*this, Address, Offset);
}

Reg HostLowering::lowerCast(const CastExpr *Cast) {
  const Expr *From = Cast->getSubExpr();
  QualType To = Cast->getType();
  switch (Cast->getCastKind()) {
  case CK_LValueToRValue: {
    if (isa<DeclRefExpr, MemberExpr>(From->IgnoreParens()) &&
        From->getType().isConstQualified())
      if (std::optional<int64_t> Constant = constantOf(Context, Cast))
        return integer(*Constant);
    Reg Value = loadAs(evaluate(From), From->getType());
    return From->refersToBitField() ? unknown() : Value;
  }
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: {
    bool Up = Cast->getCastKind() != CK_BaseToDerived;
    QualType Derived = Up ? From->getType() : To;
    if (Derived->isPointerType())
      Derived = Derived->getPointeeType();
    int64_t Offset = 0;
    Reg Address = evaluate(From);
    for (const CXXBaseSpecifier *Base : Cast->path()) {
      const CXXRecordDecl *Class = classOf(Derived);
      // The object's own class says where a virtual base lies. That is the
      // path's first step.
      if (Base->isVirtual() && Class && Class->isPolymorphic() &&
          !Unit.isSystem(Class))
        Address =
            emit(Op::CastClass, Address, signatureOf(classOf(Base->getType())));
      else
        Offset += offsetOf(Class, *Base);
      Derived = Base->getType();
    }
    if (To->isPointerType() &&
        Cast->getCastKind() != CK_UncheckedDerivedToBase &&
        !isa<CXXThisExpr>(From))
      return movedUnlessNull(*this, Address, Up ? Offset : -Offset);
    return Offset == 0 ? Address : member(Address, Up ? Offset : -Offset, 0);
  }
  case CK_BitCast:
    // `(void *(*)(void *))worker` may be called as any type.
    if (const auto *Named =
            dyn_cast_or_null<FunctionDecl>(From->getReferencedDeclOfCallee());
        Named && !isKernel(Named)) {
      FunctionId Id = Unit.function(Named);
      Unit.Facts.Functions[Id].Signature = 0;
    }
    return evaluate(From);
  case CK_IntegralToPointer:
    // A handle that is passed as an integer is a pointer all the same.
    if (const auto *Handle =
            dyn_cast_or_null<ParmVarDecl>(From->getReferencedDeclOfCallee());
        Handle && Handle->getDeclContext() == Current &&
        !isa<CXXMethodDecl>(Current) && Handle->getFunctionScopeIndex() < 64)
      Unit.Facts.Functions[Self].WritableParams |=
          uint64_t{1} << Handle->getFunctionScopeIndex();
    return evaluate(From);
  case CK_IntegralCast:
    return truncate(evaluate(From), To);
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
  case CK_MemberPointerToBoolean:
    return notZero(evaluate(From));
  case CK_NullToPointer:
  case CK_NullToMemberPointer:
    return integer(0);
  case CK_Dynamic:
    if (const CXXRecordDecl *Class =
            classOf(To->isPointerType() ? To->getPointeeType() : To))
      return emit(Op::CastClass, evaluate(From), signatureOf(Class));
    [[fallthrough]];
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
  case CK_FloatingToBoolean:
    return emit(Op::Pure, evaluate(From), Cast->getCastKind());
  default:
    return evaluate(From);
  }
}

Reg HostLowering::lowerUnary(const UnaryOperator *Unary) {
  const Expr *Sub = Unary->getSubExpr();
  QualType T = Sub->getType();
  Reg Value = evaluate(Sub);
  if (Unary->isIncrementDecrementOp()) {
    Reg Old = loadAs(Value, T);
    Reg New = arithmetic(Unary->isIncrementOp() ? BO_Add : BO_Sub, {Old, T},
                         {integer(1), Context.IntTy}, T);
    storeAs(Value, New, T);
    if (Unary->isGLValue())
      return Value;
    return Unary->isPrefix() ? New : Old;
  }
  switch (Unary->getOpcode()) {
  case UO_AddrOf:
  case UO_Deref:
  case UO_Plus:
  case UO_Extension:
    return Value;
  case UO_Minus:
    return arithmetic(BO_Sub, {integer(0), T}, {Value, T}, T);
  case UO_Not:
    return arithmetic(BO_Xor, {Value, T}, {integer(-1), T}, T);
  case UO_LNot:
    return isZero(Value);
  default:
    return unknown();
  }
}

Reg HostLowering::arithmetic(BinaryOperatorKind Kind, const Operand &Left,
                             const Operand &Right, QualType Result) {
  if (Kind == BO_GT || Kind == BO_GE ||
      (Kind == BO_Add && Right.Type->isPointerType() &&
       !Left.Type->isPointerType())) {
    const Operand &First = Right;
    const Operand &Second = Left;
    return arithmetic(
        Kind == BO_Add ? Kind : BinaryOperator::reverseComparisonOp(Kind),
        First, Second, Result);
  }
  if (Left.Type->isPointerType() && BinaryOperator::isAdditiveOp(Kind)) {
    int64_t Size =
        std::max<int64_t>(strideOf(Context, Left.Type->getPointeeType()), 1);
    if (!Right.Type->isPointerType())
      return element(Left.Holder, Right.Holder, Kind == BO_Add ? Size : -Size);
    return binary(BinaryOp::Div,
                  binary(BinaryOp::Sub, Left.Holder, Right.Holder),
                  integer(Size));
  }
  std::optional<BinaryOp> Exact =
      exactOperator(Kind, Left.Type->isUnsignedIntegerOrEnumerationType());
  // A floating-point number is taken to equal itself.
  bool Compares =
      BinaryOperator::isEqualityOp(Kind) && Left.Type->isRealFloatingType();
  if (!Exact || !(Compares || (isExact(Left.Type) && isExact(Right.Type))))
    return emit(Op::Pure, {Left.Holder, Right.Holder}, Kind);
  // The engine divides signed numbers, so SIZE_MAX must not pass for -1.
  Reg First = Left.Holder;
  if ((Kind == BO_Div || Kind == BO_Rem) &&
      Left.Type->isUnsignedIntegerType() && size(Left.Type) >= Word)
    First = branch(
        binary(BinaryOp::Less, First, integer(0)),
        [&] { return emit(Op::Pure, Left.Holder, Kind); },
        [&] { return Left.Holder; }, OnlyIfCertain);
  Reg Value = binary(*Exact, First, Right.Holder);
  return Result->isUnsignedIntegerType() &&
                 !BinaryOperator::isComparisonOp(Kind)
             ? truncate(Value, Result)
             : Value;
}

Reg HostLowering::lowerBinary(const BinaryOperator *Binary) {
  const Expr *Left = Binary->getLHS();
  const Expr *Right = Binary->getRHS();
  QualType T = Left->getType();
  auto RightHolds = [&] { return notZero(evaluate(Right)); };
  switch (Binary->getOpcode()) {
  case BO_Comma:
    evaluate(Left);
    return evaluate(Right);
  case BO_LAnd:
    return branch(evaluate(Left), RightHolds, [&] { return integer(0); });
  case BO_LOr:
    return branch(evaluate(Left), [&] { return integer(1); }, RightHolds);
  case BO_PtrMemD:
  case BO_PtrMemI: {
    Reg Base = evaluate(Left);
    return emit(Op::Offset, {Base, evaluate(Right)});
  }
  default:
    break;
  }

  if (!Binary->isAssignmentOp()) {
    Reg First = evaluate(Left);
    return arithmetic(Binary->getOpcode(), {First, T},
                      {evaluate(Right), Right->getType()}, Binary->getType());
  }
  Reg Value = evaluate(Right);
  Reg Address = evaluate(Left);
  if (isAggregate(T)) {
    copy(Address, Value, size(T));
    return Address;
  }
  if (const auto *Compound = dyn_cast<CompoundAssignOperator>(Binary)) {
    bool IsNarrow = Context.isPromotableIntegerType(T);
    Value = arithmetic(
        BinaryOperator::getOpForCompoundAssignment(Binary->getOpcode()),
        {loadAs(Address, T), T}, {Value, Right->getType()},
        IsNarrow ? Compound->getComputationResultType() : T);
    if (IsNarrow)
      Value = T->isBooleanType() ? notZero(Value) : truncate(Value, T);
  }
  if (Left->refersToBitField())
    store(Address, emit(Op::Pure, Value), 1);
  else
    storeAs(Address, Value, T);
  return Binary->isGLValue() ? Address : Value;
}

Reg HostLowering::lowerConditional(const AbstractConditionalOperator *Choice,
                                   llvm::function_ref<Reg(const Expr *)> Arm) {
  if (const auto *Short = dyn_cast<BinaryConditionalOperator>(Choice)) {
    Reg Common = evaluate(Short->getCommon());
    OpaqueValues[Short->getOpaqueValue()] = Common;
  }
  return branch(
      evaluate(Choice->getCond()), [&] { return Arm(Choice->getTrueExpr()); },
      [&] { return Arm(Choice->getFalseExpr()); });
}

} // namespace cudatidy::lowering
