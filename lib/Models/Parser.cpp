//===- Parser.cpp - Reads a model file ------------------------------------===//
//
// A row is `PATTERN... => STEP; STEP...`, and an indented line continues it.
//
//===----------------------------------------------------------------------===//

#include "Models/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace cudatidy::models {
namespace {

struct Syntax {
  Action Does;
  StringRef Spelling;
  StringRef Operands;
};

constexpr Syntax Syntaxes[] = {
#define STEP(Name, Spelling, Operands) {Action::Name, Spelling, Operands},
#include "Models/Steps.def"
};

/// Groups multiply, so a short word could otherwise fill the memory.
constexpr size_t MaxPatternsInWord = 1024;

bool isIdentifier(StringRef Text) {
  return !Text.empty() &&
         all_of(Text, [](char C) { return isAlnum(C) || C == '_'; });
}

bool isPattern(StringRef Pattern) {
  if (Pattern.consume_front("<")) {
    bool Closed = Pattern.consume_back(">");
    Pattern.consume_back("/*");
    return Closed && !Pattern.empty() && !Pattern.contains('*');
  }
  auto IsInName = [](char C) {
    return isAlnum(C) || C == '_' || C == ':' || C == '~';
  };
  StringRef Name = Pattern.take_while(IsInName);
  StringRef Rest = Pattern.drop_front(Name.size());
  if (Name.empty() || Name.starts_with(":"))
    return false;
  if (Rest == "*" || Rest == "[A-Z]*")
    return true;
  if (Name.ends_with("operator") && !Rest.consume_front("()") &&
      !Rest.consume_front("-cast"))
    Rest = Rest.ltrim("+-*%^&|!=<>[]");
  if (Rest.consume_front("/"))
    return !Rest.empty() && all_of(Rest, isDigit);
  if (Rest.consume_front("("))
    return Rest.consume_back(")") && isIdentifier(Rest);
  return Rest.empty() && !Name.ends_with(":");
}

std::optional<Term> readTerm(StringRef Word) {
  Term T;
  if (!Word.getAsInteger(10, T.Number))
    return Term{Term::Integer, T.Number};
  if (Word.consume_front("@"))
    return isIdentifier(Word)
               ? std::optional(Term{Term::NamedLock, 0, Word.str()})
               : std::nullopt;
  if (Word == "held" || Word == "none")
    return Term{Word == "held" ? Term::Held : Term::Nowhere};

  bool AndLater = Word.consume_back("...");
  auto [Base, Member] = Word.split('.');
  if (Word.contains('.') && (AndLater || !isIdentifier(Member)))
    return std::nullopt;
  if (uint16_t Index = 0;
      Base.starts_with("arg") && !Base.drop_front(3).getAsInteger(10, Index))
    return Term{AndLater ? Term::ArgumentsFrom : Term::Argument, Index,
                Member.str()};
  if (AndLater || (Base != "this" && Base != "result"))
    return std::nullopt;
  return Term{Base == "this" ? Term::This : Term::Result, 0, Member.str()};
}

/// What an operand of this letter must be, if the term is not that.
StringRef misfit(char Letter, const Term &T) {
  auto Unless = [&](std::initializer_list<Term::Kind> Kinds, StringRef What) {
    return is_contained(Kinds, T.Is) ? "" : What;
  };
  using enum Term::Kind;
  switch (toLower(Letter)) {
  case 'd':
    return T.Is == This && !T.Name.empty()
               ? ""
               : Unless({Argument, Held, Result, Nowhere}, "a destination");
  case 'm':
    return Unless({Argument, This, Held, NamedLock}, "a mutex");
  case 'f':
    return Unless({Argument, ArgumentsFrom, This}, "a callable");
  case '*':
    return Unless({Argument, ArgumentsFrom, This, Held, Integer}, "a value");
  default:
    return Unless({Argument, This, Held, Integer}, "a value");
  }
}

class Parser {
public:
  explicit Parser(StringRef File) : File(File) {}

  Expected<std::vector<Row>> run(StringRef Text) {
    Text.consume_front("\xEF\xBB\xBF");
    unsigned Number = 0;
    for (StringRef Line : split(Text, '\n')) {
      ++Number;
      Line = Line.split('#').first.rtrim();
      if (Line.empty())
        continue;
      if (!isSpace(Line.front()))
        if (Error E = finishRow())
          return E;
      addWords(Line, Number);
    }
    if (Error E = finishRow())
      return E;
    return std::move(Rows);
  }

private:
  struct Word {
    StringRef Text;
    unsigned Line;
  };

  Error fail(const Word &At, const Twine &Message) const {
    return createStringError(File + ":" + Twine(At.Line) + ": " + Message);
  }

  void addWords(StringRef Line, unsigned Number) {
    while (!(Line = Line.ltrim()).empty()) {
      size_t Length = std::max<size_t>(
          Line.take_until([](char C) { return isSpace(C) || C == ';'; }).size(),
          1);
      Words.push_back({Line.take_front(Length), Number});
      Line = Line.drop_front(Length);
    }
  }

