//===- ValueRules.h - The rules that look at one operation ------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_VALUERULES_H
#define CUDATIDY_ANALYSIS_VALUERULES_H

#include "Analysis/Machine.h"

namespace cudatidy::analysis {

// AddressRule.cpp: cuda-symbol-address
void checkHostAccess(Machine &M, const Value &Address, bool Writes,
                     const Step *At);
void checkKernelArgument(Machine &M, const Value &Pointer,
                         llvm::StringRef Kernel, const Step *At);
void checkLibraryArgument(Machine &M, const Value &Pointer,
                          llvm::StringRef Function, const Step *At);
void checkDevicePointers(Machine &M, const CudaCall &Call);

// SymbolRules.cpp: cuda-string-symbol, cuda-invalid-symbol
void checkSymbolArgument(Machine &M, const CudaCall &Call);
bool hasHostObjectAsSymbol(const Machine &M, const CudaCall &Call);

// BoundsRule.cpp: cuda-symbol-copy-bounds
void checkCopyBounds(Machine &M, const CudaCall &Call);

inline void checkCudaCall(Machine &M, const CudaCall &Call) {
  checkSymbolArgument(M, Call);
  checkCopyBounds(M, Call);
  checkDevicePointers(M, Call);
}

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

#endif // CUDATIDY_ANALYSIS_VALUERULES_H
