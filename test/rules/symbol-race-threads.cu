// The ways to start a thread, and to wait for one.
//
// REDEFINE: %{flags} = -std=c++20
// RUN: %check-tool
// RUN: %check-plugin
// RUN: %check-from-main

#include "Inputs/scenario.cuh"
#include <algorithm>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <omp.h>
#include <pthread.h>
#include <queue>
#include <thread>
#include <vector>

// Uploads a value and launches its reader, with no lock.
#define STEP                                                                   \
  SYMBOL_AND_READER                                                            \
  void step(int mine) {                                                        \
    cudaMemcpyToSymbol(value, &mine, 4);                                       \
    reader<<<1, 1>>>(nullptr);                                                 \
  }

namespace spawnInALoop {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void run(int count) {
  std::vector<std::thread> threads;
  for (int i = 0; i < count; ++i)
    threads.push_back(std::thread([i] { step(i); }));
  for (auto &thread : threads)
    thread.join();
}
}

namespace joinInTheLoop {
STEP // USES: safe
void run(int count) {
  for (int i = 0; i < count; ++i)
    std::thread(step, i).join();
}
}

namespace spawnerBeforeItJoins {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void run() {
  std::jthread other([](std::stop_token, int mine) { step(mine); }, 1);
  step(2);
}
}

namespace spawnerAfterItJoins {
STEP // USES: library-call
void run(int count) {
  { std::jthread other(step, 1); }
  step(2);
  std::vector<std::thread> threads;
  threads.emplace_back(step, 3);
  std::for_each(threads.begin(), threads.end(), std::mem_fn(&std::thread::join));
  step(4);
}
}

namespace futures {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void run() {
  std::vector<std::future<void>> results;
  for (int i = 0; i < 2; ++i)
    results.push_back(std::async(std::launch::async, step, i));
}
}

namespace futuresThatWait {
STEP // USES: safe
void run() {
  std::async(std::launch::async, step, 1);
  auto second = std::async(std::launch::async, step, 2);
  second.get();
  auto lazy = std::async(std::launch::deferred, step, 3);
  step(4);
  lazy.wait();
}
}

namespace functorsAndBinders {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
struct Functor { void operator()(int mine) const { step(mine); } };
void run() {
  std::function<void()> bound = std::bind(step, 2);
  std::thread a(Functor(), 1), b(bound);
  a.join();
  b.join();
}
}

namespace virtualMethods {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
struct Task {
  virtual ~Task() = default;
  virtual void work() = 0;
  void start() { thread = std::thread(&Task::work, this); }
  std::thread thread;
};
struct Named { virtual const char *name() { return ""; } };
struct Upload : Named, Task {
  explicit Upload(int mine) : mine(mine) {}
  void work() override { step(mine); }
  int mine;
};
void run() {
  std::unique_ptr<Task> a = std::make_unique<Upload>(1);
  std::shared_ptr<Task> b = std::make_shared<Upload>(2);
  a->start();
  b->start();
  a->thread.join();
  b->thread.join();
}
}

namespace virtualMethodThatIsNotTheOne {
STEP // USES: safe
struct Task { virtual void work(int) {} };
struct Upload : Task { void work(int mine) override { step(mine); } };
void run() {
  Task idle;
  Upload upload;
  std::thread a(&Task::work, &idle, 1), b(&Task::work, &upload, 2);
  a.join();
  b.join();
}
}

namespace posix {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void *routine(void *argument) { step((int)(long)argument); return nullptr; }
void run() {
  pthread_t threads[2];
  for (long i = 0; i < 2; ++i)
    pthread_create(threads + i, nullptr, routine, (void *)i);
  for (pthread_t thread : threads)
    pthread_join(thread, nullptr);
}
}

extern "C" void *CreateThread(void *, size_t, unsigned (*)(void *), void *, unsigned, unsigned *);
extern "C" unsigned WaitForSingleObject(void *, unsigned);
namespace windows {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
unsigned routine(void *argument) { step(*(int *)argument); return 0; }
void run(int first, int second) {
  void *a = CreateThread(nullptr, 0, routine, &first, 0, nullptr);
  void *b = CreateThread(nullptr, 0, routine, &second, 0, nullptr);
  WaitForSingleObject(a, ~0U);
  WaitForSingleObject(b, ~0U);
}
}

