//===- TensorMap.cpp - The memory that a tensor map describes -------------===//

#include "Binary/TensorMap.h"
#include "Binary/Elf.h"
#include <algorithm>
#include <array>

namespace cudatidy::rt {

constexpr size_t MaxRank = 5;
constexpr size_t MaxRows = 32;

namespace {

struct Layout {
  uint64_t Address;
  /// The rank less one in bits 4 to 6, the element type in bits 7 to 10, and
  /// the interleaving in bits 11 and 12.
  uint32_t Format;
  /// Of all dimensions but the first, in units of 16 bytes.
  std::array<uint32_t, MaxRank - 1> Strides;
  /// Four more bits of each stride.
  uint32_t HighStrides;
  std::array<uint32_t, MaxRank> LastIndices;
};

struct Dimension {
  uint64_t Stride = 0;
  uint64_t Count = 0;

  auto operator<=>(const Dimension &) const = default;
};

} // namespace

void describeTensor(std::string_view Bytes, Mode How, std::vector<Touch> &Out) {
  constexpr uint64_t ElementSizes[] = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2};
  const auto Map = readAt<Layout>(Bytes, 0);
  const size_t Rank = (Map.Format >> 4 & 7) + 1;
  const size_t Type = Map.Format >> 7 & 15;
  if (Map.Address == 0 || Rank > MaxRank || Type >= std::size(ElementSizes) ||
      (Map.Format >> 11 & 3) != 0)
    return;

  std::vector<Dimension> Outer;
  for (size_t I = 1; I != Rank; ++I) {
    const uint64_t High = Map.HighStrides >> 4 * (I - 1) & 15;
    Outer.push_back({(High << 32 | Map.Strides[I - 1]) * 16,
                     uint64_t{Map.LastIndices[I]} + 1});
  }
  std::ranges::sort(Outer);
  uint64_t RowBytes = (uint64_t{Map.LastIndices[0]} + 1) * ElementSizes[Type];
  std::vector<uint64_t> Rows{Map.Address};
  for (const auto &[Stride, Count] : Outer) {
    // Rows with no gap between them are one longer row.
    if (Rows.size() == 1 && Stride <= RowBytes) {
      RowBytes += Stride * (Count - 1);
      continue;
    }
    const size_t Inner = Rows.size();
    for (size_t I = Inner; I < std::min<uint64_t>(Inner * Count, MaxRows); ++I)
      Rows.push_back(Rows[I - Inner] + Stride);
  }
  for (const uint64_t Row : Rows)
    Out.push_back({.Address = Row,
                   .Size = RowBytes,
                   .How = How,
                   .From = Basis::Inferred});
}

} // namespace cudatidy::rt
