//===- CallText.h - How a CUDA call is written ------------------*- C++ -*-===//

#ifndef CUDATIDY_LOWER_HOST_CALLTEXT_H
#define CUDATIDY_LOWER_HOST_CALLTEXT_H

#include "Lower/UnitBuilder.h"

namespace cudatidy::lowering {

/// The index of a new facts::CallText, or 0 for a call that needs none.
uint32_t describeCall(UnitBuilder &Unit, const clang::CallExpr *Call,
                      facts::FunctionId In);

} // namespace cudatidy::lowering

#endif // CUDATIDY_LOWER_HOST_CALLTEXT_H
