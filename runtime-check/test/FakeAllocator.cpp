//===- FakeAllocator.cpp - A malloc that starts as TBB's does -------------===//

#include <atomic>
#include <cstddef>
#include <pthread.h>
#include <unistd.h>

static std::atomic<bool> Inside = false;

// It replaces the C library's internal name, and takes a lock that is not
// recursive. A call from within that lock would never return, so it ends here.
extern "C" void *__libc_malloc(std::size_t) { _exit(Inside ? 40 : 41); }

[[gnu::constructor]] static void start() {
  static pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
  Inside = true;
  pthread_mutex_lock(&Mutex);
  pthread_mutex_unlock(&Mutex);
  Inside = false;
}
