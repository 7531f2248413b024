//===- Dump.cpp - The options for debugging -------------------------------===//

#include "Dump.h"
#include "Facts/Printer.h"
#include "Facts/Serialize.h"
#include "Report/Files.h"
#include "Report/Writers.h"

using namespace llvm;

namespace cudatidy {

void dump(ArrayRef<driver::EncodedUnit> Units, const driver::Verdict &V,
          const Options &Opts) {
  raw_ostream &OS = Opts.OutputFormat == Format::Text || !Opts.Output.empty()
                        ? outs()
                        : errs();
  // The analysis reports the facts that cannot be read.
  if (!Opts.DumpFacts.empty())
    for (const driver::EncodedUnit &Unit : Units)
      if (auto Facts = expectedToOptional(facts::deserialize(Unit.Facts)))
        facts::print(OS, *Facts, Regex(Opts.DumpFacts));
  OS << V.Traces;
  if (!Opts.DumpUses)
    return;
  for (const CheckedUse &Use : V.Decided.Uses) {
    OS << describePlace(Use.Where, driver::currentDirectory()) << ": "
       << verdictName(Use.Verdict);
    if (!Use.isDecided())
      OS << " [" << doubtName(Use.Doubt) << ']';
    OS << '\n';
  }
}

} // namespace cudatidy
