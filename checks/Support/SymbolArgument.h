//===- SymbolArgument.h - What is passed as a symbol ------------*- C++ -*-===//
//
// The C function takes a symbol's address and the C++ overload a reference, so
// either way the engine sees an address. It is valid only if it is the start of
// a stand-in. `&var` binds the reference to a temporary, which tells what was
// meant.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_CHECKS_SUPPORT_SYMBOLARGUMENT_H
#define CUDATIDY_CHECKS_SUPPORT_SYMBOLARGUMENT_H

#include "Engine/Observer.h"
#include "Support/Results.h"

namespace cudatidy::analysis {

/// A symbol argument that is certainly no symbol.
struct BadSymbol {
  enum Kind : uint8_t {
    String,
    /// A member or an element of a symbol, other than the first.
    Part,
    /// A pointer that holds the symbol's address, as `&var` makes one.
    PointerToSymbol,
    /// Memory from cudaMalloc, cudaGetSymbolAddress or the like.
    DevicePointer,
    /// The symbol is the call's other argument.
    Swapped,
    HostVariable,
  };
  Kind Is;
  /// The pointer that shows it. For a string, it is undefined if only the
  /// argument's type does.
  Value Pointer;
  /// For PointerToSymbol, the object that holds the pointer.
  const Object *Holder = nullptr;
  /// A guess if a caller's run may know what the argument holds, and say more.
  FindingSet::Standing Standing = FindingSet::Answer;
};

/// Nothing if the call takes no symbol, or the argument may be one.
std::optional<BadSymbol> classifySymbol(const Heap &Mem, const CudaCall &Call);

/// "Fault, so cudaMemcpyToSymbol fails with cudaErrorInvalidSymbol; Cure".
Draft draftBadSymbol(const Program &P, const CudaCall &Call, Rule Kind,
                     Place Origin, llvm::StringRef Subject,
                     const llvm::Twine &Fault, const llvm::Twine &Cure);

} // namespace cudatidy::analysis

#endif // CUDATIDY_CHECKS_SUPPORT_SYMBOLARGUMENT_H
