//===- FuzzChevrons.cpp - The rewrite of spaced launches ------------------===//

#include "Fuzz.h"
#include "Nvcc/Chevrons.h"
#include <algorithm>

/// Only chevrons and blanks may change places, and only lists may be unbraced.
static bool holds(llvm::StringRef Input) {
  std::string Mended =
      cudatidy::nvcc::mendLaunches(Input).value_or(Input.str());
  llvm::StringRef Movable = "<> \t";
  return std::ranges::equal(Input, Mended, [&](char Old, char New) {
    return Old == New ||
           (llvm::StringRef("{,}").contains(Old) &&
            llvm::StringRef("()0 ").contains(New)) ||
           (Movable.contains(Old) && Movable.contains(New));
  });
}
