//===- Weights.h - How long each function runs ------------------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_WEIGHTS_H
#define CUDATIDY_SUMMARY_WEIGHTS_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// Fills in the function's Weight and WeightAfter, from its callees'. A run
/// uses them to share its steps, so that no callee starves what comes after it.
void weigh(Routine &R);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_WEIGHTS_H
