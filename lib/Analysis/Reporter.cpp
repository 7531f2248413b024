//===- Reporter.cpp - Collects findings, each once ------------------------===//

#include "Analysis/Reporter.h"

using namespace llvm;

namespace cudatidy::analysis {

Place placeOf(const Step *At) {
  while (At && At->Where == 0)
    At = At->Caller;
  return At ? At->Where : 0;
}

const Step *stepThatWrote(const Program &P, Place Origin, const Step *At) {
  const Routine *Writer = P.routineAt(Origin);
  for (const Step *Up = At; Up; Up = Up->Caller)
    if (Up->In == Writer && Up->Where != 0)
      return Up;
  return At;
}

std::string quoted(StringRef Name, StringRef Otherwise) {
  return Name.empty() ? Otherwise.str() : ("'" + Name + "'").str();
}

Draft::Draft(const Program &P, Rule Kind, Place Where, StringRef Subject,
             const Twine &Message)
    : P(P) {
  Result.Kind = Kind;
  Result.Where = P.locate(Where);
  Result.Subject = Subject;
  Result.Message = Message.str();
  note(P.macroBody(Where), "expanded from macro here");
}

void Draft::note(Place Where, const Twine &Text,
                 std::optional<ThreadId> Thread) {
  if (Where == 0)
    return;
  Note New;
  New.Where = P.locate(Where);
  New.Message = Text.str();
  if (Thread && !is_contained(Threads, *Thread))
    Threads.push_back(*Thread);
  New.Thread = Thread ? find(Threads, *Thread) - Threads.begin() + 1 : 0;
  // The call of a thread's function is where the thread starts.
  if (none_of(Result.Notes, [&](const Note &Old) {
        return Old.Where == New.Where && Old.Thread == New.Thread &&
               (Old.Message == New.Message ||
                StringRef(New.Message).ends_with("called from here"));
      }))
    Result.Notes.push_back(std::move(New));
}

Finding Draft::finish() {
  for (Note &N : Result.Notes)
    if (Threads.size() > 1 && N.Thread != 0)
      N.Message = ("thread " + Twine(N.Thread) + ": " + N.Message).str();
  return std::move(Result);
}

void Draft::noteCallers(const Step *At, const Step *Top,
                        std::optional<ThreadId> Thread) {
  unsigned Left = Top ? 8 : 3;
  for (; At && At != Top && At->Caller && At->Caller != Top && Left != 0;
       At = At->Caller) {
    // A closure is a step inside the function that wrote it.
    if (At->Where == 0 || At->In == At->Caller->In || At->In->Name == "lambda")
      continue;
    note(placeOf(At->Caller), quoted(At->In->Name) + " is called from here",
         Thread);
    --Left;
  }
}

void Reporter::add(Draft D) {
  Finding F = D.finish();
  if (!F.Where.File.empty())
    Findings.try_emplace(Key(spotOf(F.Where), F.Kind, F.Subject), F);
}

void Reporter::addGuess(Draft D) {
  if (!D.Result.Where.File.empty())
    Guesses.try_emplace(spotOf(D.Result.Where), std::move(D.Result));
}

void Reporter::giveUp(const Routine &R, StringRef Reason, bool Unanalysed) {
  Location Where = P.locate(R.where());
  if (R.Facts.System || Where.File.empty())
    return;
  GivenUp &Entry = Limits[spotOf(Where)];
  if (Entry.Reason.empty() || (Unanalysed && !Entry.Unanalysed))
    Entry = {Where, Reason.str(), Unanalysed};
}

void Reporter::absorb(Reporter Later) {
  Uploads.insert(Later.Uploads.begin(), Later.Uploads.end());
  Findings.merge(Later.Findings);
  Guesses.merge(Later.Guesses);
  Limits.merge(Later.Limits);
  for (auto &[Where, Limit] : Later.Limits)
    if (Limit.Unanalysed && !Limits[Where].Unanalysed)
      Limits[Where] = std::move(Limit);
}

AnalysisResult Reporter::finish() {
  for (const Finding &F : make_second_range(Findings)) {
    if (F.Kind != Rule::StringSymbol && F.Kind != Rule::InvalidSymbol)
      continue;
    Guesses.erase(spotOf(F.Where));
    for (const Note &N : F.Notes)
      Guesses.erase(spotOf(N.Where));
  }
  for (auto &[Where, F] : Guesses)
    Findings.try_emplace({Where, F.Kind, F.Subject}, std::move(F));

  AnalysisResult Result;
  for (Finding &F : make_second_range(Findings))
    Result.Findings.push_back(std::move(F));
  for (GivenUp &Limit : make_second_range(Limits))
    Result.Limits.push_back(std::move(Limit));
  return Result;
}

} // namespace cudatidy::analysis
