//===- Collect.cpp - The facts of many files ------------------------------===//

#include "Driver/Collect.h"
#include "Driver/Bytes.h"
#include "Driver/Parse.h"
#include "Driver/Prelude.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cudatidy::driver {
namespace {

/// A precompiled header, and the commands that may use it.
struct Prelude {
  nvcc::ClangCommand Command;
  std::optional<Outcome> Built;
  uint64_t Digest = 0;
  /// How many of its commands must be parsed.
  unsigned Users = 0;
};

class Collector {
public:
  Collector(ArrayRef<nvcc::ClangCommand> Commands,
            const CollectOptions &Options)
      : Commands(Commands), Options(Options), Results(Commands.size()),
        PreludeOf(Commands.size()) {}

  std::vector<Outcome> run() {
    if (Options.Shortcuts)
      findPreludes();
    for (size_t I = 0; I < Commands.size(); ++I)
      if (!reuse(I))
        Missing.push_back(I);
    buildPreludes();
    parseMissing();
    if (Options.Store && !Missing.empty())
      Options.Store->prune();
    return std::move(Results);
  }

private:
  std::string cacheKey(const nvcc::ClangCommand &Command) const {
    return (Options.Shortcuts ? "quick" : "plain") + keyOf(Command);
  }

  std::optional<Outcome> find(const nvcc::ClangCommand &Command) const {
    return Options.Store ? Options.Store->find(cacheKey(Command))
                         : std::nullopt;
  }

  /// Decodes what a worker sent, and stores it unless the worker failed.
  Outcome receive(const nvcc::ClangCommand &Command,
                  Expected<std::string> Sent) const {
    std::optional<Outcome> Received;
    if (Sent && (Received = Outcome::decode(*Sent))) {
      if (Options.Store && !Received->Product.empty())
        Options.Store->store(cacheKey(Command), *Sent);
      return std::move(*Received);
    }
    Outcome Failed;
    Failed.ErrorCount = 1;
    Problem &Why = Failed.Errors.emplace_back();
    Why.Where.File = Command.File;
    Why.Message =
        Sent ? "the parser's result was cut off" : toString(Sent.takeError());
    return Failed;
  }

  void findPreludes() {
    for (size_t I = 0; I < Commands.size(); ++I) {
      std::optional<nvcc::ClangCommand> Command = preludeCommand(Commands[I]);
      if (!Command)
        continue;
      auto [Entry, IsNew] = Preludes.try_emplace(keyOf(*Command));
      Prelude &P = Entry->second;
      PreludeOf[I] = &P;
      if (!IsNew)
        continue;
      P.Command = std::move(*Command);
      if ((P.Built = find(P.Command)))
        P.Digest = P.Built->digest();
    }
  }

  bool reuse(size_t I) {
    Prelude *P = PreludeOf[I];
    std::optional<Outcome> Found = find(Commands[I]);
    if (!Found || (Found->Prelude && (!P || Found->Prelude != P->Digest))) {
      if (P)
        ++P->Users;
      return false;
    }
    keep(I, std::move(*Found));
    return true;
  }

  void keep(size_t I, Outcome Result) {
    Result.Saw.clear();
    Results[I] = std::move(Result);
  }

  void buildPreludes() {
    std::vector<Prelude *> Wanted;
    for (auto &[Key, P] : Preludes) {
      // Building one costs a little more than it saves a single file.
      if (!P.Built && P.Users >= (Options.Store ? 1 : 2))
        Wanted.push_back(&P);
    }
    runIsolated(
        Wanted.size(), Options.Limits,
        [&](size_t I) { return buildPrelude(Wanted[I]->Command).encode(); },
        [&](size_t I, Expected<std::string> Sent) {
          Wanted[I]->Built = receive(Wanted[I]->Command, std::move(Sent));
        });
  }

  void parseMissing() {
    size_t Done = 0;
    runIsolated(
        Missing.size(), Options.Limits,
        [&](size_t N) {
          const Prelude *P = PreludeOf[Missing[N]];
          return parseFile(Commands[Missing[N]], Options.Shortcuts,
                           P && P->Built ? &*P->Built : nullptr)
              .encode();
        },
        [&](size_t N, Expected<std::string> Sent) {
          const nvcc::ClangCommand &Command = Commands[Missing[N]];
          keep(Missing[N], receive(Command, std::move(Sent)));
          if (Options.Progress)
            Options.Progress(++Done, Missing.size(), Command.File);
        });
  }

  ArrayRef<nvcc::ClangCommand> Commands;
  const CollectOptions &Options;
  std::vector<Outcome> Results;
  std::map<std::string, Prelude> Preludes;
  std::vector<Prelude *> PreludeOf;
  /// The commands that the cache could not answer.
  std::vector<size_t> Missing;
};

} // namespace

std::vector<Outcome> collect(ArrayRef<nvcc::ClangCommand> Commands,
                             const CollectOptions &Options) {
  return Collector(Commands, Options).run();
}

std::string keyOf(const nvcc::ClangCommand &Command) {
  ByteWriter W;
  W.text(Command.Directory);
  W.texts(Command.arguments());
  for (StringRef Name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
    W.text(sys::Process::GetEnv(Name).value_or(""));
  return W.take();
}

std::string buildIdentity() {
  static int Anchor;
  std::string Program = sys::fs::getMainExecutable("cuda-tidy", &Anchor);
  return utohexstr(ask(Probe::Contents, Program)) + clangVersion();
}

} // namespace cudatidy::driver
