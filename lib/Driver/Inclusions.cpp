//===- Inclusions.cpp - The headers that a file will include --------------===//

#include "Driver/Inclusions.h"
#include "Driver/Prelude.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy::driver {

/// A library's statements are counted only this far.
constexpr size_t MostWeight = 100'000;

struct IncludeScanner::Walk {
  ArrayRef<std::string> Folders;
  DenseMap<const Include *, StringRef> &Resolved;
  DenseSet<StringRef> Defined{"__cplusplus", "__GNUC__", "__clang__",
                              "__linux__", "__unix__"};
  DenseSet<const Header *> Seen;
  std::vector<Inclusion> Found;

  bool meets(const Conditions &Needs) const {
    return all_of(Needs, [&](StringRef Macro) {
      bool Negated = Macro.consume_front("!");
      return !Macro.empty() && Defined.contains(Macro) != Negated;
    });
  }
};

std::vector<std::string> ownFolders(const nvcc::ClangCommand &Command) {
  std::vector<std::string> Own;
  for (const nvcc::IncludeDir &Dir : Command.IncludeDirs)
    if (!isSystemFolder(Dir))
      Own.push_back(Dir.Path);
  return Own;
}

IncludeScanner::IncludeScanner(const nvcc::ClangCommand &Any) {
  for (const nvcc::IncludeDir &Dir : Any.IncludeDirs)
    if (isSystemFolder(Dir))
      System.push_back(Dir.Path);
  append_values(System, Any.Cuda.includeDir(), Any.Cuda.includeDir() + "/cccl",
                "/usr/local/include", "/usr/include");
  if (Any.Lang == nvcc::Language::Cuda)
    weigh(find(System, "cuda_runtime.h"), Implicit);
}

std::vector<Inclusion>
IncludeScanner::inclusionsOf(const nvcc::ClangCommand &Command) {
  auto &[Folders, Known] = *Resolved.try_emplace(ownFolders(Command)).first;
  Walk W{Folders, Known};
  if (Command.Lang == nvcc::Language::Cuda)
    W.Defined.insert("__CUDACC__");
  if (is_contained(Command.Macros, "-D__CUDA_TIDY_NVCC__"))
    W.Defined.insert("__NVCC__");
  for (StringRef Flag : Command.Macros)
    if (Flag.starts_with("-D"))
      W.Defined.insert(macroName(Flag));
  follow(Command.File, /*Leads=*/true, W);
  return std::move(W.Found);
}

void IncludeScanner::follow(StringRef File, bool Leads, Walk &W) {
  const Directives &Text = Files.of(File);
  ArrayRef Switches = Text.Switches;
  auto DefineBefore = [&](size_t Index) {
    for (; !Switches.empty() && Switches.front().IncludesBefore <= Index;
         Switches = Switches.drop_front())
      if (W.meets(Switches.front().Needs))
        W.Defined.insert(Switches.front().Name);
  };
  for (auto [Index, I] : enumerate(Text.Includes)) {
    DefineBefore(Index);
    if (!W.meets(I.Needs))
      continue;
    StringRef Key = resolve(I, File, W);
    const Header &Next = Headers[Key];
    if (!W.Seen.insert(&Next).second)
      continue;
    size_t At = W.Found.size();
    W.Found.push_back({&Next, Leads && !I.FollowsCode});
    if (Next.Own)
      follow(Key, W.Found[At].Leads, W);
    W.Found[At].End = W.Found.size();
  }
  DefineBefore(Text.Includes.size());
}

StringRef IncludeScanner::resolve(const Include &I, StringRef Includer,
                                  Walk &W) {
  StringRef &Key = W.Resolved[&I];
  if (!Key.empty())
    return Key;
  StringRef Own = find(W.Folders, I, Includer);
  Key = Own.empty() ? I.Name : Own;
  auto [It, IsNew] = Headers.try_emplace(Key);
  if (IsNew && !Own.empty()) {
    const Directives &Text = Files.of(Own);
    It->second = {Spellings[Own], &Text, Text.Statements, Text.IsGuarded};
  } else if (IsNew) {
    StringRef Path = find(System, I.Name);
    StringSet<> Seen = Implicit;
    It->second = {I.Name, nullptr, weigh(Path, Seen), Files.of(Path).IsGuarded};
  }
  return Key;
}

StringRef IncludeScanner::find(ArrayRef<std::string> Folders, StringRef Name) {
  for (const std::string &Folder : Folders) {
    auto [It, IsNew] = Paths.try_emplace(Folder + "/" + Name.str());
    if (SmallString<256> Real; IsNew && sys::fs::is_regular_file(It->first()) &&
                               !sys::fs::real_path(It->first(), Real))
      Spellings.try_emplace(It->second = Real.str(), It->first());
    if (!It->second.empty())
      return It->second;
  }
  return "";
}

StringRef IncludeScanner::find(ArrayRef<std::string> Folders, const Include &I,
                               StringRef Includer) {
  StringRef Beside =
      I.IsQuoted ? find(sys::path::parent_path(Includer).str(), I.Name) : "";
  return Beside.empty() ? find(Folders, I.Name) : Beside;
}

size_t IncludeScanner::weigh(StringRef File, StringSet<> &Seen) {
  size_t Sum = 0;
  for (SmallVector<StringRef> Work{File}; !Work.empty() && Sum < MostWeight;) {
    StringRef Next = Work.pop_back_val();
    if (Next.empty() || !Seen.insert(Next).second)
      continue;
    const Directives &Found = Files.of(Next);
    Sum += Found.Statements;
    for (const Include &I : Found.Includes)
      Work.push_back(find(System, I, Next));
  }
  return std::min(Sum, MostWeight);
}

} // namespace cudatidy::driver
