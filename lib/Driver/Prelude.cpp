//===- Prelude.cpp - Which files may share a precompiled header -----------===//

#include "Driver/Prelude.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace llvm;

namespace cudatidy::driver {

static StringRef macroName(StringRef Flag) {
  return Flag.drop_front(2).take_until(
      [](char C) { return C == '=' || C == '('; });
}

/// A guess, which checkPrelude() checks.
static bool mayAffectSystemHeaders(StringRef Flag) {
  StringRef Name = macroName(Flag);
  return Name.starts_with("_") || Name.starts_with("CUDA_") || Name == "NDEBUG";
}

std::optional<nvcc::ClangCommand>
preludeCommand(const nvcc::ClangCommand &Command) {
  // Extra arguments could mean anything. Forced includes follow the prelude.
  if (Command.Lang != nvcc::Language::Cuda || !Command.Extra.empty() ||
      !Command.ExtraBefore.empty())
    return std::nullopt;
  nvcc::ClangCommand Prelude = Command;
  Prelude.Directory = Command.ShimDir + "/cuda_tidy";
  Prelude.File = Prelude.Directory + "/prelude.h";
  Prelude.IncludeDirs.clear();
  Prelude.ForcedIncludes.clear();
  erase_if(Prelude.Macros, std::not_fn(mayAffectSystemHeaders));
  return Prelude;
}

Error checkPrelude(const Outcome &Prelude, const nvcc::ClangCommand &Command,
                   vfs::FileSystem &FS) {
  if (Prelude.Product.empty())
    return createStringError(
        "it cannot be built" +
        (Prelude.Errors.empty() ? "" : ": " + Prelude.Errors.front().Message));
  for (StringRef Flag : Command.Macros)
    if (!mayAffectSystemHeaders(Flag) &&
        binary_search(Prelude.Identifiers, macroName(Flag)))
      return createStringError("it uses the name '" + macroName(Flag) + "'");
  for (const nvcc::IncludeDir &Dir : Command.IncludeDirs) {
    for (StringRef Name : Prelude.IncludedNames) {
      // Asking for the first component first keeps the record of inputs short.
      if (FS.exists(Twine(Dir.Path) + "/" + Name.split('/').first) &&
          FS.exists(Twine(Dir.Path) + "/" + Name))
        return createStringError("'" + Twine(Dir.Path) + "' has its own '" +
                                 Name + "'");
    }
  }
  return Error::success();
}

} // namespace cudatidy::driver
