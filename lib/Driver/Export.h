//===- Export.h - A compile database for stock clang-tidy -------*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_EXPORT_H
#define CUDATIDY_DRIVER_EXPORT_H

#include "Driver/Program.h"

namespace cudatidy::driver {

/// Writes compile_commands.json and the shim headers into Folder, for files
/// that have been parsed. Files with such launches as mendLaunches() changes
/// get a mended copy, which their commands put in their place. Returns the
/// number of commands.
llvm::Expected<size_t> exportCommands(llvm::ArrayRef<SourceFile> Files,
                                      llvm::StringRef Folder);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_EXPORT_H
