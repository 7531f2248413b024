//===- Inclusions.h - The headers that a file will include ------*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_INCLUSIONS_H
#define CUDATIDY_DRIVER_INCLUSIONS_H

#include "Driver/Directives.h"
#include "Nvcc/Translate.h"
#include "llvm/ADT/DenseMap.h"
#include <map>

namespace cudatidy::driver {

/// A header of the project, or one of a library that the project names.
struct Header {
  /// The path of the former, and the name of the latter.
  std::string Name;
  /// Null for a library's.
  const Directives *Own = nullptr;
  /// Its statements; for a library's, with those of all that it includes.
  size_t Weight = 0;
  bool IsGuarded = false;
};

struct Inclusion {
  const Header *Of = nullptr;
  /// None of the files that lead to it has code before the directive.
  bool Leads = false;
  /// The index after those that it includes.
  size_t End = 0;
};

/// Predicts without preprocessing, so a parse must confirm what it says.
class IncludeScanner {
public:
  /// Serves the commands that have the system folders of this one.
  explicit IncludeScanner(const nvcc::ClangCommand &Any);

  /// The first inclusion of each header, in order. It leaves out those under a
  /// condition that it cannot decide, and does not enter libraries.
  std::vector<Inclusion> inclusionsOf(const nvcc::ClangCommand &Command);
  const Directives &directivesOf(llvm::StringRef File) {
    return Files.of(File);
  }

private:
  struct Walk;
  void follow(llvm::StringRef File, bool Leads, Walk &W);
  llvm::StringRef resolve(const Include &I, llvm::StringRef Includer, Walk &W);
  /// The file's real path, or nothing.
  llvm::StringRef find(llvm::ArrayRef<std::string> Folders,
                       llvm::StringRef Name);
  llvm::StringRef find(llvm::ArrayRef<std::string> Folders, const Include &I,
                       llvm::StringRef Includer);
  size_t weigh(llvm::StringRef File, llvm::StringSet<> &Seen);

  std::vector<std::string> System;
  DirectiveReader Files;
  /// The real path of each that was looked for, and the other way round.
  llvm::StringMap<std::string> Paths, Spellings;
  /// By a real path of the project, or a library's name.
  llvm::StringMap<Header> Headers;
  /// The key in Headers of each directive, by the project's include folders.
  std::map<std::vector<std::string>,
           llvm::DenseMap<const Include *, llvm::StringRef>>
      Resolved;
  /// What every file includes without saying so.
  llvm::StringSet<> Implicit;
};

/// The command's include folders that are not the system's.
std::vector<std::string> ownFolders(const nvcc::ClangCommand &Command);

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_INCLUSIONS_H
