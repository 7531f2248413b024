//===- FakeProgram.cpp - Does what each of its arguments names ------------===//

#include "FakeCupti.h"
#include <atomic>
#include <cstdlib>
#include <functional>
#include <future>
#include <map>
#include <omp.h>
#include <semaphore.h>
#include <shared_mutex>
#include <string>
#include <sys/wait.h>
#include <thread>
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
};

int main(int Count, char **Words) {
  for (int I = 1; I != Count; ++I)
    Actions.at(Words[I])();
}
