//===- FixIts.h - Edits that mend a faulty CUDA call ------------*- C++ -*-===//

#ifndef CUDATIDY_LOWER_HOST_FIXITS_H
#define CUDATIDY_LOWER_HOST_FIXITS_H

#include "CudaModel/Api.h"
#include "Lower/UnitBuilder.h"

namespace cudatidy::lowering {

/// The text of a range, or nothing if a macro's body holds a part of it.
llvm::StringRef sourceText(const clang::ASTContext &Context,
                           clang::SourceRange Range);
/// The argument with that role, unless it is left to its default.
const clang::Expr *argumentFor(const api::Function &Row, api::Role Role,
                               const clang::CallExpr *Call);
bool hasDirectionAsOffset(const api::Function &Row,
                          const clang::CallExpr *Call);

/// Offers a cure only where the call itself shows what was meant. Whether the
/// call is faulty is for the analysis to say.
std::vector<facts::CallText::Cure> findCures(UnitBuilder &Unit,
                                             const api::Function &Row,
                                             const clang::CallExpr *Call,
                                             const clang::FunctionDecl *In);

} // namespace cudatidy::lowering

#endif // CUDATIDY_LOWER_HOST_FIXITS_H
