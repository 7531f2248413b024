//===- Machine.h - Runs lowered code on what is known -----------*- C++ -*-===//
//
// The machine interprets a function and all that it calls. Where a test is not
// decided it runs both sides and merges their states, so its cost follows the
// size of the code and not the number of paths. Threads take turns. The value
// rules watch as it goes, and the other rules read the trace that it leaves.
//
// The methods are defined in the file that each group names.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_ANALYSIS_MACHINE_H
#define CUDATIDY_ANALYSIS_MACHINE_H

#include "Analysis/Fiber.h"
#include "Analysis/Object.h"
#include "Analysis/Reporter.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Allocator.h"
#include <unordered_map>

namespace cudatidy::analysis {

/// A call of a CUDA function, or a launch.
struct CudaCall {
  const api::Function *Row = nullptr;
  llvm::StringRef Name;
  llvm::ArrayRef<Value> Args;
  const facts::CallText &Text;
  const Module &From;
  const Step *At = nullptr;
  bool PerThreadStream = false;

  /// Undefined if the call has no such argument.
  Value argument(api::Role R) const;
  llvm::StringRef textOf(size_t Index) const;
  llvm::StringRef textOf(api::Role R) const;
  /// The number of bytes, or Undefined.
  Value bytes() const;
  /// Unstated if it is not known.
  api::Direction direction() const;
};

class Machine {
public:
  enum Mode : uint8_t {
    /// One function for the value rules alone. Any call may fail and any
    /// variable may have changed, so that all its code is reached.
    Values,
    /// From main, with the globals as the program starts.
    FromMain,
    /// From a function whose callers are unseen.
    FromEntry,
    /// Entry points on two threads of an unseen caller.
    Concurrently,
  };

  /// If Count is one of another run's counts(), it is taken to be 2.
  Machine(Reporter &Out, Mode How, const Value &Count = {});
  Machine(const Machine &) = delete;
  Machine &operator=(const Machine &) = delete;
  ~Machine();

  // MachineRoots.cpp
  void run(const Routine &Root);
  /// Each thread calls its functions in turn. Methods share the thread's
  /// object.
  void run(llvm::ArrayRef<const Routine *> First,
           llvm::ArrayRef<const Routine *> Second);
  const Trace &trace() const { return Log; }
  /// The unknown lengths of the loops over devices or threads.
  llvm::ArrayRef<Value> counts() const { return Counts; }

  // MachineMemory.cpp
  /// Null unless the value is a pointer.
  const Object *objectOf(const Value &Pointer) const;
  /// Null unless the call is known to name one.
  const Variable *symbolOf(const CudaCall &Call) const;
  /// The value itself, unless it is a choice.
  llvm::ArrayRef<Value> alternatives(const Value &V) const;
  const Contents &contents(ObjectId Id) const;
  const Path *path() const { return Now.On; }

  Reporter &Out;

private:
  /// All that differs between the two sides of a branch.
  struct State {
    Memory Objects;
    const Path *On = nullptr;
    const Context *Current = nullptr;
    const Held *Locks = nullptr;
    /// How many of the thread's pauses it has seen.
    uint32_t Pauses = 0;
    /// Control does not get here.
    bool Dead = false;
  };

  struct Frame {
    const Routine &Code;
    std::vector<Value> Regs;
    llvm::ArrayRef<Value> Args;
    Value Into;
    const Step *Caller = nullptr;
    /// The blocks that each open scope has deferred.
    llvm::SmallVector<llvm::SmallVector<facts::Reg, 2>, 4> Scopes;
    /// The states that wait at labels, and at the function's end.
    llvm::SmallMapVector<int64_t, State, 2> Jumps;
    Value Result;
    llvm::SmallVector<ObjectId, 16> Locals;
  };

  /// The label that a return jumps to.
  static constexpr int64_t FunctionEnd = -1;

