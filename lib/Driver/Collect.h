//===- Collect.h - The facts of many files ----------------------*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_COLLECT_H
#define CUDATIDY_DRIVER_COLLECT_H

#include "Driver/Cache.h"
#include "Driver/Workers.h"
#include "Models/ModelSet.h"
#include "Nvcc/Translate.h"

namespace cudatidy::driver {

struct CollectOptions {
  WorkerLimits Limits;
  bool Shortcuts = true;
  /// May be null.
  Cache *Store = nullptr;
  /// Called whenever a file has been parsed.
  std::function<void(size_t Done, size_t Total, llvm::StringRef File)> Progress;
};

/// Gives each command's outcome, from the cache or by parsing in parallel. A
/// crash or a broken limit is an outcome with one error and no product. Models
/// has an entry for each command.
std::vector<Outcome> collect(llvm::ArrayRef<nvcc::ClangCommand> Commands,
                             llvm::ArrayRef<models::ModelSet> Models,
                             const CollectOptions &Options);

/// Commands with the same key have the same outcome on the same files.
std::string keyOf(const nvcc::ClangCommand &Command);

/// Tells this build of the program from all others.
std::string buildIdentity();

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_COLLECT_H
