//===- Directives.h - A file's includes, without preprocessing --*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_DIRECTIVES_H
#define CUDATIDY_DRIVER_DIRECTIVES_H

#include "llvm/ADT/StringSet.h"
#include <string>
#include <vector>

namespace cudatidy::driver {

/// The macros that the `#ifdef`s around a directive ask for, with a `!` before
/// each that must not be defined. Any other conditional but an include guard
/// adds an empty name.
using Conditions = std::vector<std::string>;

struct Include {
  std::string Name;
  bool IsQuoted = false;
  /// Its file has more than comments and directives before it.
  bool FollowsCode = false;
  Conditions Needs;
};

/// A macro that is defined as 1 or as nothing.
struct Switch {
  std::string Name;
  size_t IncludesBefore = 0;
  Conditions Needs;
};

/// What a file's directives say, whichever conditionals they are in.
struct Directives {
  std::vector<Include> Includes;
  std::vector<Switch> Switches;
  /// The plain macros that it defines before its first include, as -D flags.
  std::vector<std::string> FirstMacros;
  /// The names in its conditions.
  llvm::StringSet<> Tested;
  /// It has `#pragma once`, or begins with an include guard.
  bool IsGuarded = false;
  bool UseOpenMP = false;
  /// The file's semicolons, as a measure of how long it takes to parse.
  size_t Statements = 0;
};

/// Reads each file once. One that cannot be read is empty.
class DirectiveReader {
public:
  const Directives &of(llvm::StringRef File);

private:
  llvm::StringMap<Directives> Scanned;
};

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_DIRECTIVES_H