  struct Closure {
    const Routine *Code;
    facts::Reg Body;
    std::vector<Value> Regs;
  };

  struct Team {
    unsigned Members = 1;
    Value Size;
    /// For each barrier, the last event of each thread that has reached it.
    std::vector<llvm::SmallVector<EventId, 4>> Arrivals;
  };

  struct Membership {
    Team *In = nullptr;
    unsigned Number = 0;
    Value Index = Value::integer(0);
    unsigned BarriersPassed = 0;
  };

  struct Thread {
    /// When no thread can go on, the first of these kinds is made to.
    enum Status : uint8_t { Ready, Stalled, Waiting, Joining, Finished };
    ThreadId Id = 0;
    std::unique_ptr<Fiber> Stack;
    Status Is = Ready;
    /// The machine's Progress when it paused.
    uint64_t PausedAt = 0;
    bool Forced = false;
    State Saved;
    uint32_t Pauses = 0;
    /// What other threads last wrote to each live object, by the pause in which
    /// they did.
    std::map<std::pair<uint32_t, ObjectId>, Memory::Entry> Missed;
    llvm::DenseMap<ObjectId, uint32_t> MissedIn;

    EventId Last = 0;
    /// The entry of Marks that its writes are ordered at.
    uint32_t Mark = 0;
    /// The latest event of each other thread that it has waited for.
    llvm::SmallVector<EventId, 4> Seen;
    /// The locks that its parent held when it was started.
    const Held *Gates = nullptr;
    llvm::SmallVector<ThreadId, 4> Children;
    Membership Member;
    /// The contexts that its OpenMP workers keep between regions.
    llvm::SmallVector<const Context *, 4> PoolContexts;
    unsigned Nesting = 0;
    unsigned Loops = 0;
    /// The innermost loop has chosen a device or started a thread.
    bool Spreads = false;
    bool Awaiting = false;
    bool Capturing = false;
    /// The step at which the current call without CUDA has cost too much.
    uint64_t Deadline = UINT64_MAX;
  };

  /// Copies an object that never changes to where it outlives the run's frames.
  template <class T> const T *make(const T &Item) {
    return new (Arena.Allocate<T>()) T(Item);
  }
  Value fresh(uint16_t Traits = 0) {
    return Value::unknown(hashOf(++FreshNames), Traits);
  }
  const Step *here(const Frame &F, const facts::Instr &I) {
    return make(Step{F.Code.Owner.place(I.Site), &F.Code, F.Caller});
  }

  // MachineRoots.cpp
  const Context *callersContext();
  void initialiseEarly(const Variable &V);
  void callAsUnseenCaller(const Routine &R, const Value &Object);

  // MachineControl.cpp
  Value runBlock(Frame &F, facts::Reg Block);
  Value execute(Frame &F, facts::Reg Index);
  Value runIf(Frame &F, facts::Reg Index, const Value &Condition);
  Value runScope(Frame &F, facts::Reg Body);
  void runTry(Frame &F, facts::Reg Index);
  /// For code that is entered from a place that is not followed.
  void forgetNumbers(const Frame &F);
  void leaveScopes(Frame &F, size_t Count);
  /// Ends the current path, which goes on at the label.
  void jump(Frame &F, int64_t Label, const Value &Result = {});
  void arrive(Frame &F, int64_t Label);
  /// Runs both on copies of the state, and merges what they leave.
  Value fork(const Value &Condition, llvm::function_ref<Value()> Then,
             llvm::function_ref<Value()> Else);
  /// The value, or a new unknown one if it is undefined.
  Value defined(const Value &V) {
    return V.Is == Value::Undefined ? fresh() : V;
  }
  bool isExhausted() const;

  // MachineLoops.cpp
  class LoopRunner;
  void runLoop(Frame &F, facts::Reg Index);

