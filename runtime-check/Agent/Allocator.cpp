//===- Allocator.cpp - The checker's own heap -----------------------------===//
//
// Allocators such as jemalloc take pthread locks, so an interposer may run
// inside the program's malloc and must not call it. These operators, which the
// library does not export, go straight to the C library's.
//
//===----------------------------------------------------------------------===//

#include <new>

extern "C" {
void *__libc_malloc(std::size_t Size);
void *__libc_memalign(std::size_t Alignment, std::size_t Size);
void __libc_free(void *Block);
}

static void *orThrow(void *Block) {
  if (!Block)
    throw std::bad_alloc();
  return Block;
}

void *operator new(std::size_t Size) { return orThrow(__libc_malloc(Size)); }
void *operator new(std::size_t Size, std::align_val_t Alignment) {
  return orThrow(__libc_memalign(static_cast<std::size_t>(Alignment), Size));
}
void operator delete(void *Block) noexcept { __libc_free(Block); }
void operator delete(void *Block, std::size_t) noexcept { __libc_free(Block); }
void operator delete(void *Block, std::align_val_t) noexcept {
  __libc_free(Block);
}
