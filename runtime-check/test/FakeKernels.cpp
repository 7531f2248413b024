//===- FakeKernels.cpp - Launches kernels as its argument says ------------===//

#include "FakeDriver.h"
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <thread>

using namespace fake;

constexpr uint64_t Ints = 1 << 20;
/// So many blocks make a kernel's patches worth taking out, after a few
/// launches.
constexpr unsigned ManyBlocks = 1 << 19;

static uint64_t Stream = 0;
static uint64_t Buffer = 0;

static uint64_t element(uint64_t Index) { return Buffer + Index * sizeof(int); }

/// Clears an element while the main thread's launches may still run.
static void clearBeside(uint64_t Index) {
  std::thread([=] { clear(createStream(), element(Index)); }).join();
}

static void planBesideLoads() {
  constexpr int Rounds = 50;
  const std::jthread Loader([] {
    for (int Round = 0; Round != Rounds; ++Round)
      loadData();
  });
  int Plan = 0;
  for (int Size = 1; Size <= Rounds; ++Size)
    cufftPlan1d(&Plan, Size, 0, 1);
  std::printf("%d\n", Plan);
}

static void repeatLargeLaunch() {
  for (int Round = 0; Round != 8; ++Round) {
    launch(Stream, {.Out = Buffer, .Blocks = ManyBlocks});
    synchronize();
  }
}

static void showPatched() { std::puts(isPatched() ? "patched" : "unpatched"); }

/// Identical launches store to two places, and a third is issued before that
/// is known.
static void launchTwins(uint64_t SecondPlace) {
  for (const uint64_t Place : {uint64_t{0}, SecondPlace, uint64_t{64}})
    launch(Stream, {.Out = Buffer, .First = element(Place), .Blocks = 1 << 15});
}

/// Each thread's large launches take the patches out, and its new ones put them
/// back, while the others launch.
static void launchFromManyThreads() {
  std::vector<std::jthread> Threads;
  for (uint64_t Id = 0; Id != 4; ++Id)
    Threads.emplace_back([Id] {
      const uint64_t Own = createStream();
      for (int Round = 0; Round != 500; ++Round) {
        launch(Own, {.Out = element(Id * 32),
                     .Argument = Round / 25,
                     .Blocks = ManyBlocks * 4096});
        synchronize();
      }
    });
}

static const std::map<std::string, std::function<void()>> Actions = {
    {"store-first", [] { launch(Stream, {Buffer}); }},
    {"store-elsewhere", [] { launch(Stream, {Buffer, element(64)}); }},
    {"store-all", [] { launch(Stream, {Buffer, Buffer, Ints}); }},
    {"clear-first", [] { clearBeside(0); }},
    {"clear-elsewhere", [] { clearBeside(64); }},
    {"clear-last", [] { clearBeside(Ints - 1); }},
    {"wait", synchronize},
    {"twins", [] { launchTwins(0); }},
    {"false-twins", [] { launchTwins(32); }},
    {"repeat", repeatLargeLaunch},
    {"exhaust",
     [] {
       for (int Round = 0; Round != 20; ++Round)
         launch(Stream,
                {.Out = Buffer, .Argument = Round, .Blocks = ManyBlocks});
     }},
    {"graph",
     [] {
       launchClonedGraph(Stream, {{.Out = element(32), .First = element(64)},
                                  {.Out = element(96), .Kernel = "row"}});
     }},
    {"graph-of-namesakes",
     [] { launchClonedGraph(Stream, {{element(32)}, {element(96)}}); }},
    {"conditional", [] { launchClonedGraph(Stream, {{.Kernel = nullptr}}); }},
    {"change-node", changeNode},
    {"threads", launchFromManyThreads},
    {"reload", reloadModule},
    {"plan-beside-loads", planBesideLoads},
    {"busy", [] { keepBusy(true); }},
    {"idle", [] { keepBusy(false); }},
    {"patched", showPatched},
    {"changes", [] { std::printf("%u\n", patchChanges()); }},
    {"queries", [] { std::printf("%u\n", kernelQueries()); }},
};

int main(int Count, char **Words) {
  start();
  Stream = createStream();
  Buffer = allocate(Ints * sizeof(int));
  for (int I = 1; I != Count; ++I)
    Actions.at(Words[I])();
}
