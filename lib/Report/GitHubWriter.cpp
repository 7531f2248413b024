//===- GitHubWriter.cpp - Workflow commands for GitHub Actions ------------===//

#include "Report/Files.h"
#include "Report/Writers.h"

namespace cudatidy {

static bool breaksMessage(unsigned char C) {
  return C == '%' || C == '\r' || C == '\n';
}

static bool breaksProperty(unsigned char C) {
  return breaksMessage(C) || C == ':' || C == ',';
}

std::string renderGitHub(const Report &R, Sources &Code) {
  std::string Out;
  const auto Annotate = [&](std::string_view Level, std::string_view Title,
                            const Location &Where, std::string_view Message) {
    Out.append("::").append(Level);
    Out += " title=" + escapeBytes(Title, breaksProperty);
    if (!Where.File.empty()) {
      Out +=
          ",file=" + escapeBytes(pathUnder(R.Root, Where.File), breaksProperty);
      if (Where.Line != 0)
        Out += ",line=" + std::to_string(Where.Line);
      if (Where.Column != 0)
        Out += ",col=" + std::to_string(Code.characterColumn(Where));
    }
    Out += "::" + escapeBytes(Message, breaksMessage) + '\n';
  };
  // GitHub shows only a step's first few annotations, so problems go first.
  for (const Problem &P : R.Problems)
    Annotate(R.Complete ? "notice" : "error", R.Tool, P.Where, P.Message);
  for (const Finding &F : R.Findings)
    Annotate(severity(F), ruleName(F.Kind), F.Where,
             messageWithNotes(F, R.Root));
  return Out;
}

} // namespace cudatidy
