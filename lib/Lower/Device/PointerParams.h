//===- PointerParams.h - Pointers that go to the device ---------*- C++ -*-===//

#ifndef CUDATIDY_LOWER_DEVICE_POINTERPARAMS_H
#define CUDATIDY_LOWER_DEVICE_POINTERPARAMS_H

#include "Facts/Facts.h"
#include "Lower/ClangAST.h"

namespace cudatidy::lowering {

/// The pointers to data among a function's parameters, and inside them.
std::vector<facts::PointerParam> pointerParams(const clang::FunctionDecl *F);
/// Bit N tells that parameter N is a stream.
uint64_t streamParams(const clang::FunctionDecl *F);

/// Whether a value of this type is a pointer to data, or holds one. A pointer
/// to an incomplete struct, such as a stream, is a handle and does not count.
bool holdsPointers(const clang::ASTContext &Context, clang::QualType T);

} // namespace cudatidy::lowering

#endif // CUDATIDY_LOWER_DEVICE_POINTERPARAMS_H
