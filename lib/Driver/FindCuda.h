//===- FindCuda.h - The commands of CMake's FindCUDA ------------*- C++ -*-===//
//
// FindCUDA runs nvcc from a generated script for each source file, so the
// compile database lacks those files. The scripts hold their exact flags.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_DRIVER_FINDCUDA_H
#define CUDATIDY_DRIVER_FINDCUDA_H

#include "Nvcc/Translate.h"

namespace cudatidy::driver {

/// The command that a script runs, if Path is the name of such a script.
std::optional<nvcc::BuildCommand> readFindCudaScript(llvm::StringRef Path);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_FINDCUDA_H
