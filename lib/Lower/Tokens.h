//===- Tokens.h - Source text that the AST does not hold --------*- C++ -*-===//

#ifndef CUDATIDY_LOWER_TOKENS_H
#define CUDATIDY_LOWER_TOKENS_H

#include "Lower/ClangAST.h"

namespace cudatidy::lowering {

/// The tokens that start in [From, To), with nothing preprocessed.
std::vector<clang::Token> rawTokens(clang::Preprocessor &PP, clang::FileID File,
                                    unsigned From, unsigned To);

/// Visits Name and, if it is a macro, every name that it can expand to.
void forEachName(clang::Preprocessor &PP, llvm::StringRef Name,
                 llvm::function_ref<void(llvm::StringRef)> Visit);

} // namespace cudatidy::lowering

#endif // CUDATIDY_LOWER_TOKENS_H
