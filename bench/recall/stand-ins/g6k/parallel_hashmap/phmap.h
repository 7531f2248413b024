// Stands in for the parallel-hashmap library.
#pragma once
#include <unordered_set>
namespace phmap {
template <class T> using flat_hash_set = std::unordered_set<T>;
}
