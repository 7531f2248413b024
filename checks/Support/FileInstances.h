//===- FileInstances.h - Symbols that each file has a copy of ---*- C++ -*-===//

#ifndef CUDATIDY_CHECKS_SUPPORT_FILEINSTANCES_H
#define CUDATIDY_CHECKS_SUPPORT_FILEINSTANCES_H

#include "Link/Program.h"

namespace cudatidy::analysis {

/// Whether two variables come from one declaration, of which each unit gets an
/// instance because it is static or device code is not relocatable.
bool areInstancesOfOne(const Program &P, const Variable &A, const Variable &B);

/// An instance that a kernel reads and nothing writes, while another file of
/// the same program uploads to its own.
struct UnwrittenInstance {
  const Variable *Read, *Written;
  const Routine *Kernel;
  Place InKernel;
};

/// Needs no run, so it also covers what no run reaches.
std::vector<UnwrittenInstance>
findUnwrittenInstances(const Program &P,
                       llvm::function_ref<bool(const Variable &)> IsUploaded);

} // namespace cudatidy::analysis

#endif // CUDATIDY_CHECKS_SUPPORT_FILEINSTANCES_H
