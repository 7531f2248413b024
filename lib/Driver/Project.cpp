//===- Project.cpp - Which files to check, and with what flags ------------===//

#include "Driver/Project.h"
#include "Driver/Database.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include <map>

using namespace llvm;

namespace cudatidy::driver {
namespace {

bool isCuda(StringRef File) {
  return nvcc::languageOf(File) == nvcc::Language::Cuda;
}

/// A file to check, and whether the user named it rather than its folder.
using FileList = std::map<std::string, bool>;

Expected<FileList> listFiles(ArrayRef<std::string> Paths,
                             bool WithVendored = true) {
  FileList Files;
  auto Enter = [&](StringRef Folder) {
    bool IsBuild = Folder.ends_with("/CMakeFiles") ||
                   (holdsAny(Folder, {"CMakeCache.txt"}) &&
                    !holdsAny(Folder, {"CMakeLists.txt"}));
    return !IsBuild &&
           (WithVendored || !holdsAny(Folder, {".git", "COPYING", "LICENSE",
                                               "LICENSE.md", "LICENSE.txt"}));
  };
  for (const std::string &Path : Paths) {
    if (!sys::fs::is_directory(Path))
      Files[Path] = true;
    else if (Error E = walk(Path, Enter, [&](StringRef File) {
               if (nvcc::languageOf(File))
                 Files.emplace(File, false);
             }))
      return E;
  }
  return Files;
}

/// Without a build, each folder that was named and its include/ are searched.
Expected<Selection> fromFlags(ArrayRef<std::string> Paths,
                              ArrayRef<std::string> Flags) {
  std::vector<std::string> Arguments{"nvcc"};
  append_range(Arguments, Flags);
  for (const std::string &Path : Paths)
    for (const std::string &Folder : {Path, Path + "/include"})
      if (sys::fs::is_directory(Folder))
        Arguments.push_back("-I\"" + Folder + '"');

  Expected<FileList> Files = listFiles(Paths);
  if (!Files)
    return Files.takeError();
  std::vector<Source> Sources;
  std::string Here = currentDirectory();
  for (const auto &[File, Named] : *Files)
    Sources.push_back({{Here, File, Arguments}, Origin::Flags});
  return Selection{std::move(Sources)};
}

/// Borrows the command of the nearest file, a CUDA file if there is one.
nvcc::BuildCommand inferCommand(const Database &DB, StringRef File) {
  auto Likeness = [&](const nvcc::BuildCommand &Other) {
    StringRef Common = sys::path::parent_path(File);
    while (!isUnder(Common, Other.File))
      Common = sys::path::parent_path(Common);
    return std::tuple(isCuda(Other.File) == isCuda(File), Common.size(),
                      nvcc::languageOf(Other.File) != nvcc::Language::C,
                      sys::path::stem(Other.File) == sys::path::stem(File));
  };
  ArrayRef Known =
      isCuda(File) && !DB.Recovered.empty() ? DB.Recovered : DB.Commands;
  if (Known.empty())
    return {DB.Folder, File.str(), {"nvcc"}};
  const nvcc::BuildCommand &Nearest =
      *max_element(Known, [&](const auto &A, const auto &B) {
        return Likeness(A) < Likeness(B);
      });
  nvcc::BuildCommand Command = Nearest;
  Command.File = File;
  if (nvcc::languageOf(File) != nvcc::languageOf(Nearest.File) &&
      !Command.Arguments.empty()) {
    Command.Arguments.front() = "nvcc";
    if (nvcc::languageOf(File) != nvcc::Language::C)
      Command.Arguments.emplace_back(isCuda(File) ? "-x=cu" : "-x=c++");
  }
  return Command;
}

Expected<Selection> fromDatabase(const Database &DB,
                                 ArrayRef<std::string> Paths) {
  std::vector<std::string> Wanted = Paths.vec();
  transform(Wanted, Wanted.begin(), realPath);
  std::vector<Source> Sources;
  StringSet<> Listed;
  bool ListsCuda = false;
  bool IsPart = false;
  for (auto [Commands, From] : {std::pair(&DB.Commands, Origin::Database),
                                std::pair(&DB.Recovered, Origin::Inferred)})
    for (const nvcc::BuildCommand &Command : *Commands) {
      std::string Real = realPath(Command.File);
      Listed.insert(Real);
      ListsCuda |= isCuda(Command.File);
      if (Paths.empty() ||
          any_of(Wanted, [&](StringRef Path) { return isUnder(Path, Real); }))
        Sources.push_back({Command, From});
      else
        IsPart = true;
    }

  // A vendored library may bring thousands of tests that are never built.
  Expected<FileList> Files =
      listFiles(Paths.empty() ? ArrayRef(DB.SourceRoot) : Paths,
                /*WithVendored=*/!ListsCuda);
  if (!Files)
    return Files.takeError();
  for (const auto &[File, Named] : *Files)
    if ((Named || isCuda(File)) && !Listed.contains(realPath(File)))
      Sources.push_back({inferCommand(DB, File), ListsCuda && !Named
                                                     ? Origin::Unbuilt
                                                     : Origin::Inferred});
  return Selection{std::move(Sources), IsPart};
}

/// Like clang-tidy, looks for a database above the first path. One that lists
/// nothing under that path is some other project's.
Expected<std::optional<Database>> findDatabaseAbove(StringRef Path) {
  for (StringRef Folder = Path; !Folder.empty();
       Folder = sys::path::parent_path(Folder)) {
    if (!sys::fs::exists(Folder + "/compile_commands.json"))
      continue;
    Expected<Database> DB = Database::load(Folder);
    if (!DB)
      return DB.takeError();
    std::string Real = realPath(Path);
    if (any_of(DB->Commands, [&](const nvcc::BuildCommand &Command) {
          return isUnder(Real, realPath(Command.File));
        }))
      return std::move(*DB);
    break;
  }
  return std::nullopt;
}

Expected<Selection> listSources(const Request &Asked,
                                ArrayRef<std::string> Paths) {
  if (!Asked.Database.empty()) {
    if (Asked.Flags)
      return createStringError("-p and flags after '--' exclude each other; "
                               "add flags to a database with --extra-arg");
    Expected<Database> DB =
        Database::load(nvcc::absolutePath(currentDirectory(), Asked.Database));
    if (!DB)
      return DB.takeError();
    return fromDatabase(*DB, Paths);
  }
  if (Paths.empty())
    return createStringError("nothing to check: name a build folder with -p, "
                             "or files and folders (see --help)");
  if (Asked.Flags)
    return fromFlags(Paths, *Asked.Flags);
  Expected<std::optional<Database>> DB = findDatabaseAbove(Paths.front());
  if (!DB)
    return DB.takeError();
  return *DB ? fromDatabase(**DB, Paths) : fromFlags(Paths, {});
}

} // namespace

Expected<Selection> findSources(const Request &Asked) {
  std::vector<std::string> Paths;
  for (const std::string &Path : Asked.Paths) {
    if (std::error_code EC = sys::fs::access(Path, sys::fs::AccessMode::Exist))
      return createFileError(Path, EC);
    Paths.push_back(nvcc::absolutePath(currentDirectory(), Path));
  }
  Expected<Selection> Found = listSources(Asked, Paths);
  if (!Found)
    return Found;
  std::vector<Source> &Sources = Found->Sources;
  if (Sources.empty())
    return createStringError("nothing to check: found no CUDA, C++ or C file");
  if (!Asked.Exclude.empty()) {
    Regex Exclude(Asked.Exclude);
    Found->IsPart |= std::erase_if(Sources, [&](const Source &S) {
                       return Exclude.match(S.Command.File);
                     }) != 0;
    if (Sources.empty())
      return createStringError("nothing to check: --exclude leaves no file");
  }
  stable_sort(Sources, [](const Source &A, const Source &B) {
    return A.Command.File < B.Command.File;
  });
  return Found;
}

std::string realPath(StringRef Path) {
  SmallString<256> Real;
  return std::string(sys::fs::real_path(Path, Real) ? Path : Real.str());
}

std::string currentDirectory() {
  SmallString<256> Here;
  sys::fs::current_path(Here);
  return std::string(Here);
}

} // namespace cudatidy::driver
