//===- LapseReport.h - The words for a lapse --------------------*- C++ -*-===//

#ifndef CUDATIDY_SUPPORT_LAPSEREPORT_H
#define CUDATIDY_SUPPORT_LAPSEREPORT_H

#include "Summary/Text/Lapses.h"
#include "Support/Results.h"

namespace cudatidy::analysis {

/// Reports those that break this rule.
void reportLapses(const Program &P, Rule Kind, llvm::ArrayRef<Lapse> All,
                  FindingSet &Out);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUPPORT_LAPSEREPORT_H
