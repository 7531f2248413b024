//===- Sources.h - The source text that findings point at -------*- C++ -*-===//

#ifndef CUDATIDY_REPORT_SOURCES_H
#define CUDATIDY_REPORT_SOURCES_H

#include "Report/Finding.h"
#include <optional>
#include <string_view>
#include <unordered_map>

namespace cudatidy {

/// Reads source files when they are first needed, and keeps them. Use it before
/// fixes change the files. It is not thread-safe.
class Sources {
public:
  struct Line {
    /// Without the line ending.
    std::string_view Text;
    /// Where the text starts in the file.
    unsigned Offset = 0;
  };

  /// Supplies a file's contents, so that it is not read from the disk.
  void add(const std::string &Path, std::string Contents);

  /// The line at a place, unless the file is unreadable or too short.
  std::optional<Line> line(const Location &Where);

  /// The place of a byte offset, or an unknown line if it is not in the file.
  Location locate(const std::string &Path, unsigned Offset);

  /// A place's column in characters rather than bytes, counted from 1.
  unsigned characterColumn(const Location &Where);

private:
  struct File {
    std::string Contents;
    std::vector<unsigned> LineStarts;
  };

  const File &get(const std::string &Path);

  std::unordered_map<std::string, File> Files;
};

/// Whether a byte of UTF-8 is the first of a character.
inline bool startsCharacter(char Byte) {
  return (static_cast<unsigned char>(Byte) & 0xC0U) != 0x80U;
}

} // namespace cudatidy

#endif // CUDATIDY_REPORT_SOURCES_H
