//===- Export.cpp - A compile database for stock clang-tidy ---------------===//

#include "Driver/Export.h"
#include "Driver/Database.h"
#include "Nvcc/Chevrons.h"
#include "Rules/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace cudatidy::driver {

static Error write(const std::string &Path, StringRef Contents) {
  std::error_code EC =
      sys::fs::create_directories(sys::path::parent_path(Path));
  if (EC || (EC = writeFileAtomically(Path, Contents)))
    return createFileError(Path, EC);
  return Error::success();
}

static Error copyShims(StringRef From, const std::string &To) {
  std::vector<std::string> Shims;
  if (Error E = walk(
          From, [](StringRef) { return true; },
          [&](StringRef Shim) { Shims.emplace_back(Shim); }))
    return E;
  for (const std::string &Shim : Shims) {
    std::string Text;
    if (std::error_code EC = readFile(Shim, Text))
      return createFileError(Shim, EC);
    if (Error E = write(To + Shim.substr(From.size()), Text))
      return E;
  }
  return Error::success();
}

/// Writes the mended copies under Folder, and gives the originals' paths.
static Expected<std::set<std::string>> mendChevrons(ArrayRef<SourceFile> Files,
                                                    const std::string &Folder) {
  std::set<std::string> Seen, Mended;
  vfs::YAMLVFSWriter Overlay;
  Overlay.setUseExternalNames(false);
  for (const SourceFile &File : Files)
    for (const auto &[Path, Hash] : File.Read) {
      std::string Text;
      if (!Seen.insert(Path).second || readFile(Path, Text))
        continue;
      std::optional<std::string> Joined = nvcc::joinChevrons(Text);
      if (!Joined)
        continue;
      if (Error E = write(Folder + Path, *Joined))
        return E;
      Overlay.addFileMapping(Path, Folder + Path);
      Mended.insert(Path);
    }
  if (Mended.empty())
    return Mended;
  std::string Yaml;
  raw_string_ostream OS(Yaml);
  Overlay.write(OS);
  if (Error E = write(Folder + ".yaml", Yaml))
    return E;
  return Mended;
}

Expected<size_t> exportCommands(ArrayRef<SourceFile> Files, StringRef Folder) {
  std::string Root = nvcc::absolutePath(currentDirectory(), Folder);
  std::string Shims = Root + "/cuda-tidy/include";
  std::string Overlay = Root + "/cuda-tidy/overlay";
  Expected<std::set<std::string>> Mended = mendChevrons(Files, Overlay);
  if (!Mended)
    return Mended.takeError();

  json::Array Entries;
  for (const SourceFile &File : Files) {
    if (File.Covered >= Coverage::NotBuilt)
      continue;
    for (nvcc::ClangCommand Command : File.Commands) {
      if (Entries.empty())
        if (Error E = copyShims(Command.ShimDir, Shims))
          return E;
      Command.ShimDir = Shims;
      if (any_of(make_first_range(File.Read),
                 [&](const std::string &P) { return Mended->contains(P); }))
        Command.Extra.push_back("-ivfsoverlay" + Overlay + ".yaml");
      Entries.push_back(json::Object{{"directory", Command.Directory},
                                     {"file", Command.File},
                                     {"arguments", Command.arguments()}});
    }
  }
  size_t Count = Entries.size();
  if (Error E =
          write(Root + "/compile_commands.json",
                formatv("{0:2}\n", json::Value(std::move(Entries))).str()))
    return E;
  return Count;
}

} // namespace cudatidy::driver
