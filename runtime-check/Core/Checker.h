//===- Checker.h - Events in, faults out ------------------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_CHECKER_H
#define CUDATIDY_RUNTIME_CORE_CHECKER_H

#include "Core/Fault.h"
#include "Core/Memory.h"
#include <unordered_set>

namespace cudatidy::rt {

struct Policy {
  ContextModel Model = ContextModel::PerDevice;
  /// The program has no synchronisation but what the checker sees, so the lack
  /// of a visible order is evidence enough for a race.
  bool AllVisible = false;
};

/// Applies the rules to the events of one process. It is thread-safe, provided
/// that the events of each Thread come one at a time.
class Checker {
public:
  void setPolicy(Policy P);

  /// Returns the faults that the event reveals and that are no repeats.
  std::vector<Fault> handle(Thread &T, const Event &E);

  /// Counts the operations so far.
  uint64_t now() const { return Now.load(std::memory_order_relaxed); }

  /// Lets the faults so far be found again.
  void allowRepeats();

private:
  bool handleOnHost(Thread &T, const Event &E);
  void handleOnDevice(Thread &T, const Event &E);
  std::shared_ptr<Operation> begin(Thread &T, const Event &E, const Context &C);
  void allocate(Thread &T, const Event &E);
  void declareSymbol(const Event &E);
  void free(Thread &T, const Event &E);
  void work(Thread &T, const Event &E);
  bool checkPointer(const Thread &T, const Event &E, const Operation &Op,
                    const Context &C, const Region &R, Mode How);
  bool mayTouch(const Context &C, const Region &R) const;
  void checkInstance(const OperationRef &Op, const Region &R, const Touch &Use);
  void checkStandIns(const Operation &Op, Region &R, const Touch &Use);
  void checkRaces(const Thread &T, const OperationRef &Op, const Clock &After,
                  Region &R, const Touch &Use);

  HostOrder Host;
  std::atomic<uint64_t> Now = 0;

  /// Guards the rest.
  SpinLock Guard;
  Policy Rules;
  DeviceOrder Device;
  Memory Regions;
  Slots ThreadSlots;
  std::set<uint32_t> DevicesWithPoolAccess;
  /// The instances of each name that were written most recently.
  std::unordered_map<std::string, std::deque<std::shared_ptr<Instance>>>
      Written;
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_set<std::string, NameHash, std::equal_to<>> KernelNames;
  Faults Found;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_CHECKER_H
