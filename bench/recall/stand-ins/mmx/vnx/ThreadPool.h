// Stands in for the vnx submodule.
#pragma once
#include <functional>
namespace vnx {
struct ThreadPool {
  ThreadPool(int threads, int backlog);
  void add_task(const std::function<void()> &task);
};
} // namespace vnx
