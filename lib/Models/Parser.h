//===- Parser.h - Reads a model file ----------------------------*- C++ -*-===//

#ifndef CUDATIDY_MODELS_PARSER_H
#define CUDATIDY_MODELS_PARSER_H

#include "Models/Model.h"
#include "llvm/Support/Error.h"

namespace cudatidy::models {

struct Row {
  /// As written, with each group in braces multiplied out.
  std::vector<std::string> Patterns;
  Model Says;
};

/// An error names the file and the line.
llvm::Expected<std::vector<Row>> parse(llvm::StringRef File,
                                       llvm::StringRef Text);

/// What a pattern with a wildcard has before it. `operator*` has none.
std::optional<llvm::StringRef> prefixOf(llvm::StringRef Pattern);

/// Ends a prefix that a capital must follow.
inline constexpr llvm::StringLiteral AnyCapital = "[A-Z]";

} // namespace cudatidy::models

#endif // CUDATIDY_MODELS_PARSER_H
