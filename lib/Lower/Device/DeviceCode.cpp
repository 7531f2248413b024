//===- DeviceCode.cpp - What device code touches --------------------------===//

#include "Lower/Device/DeviceCode.h"
#include "Lower/Models/Overloads.h"
#include "Lower/Queries.h"

using namespace clang;
using namespace cudatidy::facts;
using llvm::SmallPtrSet;
using llvm::SmallPtrSetImpl;

namespace cudatidy::lowering {
namespace {

/// An access on its way down from an expression to the variable that it is in.
struct Touch {
  uint8_t How = 0;
  int64_t Offset = 0;
  /// 0 once the part is not known.
  int64_t Size = 0;
  /// An update that is not atomic, which two kernels cannot share.
  bool Modifies = false;
};

constexpr uint8_t HandedOn = Reads | Escapes | PlacedByArguments;

class Summariser {
public:
  Summariser(UnitBuilder &Unit, FunctionId Id)
      : Unit(Unit), Context(Unit.Context), Id(Id), F(Unit.FunctionDecls[Id]),
        Params(F->getNumParams()) {}

  void run() {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(F))
      for (const CXXCtorInitializer *Init : Constructor->inits())
        Pending.push_back({Init->getInit(), false});
    Pending.push_back({F->getBody(), false});
    while (!Pending.empty()) {
      const Stmt *Next = nullptr;
      std::tie(Next, Alternative) = Pending.pop_back_val();
      if (Next)
        visit(Next);
    }

    // Tests against two arguments can fence off a part of an array.
    if (Tested.size() > 1)
      for (uint8_t &How : Params)
        How |= PlacedByArguments;
    Function &Out = Unit.Facts.Functions[Id];
    Out.HasDeviceBody = true;
    Out.Uses = std::move(Uses);
    Out.DeviceCallees.assign(Callees.begin(), Callees.end());
    if (isKernel(F))
      Out.ParamAccess = std::move(Params);
  }

private:
  void later(const Stmt *S, bool OneOfSeveral = false) {
    Pending.push_back({S, Alternative || OneOfSeveral});
  }
  void calls(const FunctionDecl *Callee) {
    if (!Unit.isSystem(Callee))
      Callees.insert(Unit.function(Callee));
  }

  /// Collects the parameters that S depends on, through locals too.
  void parametersIn(const Stmt *S, SmallPtrSetImpl<const Decl *> &Found) const {
    SmallVector<const Stmt *> Work{S};
    SmallPtrSet<const Decl *, 8> Seen;
    while (!Work.empty()) {
      const Stmt *Next = Work.pop_back_val();
      if (!Next)
        continue;
      llvm::append_range(Work, Next->children());
      const auto *Ref = dyn_cast<DeclRefExpr>(Next);
      const auto *Var = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
      if (isa_and_nonnull<ParmVarDecl>(Var))
        Found.insert(Var);
      else if (Var && Var->isLocalVarDecl() && Seen.insert(Var).second)
        Work.push_back(Var->getInit());
    }
  }

  /// Whether an index covers the start of the array whatever the arguments are.
  bool startsAtZero(const Expr *Index) const {
    SmallPtrSet<const Decl *, 4> Found;
    parametersIn(Index, Found);
    const auto *Sum = dyn_cast<BinaryOperator>(Index->IgnoreParenImpCasts());
    const auto *Ref = dyn_cast<DeclRefExpr>(Index->IgnoreParenImpCasts());
    const auto *Var = Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
    return Found.empty() && (!Var || Var->hasInit()) &&
           !(Sum && Sum->isAdditiveOp() &&
             (constantOf(Context, Sum->getLHS()) ||
              constantOf(Context, Sum->getRHS())));
  }

  void index(const Expr *Base, const Expr *Index, Touch T) {
    if (std::optional<int64_t> Constant = constantOf(Context, Index);
        Constant && *Constant >= 0 && *Constant < INT32_MAX) {
      T.Offset +=
          *Constant * sizeOf(Context, Base->getType()->getPointeeType());
    } else {
      T.Size = 0;
      if (isKernel(F) && !startsAtZero(Index))
        T.How |= PlacedByArguments;
    }
    later(Index);
    through(Base, T);
  }

