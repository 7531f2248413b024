//===- ObjectParams.cpp - The objects in an interface ---------------------===//

#include "Lower/ObjectParams.h"

#include "Lower/Device/PointerParams.h"
#include "Lower/Queries.h"

using namespace clang;
using cudatidy::facts::ObjectParam;

namespace cudatidy::lowering {

/// What a pointer, a reference or a standard smart pointer leads to.
static QualType targetOf(QualType T) {
  const auto *Smart =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(T->getAsRecordDecl());
  if (Smart && Smart->isInStdNamespace() &&
      llvm::is_contained({"unique_ptr", "shared_ptr"}, nameOf(Smart)))
    return Smart->getTemplateArgs()[0].getAsType();
  return T->getPointeeType();
}

/// Null for a container, and for what hides behind a library's own handle, such
/// as `cudaStream_t`.
static const RecordDecl *objectOf(QualType T) {
  const RecordDecl *Record = T.isNull() ? nullptr : T->getAsRecordDecl();
  return Record && !Record->isInStdNamespace() &&
                 (Record->getDefinition() ||
                  !Record->getASTContext().getSourceManager().isInSystemHeader(
                      Record->getLocation()))
             ? Record
             : nullptr;
}

std::vector<ObjectParam> objectParams(const FunctionDecl *F) {
  std::vector<ObjectParam> Found;
  uint32_t Next = 0;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(F);
      Method && Method->isImplicitObjectMemberFunction()) {
    for (const CXXRecordDecl *Class = Method->getParent(); Class;
         Class = isa<CXXConstructorDecl>(F) && Class->hasDefinition() &&
                         Class->getNumBases() == 1 && Class->getNumVBases() == 0
                     ? Class->bases_begin()->getType()->getAsCXXRecordDecl()
                     : nullptr)
      Found.push_back({0, signatureOf(Class)});
    ++Next;
  }
  uint64_t Streams = streamParams(F);
  for (const ParmVarDecl *Parameter : F->parameters()) {
    uint32_t Index = Next++;
    QualType Target = Parameter->getType()->getPointeeType();
    if (unsigned Position = Parameter->getFunctionScopeIndex();
        Position < 64 && ((Streams >> Position) & 1) != 0)
      Found.push_back({Index, ObjectParam::Stream});
    else if (const RecordDecl *Given = objectOf(Target))
      Found.push_back({Index, signatureOf(Given)});
    else if (const RecordDecl *Made =
                 Target.isNull() || Target.isConstQualified()
                     ? nullptr
                     : objectOf(targetOf(Target)))
      Found.push_back({Index, signatureOf(Made), /*IsMade=*/true});
    else if (Parameter->getType()->isRecordType() ||
             (!Target.isNull() && Target->isRecordType()))
      Found.push_back({Index});
  }
  if (const RecordDecl *Made = objectOf(targetOf(F->getReturnType())))
    Found.push_back({ObjectParam::Result, signatureOf(Made), /*IsMade=*/true});
  return Found;
}

} // namespace cudatidy::lowering
