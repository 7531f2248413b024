// Stands in for a header that needs generated code and the vnx submodule.
#pragma once
#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <unordered_set>
namespace mmx {
template <size_t N> using bytes_t = std::array<uint8_t, N>;
using hash_t = bytes_t<32>;
} // namespace mmx
