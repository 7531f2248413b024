//===- FuzzSuppressions.cpp - The runtime checker's suppressions ----------===//

#include "Fuzz.h"
#include "Session/Suppressions.h"

static bool holds(llvm::StringRef Input) {
  std::string Error;
  auto Parsed = cudatidy::rt::Suppressions::parse(Input, Error);
  cudatidy::Finding F;
  F.Subject = "table";
  F.Stack.push_back({{"/src/a.cu", 1, 1, "upload"}, "/bin/app"});
  if (Parsed)
    Parsed->covers(F);
  return Parsed.has_value() == Error.empty();
}
