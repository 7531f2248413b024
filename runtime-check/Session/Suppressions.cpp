//===- Suppressions.cpp - Findings that a project has chosen to ignore ----===//

#include "Session/Suppressions.h"
#include "Report/Files.h"
#include <algorithm>
#include <fnmatch.h>

namespace cudatidy::rt {

constexpr size_t MaxLineLength = 4096;

static std::string_view trim(std::string_view Text) {
  constexpr std::string_view Space = " \t\r";
  Text.remove_prefix(std::min(Text.find_first_not_of(Space), Text.size()));
  return Text.substr(0, Text.find_last_not_of(Space) + 1);
}

static bool matches(const std::string &Glob, std::string_view Text) {
  return !Text.empty() &&
         fnmatch(Glob.c_str(), std::string(Text).c_str(), 0) == 0;
}

std::optional<Suppressions> Suppressions::load(const std::string &Path,
                                               std::string &Error) {
  std::string Text;
  if (Path.empty())
    return Suppressions();
  if (const std::error_code Failure = readFile(Path, Text)) {
    Error = "cannot read " + Path + ": " + Failure.message();
    return std::nullopt;
  }
  std::optional<Suppressions> Result = parse(Text, Error);
  if (!Result)
    Error = Path + ':' + Error;
  return Result;
}

std::optional<Suppressions> Suppressions::parse(std::string_view Text,
                                                std::string &Error) {
  Suppressions Result;
  for (size_t Number = 1; !Text.empty(); ++Number) {
    const size_t End = std::min(Text.find('\n'), Text.size());
    const std::string_view Line = trim(Text.substr(0, End));
    Text.remove_prefix(std::min(End + 1, Text.size()));
    const auto Fail = [&](const std::string &Why) {
      Error = std::to_string(Number) + ": " + Why;
      return std::nullopt;
    };
    if (Line.empty() || Line.starts_with('#'))
      continue;
    if (Line.size() > MaxLineLength || Line.find('\0') != std::string::npos)
      return Fail("the line is too long, or is not text");

    const size_t Colon = Line.find(':');
    if (Colon == std::string_view::npos || Colon + 1 == Line.size())
      return Fail("expected RULE:PATTERN");
    Entry E{std::string(trim(Line.substr(0, Colon))),
            std::string(trim(Line.substr(Colon + 1)))};
    if (E.Rules == "version") {
      if (E.Pattern != "1")
        return Fail("the file is of an unknown version");
      continue;
    }
    if (std::ranges::none_of(
            AllRules, [&](Rule R) { return matches(E.Rules, ruleName(R)); }))
      return Fail("no rule matches '" + E.Rules + '\'');
    Result.Entries.push_back(std::move(E));
  }
  return Result;
}

static bool matchesStack(const std::string &Pattern,
                         const std::vector<Frame> &Stack) {
  const std::string InFolder = "*/" + Pattern;
  return std::ranges::any_of(Stack, [&](const Frame &F) {
    const std::string Line = F.Where.File + ':' + std::to_string(F.Where.Line);
    return matches(Pattern, F.Where.Function) ||
           std::ranges::any_of(std::array{&F.Where.File, &Line, &F.Module},
                               [&](const std::string *Path) {
                                 return matches(Pattern, *Path) ||
                                        matches(InFolder, *Path);
                               });
  });
}

bool Suppressions::covers(const Finding &F) const {
  return std::ranges::any_of(Entries, [&](const Entry &E) {
    return matches(E.Rules, ruleName(F.Kind)) &&
           (E.Pattern == "*" || matches(E.Pattern, F.Subject) ||
            matchesStack(E.Pattern, F.Stack) ||
            std::ranges::any_of(F.Notes, [&](const Note &N) {
              return matchesStack(E.Pattern, N.Stack);
            }));
  });
}

} // namespace cudatidy::rt
