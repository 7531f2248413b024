//===- Frame.h - One running call -------------------------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_FRAME_H
#define CUDATIDY_ENGINE_FRAME_H

#include "Engine/RunState.h"
#include "llvm/ADT/MapVector.h"

namespace cudatidy::analysis {

struct Frame {
  const Routine &Code;
  std::vector<Value> Regs;
  llvm::ArrayRef<Value> Args;
  /// Where a returned class object goes.
  Value Into;
  const Step *Caller = nullptr;
  /// The blocks that each open scope has deferred.
  llvm::SmallVector<llvm::SmallVector<facts::Reg, 2>, 4> Scopes;
  /// The states that wait at labels, and at the function's end.
  llvm::SmallMapVector<int64_t, State, 2> Jumps;
  /// For each label that a goto leads back to: the context, and the number of
  /// visits in the trace, when it was passed.
  llvm::SmallDenseMap<int64_t, std::pair<const Context *, size_t>, 1> Passed{0};
  /// The innermost loop that is running, or 0.
  facts::Reg Loop = 0;
  size_t JumpsTaken = 0;
  /// The number of events in the trace at the latest jump.
  size_t EventsAtJump = 0;
  Value Result;
  llvm::SmallVector<ObjectId, 16> Locals;
  /// The objects with a smaller id are older than the call.
  ObjectId FirstObject = 0;

  const facts::Instr &operator[](facts::Reg Index) const {
    return Code.Facts.Code[Index];
  }
  Value valueOf(facts::Reg Index) const {
    if (Index == facts::NoReg)
      return {};
    const facts::Instr &I = (*this)[Index];
    return I.Kind == facts::Op::Int ? Value::integer(I.Imm) : Regs[Index];
  }
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_FRAME_H
