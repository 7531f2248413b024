//===- Fiber.cpp - A call that can pause ----------------------------------===//

#include "Analysis/Fiber.h"
#include "llvm/Support/ErrorHandling.h"

namespace cudatidy::analysis {
namespace {

/// Only the pages that are touched take memory.
constexpr size_t StackSize = size_t(8) << 20;

/// makecontext cannot pass a pointer.
thread_local Fiber *Resuming = nullptr;

} // namespace

Fiber::Fiber(std::function<void()> Body) : Body(std::move(Body)) {
  using llvm::sys::Memory;
  std::error_code Error;
  Stack = llvm::sys::OwningMemoryBlock(Memory::allocateMappedMemory(
      StackSize, nullptr, Memory::MF_READ | Memory::MF_WRITE, Error));
  if (Error || getcontext(&Inside) != 0)
    llvm::report_bad_alloc_error(
        "no memory for the stack of an analysed thread");
  Inside.uc_stack.ss_sp = Stack.base();
  Inside.uc_stack.ss_size = StackSize;
  Inside.uc_link = &Outside;
  makecontext(&Inside, enter, 0);
}

void Fiber::enter() { Resuming->Body(); }

void Fiber::resume() {
  Resuming = this;
  swapcontext(&Outside, &Inside);
}

void Fiber::pause() { swapcontext(&Inside, &Outside); }

} // namespace cudatidy::analysis
