//===- Cures.h - Errors that are Clang's and not the code's -----*- C++ -*-===//
//
// A cure is a flag that some files need and that would harm others. An error
// calls for it, and the file is parsed again.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_DRIVER_CURES_H
#define CUDATIDY_DRIVER_CURES_H

#include "Nvcc/Translate.h"
#include <set>

namespace clang {
class Diagnostic;
} // namespace clang

namespace cudatidy::driver {

using Cures = std::set<std::string>;

/// Whether nvcc accepts what Clang rejects here, and the AST is whole even so.
bool isHarmless(const clang::Diagnostic &Info);

/// Adds the cures that an error or its note calls for.
void prescribe(const clang::Diagnostic &Info, llvm::StringRef Message,
               Cures &Called);

/// Whether headers that were precompiled without these still serve.
bool sparePrelude(const Cures &Applied);

nvcc::ClangCommand withCures(nvcc::ClangCommand Command, const Cures &Applied);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_CURES_H
