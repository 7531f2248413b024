//===- Chevrons.h - Launches that only nvcc reads ---------------*- C++ -*-===//
//
// nvcc accepts `kernel << <grid, block>> > ()`, which some editors make of a
// launch, and `kernel<<<grid, {32, 8}>>>()`. Clang does not, and drops the
// statement.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_NVCC_CHEVRONS_H
#define CUDATIDY_NVCC_CHEVRONS_H

#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace cudatidy::nvcc {

/// Makes each launch one that Clang reads, or returns nothing if there is
/// nothing to do. Every other token keeps its offset, line and column.
std::optional<std::string> mendLaunches(llvm::StringRef Source);

/// A view of Base in which mendLaunches() has been applied to every file.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withMendedLaunches(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Base);

} // namespace cudatidy::nvcc

#endif // CUDATIDY_NVCC_CHEVRONS_H
