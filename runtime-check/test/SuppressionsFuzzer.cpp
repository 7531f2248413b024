//===- SuppressionsFuzzer.cpp - Fuzzes the parser of suppressions ---------===//

#include "Session/Suppressions.h"
#include <cstdlib>

using namespace cudatidy;

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  std::string Error;
  const auto Parsed = rt::Suppressions::parse({Data, Size}, Error);
  if (Parsed.has_value() != Error.empty())
    std::abort();
  Finding F{.Kind = Rule::SymbolRace, .Subject = "Weights"};
  F.Stack = {{{"/src/solver.cu", 41, 0, "solve<float>"}, "/lib/libsolver.so"}};
  if (Parsed)
    Parsed->covers(F);
  return 0;
}
