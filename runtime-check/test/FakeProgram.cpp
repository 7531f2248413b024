//===- FakeProgram.cpp - Does what each of its arguments names ------------===//

#include "FakeCupti.h"
#include <atomic>
#include <cstdlib>
#include <cupti.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <functional>
#include <future>
#include <map>
#include <omp.h>
#include <semaphore.h>
#include <shared_mutex>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <threads.h>
#include <unistd.h>

/// Runs Body in two threads, one after the other by atomics alone.
static void inTurns(const std::function<void(int)> &Body) {
  std::atomic<bool> Done = false;
  std::thread Second([&] {
    while (!Done)
      std::this_thread::yield();
    Body(1);
  });
  Body(0);
  Done = true;
  Second.join();
}

static void roundTrip(int Id) {
  fakeUpload(Id + 1);
  fakeDownload();
}

static void handOver(const std::function<void()> &Give,
                     const std::function<void()> &Take) {
  inTurns([&](int Id) {
    if (Id == 1)
      Take();
    roundTrip(Id);
    if (Id == 0)
      Give();
  });
}

static void openMp() {
  roundTrip(7);
#pragma omp parallel num_threads(3)
  {
#pragma omp critical
    roundTrip(omp_get_thread_num());
#pragma omp barrier
#pragma omp single
    fakeUpload(9);
    fakeDownload();
  }
  roundTrip(8);
}

static void c11Threads() {
  static mtx_t Mutex;
  mtx_init(&Mutex, mtx_plain);
  roundTrip(7);
  thrd_t Other;
  const auto Body = [](void *Id) {
    mtx_lock(&Mutex);
    roundTrip(Id ? 1 : 2);
    return mtx_unlock(&Mutex);
  };
  thrd_create(&Other, Body, &Other);
  Body(nullptr);
  thrd_join(Other, nullptr);
  roundTrip(8);
}

static void cancellableRegion() {
#pragma omp parallel num_threads(2)
  {
    if (omp_get_thread_num() == 0)
      roundTrip(1);
#pragma omp cancel parallel if (omp_get_num_threads() > 2)
#pragma omp barrier
    if (omp_get_thread_num() == 1)
      roundTrip(2);
  }
}

static void showDevices() {
  std::printf("%d", fakeDeviceCount());
  std::printf(" %d", fakeCanAccessPeer(0, 1));
  std::printf(" %d", fakeLastError());
  std::printf(" %d", fakeCanAccessPeer(0, 3));
  std::printf(" %d\n", fakeLastError());
}

// The condition variables of glibc before 2.3.2.
#define OLD(Name) asm(".symver old_" #Name ", pthread_" #Name "@GLIBC_2.2.5")
OLD(cond_init);
OLD(cond_timedwait);
OLD(cond_destroy);
extern "C" decltype(pthread_cond_init) old_cond_init;
extern "C" decltype(pthread_cond_timedwait) old_cond_timedwait;
extern "C" decltype(pthread_cond_destroy) old_cond_destroy;

static void useOldCondition() {
  static pthread_cond_t Condition;
  std::mutex M;
  const std::scoped_lock Lock(M);
  const timespec Past{0, 1};
  old_cond_init(&Condition, nullptr);
  old_cond_timedwait(&Condition, M.native_handle(), &Past);
  old_cond_destroy(&Condition);
}

static void lockBeforeDlerror() {
  dlopen("libmissing.so", RTLD_NOW);
  std::shared_mutex M;
  const std::scoped_lock Lock(M);
  const char *Error = dlerror();
  std::puts(Error ? Error : "lost");
}

static const std::map<std::string, std::function<void()>> Actions = {
    {"clean", [] { roundTrip(0); }},
    {"string", [] { fakeInvalidSymbol("Gain"); }},
    {"invalid", [] { fakeInvalidSymbol(nullptr); }},
    {"say", [] { std::puts("reached"); }},
    {"fail", [] { std::exit(7); }},
    {"crash", std::abort},
    {"fork",
     [] {
       if (fork() != 0) {
         wait(nullptr);
         std::exit(0);
       }
     }},
    {"atomics", [] { inTurns(roundTrip); }},
    {"join",
     [] {
       roundTrip(0);
       std::thread(roundTrip, 1).join();
       roundTrip(2);
     }},
    {"mutex",
     [] {
       std::shared_mutex M;
       inTurns([&](int Id) {
         const std::scoped_lock Lock(M);
         roundTrip(Id);
       });
     }},
    {"split",
     [] {
       std::mutex M;
       inTurns([&](int Id) {
         std::unique_lock Lock(M);
         fakeUpload(Id + 1);
         Lock.unlock();
         fakeDownload();
       });
     }},
    {"semaphore",
     [] {
       sem_t S;
       sem_init(&S, 0, 0);
       handOver([&] { sem_post(&S); }, [&] { sem_wait(&S); });
     }},
    {"promise",
     [] {
       std::promise<void> P;
       std::future<void> F = P.get_future();
       handOver([&] { P.set_value(); }, [&] { F.get(); });
     }},
    {"openmp", openMp},
    {"c11", c11Threads},
    {"cancellable", cancellableRegion},
    {"devices", showDevices},
    {"refused", fakeRefusedCall},
    {"oldcond", useOldCondition},
    {"dlerror", lockBeforeDlerror},
    {"fatal", fakeFatalError},
    {"profile", [] { cuptiSubscribe(nullptr, nullptr, nullptr); }},
    {"finalize", cuptiFinalize},
    {"mute", [] { dup2(open("/dev/null", O_WRONLY), STDERR_FILENO); }},
};

int main(int Count, char **Words) {
  for (int I = 1; I != Count; ++I)
    Actions.at(Words[I])();
}
