//===- Database.h - What a build folder says it compiles --------*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_DATABASE_H
#define CUDATIDY_DRIVER_DATABASE_H

#include "Nvcc/Translate.h"

namespace cudatidy::driver {

struct Database {
  /// The folder of compile_commands.json.
  std::string Folder;
  /// The top of the source tree.
  std::string SourceRoot;
  /// The commands for C, C++ and CUDA files. Their paths are absolute.
  std::vector<nvcc::BuildCommand> Commands;
  /// The commands that it lacks because CMake's FindCUDA runs them.
  std::vector<nvcc::BuildCommand> Recovered;

  /// Reads a compile database, given its absolute path or its folder's.
  static llvm::Expected<Database> load(llvm::StringRef Path);
};

/// Calls Visit on the files under Folder. It leaves out hidden folders, links
/// to folders, and the folders that Enter rejects.
llvm::Error walk(llvm::StringRef Folder,
                 llvm::function_ref<bool(llvm::StringRef)> Enter,
                 llvm::function_ref<void(llvm::StringRef)> Visit);

bool holdsAny(llvm::StringRef Folder, llvm::ArrayRef<llvm::StringRef> Names);

/// Whether Path is Folder or lies under it, going by their spelling.
bool isUnder(llvm::StringRef Folder, llvm::StringRef Path);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_DATABASE_H
