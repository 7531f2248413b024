//===- Locks.h - Where the text holds a lock --------------------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_LOCKS_H
#define CUDATIDY_SUMMARY_LOCKS_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// Whether it takes a lock, itself or by a helper.
bool locks(const Routine &R);

/// Visits the instructions of a region that each of its threads runs in place,
/// and tells whether the region has taken a lock by then.
void forEachWithLocks(const Routine &R, facts::Reg Region,
                      llvm::function_ref<void(facts::Reg, bool)> Visit);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_LOCKS_H
