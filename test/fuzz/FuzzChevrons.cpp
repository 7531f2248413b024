//===- FuzzChevrons.cpp - The rewrite of spaced launches ------------------===//

#include "Fuzz.h"
#include "Nvcc/Chevrons.h"
#include <algorithm>

/// Only chevrons and blanks may change places.
static bool holds(llvm::StringRef Input) {
  std::string Joined =
      cudatidy::nvcc::joinChevrons(Input).value_or(Input.str());
  llvm::StringRef Movable = "<> \t";
  return std::ranges::equal(Input, Joined, [&](char Old, char New) {
    return Old == New || (Movable.contains(Old) && Movable.contains(New));
  });
}
