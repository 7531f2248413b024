//===- FuzzFacts.cpp - Cached facts ---------------------------------------===//

#include "Facts/Serialize.h"
#include "Fuzz.h"

using namespace cudatidy;

/// Whatever can be decoded can be encoded and decoded again.
static bool holds(llvm::StringRef Input) {
  llvm::Expected<facts::Unit> Unit = facts::deserialize(Input);
  if (!Unit)
    return !toString(Unit.takeError()).empty();
  return !llvm::errorToBool(
      facts::deserialize(facts::serialize(*Unit)).takeError());
}
