//===- Serialize.h - Facts as bytes -----------------------------*- C++ -*-===//

#ifndef CUDATIDY_FACTS_SERIALIZE_H
#define CUDATIDY_FACTS_SERIALIZE_H

#include "Facts/Facts.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace cudatidy::facts {

/// Encodes a unit for the build of cuda-tidy that wrote it.
std::string serialize(Unit U);

/// Decodes a unit, and fails unless it is safe to analyse.
llvm::Expected<Unit> deserialize(llvm::StringRef Bytes);

} // namespace cudatidy::facts

#endif // CUDATIDY_FACTS_SERIALIZE_H
