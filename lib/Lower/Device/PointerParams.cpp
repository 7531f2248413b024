//===- PointerParams.cpp - Pointers that go to the device -----------------===//

#include "Lower/Device/PointerParams.h"
#include "Lower/Queries.h"

using namespace clang;

namespace cudatidy::lowering {
namespace {

/// A few pointers of a large struct show where it comes from as well as all.
constexpr size_t MaxPointers = 32;

using Pointers = SmallVector<std::pair<int64_t, QualType>>;

bool isDataPointer(QualType T) {
  if (!T->isPointerType())
    return false;
  QualType Pointee = T->getPointeeType();
  if (Pointee->isPointerType())
    return isDataPointer(Pointee);
  return !Pointee->isFunctionType() &&
         (!Pointee->isRecordType() || recordOf(Pointee));
}

/// A C library hides its descriptors behind names like `cublasLtMatmulDesc_t`.
bool isDescriptor(QualType T) {
  const auto *Named = T->getAs<TypedefType>();
  return Named && Named->getDecl()->getDeclContext()->isExternCContext() &&
         T->isPointerType() && T->getPointeeType()->isRecordType();
}

void collect(const ASTContext &Context, QualType T, int64_t Offset,
             Pointers &Found) {
  if (Found.size() == MaxPointers)
    return;
  if (isDataPointer(T)) {
    Found.emplace_back(Offset, T->getPointeeType());
  } else if (const ArrayType *Array = Context.getAsArrayType(T)) {
    collect(Context, Array->getElementType(), Offset, Found);
  } else if (const RecordDecl *Record = recordOf(T)) {
    if (const CXXRecordDecl *Class = classOf(T))
      for (const CXXBaseSpecifier &Base : Class->bases())
        if (classOf(Base.getType()))
          collect(Context, Base.getType(), Offset + offsetOf(Class, Base),
                  Found);
    for (const FieldDecl *Field : Record->fields())
      collect(Context, Field->getType(), Offset + offsetOf(Field), Found);
  }
}

} // namespace

bool holdsPointers(const ASTContext &Context, QualType T) {
  Pointers Found;
  collect(Context, T, 0, Found);
  return !Found.empty();
}

std::vector<facts::PointerParam> pointerParams(const FunctionDecl *F) {
  const ASTContext &Context = F->getASTContext();
  std::vector<facts::PointerParam> Result;
  for (auto [Index, Parameter] : llvm::enumerate(F->parameters())) {
    if (!F->hasAttr<CUDAGlobalAttr>() && isDescriptor(Parameter->getType()))
      continue;
    Pointers Found;
    collect(Context, Parameter->getType().getNonReferenceType(), 0, Found);
    StringRef Name = Parameter->getName();
    bool IsResult = Name.ends_with("_out") || Name.contains("output") ||
                    Name.starts_with("result");
    for (auto [Offset, Pointee] : Found)
      Result.push_back({static_cast<uint32_t>(Index),
                        static_cast<uint32_t>(Offset),
                        holdsPointers(Context, Pointee), IsResult});
  }
  return Result;
}

uint64_t streamParams(const FunctionDecl *F) {
  uint64_t Found = 0;
  for (auto [Index, Parameter] :
       llvm::enumerate(F->parameters().take_front(64)))
    if (const CXXRecordDecl *Class =
            Parameter->getType()->getPointeeCXXRecordDecl();
        Class && Class->getName() == "CUstream_st")
      Found |= uint64_t{1} << Index;
  return Found;
}

} // namespace cudatidy::lowering
