//===- Facts.h - What the analysis knows of one file ------------*- C++ -*-===//

#ifndef CUDATIDY_FACTS_FACTS_H
#define CUDATIDY_FACTS_FACTS_H

#include <string>

namespace cudatidy::facts {

/// The facts of one translation unit. They refer to nothing of Clang's.
struct Unit {
  /// The main file's absolute path.
  std::string Path;
  /// The build target that the unit belongs to, or empty if that is unknown.
  /// It decides between like-named definitions of different programs.
  std::string Target;
};

} // namespace cudatidy::facts

#endif // CUDATIDY_FACTS_FACTS_H
