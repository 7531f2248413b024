//===- Project.h - Which files to check, and with what flags ----*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_PROJECT_H
#define CUDATIDY_DRIVER_PROJECT_H

#include "Nvcc/Translate.h"

namespace cudatidy::driver {

/// What the user asked to have checked.
struct Request {
  /// A compile database or its folder, or empty.
  std::string Database;
  /// Files and folders.
  std::vector<std::string> Paths;
  /// What follows "--", if that was given.
  std::optional<std::vector<std::string>> Flags;
  /// A valid regular expression for the paths to leave out, or empty.
  std::string Exclude;
};

/// Where a source file's command comes from.
enum class Origin : uint8_t {
  /// The build.
  Database,
  /// The command line.
  Flags,
  /// FindCUDA's scripts, or else the most similar file in the database.
  Inferred,
  /// The same, for a file that was found in a folder and that the build, which
  /// does list its CUDA files, appears not to compile.
  Unbuilt,
};

struct Source {
  /// Its File is absolute.
  nvcc::BuildCommand Command;
  Origin From = Origin::Database;
};

struct Selection {
  /// Sorted by file. A file may have several.
  std::vector<Source> Sources;
  /// The paths or the pattern leave out files of the build.
  bool IsPart = false;
};

/// Lists the commands to check. Fails on a missing path or a broken database,
/// and if there is nothing to check.
llvm::Expected<Selection> findSources(const Request &Asked);

/// The path without links, or Path itself if it does not exist.
std::string realPath(llvm::StringRef Path);

std::string currentDirectory();

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_PROJECT_H
