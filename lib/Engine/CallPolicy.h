//===- CallPolicy.h - Which calls are followed ------------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_CALLPOLICY_H
#define CUDATIDY_ENGINE_CALLPOLICY_H

#include "Engine/CudaState.h"
#include "Engine/Frame.h"
#include "Engine/Globals.h"
#include "Engine/Rations.h"

namespace cudatidy::analysis {

struct CallSite {
  llvm::SmallVector<Value, 6> Args;
  /// Where a returned class object goes.
  Value Into;
  const Step *At = nullptr;
  const Module &From;
  /// An index into the unit's Calls.
  uint32_t Text = 0;
  bool Virtual = false;
  /// See facts::Function::Signature.
  uint32_t Signature = 0;
  /// The code goes on to use what the call returns.
  bool UsesResult = true;

  CallShape shape() const {
    return {Signature, static_cast<uint32_t>(Args.size())};
  }
};

/// Decides how far a call is followed, and assumes what one does that is not.
/// An assumption only ever silences a rule, and always leaves a doubt.
class CallPolicy {
public:
  CallPolicy(RunState &Run, Heap &Mem, Globals &Statics, Recorder &Out,
             SyncModel &Sync, Contexts &Devices, CudaState &Cuda,
             HostBuffers &Buffers, Teardown &Exit)
      : Run(Run), Mem(Mem), Statics(Statics), Out(Out), Sync(Sync),
        Devices(Devices), Cuda(Cuda), Buffers(Buffers), Exit(Exit) {}

  /// The steps that a call may take, or nothing if it is followed to its end.
  std::optional<uint64_t> allowance(const Routine &R,
                                    const CallSite &Site) const;

  /// Stands in for a function with a body, by its summary.
  Value skip(const Routine &R, const CallSite &Site, const Doubt &Why);
  Value skip(const Routine &R, const CallSite &Site,
             const Rations::Refusal &How);
  /// Stands in for a function with no body.
  Value callUndefined(const Routine &R, const CallSite &Site);
  /// Stands in for a call through an unknown pointer.
  Value callUnknown(const Value &Callee, const CallSite &Site);

  /// Applies a set of Effect, for code that is not followed.
  void assume(EffectSet Effects, const Step *At, const Routine *Skipped,
              const Doubt &Why);
  /// Tells of an undecided test that may end the frame's innermost loop. A
  /// library function is taken to answer like calls alike, but not one that
  /// the loop waits for, as in `if (getopt(...) == -1) break;`.
  void noteExitTest(const Frame &F, facts::Reg Test, const Value &Condition);

private:
  bool mayCarrySymbol(const Routine &R, const CallSite &Site) const;
  bool isGivenInput(const CallSite &Site) const;
  /// What a prebuilt function with no model may do with what it is given.
  EffectSet effectsWithoutModel(const Routine &R, const CallSite &Site) const;
  /// The result of a call that depends on its arguments alone.
  Value resultOf(llvm::StringRef Name, const CallSite &Site,
                 bool ReadsPointees);
  void forget(const AccessPath &Written, const Routine &By,
              const CallSite &Site, const Value &Filler, bool KeepsPointers);
  /// Forgets what the callee may write through its arguments, and its result.
  void clobberArguments(const Routine *R, const CallSite &Site,
                        const Value &Result, unsigned Depth);

  RunState &Run;
  Heap &Mem;
  Globals &Statics;
  Recorder &Out;
  SyncModel &Sync;
  Contexts &Devices;
  CudaState &Cuda;
  HostBuffers &Buffers;
  Teardown &Exit;
  /// The library calls that give a new answer each time.
  llvm::DenseSet<Place> Advancing;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_CALLPOLICY_H
