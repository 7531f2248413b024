//===- FakeResources.cpp - Uses memory and handles as its arguments say ---===//

#include "FakeDriver.h"
#include <array>
#include <csignal>
#include <cstdio>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <unistd.h>

using namespace fake;

static uint64_t Stream = 0;
static uint64_t Buffer = 0;
static int *Heap = new int();
static std::array<int, 4096> Large;
static uint64_t heapAddress() { return reinterpret_cast<uint64_t>(Heap); }

static void captureLocal(bool Replays) {
  const std::array<int, 64> Local{};
  captureUpload(Stream, Buffer, Local.data());
  if (Replays)
    replay(Stream);
}

static void storeTo(uint64_t Address) {
  *reinterpret_cast<volatile int *>(Address) = 1;
}

/// Threads fill one staging buffer in turn, and also wait outside the lock.
static void shareSource() {
  std::mutex Guard;
  std::vector<std::jthread> Threads;
  for (int Id = 0; Id != 4; ++Id)
    Threads.emplace_back([&] {
      for (int Round = 0; Round != 20000; ++Round) {
        std::unique_lock Lock(Guard);
        synchronize();
        ++*Heap;
        upload(Stream, Buffer, Heap);
        Lock.unlock();
        synchronize();
      }
    });
}

/// On a stack as small as those that crash handlers use.
static void handleCrashes() {
  static std::array<char, 16384> Small;
  const stack_t Stack{.ss_sp = Small.data(), .ss_size = Small.size()};
  sigaltstack(&Stack, nullptr);
  struct sigaction Action{};
  Action.sa_flags = SA_ONSTACK | SA_SIGINFO;
  Action.sa_sigaction = [](int, siginfo_t *Info, void *) {
    _exit(Info->si_code > 0 ? 5 : 6);
  };
  sigaction(SIGSEGV, &Action, nullptr);
}

static void abortOnFailure() {
  if (cudaFakeWork() != 0)
    std::abort();
}

static void exitOnFailure() {
  if (cudaFakeWork() != 0)
    std::exit(1);
}

static const std::map<std::string, std::function<void()>> Actions = {
    {"start",
     [] {
       start();
       Stream = createStream();
       Buffer = allocate(sizeof(int));
     }},
    {"wait", synchronize},
    {"reset", reset},
    {"new-stream", [] { Stream = createStream(); }},
    {"store", [] { launch(Stream, {Buffer}); }},
    {"clear", [] { clear(Stream, Buffer); }},
    {"register", [] { registerHost(Heap); }},
    {"unregister", [] { unregisterHost(Heap); }},
    {"upload", [] { upload(Stream, Buffer, Heap); }},
    {"download", [] { download(Stream, Heap, Buffer); }},
    {"signal",
     [] {
       static int Flag = 0;
       registerHost(&Flag);
       download(Stream, &Flag, Buffer);
     }},
    {"upload-row", [] { uploadRow(Stream, Buffer, Heap); }},
    {"upload-large",
     [] {
       registerHost(Large.data(), Large.size());
       upload(Stream, allocate(sizeof Large), Large.data(), Large.size());
     }},
    {"change-last", [] { ++Large.back(); }},
    {"share", shareSource},
    {"wait-elsewhere", [] { std::thread(synchronize).join(); }},
    {"upload-elsewhere",
     [] { std::thread(upload, Stream, Buffer, Heap, 1).join(); }},
    {"busy", [] { keepBusy(true); }},
    {"idle", [] { keepBusy(false); }},
    {"change", [] { ++*Heap; }},
    {"capture", [] { captureUpload(Stream, Buffer, Heap); }},
    {"capture-local", [] { captureLocal(false); }},
    {"replay-local", [] { captureLocal(true); }},
    {"delete", [] { delete Heap; }},
    {"replay", [] { replay(Stream); }},
    {"upload-to-host", [] { upload(Stream, heapAddress(), Heap); }},
    {"upload-to-nowhere", [] { upload(Stream, 64, Heap); }},
    {"kernel-on-host", [] { launch(Stream, {heapAddress()}); }},
    {"kernel-on-nothing", [] { launch(Stream, {128}); }},
    {"host-on-device", [] { storeTo(Buffer); }},
    {"host-on-nothing", [] { storeTo(64); }},
    {"crash-on-stream", [] { crashOn(Stream); }},
    {"raise", [] { std::raise(SIGSEGV); }},
    {"handler", handleCrashes},
    {"late-abort", [] { std::atexit(abortOnFailure); }},
    {"late-exit", [] { std::atexit(exitOnFailure); }},
    {"late-ignore", [] { std::atexit([] { cudaFakeWork(); }); }},
    {"late-crash", [] { std::atexit(std::abort); }},
};

int main(int Count, char **Words) {
  for (int I = 1; I != Count; ++I)
    Actions.at(Words[I])();
}
