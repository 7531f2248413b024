//===- Prelude.h - Which files may share a precompiled header ---*- C++ -*-===//
//
// Clang includes the CUDA runtime's headers before every CUDA file, which is
// half the time of a typical parse. They are precompiled without the project's
// own macros and include folders, so that one copy serves most of a project.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_DRIVER_PRELUDE_H
#define CUDATIDY_DRIVER_PRELUDE_H

#include "Driver/Outcome.h"
#include "Nvcc/Translate.h"

namespace cudatidy::driver {

/// The command that precompiles the prelude of Command, if it has one.
std::optional<nvcc::ClangCommand>
preludeCommand(const nvcc::ClangCommand &Command);

/// Fails if Prelude could not be built, or if a macro or an include folder that
/// preludeCommand() left out would have changed it. Clang does not check that.
llvm::Error checkPrelude(const Outcome &Prelude,
                         const nvcc::ClangCommand &Command,
                         llvm::vfs::FileSystem &FS);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_PRELUDE_H
