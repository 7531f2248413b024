//===- MachineRoots.cpp - How a run begins and ends -----------------------===//

#include "Analysis/Limits.h"
#include "Analysis/Machine.h"

namespace cudatidy::analysis {
namespace {

/// The globals of Main's program whose initialisers use CUDA or threads.
std::vector<const Variable *> activeGlobals(const Routine &Main) {
  llvm::SetVector<const Module *> Linked;
  for (const Routine *R : Program::reachableFrom(Main))
    Linked.insert(&R->Owner);
  llvm::SetVector<const Variable *, std::vector<const Variable *>> Found;
  for (const Module *M : llvm::reverse(Linked))
    for (const Variable *V : M->Globals)
      if (!V->Facts.ThreadLocal &&
          (V->Owner.Functions[V->Facts.Initialiser]->Effects &
           (CallsCuda | StartsThreads)) != 0)
        Found.insert(V);
  return Found.takeVector();
}

} // namespace

Machine::Machine(Reporter &Out, Mode How, const Value &Count)
    : Out(Out), P(Out.P), How(How), Count(Count), MaxSteps(limits::Steps) {
  Log.FromMain = How == FromMain;
  if (Count.Is != Value::Undefined)
    Now.On = make(Path{.Repeats = true});
}

Machine::~Machine() = default;

const Context *Machine::callersContext() {
  return make(Context{Context::Inherited,
                      Value::unknown(hashOf(Context::Inherited)), 0, nullptr,
                      /*Bound=*/true});
}

void Machine::initialiseEarly(const Variable &V) {
  if (Globals.contains({&V, 0}))
    return;
  Value Address =
      create({.Is = Object::Global,
              .MadeAt = V.where(),
              .Name = V.Name,
              .Var = &V,
              .Initial = std::make_shared<Contents>(Value::integer(0))});
  Globals[{&V, 0}] = Address.Ref;
  CallSite Site{{Address}, {}, nullptr, V.Owner};
  callRoutine(*V.Owner.Functions[V.Facts.Initialiser], Site);
  Now.Dead = false;
}

void Machine::callAsUnseenCaller(const Routine &R, const Value &Object) {
  CallSite Site{{}, fresh(), nullptr, R.Owner};
  for (uint32_t Index = 0; Index < R.Facts.NumParams; ++Index)
    Site.Args.push_back(fresh(How == Concurrently ? Value::FromCaller : 0));
  if (R.Facts.Class != 0 && !Site.Args.empty())
    Site.Args[0] = Object;
  Log.Followed.insert(R.Original);
  enter(R, 0, {}, Site);
}

void Machine::run(const Routine &Root) {
  if (How == FromMain
          ? (Root.Effects & Interleaves) != 0
          : How == FromEntry && (Root.OwnEffects & StartsThreads) != 0)
    MaxSteps = limits::StepsInterleaved;
  startThread(nullptr, How == FromMain ? make(Context{}) : callersContext(),
              [&] {
                if (How == FromMain)
                  for (const Variable *V : activeGlobals(Root))
                    initialiseEarly(*V);
                callAsUnseenCaller(Root, fresh(Value::NonZero));
                while (How == FromMain && !AtExit.empty() && !Now.Dead)
                  callClosure(AtExit.pop_back_val(), nullptr, Root.Owner);
              });
  schedule();
  if (Steps > MaxSteps + limits::StepsToFinish)
    Out.giveUp(Root, "it is too long", /*Unanalysed=*/How == Values);
  else if (isExhausted() &&
           (How == Values || (Root.Effects & Interleaves) != 0))
    Out.giveUp(Root, "it runs too much code to follow at once");
}

void Machine::run(llvm::ArrayRef<const Routine *> First,
                  llvm::ArrayRef<const Routine *> Second) {
  startThread(nullptr, callersContext(), [&] {
    for (llvm::ArrayRef<const Routine *> Calls : {First, Second}) {
      Thread &T = startThread(nullptr, callersContext(), [this, Calls] {
        Value Object = fresh(Value::FromCaller | Value::NonZero);
        for (const Routine *R : Calls) {
          State Before = Now;
          callAsUnseenCaller(*R, Object);
          if (Now.Dead)
            merge(Now, std::move(Before));
        }
      });
      Log.Threads[T.Id].Entry = Calls.front();
    }
    joinThread({});
  });
  schedule();
}

} // namespace cudatidy::analysis
