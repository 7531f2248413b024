//===- Effects.h - What each function may do --------------------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_EFFECTS_H
#define CUDATIDY_SUMMARY_EFFECTS_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// Fills in the call graph, each function's effects and each variable's users.
void summarise(Program &P, unsigned Jobs = 1);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_EFFECTS_H
