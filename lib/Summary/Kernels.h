//===- Kernels.h - What each kernel touches ---------------------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_KERNELS_H
#define CUDATIDY_SUMMARY_KERNELS_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// Fills in the KernelUses of a unit's kernels, from the accesses of each and
/// of all that it calls.
void summariseKernels(Program &P, const Module &Unit);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_KERNELS_H
