//===- Cures.h - Errors that are Clang's and not the code's -----*- C++ -*-===//
//
// A cure is a flag, or a few more tokens, that some files need and that would
// harm others. An error calls for it, and the file is parsed again.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_DRIVER_CURES_H
#define CUDATIDY_DRIVER_CURES_H

#include "Driver/Insertions.h"
#include "Nvcc/Translate.h"

namespace cudatidy::driver {

using CureFlags = std::set<std::string>;

struct Cures {
  CureFlags Flags;
  Insertions Tokens;

  bool includes(const Cures &Other) const;
  void add(const Cures &Other);
  /// Whether headers that were precompiled without these still serve.
  bool sparePrelude() const;
  /// Whether a precompiled header can hold these. It would lose the pragmas
  /// that a forced include leaves open.
  bool fitInPrelude() const;
  /// If so, other errors in the same parse mean nothing.
  bool changeStandard() const;
};

/// Whether nvcc or GCC accepts what Clang rejects here, and the AST is whole
/// even so.
bool isHarmless(const clang::Diagnostic &Info);

/// Adds the flags that an error or its note calls for.
void prescribe(const clang::Diagnostic &Info, llvm::StringRef Message,
               CureFlags &Called);

nvcc::ClangCommand withCures(nvcc::ClangCommand Command,
                             const CureFlags &Applied);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_CURES_H
