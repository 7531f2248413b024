//===- Exports.cpp - What the users of a library call ---------------------===//

#include "Analysis/Exports.h"
#include "Summary/Regions.h"

using namespace llvm;
using namespace cudatidy::facts;

namespace cudatidy::analysis {

bool isForUsers(const Routine &R) {
  return none_of(R.Callers, [&](const Routine *Caller) {
    return any_of(Caller->Facts.Code, [&](const Instr &I) {
      const Routine *Callee = calleeOf(*Caller, I);
      return Callee &&
             (Callee->Original == &R || is_contained(Callee->Overriders, &R));
    });
  });
}

bool runsKernels(const Program &P, const Routine &R) {
  return any_of(P.cudaCodeFrom(&R), [](const Routine *Below) {
    return any_of(Below->Uses, std::mem_fn(&UseSite::RunsKernel));
  });
}

RoutineList callbacksOf(const Program &P) {
  DenseSet<int64_t> CalledTypes;
  for (const Routine &R : P.Routines)
    if ((R.OwnEffects & CallsIndirectly) != 0)
      for (const Instr &I : R.Facts.Code)
        if (I.Kind == Op::Call && !calleeOf(R, I) && I.Imm != 0)
          CalledTypes.insert(I.Imm);
  // A thread's function, or a stream's, is the library's own affair.
  auto MayRunIt = [](const Routine *Taker) {
    return (Taker->OwnEffects & (StartsThreads | WaitsForDevice)) != 0;
  };
  RoutineList Found;
  for (const Routine &R : P.Routines)
    if (R.Original == &R && R.AddressTaken && R.hasCode() && R.Facts.HostOnly &&
        !isVisible(R) && !CalledTypes.contains(R.Facts.Signature) &&
        isForUsers(R) && none_of(R.Callers, MayRunIt))
      Found.push_back(&R);
  return Found;
}

} // namespace cudatidy::analysis
