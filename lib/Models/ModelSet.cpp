//===- ModelSet.cpp - Finds the model of a function -----------------------===//

#include "Models/ModelSet.h"
#include "Models/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <deque>

using namespace llvm;

namespace cudatidy::models {

struct ModelSet::Layer {
  using Filter = function_ref<bool(const Model &)>;

  Error add(StringRef File, StringRef Text, bool BuiltIn) {
    Expected<std::vector<Row>> Rows = parse(File, Text);
    if (!Rows)
      return Rows.takeError();
    for (Row &R : *Rows) {
      Model &New = Models.emplace_back(std::move(R.Says));
      New.BuiltIn = BuiltIn;
      for (StringRef Pattern : R.Patterns)
        index(Pattern, New);
    }
    return Error::success();
  }

  void index(StringRef Pattern, const Model &M) {
    std::optional<StringRef> Prefix = prefixOf(Pattern);
    if (Pattern.starts_with("<"))
      Headers.emplace_back(("/" + Pattern.drop_front().drop_back()).str(), &M);
    else if (!Prefix)
      Names[Pattern] = &M;
    else if (Prefix->consume_back(AnyCapital))
      BeforeCapital[*Prefix] = &M;
    else
      Prefixes[*Prefix] = &M;
  }

  const Model *find(const Signature &F, Filter Applies) const {
    const Model *Found = nullptr;
    auto In = [&](const StringMap<const Model *> &Table, StringRef Key) {
      Found = Table.lookup(Key);
      return Found && Applies(*Found);
    };
    if (In(Names, (F.Name + "(" + F.FirstClass + ")").str()) ||
        In(Names, (F.Name + "/" + Twine(F.Parameters)).str()) ||
        In(Names, F.Name))
      return Found;
    for (size_t Length = F.Name.size(); Length >= F.ShortestPrefix; --Length) {
      StringRef Prefix = F.Name.take_front(Length);
      if ((Length < F.Name.size() && isUpper(F.Name[Length]) &&
           In(BeforeCapital, Prefix)) ||
          In(Prefixes, Prefix))
        return Found;
    }
    for (const auto &[Pattern, M] : reverse(Headers))
      if (StringRef Path = Pattern;
          (Path.consume_back("*") ? F.Header.contains(Path)
                                  : F.Header.ends_with(Path)) &&
          Applies(*M))
        return M;
    return nullptr;
  }

  std::deque<Model> Models;
  StringMap<const Model *> Names, Prefixes, BeforeCapital;
  std::vector<std::pair<std::string, const Model *>> Headers;
};

std::shared_ptr<const ModelSet::Layer> ModelSet::builtIn() {
  static const std::shared_ptr<const Layer> Shared = [] {
    constexpr std::pair<StringLiteral, StringLiteral> Files[] = {
#include "BuiltIn.inc"
    };
    auto All = std::make_shared<Layer>();
    for (auto [Name, Text] : Files)
      cantFail(All->add(Name, Text, /*BuiltIn=*/true));
    return All;
  }();
  return Shared;
}

ModelSet::ModelSet() : Layers{builtIn()} {}

Error ModelSet::add(StringRef File, StringRef Text) {
  auto New = std::make_shared<Layer>();
  if (Error E = New->add(File, Text, /*BuiltIn=*/false))
    return E;
  Layers.push_back(std::move(New));
  Digest += toHex(BLAKE3::hash<16>(arrayRefFromStringRef(Text)));
  return Error::success();
}

Error ModelSet::addFile(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return createStringError("cannot read the model file '" + Path +
                             "': " + File.getError().message());
  return add(Path, (*File)->getBuffer());
}

static std::string locate(StringRef Path, StringRef SourceFile) {
  if (sys::path::is_relative(Path))
    for (StringRef Folder = sys::path::parent_path(SourceFile); !Folder.empty();
         Folder = sys::path::parent_path(Folder)) {
      SmallString<256> Candidate(Folder);
      sys::path::append(Candidate, Path);
      if (sys::fs::exists(Candidate))
        return std::string(Candidate);
    }
  return Path.str();
}

Error ModelSet::addListed(StringRef Paths, StringRef SourceFile) {
  for (StringRef Path : split(Paths, ';'))
    if (!Path.trim().empty())
      if (Error E = addFile(locate(Path.trim(), SourceFile)))
        return E;
  return Error::success();
}

const Model *ModelSet::find(const Signature &Function,
                            function_ref<bool(const Model &)> Applies) const {
  assert(Function.ShortestPrefix > 0);
  for (const auto &Each : reverse(Layers))
    if (const Model *Found = Each->find(Function, Applies))
      return Found;
  return nullptr;
}

const Model *ModelSet::findScope(StringRef Scope) const {
  std::string Prefix = (Scope + "::").str();
  for (const auto &Each : reverse(Layers))
    if (const Model *Found = Each->Prefixes.lookup(Prefix))
      return Found;
  return nullptr;
}

} // namespace cudatidy::models
