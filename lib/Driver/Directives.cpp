//===- Directives.cpp - A file's includes, without preprocessing ----------===//

#include "Driver/Directives.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace cudatidy::driver {

static bool endsLine(char C) { return C == '\n' || C == '\r'; }

static StringRef takeName(StringRef &Line) {
  Line = Line.ltrim(" \t()");
  StringRef Name =
      Line.take_while([](char C) { return isAlnum(C) || C == '_'; });
  Line = Line.drop_front(Name.size()).ltrim();
  return Name;
}

static std::string negated(StringRef Condition) {
  return Condition.consume_front("!") ? Condition.str()
                                      : ("!" + Condition).str();
}

/// One of Conditions, for `#ifdef X`, `#if defined(X)` and their negations.
static std::string conditionOf(StringRef Keyword, StringRef Line) {
  bool IsNegated = Keyword == "ifndef" || Line.consume_front("!");
  if (Keyword == "if" && takeName(Line) != "defined")
    return "";
  StringRef Name = takeName(Line);
  if (Line.contains('&') || Line.contains('|'))
    return "";
  return IsNegated ? negated(Name) : Name.str();
}

/// Drops the blanks and comments at the start of a text.
static StringRef skipComments(StringRef Text) {
  for (;;) {
    Text = Text.drop_while(isSpace);
    if (Text.starts_with("//"))
      Text = Text.drop_until(endsLine);
    else if (Text.consume_front("/*"))
      Text = Text.split("*/").second;
    else
      return Text;
  }
}

/// Takes the first line, and those that continue it.
static StringRef takeLine(StringRef &Text) {
  StringRef Line = Text.take_until(endsLine), Last = Line;
  Text = Text.drop_front(Line.size());
  while (Last.ends_with("\\") &&
         (Text.consume_front("\r\n") || Text.consume_front("\n"))) {
    Last = Text.take_until(endsLine);
    Text = Text.drop_front(Last.size());
  }
  return Line;
}

static void addNames(StringRef Line, StringSet<> &Names) {
  while (!(Line = Line.drop_until([](char C) {
            return isAlpha(C) || C == '_';
          })).empty())
    Names.insert(takeName(Line));
}

static Directives scan(StringRef Text) {
  Directives Found{.Statements = Text.count(';')};
  // For each open conditional: what it needs, or nothing for a guard.
  SmallVector<std::optional<std::string>> Open;
  auto Needs = [&] {
    Conditions All;
    for (const std::optional<std::string> &Each : Open)
      if (Each)
        All.push_back(*Each);
    return All;
  };
  bool HasCode = false, FollowsIf = false;
  while (!(Text = skipComments(Text)).empty()) {
    StringRef Line = takeLine(Text);
    if (!Line.consume_front("#")) {
      HasCode = true;
      continue;
    }
    StringRef Keyword = takeName(Line);
    bool MayBeGuard = std::exchange(FollowsIf, Keyword.starts_with("if"));
    if (Keyword.contains("if"))
      addNames(Line, Found.Tested);
    if (FollowsIf) {
      Open.emplace_back(conditionOf(Keyword, Line));
    } else if (Keyword == "define") {
      StringRef Name = takeName(Line), Value = Line.split('/').first.rtrim();
      if (MayBeGuard && Open.back() == negated(Name)) {
        Open.back().reset();
        Found.IsGuarded |= Found.Includes.empty();
      }
      if (Found.Includes.empty() && all_of(Line.rtrim(), isAlnum) &&
          all_of(Open, std::logical_not()))
        Found.FirstMacros.push_back(("-D" + Name + "=" + Line.rtrim()).str());
      if (Value.empty() || Value == "1")
        Found.Switches.push_back({Name.str(), Found.Includes.size(), Needs()});
    } else if (Keyword.starts_with("el") && !Open.empty()) {
      Open.back() = Keyword == "else" ? negated(Open.back().value_or("")) : "";
    } else if (Keyword == "endif" && !Open.empty()) {
      Open.pop_back();
    } else if (Keyword == "pragma") {
      StringRef Name = takeName(Line);
      Found.UseOpenMP |= Name == "omp";
      Found.IsGuarded |= Name == "once";
    } else if (bool IsQuoted = Line.consume_front("\"");
               Keyword == "include" && (IsQuoted || Line.consume_front("<"))) {
      Found.Includes.push_back({Line.split(IsQuoted ? '"' : '>').first.str(),
                                IsQuoted, HasCode, Needs()});
    }
  }
  return Found;
}

const Directives &DirectiveReader::of(StringRef File) {
  auto [Entry, IsNew] = Scanned.try_emplace(File);
  if (!IsNew)
    return Entry->second;
  auto Buffer = MemoryBuffer::getFile(File);
  StringRef Text = Buffer ? (*Buffer)->getBuffer() : "";
  Text.consume_front("\xEF\xBB\xBF");
  return Entry->second = scan(Text);
}

} // namespace cudatidy::driver
