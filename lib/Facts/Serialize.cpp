//===- Serialize.cpp - Facts as bytes -------------------------------------===//

#include "Facts/Serialize.h"

namespace cudatidy::facts {

std::string serialize(const Unit &U) { return U.Path + '\0' + U.Target; }

llvm::Expected<Unit> deserialize(llvm::StringRef Bytes) {
  auto [Path, Target] = Bytes.split('\0');
  return Unit{Path.str(), Target.str()};
}

} // namespace cudatidy::facts
