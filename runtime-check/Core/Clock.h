//===- Clock.h - Vector clocks ----------------------------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_CLOCK_H
#define CUDATIDY_RUNTIME_CORE_CLOCK_H

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

namespace cudatidy::rt {

/// A point on one timeline.
struct Epoch {
  uint32_t Slot = 0;
  uint64_t Time = 0;
};

/// How far each of several timelines is known to have come.
class Clock {
public:
  bool empty() const { return Times.empty(); }

  bool covers(Epoch E) const {
    return E.Slot < Times.size() && Times[E.Slot] >= E.Time;
  }

  bool covers(const Clock &Other) const {
    for (uint32_t Slot = 0; Slot != Other.Times.size(); ++Slot)
      if (Other.Times[Slot] != 0 && !covers({Slot, Other.Times[Slot]}))
        return false;
    return true;
  }

  void advance(Epoch E) {
    if (Times.size() <= E.Slot)
      Times.resize(E.Slot + 1);
    Times[E.Slot] = E.Time;
  }

  /// Returns whether that changed anything.
  bool join(const Clock &Other) {
    if (Times.size() < Other.Times.size())
      Times.resize(Other.Times.size());
    bool Changed = false;
    for (size_t I = 0, N = Other.Times.size(); I != N; ++I) {
      Changed |= Times[I] < Other.Times[I];
      Times[I] = std::max(Times[I], Other.Times[I]);
    }
    return Changed;
  }

private:
  std::vector<uint64_t> Times;
};

/// Hands out the slots of a family of clocks, and reuses those of timelines
/// that ended long ago. Time never restarts, so a reused slot can only make old
/// work look ordered: it may hide a race, and never invents one.
class Slots {
public:
  uint32_t take() {
    if (Retired.size() <= Quarantine)
      return Count++;
    const uint32_t Slot = Retired.front();
    Retired.pop_front();
    return Slot;
  }

  void retire(uint32_t Slot) { Retired.push_back(Slot); }

private:
  static constexpr size_t Quarantine = 32;
  std::deque<uint32_t> Retired;
  uint32_t Count = 0;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_CLOCK_H
