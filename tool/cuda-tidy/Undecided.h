//===- Undecided.h - Tells how much was decided -----------------*- C++ -*-===//

#ifndef CUDATIDY_TOOL_UNDECIDED_H
#define CUDATIDY_TOOL_UNDECIDED_H

#include "Options.h"

namespace cudatidy {

/// Lists the undecided uses, grouped by doubt, each group with its remedy.
void showUndecided(const UseCoverage &Decided);

/// Prints the line "threads and devices: 312 of 340 uses decided", after the
/// notes on what would decide more.
void showDecidedShare(const UseCoverage &Decided, const Options &Opts);

/// Fails if fewer uses are decided than --min-decided asks for.
llvm::Error checkMinDecided(const UseCoverage &Decided, const Options &Opts);

} // namespace cudatidy

#endif // CUDATIDY_TOOL_UNDECIDED_H
