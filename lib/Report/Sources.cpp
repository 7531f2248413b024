//===- Sources.cpp - The source text that findings point at ---------------===//

#include "Report/Sources.h"
#include "Report/Files.h"
#include <algorithm>

namespace cudatidy {

void Sources::add(const std::string &Path, std::string Contents) {
  File &F = Files[Path];
  F.Contents = std::move(Contents);
  F.LineStarts = {0};
  // As in Clang, a line ends in LF, CR LF or a lone CR.
  for (unsigned I = 0; I < F.Contents.size(); ++I)
    if (F.Contents[I] == '\n' ||
        (F.Contents[I] == '\r' && F.Contents[I + 1] != '\n'))
      F.LineStarts.push_back(I + 1);
}

const Sources::File &Sources::get(const std::string &Path) {
  std::string Contents;
  if (!Files.contains(Path) && !readFile(Path, Contents))
    add(Path, std::move(Contents));
  return Files[Path];
}

std::optional<Sources::Line> Sources::line(const Location &Where) {
  const File &F = get(Where.File);
  if (Where.Line == 0 || Where.Line > F.LineStarts.size())
    return std::nullopt;
  const unsigned Start = F.LineStarts[Where.Line - 1];
  const std::string_view Rest = std::string_view(F.Contents).substr(Start);
  return Line{Rest.substr(0, Rest.find_first_of("\r\n")), Start};
}

Location Sources::locate(const std::string &Path, unsigned Offset) {
  const File &F = get(Path);
  if (F.LineStarts.empty() || Offset > F.Contents.size())
    return {Path};
  const auto Next = std::ranges::upper_bound(F.LineStarts, Offset);
  return {Path, static_cast<unsigned>(Next - F.LineStarts.begin()),
          Offset - *std::prev(Next) + 1};
}

unsigned Sources::characterColumn(const Location &Where) {
  const std::optional<Line> L = line(Where);
  if (!L || Where.Column == 0 || Where.Column > L->Text.size() + 1)
    return Where.Column;
  std::string_view Before = L->Text.substr(0, Where.Column - 1);
  constexpr std::string_view ByteOrderMark = "\xEF\xBB\xBF";
  if (Before.starts_with(ByteOrderMark))
    Before.remove_prefix(ByteOrderMark.size());
  return static_cast<unsigned>(std::ranges::count_if(Before, startsCharacter)) +
         1;
}

} // namespace cudatidy
