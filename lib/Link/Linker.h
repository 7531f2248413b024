//===- Linker.h - Binds references to definitions ---------------*- C++ -*-===//

#ifndef CUDATIDY_LINK_LINKER_H
#define CUDATIDY_LINK_LINKER_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// Fills an empty program with the units, which must outlive it. WholeBuild
/// tells that a function which none of them defines is a library's.
void link(Program &P, llvm::ArrayRef<facts::Unit> Units, bool WholeBuild);

} // namespace cudatidy::analysis

#endif // CUDATIDY_LINK_LINKER_H
