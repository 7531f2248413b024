//===- Checker.h - Events in, faults out ------------------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_CHECKER_H
#define CUDATIDY_RUNTIME_CORE_CHECKER_H

#include "Core/Backlog.h"
#include "Core/Concurrency.h"
#include "Core/Handles.h"
#include "Core/HostBuffers.h"

namespace cudatidy::rt {

/// Applies the rules to the events of one process. It is thread-safe, provided
/// that the events of each Thread come one at a time.
class Checker {
public:
  void setPolicy(Policy P);

  /// Returns the faults that the event reveals and that are no repeats.
  std::vector<Fault> handle(Thread &T, const Event &E);

  /// Counts the operations so far.
  uint64_t now() const { return Now.load(std::memory_order_relaxed); }

  /// Grows by one with each event on the device, and at all with each of the
  /// thread's own on the host.
  uint64_t progress(const Thread &T) const {
    return Changes.load(std::memory_order_relaxed) + T.HostEvents + T.HoldCount;
  }

  /// Lets the faults so far be found again.
  void allowRepeats();

  /// Whether some launch waits for a Measure event.
  bool awaitsMeasurement() const {
    return Awaits.load(std::memory_order_relaxed);
  }
  /// The launch whose Measure event should come now. See Backlog::due().
  std::optional<Backlog::Due> due(bool Force);
  /// Whether any recent work had no order with the work issued just before it.
  bool isConcurrent() const { return Overlaps.isRecent(now()); }
  /// The new notes on what could not be checked.
  std::vector<std::string> takeNotes();
  bool hasNotes() const { return Unchecked.hasNotes(); }
  /// The device that owns the live allocation at an address.
  std::optional<uint32_t> deviceOf(uint64_t Address);
  /// Unknown if no live allocation is there. Managed memory counts as Pinned.
  /// This allocates nothing, so a signal handler may call it.
  api::Residence residenceOf(uint64_t Address);
  bool isPageLocked(uint64_t Address);
  /// Whether a ChangeHostMemory event for this address would be a fault.
  bool isUploading(uint64_t Source);
  /// Whether any handle has outlived its context, and whether this one has.
  bool hasDeadHandles() const {
    return HasDeadHandles.load(std::memory_order_relaxed);
  }
  bool isDead(HandleKind Kind, uint64_t Handle);

private:
  /// The caller holds Guard.
  void countChange() { Changes.store(Changes + 1, std::memory_order_relaxed); }
  bool handleOnHost(Thread &T, const Event &E);
  void handleOnDevice(Thread &T, const Event &E);
  void handleResource(Thread &T, const Event &E);
  std::shared_ptr<Operation> begin(Thread &T, const Event &E, const Context &C);
  void enqueue(Thread &T, Operation &Op, Queue Q);
  void createHandle(Thread &T, const Event &E, HandleKind Kind, uint64_t Value);
  void reachEvent(const Event &E);
  void allocate(Thread &T, const Event &E);
  void declareSymbol(const Event &E);
  void destroyContext(Thread &T, const Event &E);
  void free(Thread &T, const Event &E);
  void work(Thread &T, const Event &E);
  void stage(Thread &T, const Event &E, Queue Q);
  void checkStandIns(const Operation &Op, Region &R, const Touch &Use);
  void submit(const Issued &Work, const std::shared_ptr<Context> &Where,
              std::span<const Touch> Touches, uint64_t Ticket);

  HostOrder Host;
  std::atomic<uint64_t> Now = 0;
  std::atomic<uint64_t> Changes = 0;
  alignas(64) std::atomic<bool> Awaits = false;
  std::atomic<bool> HasDeadHandles = false;

  /// Guards the rest.
  alignas(64) SpinLock Guard;
  Policy Rules;
  DeviceOrder Device;
  Memory Regions;
  Handles Owners;
  Uploads Sources;
  GraphBuffers Captured;
  Slots ThreadSlots;
  Faults Found;
  Gaps Unchecked;
  Concurrency Overlaps;
  AccessRules Accesses{Rules, Regions, Found, Unchecked};
  Backlog Waiting;
  /// The thread of the last operation.
  uint32_t LastThread = 0;
  /// The touches of the work in hand that may have to wait.
  std::vector<Touch> Later;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_CHECKER_H
