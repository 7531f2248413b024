//===- Gate.h - Holds frequent calls back for a rare one --------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_GATE_H
#define CUDATIDY_RUNTIME_CORE_GATE_H

#include "Core/Hash.h"
#include <algorithm>
#include <atomic>
#include <chrono>
#include <pthread.h>
#include <thread>

namespace cudatidy::rt {

/// A read-write lock whose readers share no cache line, and whose waits can
/// time out: a thread inside CUDA may be waiting for the one that is held back.
class Gate {
public:
  using Limit = std::chrono::milliseconds;
  static constexpr Limit Unlimited = std::chrono::years(1);

  /// Waits while the gate is closed. After the limit it enters all the same.
  void enter(Limit AtMost = Unlimited) {
    while (++inside(), Closed) {
      --inside();
      if (!await(AtMost, [&] { return !Closed; })) {
        ++inside();
        return;
      }
    }
  }
  void leave() { --inside(); }

  /// Keeps other threads from entering, and from closing it too.
  void close() {
    await(Unlimited, [&] { return !Closed.exchange(true); });
  }
  /// Waits for the threads that are inside, and returns whether all have left.
  bool drain(Limit AtMost) {
    return await(AtMost, [&] {
      return std::ranges::all_of(
          Counts, [](const Count &Some) { return Some.Inside == 0; });
    });
  }
  void open() { Closed = false; }

private:
  static bool await(Limit AtMost, auto Holds) {
    const auto Deadline = std::chrono::steady_clock::now() + AtMost;
    for (; !Holds(); std::this_thread::yield())
      if (std::chrono::steady_clock::now() > Deadline)
        return false;
    return true;
  }
  std::atomic<int> &inside() { return entryOf(Counts, pthread_self()).Inside; }

  struct alignas(64) Count {
    std::atomic<int> Inside = 0;
  };
  std::array<Count, 64> Counts;
  std::atomic<bool> Closed = false;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_GATE_H
