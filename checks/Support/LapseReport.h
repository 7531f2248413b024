//===- LapseReport.h - The words for a lapse --------------------*- C++ -*-===//

#ifndef CUDATIDY_SUPPORT_LAPSEREPORT_H
#define CUDATIDY_SUPPORT_LAPSEREPORT_H

#include "Summary/Lapses.h"
#include "Support/Draft.h"

namespace cudatidy::analysis {

Draft draftLapse(const Program &P, Rule Kind, const Lapse &Found);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUPPORT_LAPSEREPORT_H
