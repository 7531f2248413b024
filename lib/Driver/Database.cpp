//===- Database.cpp - What a build folder says it compiles ----------------===//

#include "Driver/Database.h"
#include "Driver/FindCuda.h"
#include "Nvcc/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy::nvcc {

// Clang's own reader takes the file for YAML, and accepts one that is cut off.
static bool fromJSON(const json::Value &Entry, BuildCommand &Command,
                     json::Path Where) {
  json::ObjectMapper Fields(Entry, Where);
  if (!Fields || !Fields.map("directory", Command.Directory) ||
      !Fields.map("file", Command.File))
    return false;
  if (Entry.getAsObject()->get("arguments"))
    return Fields.map("arguments", Command.Arguments);
  std::string Line;
  if (!Fields.map("command", Line))
    return false;
  Command.Arguments = splitWords(Line);
  return true;
}

} // namespace cudatidy::nvcc

namespace cudatidy::driver {

/// Whether the command compiles C, C++ or CUDA, rather than, say, Fortran.
static bool isForClang(const nvcc::BuildCommand &Command) {
  // bear also records the steps that nvcc runs on its temporary files.
  if (sys::path::filename(Command.File).starts_with("tmpxft_"))
    return false;
  return nvcc::languageOf(Command.File) ||
         any_of(Command.Arguments, [](StringRef Word) {
           return is_contained({"cu", "cuda", "-xcuda", "-x=cu"}, Word);
         });
}

static std::string findSourceRoot(const Database &DB, StringRef CMakeCache) {
  StringRef Rest = CMakeCache.split("\nCMAKE_HOME_DIRECTORY:INTERNAL=").second;
  if (StringRef Home = Rest.split('\n').first.rtrim();
      sys::fs::is_directory(Home))
    return Home.str();
  auto HoldsMost = [&](StringRef Folder) {
    size_t Held = count_if(DB.Commands, [&](const nvcc::BuildCommand &C) {
      return isUnder(Folder, C.File);
    });
    return 2 * Held >= DB.Commands.size();
  };
  if (HoldsMost(DB.Folder))
    return DB.Folder;

  // Climb from the sources. The top is the highest folder that looks like a
  // project's, or else the one that holds both them and the build folder.
  StringRef Root = sys::path::parent_path(DB.Commands.front().File);
  while (!HoldsMost(Root))
    Root = sys::path::parent_path(Root);
  StringRef Above = sys::path::parent_path(DB.Folder), Marked;
  for (StringRef Folder = Root;
       !Folder.empty() && !isUnder(Folder, sys::path::parent_path(Above));
       Folder = sys::path::parent_path(Folder))
    if (holdsAny(Folder, {".git", "CMakeLists.txt", "Makefile", "meson.build"}))
      Marked = Folder;
  if (!Marked.empty())
    Root = Marked;
  else if (isUnder(Above, Root))
    Root = Above;
  return Root.str();
}

Expected<Database> Database::load(StringRef Path) {
  std::string File = sys::fs::is_directory(Path)
                         ? nvcc::absolutePath(Path, "compile_commands.json")
                         : Path.str();
  auto Buffer = MemoryBuffer::getFile(File);
  if (!Buffer)
    return createStringError(
        "cannot read the compile database '" + File +
        "': " + Buffer.getError().message() +
        " (CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON; for Make, "
        "run `bear -- make`)");
  StringRef Text = (*Buffer)->getBuffer();
  Text.consume_front("\xEF\xBB\xBF");
  auto Commands = json::parse<std::vector<nvcc::BuildCommand>>(Text, "entries");
  if (!Commands)
    return createStringError("the compile database '" + File +
                             "' is broken: " + toString(Commands.takeError()));

  Database DB{sys::path::parent_path(File).str()};
  for (nvcc::BuildCommand &Command : *Commands) {
    Command.Directory = nvcc::absolutePath(DB.Folder, Command.Directory);
    Command.File = nvcc::absolutePath(Command.Directory, Command.File);
    if (isForClang(Command))
      DB.Commands.push_back(std::move(Command));
  }

  auto CacheFile = MemoryBuffer::getFile(DB.Folder + "/CMakeCache.txt");
  StringRef CMakeCache = CacheFile ? (*CacheFile)->getBuffer() : "";
  DB.SourceRoot = findSourceRoot(DB, CMakeCache);
  if (CMakeCache.contains("\nCUDA_NVCC_EXECUTABLE:")) {
    if (Error E = walk(
            DB.Folder, [](StringRef) { return true; },
            [&](StringRef Script) {
              if (auto Command = readFindCudaScript(Script))
                DB.Recovered.push_back(std::move(*Command));
            }))
      return E;
    sort(DB.Recovered, [](const auto &A, const auto &B) {
      return A.Arguments < B.Arguments;
    });
  }
  return DB;
}

Error walk(StringRef Folder, function_ref<bool(StringRef)> Enter,
           function_ref<void(StringRef)> Visit) {
  std::error_code EC;
  for (sys::fs::directory_iterator It(Folder, EC, /*follow_symlinks=*/false),
       End;
       !EC && It != End; It.increment(EC)) {
    StringRef Path = It->path();
    if (sys::path::filename(Path).starts_with("."))
      continue;
    if (sys::fs::is_regular_file(Path))
      Visit(Path);
    else if (!sys::fs::is_symlink_file(Path) && sys::fs::is_directory(Path) &&
             Enter(Path))
      if (Error E = walk(Path, Enter, Visit))
        return E;
  }
  return EC ? createFileError(Folder, EC) : Error::success();
}

bool holdsAny(StringRef Folder, ArrayRef<StringRef> Names) {
  return any_of(Names, [&](StringRef Name) {
    return sys::fs::exists(Folder + "/" + Name);
  });
}

bool isUnder(StringRef Folder, StringRef Path) {
  return Path.consume_front(Folder.rtrim('/')) &&
         (Path.empty() || Path.front() == '/');
}

} // namespace cudatidy::driver
