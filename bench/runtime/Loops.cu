//===- Loops.cu - Loops that do little but call CUDA ----------------------===//
//
// usage: loops launch|upload|fetch|stream|lock|churn THREADS ROUNDS
// Prints the seconds that the rounds took, a result, and the growth of resident
// memory in KiB after the first tenth.
//
//===----------------------------------------------------------------------===//

#include <chrono>
#include <cstdio>
#include <fstream>
#include <mutex>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

__constant__ int Step;

static __global__ void increment(int *Total) { *Total += 1; }
static __global__ void addStep(int *Total) { *Total += Step; }

static __global__ void addArrays(int *To, const int *From) {
  const size_t I = blockIdx.x * blockDim.x + threadIdx.x;
  To[I] += From[I];
}

static std::mutex StepMutex;

static void launch(int *Total, cudaStream_t Stream, int) {
  increment<<<1, 1, 0, Stream>>>(Total);
}

static void upload(int *Total, cudaStream_t, int Round) {
  const int Value = Round % 7;
  const std::lock_guard Lock(StepMutex);
  cudaMemcpyToSymbol(Step, &Value, sizeof Value);
  addStep<<<1, 1>>>(Total);
}

static void fetch(int *Total, cudaStream_t Stream, int) {
  thread_local int *Result = nullptr;
  if (!Result)
    cudaMallocHost(&Result, sizeof(int));
  increment<<<1, 1, 0, Stream>>>(Total);
  cudaMemcpyAsync(Result, Total, sizeof(int), cudaMemcpyDeviceToHost, Stream);
  cudaStreamSynchronize(Stream);
}

/// A kernel that moves 768 MiB, and so is bound by memory.
static void stream(int *Total, cudaStream_t Stream, int) {
  constexpr size_t Count = size_t{1} << 26;
  static int *const Arrays = [] {
    int *Both = nullptr;
    cudaMalloc(&Both, 2 * Count * sizeof(int));
    cudaMemset(Both, 1, 2 * Count * sizeof(int));
    return Both;
  }();
  addArrays<<<Count / 256, 256, 0, Stream>>>(Arrays, Arrays + Count);
  increment<<<1, 1, 0, Stream>>>(Total);
}

/// After one launch, a thread only locks a mutex that no other thread uses.
static void lock(int *Total, cudaStream_t Stream, int Round) {
  thread_local std::mutex Own;
  const std::lock_guard Lock(Own);
  if (Round == 0)
    increment<<<1, 1, 0, Stream>>>(Total);
}

/// Ten calls, and now and then a new thread with a new stream.
static void churn(int *Total, cudaStream_t Stream, int Round) {
  int *Scratch = nullptr;
  cudaEvent_t Done = nullptr;
  cudaMallocAsync(&Scratch, 256 + Round % 4096, Stream);
  cudaEventCreateWithFlags(&Done, cudaEventDisableTiming);
  increment<<<1, 1, 0, Stream>>>(Scratch);
  increment<<<1, 1, 0, Stream>>>(Total);
  cudaEventRecord(Done, Stream);
  cudaStreamWaitEvent(Stream, Done);
  cudaEventQuery(Done);
  cudaEventDestroy(Done);
  cudaFreeAsync(Scratch, Stream);
  cudaStreamQuery(Stream);
  if (Round % 256 == 0)
    std::thread([] {
      int *Own = nullptr;
      cudaMallocAsync(&Own, sizeof(int), cudaStreamPerThread);
      increment<<<1, 1, 0, cudaStreamPerThread>>>(Own);
      cudaFreeAsync(Own, cudaStreamPerThread);
    }).join();
}

static long residentKiB() {
  long Size = 0;
  long Resident = 0;
  std::ifstream("/proc/self/statm") >> Size >> Resident;
  return Resident * (getpagesize() / 1024);
}

int main(int Count, char **Words) {
  if (Count != 4)
    return 2;
  const std::string Kind = Words[1];
  const auto Body = Kind == "launch"   ? launch
                    : Kind == "upload" ? upload
                    : Kind == "fetch"  ? fetch
                    : Kind == "stream" ? stream
                    : Kind == "lock"   ? lock
                                       : churn;
  const int Threads = std::stoi(Words[2]);
  const int Rounds = std::stoi(Words[3]) / Threads;
  int *Totals = nullptr;
  cudaMalloc(&Totals, Threads * sizeof(int));
  cudaMemset(Totals, 0, Threads * sizeof(int));
  std::vector<cudaStream_t> Streams(Threads);
  for (cudaStream_t &Stream : Streams)
    cudaStreamCreate(&Stream);

  const auto Run = [&](int Times) {
    std::vector<std::thread> Workers;
    for (int Id = 0; Id != Threads; ++Id)
      Workers.emplace_back([&, Id] {
        for (int Round = 0; Round != Times; ++Round)
          Body(Totals + Id, Streams[Id], Round);
      });
    for (std::thread &Worker : Workers)
      Worker.join();
    cudaDeviceSynchronize();
  };
  Run(Rounds / 10);
  const long Before = residentKiB();
  const auto Start = std::chrono::steady_clock::now();
  Run(Rounds);
  const std::chrono::duration<double> Time =
      std::chrono::steady_clock::now() - Start;
  int Total = 0;
  if (cudaMemcpy(&Total, Totals, sizeof Total, cudaMemcpyDeviceToHost) !=
      cudaSuccess)
    return 1;
  std::printf("%f %d %ld\n", Time.count(), Total, residentKiB() - Before);
}
