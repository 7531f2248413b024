//===- FindCuda.cpp - The commands of CMake's FindCUDA --------------------===//

#include "Driver/FindCuda.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cudatidy::driver {

/// CMake drops the quotes around an argument, and keeps those inside one.
static std::vector<std::string> splitArguments(StringRef Text) {
  static const Regex Argument(R"re(("([^"\]|\\.)*"|[^ "\]|\\.)+)re");
  std::vector<std::string> Words;
  for (SmallVector<StringRef> Match; Argument.match(Text, &Match);) {
    StringRef Word = Match.front();
    Text = Text.drop_front(Word.end() - Text.begin());
    if (Word.consume_front("\""))
      Word.consume_back("\"");
    std::string &Plain = Words.emplace_back();
    for (size_t At = 0; At < Word.size(); ++At)
      Plain += Word[At] == '\\' && At + 1 < Word.size() ? Word[++At] : Word[At];
  }
  return Words;
}

/// The items of the script's first `set(Name ...)`, which is on one line.
static std::vector<std::string> variable(StringRef Script, const Twine &Name) {
  StringRef Line =
      Script.split(("\nset(" + Name + " ").str()).second.split('\n').first;
  std::vector<std::string> Words;
  if (Line.consume_front("[==["))
    Words = {Line.split("]==]").first.str()};
  else
    Words = splitArguments(Line.rsplit(')').first.split(") #").first);
  std::vector<std::string> Items;
  for (const std::string &Word : Words)
    for (StringRef Item : split(Word, ';'))
      if (!Item.empty())
        Items.emplace_back(Item);
  return Items;
}

std::optional<nvcc::BuildCommand> readFindCudaScript(StringRef Path) {
  // The name is <target>_generated_<file>.o.<configuration>.cmake.
  StringRef Name = sys::path::filename(Path);
  if (!Name.consume_back(".cmake") || !Name.contains("_generated_"))
    return std::nullopt;
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return std::nullopt;
  StringRef Script = (*Buffer)->getBuffer();
  std::vector<std::string> Source = variable(Script, "source_file");
  nvcc::BuildCommand Command{Path.split("/CMakeFiles/").first.str(), "",
                             variable(Script, "CUDA_NVCC_EXECUTABLE")};
  if (Source.size() != 1 || Command.Arguments.size() != 1)
    return std::nullopt;
  Command.File = nvcc::absolutePath(Command.Directory, Source.front());

  std::string Configuration = Name.rsplit('.').second.upper();
  for (const auto &[Prefix, List] :
       std::initializer_list<std::pair<StringRef, std::string>>{
           {"", "cuda_language_flag"},
           {"", "format_flag"},
           {"", "nvcc_flags"},
           {"-D", "CUDA_NVCC_COMPILE_DEFINITIONS"},
           {"-Xcompiler=", "CMAKE_HOST_FLAGS"},
           {"-Xcompiler=", "CMAKE_HOST_FLAGS_" + Configuration},
           {"", "CUDA_NVCC_FLAGS"},
           {"", "CUDA_NVCC_FLAGS_" + Configuration},
           {"-I", "CUDA_NVCC_INCLUDE_DIRS"}})
    for (const std::string &Item : variable(Script, List))
      Command.Arguments.push_back(Prefix.str() + Item);
  Command.Arguments.insert(Command.Arguments.end(),
                           {"-DNVCC", "-o", Path.str() + ".o"});
  return Command;
}

} // namespace cudatidy::driver
