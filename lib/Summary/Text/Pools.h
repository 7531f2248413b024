//===- Pools.h - Pools that are used without their lock ---------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_TEXT_POOLS_H
#define CUDATIDY_SUMMARY_TEXT_POOLS_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// A container that is filled by code which makes buffers or streams, and is
/// changed under a lock in one place, loses an entry with no lock in another.
struct UnguardedPool {
  Place Taken, Guarded;
};

std::vector<UnguardedPool> findUnguardedPools(const Program &P);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_TEXT_POOLS_H
