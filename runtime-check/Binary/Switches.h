//===- Switches.h - Code that a launch's arguments turn off -----*- C++ -*-===//
//
// In `useTable ? table[i] : value`, the read of a __constant__ table happens
// only in some launches. The Sanitizer API cannot measure reads of a constant
// bank, so such tests of a flag or a mode are decided from the launch's
// arguments.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_RUNTIME_BINARY_SWITCHES_H
#define CUDATIDY_RUNTIME_BINARY_SWITCHES_H

#include "Binary/Sass.h"

namespace cudatidy::rt::sass {

/// What becomes of one instruction in a launch.
enum class Fate : uint8_t {
  Runs,
  Skipped,
  /// A conditional branch or exit that every thread takes.
  Taken,
  /// A selection that always gives its first or its second operand.
  PicksA,
  PicksB,
};

/// Follows comparisons of one argument with a constant to the instructions that
/// they guard. Decided tells the outcome of some; those that are not among them
/// are added to Undecided. Returns the fate of each instruction, or nothing if
/// the code has jumps that cannot be followed.
std::vector<Fate> followSwitches(std::string_view Code, unsigned Architecture,
                                 uint32_t ParameterBase,
                                 std::span<const Switch> Decided,
                                 std::vector<Switch> &Undecided);

} // namespace cudatidy::rt::sass

#endif // CUDATIDY_RUNTIME_BINARY_SWITCHES_H
