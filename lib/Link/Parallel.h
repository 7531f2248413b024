//===- Parallel.h - A loop on several threads -------------------*- C++ -*-===//

#ifndef CUDATIDY_LINK_PARALLEL_H
#define CUDATIDY_LINK_PARALLEL_H

#include "llvm/Support/ThreadPool.h"
#include <atomic>

namespace cudatidy {

/// Calls Task with each number below Count. Unlike llvm::parallelFor, it takes
/// no threads from the process's pool, which a forked worker has lost.
inline void inParallel(size_t Count, unsigned Jobs,
                       llvm::function_ref<void(size_t)> Task) {
  std::atomic<size_t> Next = 0;
  auto Work = [&] {
    for (size_t Own = Next++; Own < Count; Own = Next++)
      Task(Own);
  };
  if (Jobs <= 1 || Count <= 1) {
    Work();
    return;
  }
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Jobs));
  for (size_t Left = std::min<size_t>(Jobs, Count); Left > 1; --Left)
    Pool.async(Work);
  // The allocator keeps the most that each thread has used, so none is idle.
  Work();
}

} // namespace cudatidy

#endif // CUDATIDY_LINK_PARALLEL_H
