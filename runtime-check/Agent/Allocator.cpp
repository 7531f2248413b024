//===- Allocator.cpp - The checker's own heap -----------------------------===//
//
// Allocators such as jemalloc take pthread locks, so an interposer may run
// inside the program's malloc and must not call it. These operators, which the
// library does not export, go straight to the C library's. TBB and tcmalloc
// replace even __libc_malloc, and dlsym may allocate, so the functions are
// looked up in the C library's own hash table.
//
//===----------------------------------------------------------------------===//

#include <atomic>
#include <link.h>
#include <new>
#include <string_view>

/// Searches an object's DT_GNU_HASH table. Its dynamic section is relocated.
static void *findSymbol(const link_map &Object, std::string_view Name) {
  const uint32_t *Table = nullptr;
  const Elf64_Sym *Symbols = nullptr;
  const char *Names = nullptr;
  for (const Elf64_Dyn *Entry = Object.l_ld; Entry->d_tag != DT_NULL; ++Entry) {
    if (Entry->d_tag == DT_GNU_HASH)
      Table = reinterpret_cast<const uint32_t *>(Entry->d_un.d_ptr);
    else if (Entry->d_tag == DT_SYMTAB)
      Symbols = reinterpret_cast<const Elf64_Sym *>(Entry->d_un.d_ptr);
    else if (Entry->d_tag == DT_STRTAB)
      Names = reinterpret_cast<const char *>(Entry->d_un.d_ptr);
  }
  if (!Table || !Symbols || !Names)
    return nullptr;
  uint32_t Hash = 5381;
  for (const unsigned char Letter : Name)
    Hash = Hash * 33 + Letter;
  // The header gives the buckets, the first hashed symbol and the Bloom words.
  const uint32_t *Buckets = Table + 4 + size_t{2} * Table[2];
  const uint32_t *Chains = Buckets + Table[0] - Table[1];
  for (uint32_t I = Buckets[Hash % Table[0]]; I != 0;
       I = Chains[I] % 2 == 0 ? I + 1 : 0)
    if (Name == Names + Symbols[I].st_name)
      return reinterpret_cast<void *>(Object.l_addr + Symbols[I].st_value);
  return nullptr;
}

[[gnu::cold]] static void *findInLibc(std::string_view Name) {
  for (const link_map *Object = _r_debug.r_map; Object; Object = Object->l_next)
    if (std::string_view(Object->l_name).ends_with("/libc.so.6"))
      if (void *Found = findSymbol(*Object, Name))
        return Found;
  __builtin_trap(); // The library is linked against it.
}

#define LIBC(Name, Type)                                                       \
  ([] {                                                                        \
    constinit static std::atomic<void *> Cache = nullptr;                      \
    if (!Cache.load(std::memory_order_relaxed))                                \
      Cache = findInLibc(#Name);                                               \
    return reinterpret_cast<std::add_pointer_t<Type>>(                         \
        Cache.load(std::memory_order_relaxed));                                \
  }())

static void release(void *Block) { LIBC(free, void(void *))(Block); }

static void *orThrow(void *Block) {
  if (!Block)
    throw std::bad_alloc();
  return Block;
}

void *operator new(std::size_t Size) {
  return orThrow(LIBC(malloc, void *(size_t))(Size));
}
void *operator new(std::size_t Size, std::align_val_t Alignment) {
  return orThrow(LIBC(memalign, void *(size_t, size_t))(
      static_cast<std::size_t>(Alignment), Size));
}
void operator delete(void *Block) noexcept { release(Block); }
void operator delete(void *Block, std::size_t) noexcept { release(Block); }
void operator delete(void *Block, std::align_val_t) noexcept { release(Block); }