namespace boost {
struct thread_group { template <class F> void create_thread(F) {} void join_all(); };
}
namespace tbb { template <class F> void parallel_for(int, int, const F &f) { f(0); } }
namespace boostGroup {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void run() {
  boost::thread_group group;
  for (int i = 0; i < 2; ++i)
    group.create_thread([i] { step(i); });
  group.join_all();
}
}
namespace tbbLoop {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void run() { tbb::parallel_for(0, 8, [](int i) { step(i); }); }
}

namespace ompFor {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void run(int count) {
#pragma omp parallel for
  for (int i = 0; i < count; ++i)
    step(i);
}
}

namespace ompSections {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void run() {
#pragma omp parallel sections
  {
#pragma omp section
    step(1);
#pragma omp section
    step(2);
  }
}
}

namespace ompTasks {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void run() {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 4; ++i) {
#pragma omp task
    step(i);
  }
}
}

namespace ompThatIsOrdered {
STEP // USES: pool-thread
void run(int count) {
#pragma omp parallel for
  for (int i = 0; i < count; ++i) {
#pragma omp critical
    step(i);
  }
#pragma omp parallel
  {
    if (omp_get_thread_num() == 0)
      step(1);
#pragma omp barrier
#pragma omp single
    step(2);
#pragma omp single
    {
#pragma omp task
      step(3);
#pragma omp taskwait
      step(4);
    }
  }
#pragma omp parallel for num_threads(1)
  for (int i = 0; i < count; ++i)
    step(i);
}
}

namespace ompDifferentCriticals {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}because the two lock different mutexes{{.*}}[cuda-symbol-race]
STEP
void run() {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
#pragma omp critical(first)
    step(1);
  } else {
#pragma omp critical(second)
    step(2);
  }
}
}

class Pool {
public:
  explicit Pool(unsigned size) {
    while (size--)
      workers.emplace_back([this] { serve(); });
  }
  ~Pool() {
    { std::scoped_lock lock(mutex); closed = true; }
    changed.notify_all();
    for (auto &worker : workers)
      worker.join();
  }
  template <class F> std::future<void> submit(F f) {
    auto task = std::make_shared<std::packaged_task<void()>>(std::move(f));
    { std::scoped_lock lock(mutex); jobs.emplace_back([task] { (*task)(); }); }
    changed.notify_one();
    return task->get_future();
  }

private:
  void serve() {
    while (true) {
      std::function<void()> job;
      {
        std::unique_lock lock(mutex);
        while (!closed && jobs.empty())
          changed.wait(lock);
        if (jobs.empty())
          break;
        job = std::move(jobs.front());
        jobs.pop_front();
      }
      job();
    }
  }
  std::vector<std::thread> workers;
  std::deque<std::function<void()>> jobs;
  std::mutex mutex;
  std::condition_variable changed;
  bool closed = false;
};

namespace pool {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void run(int count) {
  Pool pool(std::thread::hardware_concurrency());
  for (int i = 0; i < count; ++i)
    pool.submit([i] { step(i); });
}
}

namespace poolOfOne {
STEP // USES: safe
void run(int count) {
  Pool pool(1);
  for (int i = 0; i < count; ++i)
    pool.submit([i] { step(i); });
}
}

namespace poolWithOneJobAtATime {
STEP // USES: safe
void run() {
  Pool pool(4);
  for (int i = 0; i < 100; ++i)
    pool.submit([i] { step(i); }).wait();
}
}

namespace workCounter {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void run() {
  std::atomic<int> next{0};
  auto drain = [&] {
    for (int i; (i = next++) < 100;)
      step(i);
  };
  std::jthread a(drain), b(drain);
}
}

namespace onlyTheFirstThread {
STEP // USES: safe
void run(int count) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < count; ++i)
    threads.emplace_back([i] { if (i == 0) step(i); });
}
}

namespace vectorAsAQueue {
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: warning: {{.*}}[cuda-symbol-race]
STEP
void run() {
  std::mutex mutex;
  std::vector<int> jobs{1, 2, 3, 4};
  auto drain = [&] {
    for (std::unique_lock lock(mutex); !jobs.empty(); lock.lock()) {
      int job = jobs.front();
      jobs.erase(jobs.begin());
      lock.unlock();
      step(job);
    }
  };
  std::jthread a(drain), b(drain);
}
}
