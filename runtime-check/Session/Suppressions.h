//===- Suppressions.h - Findings that a project ignores ---------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_SESSION_SUPPRESSIONS_H
#define CUDATIDY_RUNTIME_SESSION_SUPPRESSIONS_H

#include "Report/Finding.h"
#include <optional>

namespace cudatidy::rt {

/// A file of lines RULE:PATTERN, as docs/runtime.md describes.
class Suppressions {
public:
  /// On failure, sets Error to a message that names the file. An empty path
  /// suppresses nothing.
  static std::optional<Suppressions> load(const std::string &Path,
                                          std::string &Error);
  /// On failure, sets Error to a message that begins with the line's number.
  static std::optional<Suppressions> parse(std::string_view Text,
                                           std::string &Error);

  bool covers(const Finding &F) const;

private:
  struct Entry {
    std::string Rules;
    std::string Pattern;
  };

  std::vector<Entry> Entries;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_SESSION_SUPPRESSIONS_H
