//===- Footprints.h - The memory that a function may write ------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_FOOTPRINTS_H
#define CUDATIDY_SUMMARY_FOOTPRINTS_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// Fills in the function's Footprint from its code and its callees' footprints.
/// A call that is not followed then forgets these members, and no others.
void findFootprint(Routine &R);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_FOOTPRINTS_H
