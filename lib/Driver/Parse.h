//===- Parse.h - Running Clang on one file ----------------------*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_PARSE_H
#define CUDATIDY_DRIVER_PARSE_H

#include "Driver/Outcome.h"
#include "Nvcc/Translate.h"

namespace cudatidy::driver {

/// Parses a file and lowers it to facts. With Shortcuts, function bodies that
/// no rule needs are not parsed, and Prelude, which may be null, stands in for
/// the headers that precede the file. If that gives errors, the file is parsed
/// again in the plain way. The AST is never freed: call this in a worker.
Outcome parseFile(const nvcc::ClangCommand &Command, bool Shortcuts,
                  const Outcome *Prelude);

/// Precompiles what Clang includes before a file, for a preludeCommand().
Outcome buildPrelude(const nvcc::ClangCommand &Command);

/// Such as "Debian clang version 22.1.8".
std::string clangVersion();

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_PARSE_H
