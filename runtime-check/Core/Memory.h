//===- Memory.h - Allocations and symbol instances, by address --*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_MEMORY_H
#define CUDATIDY_RUNTIME_CORE_MEMORY_H

#include "Core/History.h"

namespace cudatidy::rt {

/// One copy of a symbol: that of one translation unit in one context.
struct Instance {
  std::string Name;
  uint64_t Size = 0;
  bool ZeroFilled = false;
  std::shared_ptr<Context> Owner;
  /// The last work that may have written it, and whether that left only zeros.
  OperationRef Write;
  bool WroteZeros = false;
  bool WasRead = false;
  /// The threads that wrote it, which matters in the per-thread model.
  std::set<uint32_t> Writers;
  /// As in Event.
  uint64_t Initial = 0;

  /// Where on the host its last upload came from, and a hash of what that was.
  struct Upload {
    uint64_t Origin = 0;
    uint64_t Value = 0;

    bool operator==(const Upload &) const = default;
  };
  Upload Current;
  /// The last different one before it.
  Upload Previous;
};

/// The host address of a symbol that was copied to the device.
struct EmbeddedStandIn {
  uint64_t Address = 0;
  std::string Name;
  SiteId Site = UnknownSite;
};

/// Bytes that are there only once some work has run, although its call has
/// returned: a stream-ordered allocation, or the end of a staged copy.
struct Arrival {
  OperationRef Op;
  uint64_t Begin = 0;
  uint64_t End = 0;
};

struct Region {
  uint64_t Begin = 0;
  uint64_t End = 0;
  /// Those of the event that made it.
  uint32_t Flags = 0;
  std::shared_ptr<Context> Owner;
  /// Exactly one of these two is set.
  OperationRef Allocation;
  std::shared_ptr<Instance> Symbol;
  OperationRef Freed;
  History Uses{Symbol != nullptr};
  std::vector<EmbeddedStandIn> StandIns;
  /// Checker::now() when another region took its place.
  uint64_t ReplacedAt = 0;
  /// The latest one, if its Op is set.
  Arrival Awaited;
  /// For page-locked memory: the copies and memsets that have written it, and
  /// whether the device may also write it at other times.
  Clock DeviceWrites;
  bool ChangesUnseen = false;

  bool has(uint32_t F) const { return (Flags & F) != 0; }
  /// Whether the host cannot touch it.
  bool isOnDevice() const { return !has(Flag::Managed | Flag::Pinned); }
  /// Pools belong to the device, and outlive its contexts.
  bool outlivedContext() const { return Owner->EndedAt && !has(Flag::Pooled); }
  bool isDead() const { return Freed || outlivedContext(); }
  // The same questions, for an operation at a time in the past.
  bool wasThere(uint64_t Time) const {
    return !Allocation || Allocation->time() < Time;
  }
  bool wasFreed(uint64_t Time) const { return Freed && Freed->time() < Time; }
  bool wasDead(uint64_t Time) const {
    return wasFreed(Time) || (outlivedContext() && Owner->EndTime < Time);
  }
};

/// Dead regions stay until their addresses are reused, or until too many have
/// died after them.
class Memory {
public:
  Region *find(uint64_t Address);
  /// The region that was at an address when an operation was issued.
  Region *find(uint64_t Address, uint64_t Time);
  /// Replaces the regions that it overlaps.
  void add(Region R, uint64_t Now);
  /// Drops the replaced regions that no operation from Time on can have used.
  void forgetBefore(uint64_t Time);
  void free(Region &R, OperationRef Op);
  void endContext(const Context &C);

private:
  void bury(uint64_t Begin);

  std::map<uint64_t, Region> Regions;
  std::deque<Region> Replaced;
  std::deque<uint64_t> Graves;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_MEMORY_H
