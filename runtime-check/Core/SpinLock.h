//===- SpinLock.h - A lock for short critical sections ----------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_SPINLOCK_H
#define CUDATIDY_RUNTIME_CORE_SPINLOCK_H

#include <atomic>
#include <thread>

namespace cudatidy::rt {

/// The checker holds its locks for less time than it takes to put a thread to
/// sleep and wake it, and a std::mutex would pass through its own interposers.
class SpinLock {
public:
  void lock() {
    constexpr unsigned SpinsBeforeYield = 256;
    for (unsigned Spins = 0; Held.exchange(true, std::memory_order_acquire);)
      while (Held.load(std::memory_order_relaxed)) {
        if (++Spins > SpinsBeforeYield)
          std::this_thread::yield();
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
      }
  }

  void unlock() { Held.store(false, std::memory_order_release); }

private:
  std::atomic<bool> Held = false;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_SPINLOCK_H
