//===- Overloads.cpp - Picks the function that a library calls ------------===//

#include "Lower/Models/Overloads.h"

using namespace clang;

namespace cudatidy::lowering {
namespace {

void forEachMethod(const CXXRecordDecl *Class,
                   llvm::function_ref<void(const CXXMethodDecl *)> Visit) {
  for (const Decl *D : Class->decls()) {
    if (const auto *Method = dyn_cast<CXXMethodDecl>(D)) {
      Visit(Method);
    } else if (const auto *Template = dyn_cast<FunctionTemplateDecl>(D)) {
      for (const FunctionDecl *Instance : Template->specializations())
        if (Instance->isUsed() && !Instance->isTemplated())
          Visit(cast<CXXMethodDecl>(Instance));
    }
  }
}

/// How well an argument fits a parameter: the higher the better.
int fit(const ASTContext &Context, const Operand &Argument,
        QualType Parameter) {
  QualType Wanted = Parameter.getNonReferenceType();
  if (Context.hasSameUnqualifiedType(Argument.Type, Wanted)) {
    if (!Parameter->isRValueReferenceType())
      return 4;
    return Argument.Expiring || !Argument.InMemory ? 5 : 3;
  }
  if (Argument.Type->isRecordType() || Wanted->isRecordType())
    return 0;
  return Argument.Type->isArithmeticType() == Wanted->isArithmeticType() ? 2
                                                                         : 1;
}

class BestMatch {
public:
  explicit BestMatch(Operands Args) : Args(Args) {}

  void consider(const FunctionDecl *F) {
    if (F->isDeleted() || Args.size() < F->getMinRequiredArguments() ||
        Args.size() > F->getNumParams())
      return;
    int Score = 0;
    for (auto [Argument, Parameter] : llvm::zip(Args, F->parameters()))
      Score += fit(F->getASTContext(), Argument, Parameter->getType());
    // Converting to the class itself would need this very choice again.
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(F);
        Constructor && Constructor->isCopyOrMoveConstructor() && Score == 0)
      return;
    if (!Best || Score > BestScore) {
      Best = F;
      BestScore = Score;
    }
  }

  const FunctionDecl *Best = nullptr;

private:
  Operands Args;
  int BestScore = 0;
};

} // namespace

void forEachCallOperator(
    const CXXRecordDecl *Class,
    llvm::function_ref<void(const CXXMethodDecl *)> Visit) {
  forEachMethod(Class, [&](const CXXMethodDecl *Method) {
    if (Method->getOverloadedOperator() == OO_Call && !Method->isTemplated())
      Visit(Method);
  });
}

const FunctionDecl *pickConstructor(const CXXRecordDecl *Class, Operands Args) {
  BestMatch Match(Args);
  forEachMethod(Class, [&](const CXXMethodDecl *Method) {
    if (isa<CXXConstructorDecl>(Method))
      Match.consider(Method);
  });
  return Match.Best;
}

const FunctionDecl *pickCallOperator(const CXXRecordDecl *Class,
                                     Operands Args) {
  BestMatch Match(Args);
  forEachCallOperator(Class,
                      [&](const CXXMethodDecl *M) { Match.consider(M); });
  return Match.Best;
}

} // namespace cudatidy::lowering
