//===- Fiber.h - A call that can pause --------------------------*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_FIBER_H
#define CUDATIDY_ANALYSIS_FIBER_H

#include "llvm/Support/Memory.h"
#include <functional>
#include <ucontext.h>

namespace cudatidy::analysis {

/// Runs a function on a stack of its own, so that a simulated thread can wait
/// in the middle of the interpreter's recursion.
class Fiber {
public:
  explicit Fiber(std::function<void()> Body);
  Fiber(const Fiber &) = delete;
  Fiber &operator=(const Fiber &) = delete;

  /// Runs the body until it pauses or ends.
  void resume();
  /// Called from the body; returns at the next resume().
  void pause();

private:
  static void enter();

  std::function<void()> Body;
  llvm::sys::OwningMemoryBlock Stack;
  ucontext_t Inside{};
  ucontext_t Outside{};
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_ANALYSIS_FIBER_H
