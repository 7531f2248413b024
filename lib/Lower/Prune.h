//===- Prune.h - Drops the facts that nothing needs -------------*- C++ -*-===//

#ifndef CUDATIDY_LOWER_PRUNE_H
#define CUDATIDY_LOWER_PRUNE_H

#include "Facts/Facts.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace cudatidy::lowering {

/// Every file would carry the helpers and constants of all its headers. This
/// removes those that it does not use, that no other file can use, and that
/// have no CUDA in them; and then the sites that nothing refers to. The two
/// tests tell whether each file that uses a definition has its own.
void prune(facts::Unit &U,
           llvm::function_ref<bool(facts::FunctionId)> IsInlineFunction,
           llvm::function_ref<bool(facts::GlobalId)> IsInlineGlobal);

} // namespace cudatidy::lowering

#endif // CUDATIDY_LOWER_PRUNE_H
