//===- Prelude.h - Which files may share a precompiled header ---*- C++ -*-===//
//
// Most of a parse goes into system headers: the CUDA runtime's, which Clang
// includes before every CUDA file, the standard library's, and Thrust's. They
// are precompiled without the project's own macros and include folders, so that
// one copy serves most of a project.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_DRIVER_PRELUDE_H
#define CUDATIDY_DRIVER_PRELUDE_H

#include "Driver/Outcome.h"
#include "Nvcc/Translate.h"

namespace cudatidy::driver {

/// Each prelude holds the one before, and takes longer to build. The larger
/// ones declare more than a file may include. Where that clashes with the
/// file's own names, there are errors, and the file is parsed in the plain way.
enum class Tier : uint8_t { Runtime, Standard, Libraries };

/// The command that precompiles a prelude for Command, if it can have one.
std::optional<nvcc::ClangCommand>
preludeCommand(const nvcc::ClangCommand &Command, Tier Size);

/// Whether a file that includes this toolkit header wants Tier::Libraries.
bool isLibraryHeader(llvm::StringRef Name);

/// Fails if a macro or an include folder that preludeCommand() left out would
/// have changed Prelude. Clang does not check that.
llvm::Error checkPrelude(const Outcome &Prelude,
                         const nvcc::ClangCommand &Command,
                         llvm::vfs::FileSystem &FS);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_PRELUDE_H
