//===- Precompiled.h - Writing and reading a prelude's AST ------*- C++ -*-===//
//
// Clang loads a precompiled declaration when it is first needed. All of them
// would take nearly as long to load as to parse, so a file must never walk
// them.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_DRIVER_PRECOMPILED_H
#define CUDATIDY_DRIVER_PRECOMPILED_H

#include "Driver/Outcome.h"
#include <memory>

namespace clang {
class ASTConsumer;
class CompilerInstance;
class Decl;
} // namespace clang

namespace cudatidy::driver {

/// Fills in the Product, Identifiers and OwnDecls of a prelude.
std::unique_ptr<clang::ASTConsumer> writePrelude(clang::CompilerInstance &CI,
                                                 Outcome &Built);

/// Those of a prelude's OwnDecls that may define something in the file that has
/// been parsed with it.
std::vector<const clang::Decl *> loadOwnDecls(clang::CompilerInstance &CI,
                                              const Outcome &Built);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_PRECOMPILED_H
