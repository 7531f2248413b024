//===- Ring.cpp - Reads what patched kernels recorded ---------------------===//

#include "Measure/Ring.h"
#include "Core/History.h"
#include <bit>

namespace cudatidy::rt {

void Ring::drain() {
  for (;; ++Next) {
    const log::Record &Slot = Records[Next % log::RingSize];
    const uint32_t Stamp = __atomic_load_n(&Slot.Stamp, __ATOMIC_ACQUIRE);
    const uint32_t Lap = Stamp & 0xFF;
    const uint32_t Ahead =
        (Lap + log::Laps - 1 - Next / log::RingSize % log::Laps) % log::Laps;
    if (Lap == 0 || Ahead > log::Laps / 2)
      return;
    const log::Record Copy = Slot;
    std::atomic_thread_fence(std::memory_order_acquire);
    const bool Intact = __atomic_load_n(&Slot.Stamp, __ATOMIC_RELAXED) == Stamp;
    Overran |= Ahead != 0 || !Intact;
    // A record of a later lap is read when that lap's turn comes.
    if (const auto Launch = Launches.find(Stamp >> 8);
        Ahead == 0 && Intact && Launch != Launches.end())
      Launch->second.push_back(Copy);
  }
}

/// Sorts ranges, and joins those that overlap or meet.
static void normalise(Ranges &All) {
  if (!std::ranges::is_sorted(All))
    std::ranges::sort(All);
  size_t Kept = 0;
  for (const auto &[Begin, End] : All) {
    if (Kept != 0 && Begin <= All[Kept - 1].second)
      All[Kept - 1].second = std::max(All[Kept - 1].second, End);
    else
      All[Kept++] = {Begin, End};
  }
  All.resize(Kept);
}

static Ranges intersect(const Ranges &A, const Ranges &B) {
  Ranges Common;
  for (auto X = A.begin(), Y = B.begin(); X != A.end() && Y != B.end();) {
    const uint64_t Begin = std::max(X->first, Y->first);
    const uint64_t End = std::min(X->second, Y->second);
    if (Begin < End)
      Common.emplace_back(Begin, End);
    ++(X->second < Y->second ? X : Y);
  }
  return Common;
}

static Ranges subtract(const Ranges &A, const Ranges &B) {
  Ranges Gaps{{0, UINT64_MAX}};
  for (const auto &[Begin, End] : B) {
    Gaps.back().second = Begin;
    Gaps.emplace_back(End, UINT64_MAX);
  }
  return intersect(A, Gaps);
}

static void addElements(const log::Record &R, Ranges &To) {
  const unsigned Shift = R.Key >> 2 & 7;
  for (uint64_t Rest = R.Elements; Rest != 0;) {
    const uint64_t First = std::countr_zero(Rest);
    const uint64_t End = First + std::countr_one(Rest >> First);
    if (!To.empty() && To.back().second == (R.Key >> 8) + (First << Shift))
      To.back().second += (End - First) << Shift;
    else
      To.emplace_back((R.Key >> 8) + (First << Shift),
                      (R.Key >> 8) + (End << Shift));
    Rest = Rest >> End << End;
  }
}

Measurement Ring::take(uint32_t Ticket) {
  auto Launch = Launches.extract(Ticket);
  if (!Launch)
    return {};
  std::array<Ranges, 4> ByDirection;
  size_t Loads = 0;
  // A strided access leaves gaps that other records of the same elements fill.
  std::vector<log::Record> &All = Launch.mapped();
  std::ranges::sort(All, {}, &log::Record::Key);
  for (auto It = All.begin(); It != All.end();) {
    log::Record Joined = *It;
    for (; It != All.end() && It->Key == Joined.Key; ++It) {
      Joined.Elements |= It->Elements;
      Loads += (It->Key & log::Atomic) == log::Load ? 1 : 0;
    }
    addElements(Joined, ByDirection[Joined.Key & log::Atomic]);
  }
  for (Ranges &One : ByDirection)
    normalise(One);

  Measurement Result{.Records = Launch.mapped().size()};
  Result.Truncated = std::max(Loads, Result.Records - Loads) >= log::Quota;
  const auto Add = [&](const Ranges &Bytes, Mode How) {
    for (const auto &[Begin, End] : Bytes)
      Result.Touches.push_back({.Address = Begin,
                                .Size = End - Begin,
                                .How = How,
                                .From = Basis::Measured});
  };
  // A plain load next to an atomic operation is part of a compare-and-swap
  // loop.
  const Ranges Read =
      subtract(ByDirection[log::Load], ByDirection[log::Atomic]);
  const Ranges &Written = ByDirection[log::Store];
  Add(subtract(Read, Written), Mode::Read);
  Add(subtract(Written, Read), Mode::Write);
  Add(intersect(Read, Written), Mode::Update);
  Add(ByDirection[log::Atomic], Mode::Atomic);
  return Result;
}

} // namespace cudatidy::rt
