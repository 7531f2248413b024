//===- Simplify.h - Shorter code with the same meaning ----------*- C++ -*-===//

#ifndef CUDATIDY_FACTS_SIMPLIFY_H
#define CUDATIDY_FACTS_SIMPLIFY_H

#include "Facts/Facts.h"

namespace cudatidy::facts {

/// Keeps variables that are set once in registers, folds constants, and removes
/// code that cannot run or whose result is not used.
void simplify(Function &F);

} // namespace cudatidy::facts

#endif // CUDATIDY_FACTS_SIMPLIFY_H
