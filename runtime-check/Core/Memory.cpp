//===- Memory.cpp - Allocations and symbol instances, by address ----------===//

#include "Core/Memory.h"

namespace cudatidy::rt {

constexpr size_t MaxGraves = 8192;

Region *Memory::find(uint64_t Address) {
  auto It = Regions.upper_bound(Address);
  if (It == Regions.begin() || (--It)->second.End <= Address)
    return nullptr;
  return &It->second;
}

Region *Memory::find(uint64_t Address, uint64_t Time) {
  if (Region *R = find(Address); R && R->wasThere(Time))
    return R;
  for (Region &R : Replaced)
    if (R.Begin <= Address && Address < R.End && R.wasThere(Time) &&
        Time <= R.ReplacedAt)
      return &R;
  return nullptr;
}

void Memory::add(Region R, uint64_t Now) {
  if (R.End <= R.Begin)
    return;
  const Region *First = find(R.Begin);
  for (auto It = Regions.lower_bound(First ? First->Begin : R.Begin);
       It != Regions.end() && It->first < R.End; It = Regions.erase(It))
    Replaced.emplace_back(std::move(It->second)).ReplacedAt = Now;
  const uint64_t Begin = R.Begin;
  Regions.emplace(Begin, std::move(R));
}

void Memory::forgetBefore(uint64_t Time) {
  while (!Replaced.empty() && Replaced.front().ReplacedAt < Time)
    Replaced.pop_front();
}

void Memory::free(Region &R, OperationRef Op) {
  R.Freed = std::move(Op);
  bury(R.Begin);
}

void Memory::endContext(const Context &C) {
  std::vector<uint64_t> Lost;
  for (auto &[Begin, R] : Regions)
    if (R.Owner.get() == &C && !R.Freed && R.outlivedContext()) {
      R.Uses = History(/*IsSymbol=*/false);
      Lost.push_back(Begin);
    }
  for (const uint64_t Begin : Lost)
    bury(Begin);
}

void Memory::bury(uint64_t Begin) {
  Graves.push_back(Begin);
  if (Graves.size() <= MaxGraves)
    return;
  const auto Oldest = Regions.find(Graves.front());
  Graves.pop_front();
  if (Oldest != Regions.end() && Oldest->second.isDead())
    Regions.erase(Oldest);
}

} // namespace cudatidy::rt
