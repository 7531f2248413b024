//===- PageLocked.h - Which host buffers seem page-locked -------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_PAGELOCKED_H
#define CUDATIDY_SUMMARY_PAGELOCKED_H

#include "Link/Program.h"
#include <set>

namespace cudatidy::analysis {

/// A run that has not seen a buffer allocated goes by the name of its variable
/// or member.
struct PageLockedNames {
  explicit PageLockedNames(const Program &P);

  /// Those that the program page-locks.
  std::set<llvm::StringRef> Sure;
  /// The targets of downloads whose names say nothing, as a wrapper makes the
  /// copy or the allocation. There is no such guess for uploads: programs rely
  /// on those from pageable memory being staged.
  std::set<llvm::StringRef> OfDownloads;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_PAGELOCKED_H
