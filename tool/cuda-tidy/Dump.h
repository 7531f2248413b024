//===- Dump.h - The options for debugging -----------------------*- C++ -*-===//

#ifndef CUDATIDY_TOOL_DUMP_H
#define CUDATIDY_TOOL_DUMP_H

#include "Driver/Findings.h"
#include "Options.h"

namespace cudatidy {

/// Prints what the --dump options ask for: on standard output, or on standard
/// error where that would spoil a report in a format for programs.
void dump(llvm::ArrayRef<driver::EncodedUnit> Units, const driver::Verdict &V,
          const Options &Opts);

} // namespace cudatidy

#endif // CUDATIDY_TOOL_DUMP_H
