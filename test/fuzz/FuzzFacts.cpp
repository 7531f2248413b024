//===- FuzzFacts.cpp - Cached facts ---------------------------------------===//

#include "Analysis/Analysis.h"
#include "Facts/Serialize.h"
#include "Fuzz.h"

using namespace cudatidy;

/// Whatever can be decoded can be analysed, and encoded and decoded again.
static bool holds(llvm::StringRef Input) {
  llvm::Expected<facts::Unit> Unit = facts::deserialize(Input);
  if (!Unit)
    return !toString(Unit.takeError()).empty();
  analyse(*Unit, {.Library = true});
  return !llvm::errorToBool(
      facts::deserialize(facts::serialize(*Unit)).takeError());
}
