//===- Verify.h - Checks that facts are well formed -------------*- C++ -*-===//

#ifndef CUDATIDY_FACTS_VERIFY_H
#define CUDATIDY_FACTS_VERIFY_H

#include "Facts/Facts.h"

namespace cudatidy::facts {

/// Whether every index is in range and all code is properly nested. The
/// analysis relies on both.
bool isWellFormed(const Unit &U);

} // namespace cudatidy::facts

#endif // CUDATIDY_FACTS_VERIFY_H
