//===- Results.cpp - What the checks have concluded -----------------------===//

#include "Support/Results.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace cudatidy::analysis {

void FindingSet::add(Draft D, Standing How) {
  Finding F = D.finish();
  Spot Where = spotOf(F.Where);
  if (F.Where.File.empty())
    return;
  if (How == Guess)
    Guesses.try_emplace(Where, std::move(F));
  else
    Certain.try_emplace({Where, F.Kind, F.Subject}, F, How);
}

void FindingSet::absorb(FindingSet Later) {
  Certain.merge(Later.Certain);
  Guesses.merge(Later.Guesses);
}

void FindingSet::addToEach(const Note &Last) {
  for (auto &Entry : llvm::make_second_range(Certain))
    Entry.first.Notes.push_back(Last);
}

std::set<std::string> FindingSet::files() const {
  std::set<std::string> Files;
  auto Add = [&](const Finding &F) {
    Files.insert({F.Where.File, F.CausedBy.Where.File});
    for (const Note &N : F.Notes)
      Files.insert(N.Where.File);
    for (const Edit &E : F.Fix)
      Files.insert(E.File);
    for (const Part &P : F.Parts)
      Files.insert({P.Where.File, P.InMacro.File});
    for (const Timeline::Step &S : F.Schedule.Steps)
      Files.insert(S.Where.File);
  };
  llvm::for_each(llvm::make_first_range(llvm::make_second_range(Certain)), Add);
  llvm::for_each(llvm::make_second_range(Guesses), Add);
  Files.erase("");
  return Files;
}

void FindingSet::print(llvm::raw_ostream &OS) const {
  for (const Finding &F :
       llvm::make_first_range(llvm::make_second_range(Certain)))
    OS << "  finds " << ruleName(F.Kind) << " at "
       << llvm::sys::path::filename(F.Where.File) << ':' << F.Where.Line
       << '\n';
}

std::vector<Finding> FindingSet::take() {
  for (const auto &[F, How] : llvm::make_second_range(Certain)) {
    if (How != Answer)
      continue;
    Guesses.erase(spotOf(F.Where));
    for (const Note &N : F.Notes)
      Guesses.erase(spotOf(N.Where));
  }
  for (auto &[Where, F] : Guesses)
    Certain.try_emplace({Where, F.Kind, F.Subject}, F, Guess);

  std::vector<Finding> Sorted;
  for (auto &Entry : llvm::make_second_range(Certain))
    Sorted.push_back(std::move(Entry.first));
  *this = {};
  return Sorted;
}

void VerdictSet::Entry::merge(const Entry &Other) {
  if (Verdict == UseVerdict::Safe || Other.Verdict == UseVerdict::Faulty)
    *this = Other;
}

} // namespace cudatidy::analysis