  /// An access of what the pointer E points to.
  void through(const Expr *E, Touch T) {
    E = E->IgnoreParenCasts();
    const auto *Unary = dyn_cast<UnaryOperator>(E);
    const auto *Sum = dyn_cast<BinaryOperator>(E);
    const auto *Ref = dyn_cast<DeclRefExpr>(E);
    const auto *Param = Ref ? dyn_cast<ParmVarDecl>(Ref->getDecl()) : nullptr;
    if (E->getType()->isArrayType())
      touch(E, T);
    else if (Unary && Unary->getOpcode() == UO_AddrOf)
      touch(Unary->getSubExpr(), T);
    else if (Sum && Sum->getOpcode() == BO_Add &&
             Sum->getLHS()->getType()->isPointerType())
      index(Sum->getLHS(), Sum->getRHS(), T);
    else if (Param && Param->getDeclContext() == F)
      Params[Param->getFunctionScopeIndex()] |=
          T.How | (T.Modifies ? Overwrites : 0) |
          (T.Offset != 0 ? PlacedByArguments : 0);
    else if (E->isGLValue())
      touch(E, whole(E, Reads));
    else
      later(E);
  }

  /// An access of the object E.
  void touch(const Expr *E, Touch T) {
    E = E->IgnoreParenImpCasts();
    if (const auto *Member = dyn_cast<MemberExpr>(E);
        Member && isa<FieldDecl>(Member->getMemberDecl())) {
      T.Offset += offsetOf(cast<FieldDecl>(Member->getMemberDecl()));
      // A cast to a base class may move the address.
      if (classOf(Member->getBase()->getType()) !=
          classOf(Member->getBase()->IgnoreParenImpCasts()->getType()))
        T.Size = 0;
      if (Member->isArrow())
        through(Member->getBase(), T);
      else
        touch(Member->getBase(), T);
    } else if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E);
               Subscript && Subscript->getBase()->getType()->isPointerType()) {
      index(Subscript->getBase(), Subscript->getIdx(), T);
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(E);
               Unary && Unary->getOpcode() == UO_Deref) {
      through(Unary->getSubExpr(), T);
    } else if (const auto *Ref = dyn_cast<DeclRefExpr>(E)) {
      name(Ref, T);
    } else {
      later(E);
    }
  }

  void name(const DeclRefExpr *Ref, Touch T) {
    if (const auto *Callee = dyn_cast<FunctionDecl>(Ref->getDecl()))
      calls(Callee);
    const auto *Var = dyn_cast<VarDecl>(Ref->getDecl());
    if (!Var || Ref->isNonOdrUse() == NOUR_Unevaluated)
      return;
    if (const auto *Param = dyn_cast<ParmVarDecl>(Var)) {
      // The pointer is copied or changed, so its accesses are not all seen.
      if (Param->getDeclContext() == F && Param->getType()->isPointerType())
        Params[Param->getFunctionScopeIndex()] |= PlacedByArguments;
      return;
    }
    Space Lives = Var->hasGlobalStorage() ? Unit.space(Var) : Space::Host;
    if (Lives == Space::Host)
      return;
    if (Lives == Space::Constant || Lives == Space::Texture)
      T.How = Reads;
    if (Alternative)
      T.How |= InAlternative;
    bool Known = T.Size != 0 && T.Offset < INT32_MAX;
    Uses.push_back({Unit.global(Var), Unit.site(Ref->getLocation(), Id), T.How,
                    Known ? T.Offset : 0, Known ? T.Size : 0});
  }

  Touch whole(const Expr *E, uint8_t How) const {
    return {How, 0, sizeOf(Context, E->getType()), How == (Reads | Updates)};
  }

  void pass(const Expr *Argument, bool Atomically) {
    QualType T = Argument->getType();
    if (Argument->isGLValue())
      touch(Argument,
            whole(Argument, T.isConstQualified() ? uint8_t(Reads) : HandedOn));
    else if (!T->isPointerType())
      later(Argument);
    else if (Atomically)
      through(Argument,
              {Reads | Updates, 0, sizeOf(Context, T->getPointeeType())});
    else
      through(Argument, {T->getPointeeType().isConstQualified()
                             ? uint8_t(Reads | PlacedByArguments)
                             : HandedOn});
  }

  void visitCall(const CallExpr *Call) {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (const auto *Member = dyn_cast<MemberExpr>(Call->getCallee());
        Member && Callee) {
      calls(Callee);
      pass(Member->getBase(), /*Atomically=*/false);
    } else {
      later(Call->getCallee());
    }
    for (const Expr *Argument : Call->arguments()) {
      pass(Argument, nameOf(Callee).starts_with("atomic"));
      // A library algorithm calls the functor that it is given.
      if (const CXXRecordDecl *Class = classOf(Argument->getType());
          Class && Callee && Unit.isSystem(Callee) && !Unit.isSystem(Class))
        forEachCallOperator(Class, [&](const CXXMethodDecl *M) { calls(M); });
    }
  }

  void visitIf(const IfStmt *If) {
    if (std::optional<int64_t> Holds = constantOf(Context, If->getCond())) {
      later(*Holds != 0 ? If->getThen() : If->getElse());
      return;
    }
    if (isKernel(F)) {
      SmallPtrSet<const Decl *, 4> Found;
      parametersIn(If->getCond(), Found);
      for (const Decl *Parameter : Found)
        if (cast<VarDecl>(Parameter)->getType()->isIntegerType())
          Tested.insert(Parameter);
      // So can a test for equality with one.
      if (const auto *Test = dyn_cast<BinaryOperator>(If->getCond());
          Test && Test->isEqualityOp() && !Found.empty())
        Tested.insert(F);
    }
    for (const Stmt *Child : If->children())
      later(Child, If->getElse() && Child != If->getCond());
  }

  void visit(const Stmt *S) {
    const auto *Binary = dyn_cast<BinaryOperator>(S);
    const auto *Unary = dyn_cast<UnaryOperator>(S);
    const auto *Cast = dyn_cast<CastExpr>(S);
    if (Binary && Binary->isAssignmentOp()) {
      uint8_t How = Reads | Updates;
      if (!Binary->isCompoundAssignmentOp())
        How = constantOf(Context, Binary->getRHS()) ? Updates : Overwrites;
      touch(Binary->getLHS(), whole(Binary, How));
      later(Binary->getRHS());
    } else if (Unary && Unary->isIncrementDecrementOp()) {
      touch(Unary->getSubExpr(), whole(Unary, Reads | Updates));
    } else if (Cast && Cast->getCastKind() == CK_LValueToRValue) {
      touch(Cast->getSubExpr(), whole(Cast, Reads));
    } else if (const auto *Ref = dyn_cast<DeclRefExpr>(S)) {
      name(Ref, {HandedOn});
    } else if (const auto *Call = dyn_cast<CallExpr>(S)) {
      visitCall(Call);
    } else if (const auto *Construction = dyn_cast<CXXConstructExpr>(S)) {
      calls(Construction->getConstructor());
      for (const Expr *Argument : Construction->arguments())
        pass(Argument, /*Atomically=*/false);
    } else if (const auto *If = dyn_cast<IfStmt>(S); If && If->getCond()) {
      visitIf(If);
    } else if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
      forEachCallOperator(Lambda->getLambdaClass(),
                          [&](const CXXMethodDecl *M) { calls(M); });
      for (const Expr *Capture : Lambda->capture_inits())
        later(Capture);
    } else if (const Expr *Inner =
                   isa<Expr>(S) ? wrappedBy(cast<Expr>(S)) : nullptr) {
      later(Inner);
    } else if (!isa<UnaryExprOrTypeTraitExpr>(S)) {
      for (const Stmt *Child : S->children())
        later(Child, isa<AbstractConditionalOperator, SwitchStmt>(S) &&
                         Child != *S->child_begin());
    }
  }

  UnitBuilder &Unit;
  ASTContext &Context;
  FunctionId Id;
  const FunctionDecl *F;
  SmallVector<std::pair<const Stmt *, bool>> Pending;
  bool Alternative = false;
  std::vector<SymbolUse> Uses;
  llvm::SetVector<FunctionId> Callees;
  std::vector<uint8_t> Params;
  SmallPtrSet<const Decl *, 4> Tested;
};

} // namespace

void summariseDeviceCode(UnitBuilder &Unit, FunctionId Id) {
  Summariser(Unit, Id).run();
}

} // namespace cudatidy::lowering
