//===- Lower.cpp - From Clang's AST to facts ------------------------------===//

#include "Lower/Lower.h"

namespace cudatidy {

facts::Unit lower(clang::ASTContext &, clang::Preprocessor &) { return {}; }

} // namespace cudatidy
