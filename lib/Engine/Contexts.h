//===- Contexts.h - The current device and context --------------*- C++ -*-===//

#ifndef CUDATIDY_ENGINE_CONTEXTS_H
#define CUDATIDY_ENGINE_CONTEXTS_H

#include "Engine/CudaCall.h"
#include "Engine/SyncModel.h"
#include "llvm/ADT/SmallSet.h"

namespace cudatidy::analysis {

class Contexts {
public:
  Contexts(RunState &Run, Heap &Mem, Numbers &Ranges, Recorder &Out,
           SyncModel &Sync)
      : Run(Run), Mem(Mem), Ranges(Ranges), Out(Out), Sync(Sync) {}

  /// A new thread's device 0.
  const Context *initial() { return Run.make(OfNewThread); }
  /// Whatever the unseen caller of the run's root has current.
  const Context *callers();
  /// Device 1, which that caller has selected between two calls.
  const Context *callersSecond() {
    return Run.make(Context{
        .From = Context::Chosen, .Device = Value::integer(1), .Bound = true});
  }
  /// An unknown context. Two are the same if their names are, and 0 makes one
  /// that equals no other.
  const Context *lost(const Doubt &Why, uint64_t Name = 0);
  /// The context after a branch.
  const Context *join(const State &A, const State &B, uint64_t Cause,
                      DoubtKind Loss);
  /// What cudaGetDeviceCount gives.
  Value count(const Step *At);
  /// How often a known device has been selected.
  size_t selections() const { return Selected.size(); }
  /// Tells that a loop over devices has been ended by a guess, and that these
  /// selections were its own.
  void guessCountFrom(size_t FirstSelection);
  /// Whether this is the number of a device that the run has named.
  bool isInUse(const Value &Number) const {
    return Number.Is == Value::Integer && Named.contains(Number.hash());
  }

  /// The one that a call names, as the newer versions of some functions may, or
  /// else the current one.
  const Context *of(const CudaCall &Call);
  /// Makes the runtime's context current, as its every call does.
  void bind();
  /// Runs a call that selects, makes, ends or asks for a device or context.
  /// Gives whether it has selected one.
  bool manage(const CudaCall &Call);
  const Context *onDevice(const Value &Device, const Step *At);

  /// If set, this is each device number that is chosen from now on, but for the
  /// further entries of a list.
  std::optional<int64_t> CallersNumber;

private:
  /// An input that has been taken for a device.
  struct Choice {
    Value Number;
    const Step *At;
    int64_t Ordinal;
    ThreadId Thread;
  };

  const Context *behind(const Value &Handle, const Step *At);
  Value handleOf(const Context &C);
  /// In a run for one configuration, settles a number that the user chooses.
  Value choose(const Value &Device, const Step *At);
  /// Whether the list has already given as many other devices as there are.
  bool isBeyondList(const Element &Listed);
  void select(const Context *New, const Context *Below);
  void pop();
  void reset(const CudaCall &Call, const Context *Victim);
  void create(const CudaCall &Call);
  void destroy(const CudaCall &Call, const Context *Victim);
  void countPrimary(const CudaCall &Call, int Change);

  RunState &Run;
  Heap &Mem;
  Numbers &Ranges;
  Recorder &Out;
  SyncModel &Sync;
  llvm::DenseMap<ObjectId, const Context *> ByHandle;
  /// The handle of each device's primary context, by the device's hash.
  std::unordered_map<uint64_t, ObjectId> Primaries;
  llvm::DenseMap<ObjectId, int> PrimaryReferences;
  /// The references from cuCtxAttach to each created context.
  llvm::DenseMap<ObjectId, int> Attachments;
  llvm::SmallVector<Choice, 2> Chosen;
  llvm::DenseMap<ObjectId, llvm::SmallVector<int64_t, 2>> ListedDevices;
  /// The hashes of the device numbers that the run has named.
  llvm::SmallSet<uint64_t, 4> Named;
  Context OfNewThread;
  /// Those of a library's callers. The latest is like the one before, or
  /// device 0, until the call selects its object's device. It has then been
  /// that one all along.
  std::deque<Context> OfCallers;
  Context *OpenCallers = nullptr;
  bool UsedRuntimeApi = false;
  llvm::SmallVector<int64_t> Selected;
  /// How many devices the program is taken to have set up. It would not go on
  /// to use another, however many the machine has.
  std::optional<int64_t> GuessedCount;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ENGINE_CONTEXTS_H
