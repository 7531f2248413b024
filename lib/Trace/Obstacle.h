//===- Obstacle.h - What kept a run from its goal ---------------*- C++ -*-===//

#ifndef CUDATIDY_TRACE_OBSTACLE_H
#define CUDATIDY_TRACE_OBSTACLE_H

#include "Domain/Path.h"
#include "Link/Program.h"

namespace cudatidy::analysis {

/// A test that led away from the goal each time that a run came to it. The next
/// run begins with a premise that lets it pass, or else overrules the test.
struct Obstacle {
  const facts::Instr *Test = nullptr;
  /// Set if it is a test of an input, and the run had merely assumed the other
  /// outcome at an earlier branch.
  std::optional<Path> Premise;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_TRACE_OBSTACLE_H
