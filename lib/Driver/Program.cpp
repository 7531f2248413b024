//===- Program.cpp - The files of a run, and how each fared ---------------===//

#include "Driver/Program.h"
#include "Driver/Parse.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cudatidy::driver {

void SourceFile::addProblem(Problem P) {
  Covered = std::max(Covered, Coverage::Partly);
  ++ErrorCount;
  if (none_of(Problems, [&](const Problem &Known) {
        return Known.Where == P.Where && Known.Message == P.Message;
      }))
    Problems.push_back(std::move(P));
}

static nvcc::BuildCommand withoutRemoved(nvcc::BuildCommand Command,
                                         const Settings &S) {
  erase_if(Command.Arguments,
           [&](StringRef Word) { return is_contained(S.RemovedArgs, Word); });
  return Command;
}

Expected<std::vector<SourceFile>>
prepareFiles(ArrayRef<Source> Sources, const nvcc::Translator &Translator,
             HeaderFinder &Headers, Config &Configuration,
             ArrayRef<std::string> ExtraBefore, ArrayRef<std::string> Extra) {
  std::vector<SourceFile> Files;
  for (const Source &S : Sources) {
    if (Files.empty() || Files.back().Path != S.Command.File) {
      Expected<const Settings &> Found =
          Configuration.settingsFor(S.Command.File);
      if (!Found)
        return Found.takeError();
      Files.push_back({S.Command.File, S.From, &*Found});
    }
    SourceFile &File = Files.back();
    if (!sys::fs::is_regular_file(File.Path)) {
      File.addProblem({{File.Path},
                       "no such file; if the build generates it, build first"});
      continue;
    }
    Expected<nvcc::ClangCommand> Command =
        Translator.translate(withoutRemoved(S.Command, *File.Config));
    if (Command.errorIsA<nvcc::NoToolkitError>())
      return Command.takeError();
    if (!Command) {
      File.addProblem({{File.Path}, toString(Command.takeError())});
      continue;
    }
    if (S.From == Origin::Flags)
      Headers.complete(*Command, S);
    Command->ExtraBefore = File.Config->ExtraArgsBefore;
    append_range(Command->ExtraBefore, ExtraBefore);
    Command->Extra = Extra;
    append_range(Command->Extra, File.Config->ExtraArgs);
    File.Commands.push_back(std::move(*Command));
  }
  return Files;
}

/// Adds a unit for each of the file's commands that has facts. Returns false if
/// none has.
static bool addUnits(SourceFile &File, function_ref<const Outcome &(size_t)> Of,
                     HeaderFinder &Headers, std::vector<EncodedUnit> &Units) {
  bool Added = false;
  std::set<std::pair<const Outcome *, StringRef>> Seen;
  for (auto [I, Command] : enumerate(File.Commands)) {
    const Outcome &O = Of(I);
    Command = withCures(std::move(Command), O.Cured);
    if (!Seen.emplace(&O, Command.Target).second)
      continue;
    for (Problem P : O.Errors) {
      for (const std::string &Name : O.Missing)
        if (P.Message == notFound(Name))
          if (std::string Advice = Headers.advise(Name, File.Path);
              !Advice.empty())
            P.Message += "; " + Advice;
      File.addProblem(std::move(P));
    }
    File.ErrorCount += O.ErrorCount - O.Errors.size();
    append_range(File.Detours, O.Detours);
    File.Read.insert(O.Files.begin(), O.Files.end());
    if (O.Product.empty())
      continue;
    Units.push_back({File.Path, Command.Target, O.Product, O.Outdated});
    Added = true;
  }
  return Added;
}

std::vector<EncodedUnit> parseFiles(MutableArrayRef<SourceFile> Files,
                                    HeaderFinder &Headers,
                                    const CollectOptions &Options) {
  // Several targets may compile a file in the same way.
  std::vector<nvcc::ClangCommand> Distinct;
  std::vector<models::ModelSet> Models;
  std::map<std::string, size_t> ByKey;
  std::vector<std::vector<size_t>> Indices(Files.size());
  for (auto [File, Own] : zip(Files, Indices))
    for (const nvcc::ClangCommand &Command : File.Commands) {
      auto [It, IsNew] = ByKey.emplace(keyOf(Command), Distinct.size());
      if (IsNew) {
        Distinct.push_back(Command);
        Models.push_back(File.Config->Models);
      }
      Own.push_back(It->second);
    }
  auto Owner = std::make_shared<const std::vector<Outcome>>(
      collect(Distinct, Models, Options));
  ArrayRef Outcomes = *Owner;

  // Each with whether a file that includes it has no errors.
  StringMap<bool> Included;
  for (auto [Command, O] : zip(Distinct, Outcomes)) {
    std::string Main = realPath(Command.File);
    // Files that include each other must not excuse each other.
    if (!Included.contains(Main))
      for (const auto &[Path, Hash] : O.Files)
        if (Path != Main)
          Included[Path] |= O.ErrorCount == 0;
  }

  std::vector<EncodedUnit> Units;
  for (size_t N = 0; N < Files.size(); ++N) {
    SourceFile &File = Files[N];
    if (auto Whole = Included.find(realPath(File.Path));
        File.From != Origin::Database && Whole != Included.end()) {
      File.Covered =
          Whole->second ? Coverage::Included : Coverage::PartlyIncluded;
      continue;
    }
    size_t Before = Units.size();
    auto Of = [&](size_t I) -> const Outcome & {
      return Outcomes[Indices[N][I]];
    };
    if (!addUnits(File, Of, Headers, Units))
      File.Covered = Coverage::Failed;
    if (File.From == Origin::Unbuilt && File.Covered != Coverage::Analysed) {
      File.Covered = Coverage::NotBuilt;
      File.Read.clear();
      Units.resize(Before);
    }
  }
  for (EncodedUnit &U : Units)
    U.Owner = Owner;
  return Units;
}

} // namespace cudatidy::driver
