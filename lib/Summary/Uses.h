//===- Uses.h - The uses that a function holds ------------------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_USES_H
#define CUDATIDY_SUMMARY_USES_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// Whether a call of this function without a body is a use: it belongs to
/// cuBLAS, Thrust or their kin, and takes pointers to data.
bool isLibraryUse(const Routine &Callee);

/// Fills in R.Uses.
void findUses(Routine &R);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_USES_H
