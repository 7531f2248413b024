//===- Chevrons.cpp - Launches that only nvcc reads -----------------------===//

#include "Nvcc/Chevrons.h"
#include "Nvcc/FilteredFile.h"
#include "llvm/ADT/StringExtras.h"
#include <array>

using namespace llvm;

namespace cudatidy::nvcc {
namespace {

constexpr StringLiteral Blank = " \t\r\n";

/// The offsets of three like characters with only white space between them.
using Triple = std::array<size_t, 3>;

std::optional<Triple> tripleAt(StringRef Text, size_t Start) {
  Triple Found{Start};
  for (size_t I = 1; I < Found.size(); ++I) {
    Found[I] = Text.find_first_not_of(Blank, Found[I - 1] + 1);
    if (Found[I] == StringRef::npos || Text[Found[I]] != Text[Start])
      return std::nullopt;
  }
  return Found;
}

bool isWordCharacter(char C) { return isAlnum(C) || C == '_'; }

/// The end of the comment, literal, number or word at Start, or else Start + 1.
size_t skipToken(StringRef Text, size_t Start) {
  StringRef Rest = Text.drop_front(Start);
  auto Past = [&](StringRef End, size_t From) {
    size_t At = Rest.find(End, From);
    return At == StringRef::npos ? Text.size() : Start + At + End.size();
  };
  if (Rest.starts_with("//"))
    return Past("\n", 2);
  if (Rest.starts_with("/*"))
    return Past("*/", 2);
  size_t Size = 1;
  if (Rest[0] == '"' || Rest[0] == '\'') {
    while (Size < Rest.size() && Rest[Size] != Rest[0] && Rest[Size] != '\n')
      Size += Rest[Size] == '\\' ? 2 : 1;
    return Start + Size + 1;
  }
  if (!isWordCharacter(Rest[0]))
    return Start + 1;
  while (Size < Rest.size() && (isWordCharacter(Rest[Size]) ||
                                (Rest[Size] == '\'' && isDigit(Rest[0]))))
    ++Size;
  if (Rest[Size - 1] == 'R' && Rest.drop_front(Size).starts_with("\"")) {
    StringRef Delimiter = Rest.substr(Size + 1, 16).split('(').first;
    return Past((")" + Delimiter + "\"").str(), Size);
  }
  return Start + Size;
}

/// Whether the line ends here after a ')', as a launch in a macro may.
bool endsLaunch(StringRef Text, size_t At) {
  return Text[At] == '\n' && Text.take_front(At).rtrim(Blank).ends_with(")");
}

/// Finds the chevrons that close a launch. They are the last three in a row,
/// outside brackets, before the statement or the next launch.
std::optional<Triple> findClose(StringRef Text, size_t At) {
  std::optional<Triple> Close;
  // A configuration is short. The bound keeps hostile input linear.
  Text = Text.take_front(At + 4096);
  for (int Depth = 0; At < Text.size() && Depth >= 0 && Text[At] != ';' &&
                      !(Close && endsLaunch(Text, At));
       At = skipToken(Text, At)) {
    Depth += StringRef("([{").contains(Text[At]);
    Depth -= StringRef(")]}").contains(Text[At]);
    if (Depth != 0 || (Text[At] != '<' && Text[At] != '>'))
      continue;
    std::optional<Triple> Found = tripleAt(Text, At);
    if (Found && Text[At] == '<')
      break;
    Close = Found ? Found : Close;
  }
  return Close;
}

/// Moves a triple together, to a place where it covers no line break.
bool join(std::string &Text, const Triple &At) {
  if (At[2] == At[0] + 2)
    return false;
  char Chevron = Text[At[0]];
  for (size_t Start = At[0]; Start + 2 <= At[2]; ++Start) {
    if (StringRef(Text).substr(Start, 3).find_first_of("\r\n") !=
        StringRef::npos)
      continue;
    for (size_t Offset : At)
      Text[Offset] = ' ';
    Text.replace(Start, 3, 3, Chevron);
    return true;
  }
  return false;
}

/// Makes `{X, Y}` in a configuration `(X, Y)`, and `{}` a 0. That keeps every
/// operand, and no rule looks at the size of a grid.
bool unbrace(std::string &Text, StringRef Source, size_t At, size_t End) {
  bool Changed = false;
  size_t Open = 0;
  size_t Last = At - 1;
  for (int Depth = 0; At < End; At = skipToken(Source, At)) {
    StringRef Rest = Source.drop_front(At);
    if (isSpace(Rest[0]) || Rest[0] == '\\' || Rest.starts_with("//") ||
        Rest.starts_with("/*"))
      continue;
    if (Depth == 0 && Rest[0] == '{' && StringRef("<,").contains(Source[Last]))
      Open = At;
    Depth += StringRef("([{").contains(Rest[0]);
    Depth -= StringRef(")]}").contains(Rest[0]);
    if (Depth == 0 && Open != 0 && Rest[0] == '}') {
      Text[Open] = Last == Open ? '0' : '(';
      Text[At] = Last == Open ? ' ' : ')';
      if (Source[Last] == ',')
        Text[Last] = ' ';
      Open = 0;
      Changed = true;
    }
    Last = At;
  }
  return Changed;
}

/// A quick test that spares nearly all files the scan.
bool mayHaveLaunch(StringRef Text) {
  for (size_t At = Text.find('<'); At != StringRef::npos;
       At = Text.find('<', At + 1))
    if (tripleAt(Text, At))
      return true;
  return false;
}

class ChevronFileSystem : public vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    auto File = ProxyFileSystem::openFileForRead(Path);
    if (!File)
      return File;
    return std::make_unique<FilteredFile>(
        std::move(*File), [](FilteredFile::Buffer &Contents) {
          if (auto Mended = mendLaunches(Contents->getBuffer()))
            Contents = MemoryBuffer::getMemBufferCopy(
                *Mended, Contents->getBufferIdentifier());
        });
  }
};

} // namespace

std::optional<std::string> mendLaunches(StringRef Source) {
  // A file with a null byte is no source, but may be a precompiled header.
  if (Source.contains('\0') || !mayHaveLaunch(Source))
    return std::nullopt;
  std::string Result = Source.str();
  bool Changed = false;
  for (size_t At = 0; At < Source.size(); At = skipToken(Source, At)) {
    std::optional<Triple> Open =
        Source[At] == '<' ? tripleAt(Source, At) : std::nullopt;
    // `operator<< <T>` names a specialisation.
    if (!Open || Source.take_front(At).rtrim(Blank).ends_with("operator"))
      continue;
    if (std::optional<Triple> Close = findClose(Source, (*Open)[2] + 1)) {
      Changed |= unbrace(Result, Source, (*Open)[2] + 1, (*Close)[0]);
      Changed |= join(Result, *Open);
      Changed |= join(Result, *Close);
      At = (*Close)[2];
    }
  }
  return Changed ? std::optional(std::move(Result)) : std::nullopt;
}

IntrusiveRefCntPtr<vfs::FileSystem>
withMendedLaunches(IntrusiveRefCntPtr<vfs::FileSystem> Base) {
  return makeIntrusiveRefCnt<ChevronFileSystem>(std::move(Base));
}

} // namespace cudatidy::nvcc
