//===- Triage.cpp - From faults to the findings that are shown ------------===//

#include "Session/Triage.h"
#include "Session/Frames.h"

namespace cudatidy::rt {

static std::string identify(const Frame &F) {
  if (F.Where.File.empty())
    return F.Module + '+' + std::to_string(F.Offset);
  return F.Where.File + ':' + std::to_string(F.Where.Line);
}

std::optional<Finding> Triage::admit(const Fault &F, const StackOf &Resolve) {
  if (!Checks.contains(F.Kind))
    return std::nullopt;
  Finding Result{.Kind = F.Kind, .Subject = F.Subject, .Message = F.Message};
  Result.Stack = Resolve(F.Site);
  const Frame Here = blame(Result.Stack);
  Result.Where = Here.Where;
  if (!F.Race.empty())
    Result.Properties["race"] = F.Race;
  std::string There;
  for (const Remark &R : F.Remarks) {
    Note N{
        .Message = R.Message, .Thread = R.ThreadId, .Stack = Resolve(R.Site)};
    const Frame Place = blame(N.Stack);
    N.Where = Place.Where;
    if (R.Site == F.OtherSite && R.Site != UnknownSite)
      There = identify(Place);
    Result.Notes.push_back(std::move(N));
  }
  const std::string Place = identify(Here);
  if (Ignored.covers(Result) ||
      !Known
           .insert({F.Kind, F.Subject, std::min(Place, There),
                    std::max(Place, There)})
           .second)
    return std::nullopt;
  // Only now, since suppressions match the folded frames too.
  foldFrameworks(Result.Stack);
  for (Note &N : Result.Notes)
    foldFrameworks(N.Stack);
  return Result;
}

} // namespace cudatidy::rt
