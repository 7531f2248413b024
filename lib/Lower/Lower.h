//===- Lower.h - From Clang's AST to facts ----------------------*- C++ -*-===//

#ifndef CUDATIDY_LOWER_LOWER_H
#define CUDATIDY_LOWER_LOWER_H

#include "Facts/Facts.h"
#include "Models/ModelSet.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace cudatidy {

/// Lowers a parsed translation unit: CUDA (either side), C++ or C, with or
/// without errors. Calls on different units may run in parallel.
facts::Unit lower(clang::ASTContext &Context, clang::Preprocessor &PP,
                  const models::ModelSet &Models = {});

} // namespace cudatidy

#endif // CUDATIDY_LOWER_LOWER_H
