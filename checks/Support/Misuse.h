//===- Misuse.h - Where a misused value is reported -------------*- C++ -*-===//

#ifndef CUDATIDY_CHECKS_SUPPORT_MISUSE_H
#define CUDATIDY_CHECKS_SUPPORT_MISUSE_H

#include "Engine/CudaCall.h"
#include "Support/Draft.h"

namespace cudatidy::analysis {

/// A fault that shows at one operation.
struct Misuse {
  Rule Kind;
  const Step *At;
  /// Where the faulty value was written, or 0.
  Place Origin;
  llvm::StringRef Subject;
  /// What At does with the value, for a note in a wrapper.
  std::string Use;
  /// The call at At, which may know a cure.
  const CudaCall *Call = nullptr;
};

/// Blames the caller that wrote the value, where a wrapper only passes it on.
Draft draftMisuse(const Program &P, const Misuse &Fault,
                  const llvm::Twine &Message);
/// "__constant__ variable 'x'".
std::string describe(const Variable &Symbol);
void noteDeclaration(Draft &D, const Variable &Symbol);

} // namespace cudatidy::analysis

#endif // CUDATIDY_CHECKS_SUPPORT_MISUSE_H
