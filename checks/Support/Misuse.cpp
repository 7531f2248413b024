//===- Misuse.cpp - Where a misused value is reported ---------------------===//

#include "Support/Misuse.h"

namespace cudatidy::analysis {

Draft draftMisuse(const Program &P, const Misuse &Fault,
                  const llvm::Twine &Message) {
  const Step *Blamed = stepThatWrote(P, Fault.Origin, Fault.At);
  bool InCaller = placeOf(Blamed) != placeOf(Fault.At);

  Draft D(P, Fault.Kind, placeOf(Blamed), Fault.Subject, Message);
  if (InCaller) {
    D.note(placeOf(Fault.At), Fault.Use);
    D.noteCallers(Fault.At, Blamed);
  }
  if (P.locate(Fault.Origin).Line != D.Result.Where.Line)
    D.note(Fault.Origin, "the value comes from here");
  if (Fault.Call && !InCaller)
    for (const facts::CallText::Cure &Cure : Fault.Call->Text.Cures)
      if (Cure.For == Fault.Kind)
        D.Result.Fix = Cure.Edits;
  return D;
}

std::string describe(const Variable &Symbol) {
  switch (Symbol.Facts.Lives) {
  case facts::Space::Constant:
    return "__constant__ variable " + quoted(Symbol.Name);
  case facts::Space::Managed:
    return "__managed__ variable " + quoted(Symbol.Name);
  case facts::Space::Texture:
    return "texture reference " + quoted(Symbol.Name);
  default:
    return "__device__ variable " + quoted(Symbol.Name);
  }
}

void noteDeclaration(Draft &D, const Variable &Symbol) {
  D.note(Symbol.where(), quoted(Symbol.Name) + " is declared here");
}

} // namespace cudatidy::analysis
