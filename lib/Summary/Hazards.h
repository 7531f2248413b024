//===- Hazards.h - What a program does that a fault needs -------*- C++ -*-===//
//
// A race needs a second thread or stream, and a foreign pointer a second
// context. Where a program's code has none, that decides its uses, however
// large it is and wherever a run loses track.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_SUMMARY_HAZARDS_H
#define CUDATIDY_SUMMARY_HAZARDS_H

#include "Summary/Uses.h"

namespace cudatidy::analysis {

struct Hazards {
  enum Kind : uint8_t {
    /// Another thread than the first may use CUDA.
    SecondThread = 1 << 0,
    /// A device or context may be selected after CUDA has been used.
    SecondContext = 1 << 1,
    /// CUDA may be used after a reset.
    EndedContext = 1 << 2,
    /// A symbol may have two instances in one context, in two files or modules.
    SecondInstance = 1 << 3,
    /// A stream or graph is created; one that the legacy stream does not order.
    CreatedStream = 1 << 4,
    NonBlockingStream = 1 << 5,
    /// There is managed or page-locked memory, or peer access.
    SharedMemory = 1 << 6,
    /// A plain pointer may lead to a symbol.
    SymbolByAddress = 1 << 7,
    All = UINT8_MAX,
  };

  uint8_t Set = 0;

  bool any(uint8_t Kinds) const { return (Set & Kinds) != 0; }
  /// Whether the use may run beside work on another stream.
  bool mayOverlap(const UseSite &Use) const {
    return any(NonBlockingStream) ||
           (any(CreatedStream) && !Use.OnLegacyStream) ||
           (any(SecondContext) && any(CreatedStream | SharedMemory));
  }
  bool mayTouchSymbol(const UseSite &Use) const {
    return Use.RunsKernel || Use.NamesSymbol || any(SymbolByAddress);
  }
};

/// Fills in R.Conduct. Its callees come first, as far as cycles allow.
void findConduct(const Program &P, Routine &R);

/// Whether a library creates a stream that the legacy one orders. Its examples
/// do not count.
bool makesBlockingStreams(const Program &P);

/// Those of the program that runs these functions in turn. Entered holds those
/// that were seen to be called.
Hazards hazardsOf(const Program &P, llvm::ArrayRef<const Routine *> Roots,
                  const llvm::DenseSet<const Routine *> &Entered);

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_HAZARDS_H
