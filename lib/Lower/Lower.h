//===- Lower.h - From Clang's AST to facts ----------------------*- C++ -*-===//

#ifndef CUDATIDY_LOWER_LOWER_H
#define CUDATIDY_LOWER_LOWER_H

#include "Facts/Facts.h"
#include "Models/ModelSet.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace clang {
class ASTContext;
class Decl;
class FunctionDecl;
class Preprocessor;
} // namespace clang

namespace cudatidy {

/// Gives a library's function the body that its parser has put off.
using BodySupplier = llvm::function_ref<void(const clang::FunctionDecl *)>;

/// Lowers a parsed translation unit: CUDA (either side), C++ or C, with or
/// without errors. Calls on different units may run in parallel. Of what has
/// been precompiled, it takes the declarations given and all that is used.
facts::Unit lower(clang::ASTContext &Context, clang::Preprocessor &PP,
                  const models::ModelSet &Models = {},
                  BodySupplier Supply = nullptr,
                  llvm::ArrayRef<const clang::Decl *> Precompiled = {});

/// The project's declarations at namespace scope, each with whether lower()
/// finds a definition in it. The others gain one only by instantiation.
std::vector<std::pair<const clang::Decl *, bool>>
ownDecls(clang::ASTContext &Context, clang::Preprocessor &PP);

} // namespace cudatidy

#endif // CUDATIDY_LOWER_LOWER_H
