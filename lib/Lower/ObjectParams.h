//===- ObjectParams.h - The objects in an interface -------------*- C++ -*-===//

#ifndef CUDATIDY_LOWER_OBJECTPARAMS_H
#define CUDATIDY_LOWER_OBJECTPARAMS_H

#include "Facts/Facts.h"
#include "Lower/ClangAST.h"

namespace cudatidy::lowering {

/// See facts::Function::Objects.
std::vector<facts::ObjectParam> objectParams(const clang::FunctionDecl *F);

} // namespace cudatidy::lowering

#endif // CUDATIDY_LOWER_OBJECTPARAMS_H
