//===- Interpreter.h - Runs instructions ------------------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_INTERPRETER_H
#define CUDATIDY_ENGINE_INTERPRETER_H

#include "Engine/Calls.h"
#include "Engine/Frame.h"
#include "Engine/Tables.h"

namespace cudatidy::analysis {

/// Walks lowered code: frames, scopes, jumps and branches. It hands each other
/// instruction to the part that owns what it changes.
class Interpreter {
public:
  explicit Interpreter(Parts &M);

  /// Runs a block of a function in a new frame. Block 0 is all of it.
  Value enter(const Routine &R, facts::Reg Block, std::vector<Value> Regs,
              const CallSite &Site);
  Value callRoutine(const Routine &R, const CallSite &Site) {
    return Callees.callRoutine(R, Site);
  }
  std::optional<bool> hasOverrider(const Value &Object, const Routine &R) {
    return Callees.hasOverrider(Object, R);
  }
  /// Runs the destructors of globals, the last made first.
  void endProgram(const Module &From);

private:
  using Operands = llvm::ArrayRef<Value>;

  const Step *here(const Frame &F, const facts::Instr &I) {
    return M.Run.make(Step{F.Code.Owner.place(I.Site), &F.Code, F.Caller});
  }
  Value runBlock(Frame &F, facts::Reg Block);
  Value execute(Frame &F, facts::Reg Index);
  Value runMemoryOp(Frame &F, const facts::Instr &I, Operands Args);
  /// Tells the checks and the trace of an access by the host, if it may matter.
  void announce(const Frame &F, const facts::Instr &I, const Value &Given,
                const Value &Bytes, HostAccess::Kind Is);
  /// Ends the lives of the frame's named locals, from number First on.
  void endLocals(const Frame &F, size_t First);
  Value call(const Frame &F, facts::Reg Index, Operands Args);
  Value runThreadOp(Frame &F, facts::Reg Index, Operands Args);
  bool guards(const Frame &F, facts::Reg Branch, const Value &Condition);
  Value runIf(Frame &F, facts::Reg Index, const Value &Condition);
  bool failsByAssumption(const Frame &F, facts::Reg Branch,
                         const Value &Condition, bool Holds);
  /// Runs one side of an undecided test.
  Value runSide(Frame &F, facts::Reg Block);
  /// If the path has ended, tells the trace that its latest events lead
  /// nowhere.
  void noteDeadEnd(const Frame &F, size_t FirstEvent);
  Value runScope(Frame &F, facts::Reg Body);
  void runTry(Frame &F, facts::Reg Index);
  void runApproximation(Frame &F, facts::Reg Index);
  void launch(const Frame &F, const facts::Instr &I, Operands Args);
  Value spawn(const Frame &F, const facts::Instr &I, const Value &Body);

  void leaveScopes(Frame &F, size_t Count);
  /// Ends the current path, which goes on at the label.
  void jump(Frame &F, int64_t Label, const Value &Result = {});
  void arrive(Frame &F, int64_t Label);
  /// Forgets the locals that hold numbers, for code that is entered from a
  /// place that is not followed.
  void forgetNumbers(const Frame &F);

  Parts &M;
  State &Now;
  Calls Callees;
  /// The threads that each instruction has started.
  llvm::DenseMap<const facts::Instr *, llvm::SmallVector<ThreadId, 2>> Spawned;
  Tables Maps{M.Mem, M.Run, M.Cost};
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_INTERPRETER_H
