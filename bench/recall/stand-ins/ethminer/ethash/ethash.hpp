// Stands in for the hash library that the build fetches.
#pragma once
#pragma GCC system_header
#include <cstddef>
#include <cstdint>
union ethash_hash512 { uint8_t bytes[64]; };
namespace ethash {
union hash256 { uint8_t bytes[32]; };
struct result { hash256 final_hash, mix_hash; };
struct epoch_context {
  int epoch_number, light_cache_num_items, full_dataset_num_items;
  const ethash_hash512 *light_cache;
};
hash256 hash256_from_bytes(const uint8_t *);
const epoch_context &get_global_epoch_context(int);
result hash(const epoch_context &, const hash256 &, uint64_t);
size_t get_light_cache_size(int);
uint64_t get_full_dataset_size(int);
int find_epoch_number(const hash256 &);
}