  // MachineMerge.cpp
  /// Merges Other into Into, and likewise the values that the two give.
  Value merge(State &Into, State Other, const Value &Mine = {},
              const Value &Theirs = {});
  Value join(const Value &A, const Value &B, uint64_t Cause);
  const Context *joinContexts(const State &A, const State &B, uint64_t Cause);
  const Held *joinLocks(const Held *A, const Held *B);
  /// Forgets what the thread has changed in older objects since Before.
  void widen(State Before, ObjectId FirstNew);
  bool hasChangedSince(State Before, ObjectId FirstNew);
  /// Adds what other threads wrote while the state was set aside.
  void catchUp(State &S);

  // MachineMemory.cpp
  Value create(Object New);
  /// The machine's own object for a key, which starts as zeroes.
  Value namedObject(uint64_t Key);
  Value global(const Variable &V, const Routine &User, Place At);
  void initialise(const Variable &V, const Value &Address);
  Value string(llvm::StringRef Text, Place At);
  /// Gives an unknown pointer an object to point to.
  Value asPointer(const Value &V);
  Value offset(const Value &Base, const Value &Bytes, int64_t MemberSize);
  Contents &writable(ObjectId Id);
  Value load(const Value &Address, int64_t Size, bool Atomic = false);
  void store(const Value &Address, int64_t Size, const Value &V);
  void fill(const Value &Address, const Value &Bytes, const Value &Filler);
  void copy(const Value &To, const Value &From, const Value &Bytes);
  Value accessMemory(Frame &F, const facts::Instr &I,
                     llvm::ArrayRef<Value> Operands);
  uint64_t fingerprint(const Value &Address, const Value &Bytes);
  /// Forgets what is behind a pointer, and behind those that it holds.
  void clobber(const Value &Pointer, uint64_t Cause, unsigned Depth = 2);
  void clobberGlobals(const Routine *WrittenBy);

  // MachineCalls.cpp
  struct CallSite {
    llvm::SmallVector<Value, 6> Args;
    Value Into;
    const Step *At = nullptr;
    const Module &From;
    uint32_t Text = 0;
    bool Virtual = false;
  };
  Value call(const Value &Callee, CallSite Site);
  /// Whether the value rules need more of a call than what it quickly computes.
  bool mattersToValues(const Routine &R, const CallSite &Site) const;
  /// The steps that a call may take, or nothing if it is followed to its end.
  std::optional<uint64_t> allowance(const Routine &R,
                                    const CallSite &Site) const;
  Value callRoutine(const Routine &R, CallSite &Site);
  Value dispatch(const Routine &Method, CallSite Site);
  Value enter(const Routine &R, facts::Reg Body, std::vector<Value> Regs,
              const CallSite &Site);
  Value callUnseen(const Routine *R, const CallSite &Site);
  void assumeEffects(uint16_t Effects, const Step *At,
                     const Routine *Skipped = nullptr);

  // MachineThreads.cpp
  Thread &startThread(const Step *At, const Context *Under,
                      std::function<void()> Body);
  void schedule();
  Thread *nextToRun();
  void pause(Thread::Status Why, bool Progressed = true);
  void yield();
  /// Whether other threads made it true. If not, all that they did comes first.
  bool waitUntil(llvm::function_ref<bool()> Holds,
                 Thread::Status Why = Thread::Waiting);
  /// Waits for something that cannot be followed: for as long as any other
  /// thread can go on, and for all that they do.
  void stall();
  Value callClosure(const Value &Callee, const Step *At, const Module &From);
  Value spawn(const Value &Body, bool Pooled, const Step *At,
              const Module &From);
  void joinThread(const Value &Handle);
  void runTeam(const Value &Body, const Value &Size, bool OpenMP,
               const Step *At, const Module &From);
  void barrier();

