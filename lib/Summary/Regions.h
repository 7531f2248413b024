//===- Regions.h - What a part of a function does ---------------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_REGIONS_H
#define CUDATIDY_SUMMARY_REGIONS_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// Whether an instruction with its blocks holds a return, break or goto.
bool hasJump(const Routine &R, facts::Reg Region);

/// Whether a block ends the program or throws, whatever its tests give.
bool alwaysStops(const Routine &R, facts::Reg Block);

/// Whether it may use CUDA, or start or order threads.
bool hasEffects(const Routine &R, facts::Reg Region);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_REGIONS_H
