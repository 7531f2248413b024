//===- FuzzBaseline.cpp - Baseline files ----------------------------------===//

#include "Fuzz.h"
#include "Report/Baseline.h"

static bool holds(llvm::StringRef Input) {
  std::string Error;
  return cudatidy::Baseline::parse(Input, "baseline.json", Error).has_value() ==
         Error.empty();
}
