//===- Undecided.cpp - Tells how much was decided -------------------------===//

#include "Undecided.h"
#include "Console.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;

namespace cudatidy {

void showUndecided(const UseCoverage &Decided) {
  for (const std::vector<const CheckedUse *> &Group : Decided.byDoubt()) {
    DoubtKind Kind = Group.front()->Doubt;
    errs() << "cuda-tidy: " << doubtName(Kind) << ": "
           << counted(Group.size(), "use") << " undecided; "
           << doubtRemedy(Kind) << '\n';
    for (const CheckedUse *Use : Group) {
      say("undecided",
          {Use->Where, formatv("{0} [{1}]", Use->reason(), doubtName(Kind))});
      if (!Use->Cause.File.empty() && (Use->Cause.File != Use->Where.File ||
                                       Use->Cause.Line != Use->Where.Line))
        say("note", {Use->Cause, "the doubt arises here"});
    }
  }
}

void showDecidedShare(const UseCoverage &Decided, const Options &Opts) {
  std::vector<std::vector<const CheckedUse *>> Groups = Decided.byDoubt();
  if (Decided.PartOfBuild)
    say("note",
        {{},
         "this run saw only a part of the build, so threads and devices were "
         "not followed through the files that were left out or did not parse"});
  for (const std::vector<const CheckedUse *> &Group : Groups)
    if (Group.front()->Doubt == DoubtKind::NoCaller)
      say("note", {{},
                   "nothing in sight calls the code of " +
                       counted(Group.size(), "use") +
                       "; if it is a library's, try --library"});

  if (!Opts.Overrides.CheckOptions.contains("Confidence") &&
      any_of(Groups, [](const auto &Group) {
        return is_contained({DoubtKind::UnseenCall, DoubtKind::AmbiguousCall},
                            Group.front()->Doubt);
      }))
    say("note", {{},
                 "functions that are out of sight may excuse faults; "
                 "--confidence=likely reports those too"});

  errs() << "cuda-tidy: threads and devices: " << Decided.decided() << " of "
         << counted(Decided.Uses.size(), "use") << " decided";
  if (!Groups.empty())
    errs() << "; commonest doubt: " << doubtName(Groups.front().front()->Doubt)
           << " (" << Groups.front().size()
           << (Opts.ShowUndecided ? ")" : "), see --show-undecided");
  errs() << '\n';
}

Error checkMinDecided(const UseCoverage &Decided, const Options &Opts) {
  auto Uses = static_cast<double>(Decided.Uses.size());
  double Hundredfold = 100.0 * static_cast<double>(Decided.decided());
  if (!Opts.MinDecided || Hundredfold >= *Opts.MinDecided * Uses)
    return Error::success();
  return createStringError(
      "%.1f%% of the uses are decided, and --min-decided asks for %g%%",
      std::floor(10 * Hundredfold / Uses) / 10, *Opts.MinDecided);
}

} // namespace cudatidy
