//===- Seeds.cpp - Real facts and cache entries, for the fuzzers ----------===//

#include "Driver/Parse.h"
#include "Report/Files.h"
#include "llvm/Support/FileSystem.h"

using namespace cudatidy;

/// Usage: FuzzSeeds FILE.cu FOLDER
int main(int Argc, char **Argv) {
  if (Argc != 3)
    return 2;
  llvm::ExitOnError Check("FuzzSeeds: ");
  driver::Outcome Parsed =
      driver::parseFile(Check(Check(nvcc::Translator::create())
                                  .translate({"/", Argv[1], {"nvcc"}})),
                        {});
  auto Write = [&](const char *Fuzzer, llvm::StringRef Seed) {
    std::string Folder = std::string(Argv[2]) + Fuzzer;
    Check(llvm::errorCodeToError(llvm::sys::fs::create_directories(Folder)));
    Check(llvm::errorCodeToError(writeFileAtomically(Folder + "/seed", Seed)));
  };
  Write("/facts", Parsed.Product);
  // In a short seed, more mutations hit the structure.
  Parsed.Product = "facts";
  Parsed.Saw.erase(std::next(Parsed.Saw.begin(), 3), Parsed.Saw.end());
  Write("/outcome", Parsed.encode());
  return Parsed.ErrorCount == 0 ? 0 : 1;
}
