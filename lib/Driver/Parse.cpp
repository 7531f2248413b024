//===- Parse.cpp - Parsing a file, until it parses ------------------------===//

#include "Driver/Parse.h"
#include "Driver/Attempt.h"
#include "Driver/ExecutionSpaces.h"
#include "clang/Basic/Version.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace cudatidy::driver {
namespace {

/// Parses until no cure is left to try, and gives the last attempt.
Attempt parseAndCure(const nvcc::ClangCommand &Command, ParseOptions Options,
                     Cures Applied, bool IsTrial) {
  for (std::vector<Problem> Detours;;) {
    Attempt A{Options, Command, Applied, nullptr, IsTrial};
    A.run();
    if (A.shouldRetry() && A.hasLibraries() &&
        !(A.untriedCures() && A.Called.sparePrelude()))
      A.refusePrelude(A.Result.Errors.front().Message);
    if (!A.shouldRetry() || A.Result.RefusesLibraries) {
      A.Result.Prelude = A.Precompiled ? A.Precompiled->Digest : 0;
      A.Result.Cured = Applied.Flags;
      append_range(A.Result.Detours, Detours);
      return A;
    }
    Detours.push_back(A.Result.Errors.front());
    Detours.back().Message.insert(0, "parsed again because of: ");
    if (!A.untriedCures())
      Options.Shortcuts = false;
    if (!A.untriedCures() || !A.Called.sparePrelude())
      Options.Precompiled = nullptr;
    Applied.add(A.Called);
  }
}

/// The flags that no one error calls for, but that may rid a file of them all.
std::vector<std::string> flagsToTry(const Attempt &Failed) {
  std::vector<std::string> Flags;
  if (Failed.Result.ErrorCount == 0 || Failed.Result.Product.empty() ||
      !Failed.Result.Missing.empty())
    return Flags;
  // GCC and nvcc check little of a template until it is instantiated.
  if (Failed.FaultsTemplate)
    Flags.emplace_back("-fdelayed-template-parsing");
  const nvcc::ClangCommand &Command = Failed.Command;
  auto Leaves = [&](StringRef Start) {
    return Command.FlagsAreGuessed &&
           none_of(Command.Dialect,
                   [&](StringRef Flag) { return Flag.starts_with(Start); });
  };
  // A file may demand the instruction set that the build gives it.
  if (Failed.MeetsErrorDirective && Leaves("-m") && Leaves("--target") &&
      Triple(sys::getProcessTriple()).isX86())
    Flags.emplace_back("-march=sapphirerapids");
  if (Command.Lang != nvcc::Language::C && Leaves("-std="))
    append_values(Flags, "-std=gnu++20", "-std=gnu++14");
  return Flags;
}

} // namespace

Outcome parseFile(const nvcc::ClangCommand &Command, ParseOptions Options) {
  registerSpaceAttributes();
  // A file that includes a prelude's libraries needs the same cures.
  Cures Known{Options.Precompiled ? Options.Precompiled->Built.Cured
                                  : CureFlags()};
  Attempt First = parseAndCure(Command, Options, Known, /*IsTrial=*/false);
  if (First.Result.RefusesLibraries)
    return std::move(First.Result);
  Options.Precompiled = nullptr;
  for (const std::string &Flag : flagsToTry(First)) {
    Cures Applied = First.Applied;
    Applied.Flags.insert(Flag);
    Outcome Tried =
        parseAndCure(Command, Options, Applied, /*IsTrial=*/true).Result;
    First.Result.Saw.merge(Tried.Saw);
    if (Tried.ErrorCount > 0)
      continue;
    Tried.Saw = std::move(First.Result.Saw);
    Tried.Detours.push_back(First.Result.Errors.front());
    Tried.Detours.back().Message.insert(0, "parsed with " + Flag +
                                               " because of: ");
    return Tried;
  }
  return std::move(First.Result);
}

std::string notFound(StringRef Header) {
  return ("'" + Header + "' file not found").str();
}

Outcome buildPrelude(const Prelude &Wanted) {
  registerSpaceAttributes();
  for (Cures Applied;;) {
    Attempt A{ParseOptions(), Wanted.Command, Applied, &Wanted};
    A.run();
    if (A.Result.ErrorCount == 0 || Wanted.Libraries.empty() ||
        !A.untriedCures() || !A.Called.fitInPrelude()) {
      A.Result.Cured = Applied.Flags;
      A.Result.IncludedNames.assign(A.IncludedNames.begin(),
                                    A.IncludedNames.end());
      return std::move(A.Result);
    }
    Applied.add(A.Called);
  }
}

std::string clangVersion() { return clang::getClangFullVersion(); }

} // namespace cudatidy::driver
