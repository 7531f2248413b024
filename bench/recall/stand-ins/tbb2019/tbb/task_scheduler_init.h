// Stands in for a header that oneTBB removed.
#pragma once
#include <tbb/global_control.h>
#include <tbb/info.h>
namespace tbb {
struct task_scheduler_init : global_control {
  explicit task_scheduler_init(int threads)
      : global_control(max_allowed_parallelism, threads) {}
  static int default_num_threads() { return info::default_concurrency(); }
};
} // namespace tbb