  // MachineSync.cpp
  EventId record(Event E);
  /// Orders the current thread after these events.
  void follow(llvm::ArrayRef<EventId> Earlier);
  void followAll();
  void published(const Value &Address);
  /// Gives whether another thread wrote there.
  bool observed(const Value &Address, bool Atomic);
  void lock(const Value &Mutex, bool Shared, const Step *At);
  void unlock(const Value &Mutex, const Step *At);
  void await(Frame &F, facts::Reg Condition);
  void runOnce(Frame &F, const Value &Flag, facts::Reg Body);
  Value synchronise(Frame &F, facts::Reg Index, llvm::ArrayRef<Value> Operands);

  // MachineCuda.cpp
  Value callCuda(const CudaCall &Call);
  Stream streamOf(const CudaCall &Call, const Value &Handle);
  EventId enqueue(const CudaCall &Call, Event::Kind Kind);
  void touch(const Value &Pointer, Access A);
  /// Holds what was last uploaded to the current instance of a pointer symbol.
  ObjectId pointerIn(const Variable &Symbol);
  void transfer(const CudaCall &Call);
  void allocate(const CudaCall &Call);
  void release(const CudaCall &Call);
  void callLibrary(const CudaCall &Call);
  void output(const CudaCall &Call, const Value &V, int64_t Size);

  // MachineLaunch.cpp
  struct KernelArgument {
    Value Address;
    int64_t Size;
  };
  void launch(const CudaCall &Call, const Value &Kernel, const Value &Handle,
              llvm::ArrayRef<KernelArgument> Args);
  void launchWithArray(const CudaCall &Call);

  // MachineContexts.cpp
  void manageContext(const CudaCall &Call);
  bool isAmongFirstTwo(const Value &Device);
  const Context *onDevice(const Value &Device, const Step *At);
  const Context *contextOf(const Value &Handle, const Step *At);
  Value handleOf(const Context &C);
  const Context *lostContext(uint64_t Cause);
  void bindContext();

  const Program &P;
  const Mode How;
  const Value Count;
  llvm::SmallVector<Value, 2> Counts;
  /// The first devices that were chosen from an array.
  llvm::SmallVector<Value, 2> FirstListed;
  llvm::BumpPtrAllocator Arena;
  Trace Log;
  State Now;

  /// Pointers to them are held while other threads make more.
  std::deque<Object> Objects{1};
  std::deque<Closure> Closures;
  std::deque<llvm::SmallVector<Value, 4>> Choices;
  std::vector<std::pair<const Module *, uint32_t>> Classes;
  llvm::DenseMap<std::pair<const Variable *, ThreadId>, ObjectId> Globals;
  /// The changeable globals whose contents are known.
  llvm::SmallSetVector<ObjectId, 16> KnownGlobals;
  bool GlobalsAreUnknown = false;
  /// A global's initialiser is running late, apart from any thread.
  bool Initialising = false;
  llvm::DenseMap<llvm::StringRef, ObjectId> Strings;
  /// Objects that a hash names: assumed ones, once-flags and contexts.
  std::unordered_map<uint64_t, ObjectId> Named;
  /// Where each small unknown number was first read, if from an array.
  std::unordered_map<uint64_t, Element> Elements;
  llvm::SmallVector<Value> AtExit;
  uint64_t FreshNames = 0;
  llvm::DenseMap<ObjectId, int> PrimaryReferences;
  bool UsedRuntimeApi = false;

  std::deque<Thread> Threads;
  std::deque<Team> Teams;
  Thread *Self = nullptr;
  uint64_t Progress = 0;
  /// The run is too long, or its first thread has ended and the rest wait in
  /// vain.
  bool Abandoning = false;
  std::vector<EventId> Marks{0};
  /// The unlock that ended each critical section.
  llvm::DenseMap<EventId, EventId> Releases;
  /// The threads that wrote each address, each with its mark.
  llvm::DenseMap<std::pair<ObjectId, int64_t>,
                 llvm::SmallVector<std::pair<ThreadId, uint32_t>, 1>>
      Writers;

  uint64_t Steps = 0;
  uint64_t MaxSteps;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_MACHINE_H
