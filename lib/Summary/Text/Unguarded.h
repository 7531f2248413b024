//===- Unguarded.h - What is used without its lock --------------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_TEXT_UNGUARDED_H
#define CUDATIDY_SUMMARY_TEXT_UNGUARDED_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// A member or a global that is used under a lock in one place, and with none
/// in another.
struct Unguarded {
  enum Kind : uint8_t {
    /// Code with CUDA takes entries from this container, and puts them back.
    Pool,
    /// It does work on the device, and its lock is a member beside it.
    Object,
  };

  Kind Is;
  Place Where, Guarded;
};

std::vector<Unguarded> findUnguarded(const Program &P);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_TEXT_UNGUARDED_H