  Error addPatterns(const Word &W, Row &Into) {
    std::vector<std::string> Done{""};
    for (StringRef Rest = W.Text; !Rest.empty();) {
      SmallVector<StringRef> Choices;
      if (Rest.consume_front("{")) {
        if (!Rest.contains('}'))
          return fail(W, "'" + W.Text + "' lacks a '}'; a group has no spaces");
        Rest.split('}').first.split(Choices, ',');
        Rest = Rest.split('}').second;
      } else {
        Choices.push_back(Rest.substr(0, Rest.find('{')));
        Rest = Rest.drop_front(Choices[0].size());
      }
      if (Done.size() * Choices.size() > MaxPatternsInWord)
        return fail(W, "'" + W.Text + "' stands for too many names");
      for (const std::string &Start : std::exchange(Done, {}))
        for (StringRef Choice : Choices)
          Done.push_back(Start + Choice.str());
    }
    for (std::string &Pattern : Done) {
      if (!isPattern(Pattern))
        return fail(W,
                    "'" + Pattern + "' is not a name, a prefix* or a <header>");
      if (!Seen.insert(Pattern).second)
        return fail(W, "'" + Pattern + "' already has a row in this file");
      Into.Patterns.push_back(std::move(Pattern));
    }
    return Error::success();
  }

  Error setClass(ArrayRef<Word> Parts, Model &Into) const {
    if (Parts.size() != 2)
      return fail(Parts[0], "'class' takes one kind of class");
    Into.Class = StringSwitch<ClassKind>(Parts[1].Text)
#define CLASS(Name, Spelling) .Case(Spelling, ClassKind::Name)
#include "Models/Steps.def"
                     .Default(ClassKind::None);
    if (Into.Class == ClassKind::None)
      return fail(Parts[1], "unknown kind of class '" + Parts[1].Text + "'");
    return Error::success();
  }

  Error addStep(ArrayRef<Word> Parts, Model &Into) const {
    const Word &Verb = Parts.front();
    if (Verb.Text == "class")
      return setClass(Parts, Into);
    const Syntax *Form = find_if(
        Syntaxes, [&](const Syntax &S) { return S.Spelling == Verb.Text; });
    if (Form == std::end(Syntaxes))
      return fail(Verb, "unknown step '" + Verb.Text + "'");

    Step New{Form->Does};
    StringRef Letters = Form->Operands;
    for (const Word &W : Parts.drop_front()) {
      if (Letters.empty())
        return fail(W, "'" + W.Text + "' is an operand too many for '" +
                           Verb.Text + "'; steps are separated by ';'");
      std::optional<Term> T = readTerm(W.Text);
      if (!T)
        return fail(W, "unknown operand '" + W.Text + "'");
      if (StringRef Wanted = misfit(Letters[0], *T); !Wanted.empty())
        return fail(W, "'" + Verb.Text + "' needs " + Wanted + ", not '" +
                           W.Text + "'");
      New.Terms.push_back(std::move(*T));
      Letters = Letters.drop_front(Letters[0] != '*');
    }
    if (!Letters.empty() && isLower(Letters[0]))
      return fail(Parts.back(), "'" + Verb.Text + "' lacks an operand");
    Into.Steps.push_back(std::move(New));
    return Error::success();
  }

  Error finishRow() {
    std::vector<Word> All = std::exchange(Words, {});
    if (All.empty())
      return Error::success();
    auto Until = [](ArrayRef<Word> List, StringRef End) {
      return List.take_until([&](const Word &W) { return W.Text == End; });
    };
    ArrayRef<Word> Names = Until(All, "=>");
    if (Names.empty() || Names.size() + 1 >= All.size())
      return fail(All.front(),
                  "expected 'NAME => STEP', with spaces around the arrow");

    Row New;
    for (const Word &W : Names)
      if (Error E = addPatterns(W, New))
        return E;
    for (auto Rest = ArrayRef(All).drop_front(Names.size()); !Rest.empty();) {
      ArrayRef<Word> Parts = Until(Rest.drop_front(), ";");
      if (Parts.empty())
        return fail(Rest.front(),
                    "expected a step after '" + Rest.front().Text + "'");
      if (Error E = addStep(Parts, New.Says))
        return E;
      Rest = Rest.drop_front(Parts.size() + 1);
    }
    Rows.push_back(std::move(New));
    return Error::success();
  }

  StringRef File;
  /// Those of the row that is being read.
  std::vector<Word> Words;
  std::vector<Row> Rows;
  StringSet<> Seen;
};

} // namespace

Expected<std::vector<Row>> parse(StringRef File, StringRef Text) {
  return Parser(File).run(Text);
}

std::optional<StringRef> prefixOf(StringRef Pattern) {
  if (Pattern.ends_with("::operator*") || Pattern == "operator*" ||
      !Pattern.consume_back("*"))
    return std::nullopt;
  return Pattern;
}

} // namespace cudatidy::models
