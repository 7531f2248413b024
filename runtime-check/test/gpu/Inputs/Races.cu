#include "Scenario.cuh"
#include <chrono>
#include <condition_variable>
#include <future>
#include <mutex>
#include <omp.h>
#include <shared_mutex>

using namespace std::chrono_literals;

__constant__ int Gain;
__constant__ int Unrelated;
__constant__ int Slots[2];
__device__ int Count;
__device__ volatile int Stop;

static __global__ void amplify(int *Out) { *Out = Gain; }
static __global__ void readSlot(int Slot, int *Out) { *Out = Slots[Slot]; }
static __global__ void count(int Limit) {
  if (threadIdx.x < Limit)
    atomicAdd(&Count, 1);
}
static __global__ void peek(int *Out) { *Out = Stop; }

static void setGain(int Value, cudaStream_t Stream = nullptr) {
  cudaMemcpyToSymbolAsync(Gain, &Value, sizeof Value, 0, cudaMemcpyHostToDevice, Stream);
}

static int gain(cudaStream_t Stream = nullptr) {
  int *Out = allocate();
  amplify<<<1, 1, 0, Stream>>>(Out);
  return fetch(Out, Stream);
}

// The fixed form is a hand-over by atomics alone.
SCENARIO(uploadBetweenUploadAndLaunch, "cuda-symbol-race,observed") {
  Turns T;
  onTwoThreads([&](int Id) {
    T.await(Id);
    setGain(Id + 1);
    if (Fault) {
      T.pass();
      T.await(2 + Id);
    }
    EXPECT(gain() == Id + 1);
    T.pass();
  });
}

SCENARIO(lockReleasedBeforeLaunch, "cuda-symbol-race,predicted") {
  std::mutex M;
  Turns T;
  onTwoThreads([&](int Id) {
    T.await(Id);
    std::unique_lock Lock(M);
    setGain(Id + 1);
    if (Fault) {
      Lock.unlock();
      Lock.lock();
    }
    EXPECT(gain() == Id + 1);
    Lock.unlock();
    T.pass();
  });
}

// The atomics between the threads may as well be a spin lock around both.
SCENARIO(eachThreadItsOwnLock, "") {
  std::mutex M[2];
  Turns T;
  onTwoThreads([&](int Id) {
    T.await(Id);
    const std::lock_guard Lock(M[Id]);
    setGain(Id + 1);
    EXPECT(gain() == Id + 1);
    T.pass();
  });
}

SCENARIO(lockEndsBeforeKernel, "cuda-symbol-race,predicted") {
  std::mutex M;
  Turns T;
  onTwoThreads([&](int Id) {
    const cudaStream_t Stream = newStream();
    int *Out = allocate();
    T.await(Id);
    {
      const std::lock_guard Lock(M);
      setGain(Id + 1, Stream);
      amplify<<<1, 1, 0, Stream>>>(Out);
      if (!Fault)
        cudaStreamSynchronize(Stream);
    }
    EXPECT(fetch(Out, Stream) == Id + 1);
    T.pass();
  });
}

SCENARIO(sleepInPlaceOfWait, "cuda-symbol-race,predicted") {
  gain();
  std::thread Late([&] {
    if (Fault)
      std::this_thread::sleep_for(900ms);
    setGain(2);
    EXPECT(gain() == 2);
  });
  if (!Fault)
    Late.join();
  std::this_thread::sleep_for(100ms);
  setGain(1);
  EXPECT(gain() == 1);
  if (Fault)
    Late.join();
}

SCENARIO(pollWithLongSleeps, "") {
  gain();
  std::atomic<bool> Done{false};
  std::thread Late([&] {
    while (!Done)
      std::this_thread::sleep_for(400ms);
    setGain(2);
    EXPECT(gain() == 2);
  });
  std::this_thread::sleep_for(50ms);
  setGain(1);
  EXPECT(gain() == 1);
  Done = true;
  Late.join();
}

SCENARIO(spinLock, "") {
  std::atomic_flag Busy = ATOMIC_FLAG_INIT;
  onTwoThreads([&](int Id) {
    const cudaStream_t Stream = newStream();
    for (int Round = 0; Round != 20; ++Round) {
      while (Busy.test_and_set(std::memory_order_acquire)) {
      }
      setGain(2 * Round + Id, Stream);
      EXPECT(gain(Stream) == 2 * Round + Id);
      Busy.clear(std::memory_order_release);
    }
  });
}

SCENARIO(turnsByConditionVariable, "") {
  std::mutex M;
  std::condition_variable Changed;
  int Turn = 0;
  onTwoThreads([&](int Id) {
    for (int Round = Id; Round < 6; Round += 2) {
      std::unique_lock Lock(M);
      Changed.wait(Lock, [&] { return Turn == Round; });
      setGain(Round);
      Lock.unlock();
      EXPECT(gain() == Round);
      Lock.lock();
      ++Turn;
      Changed.notify_all();
    }
  });
}

SCENARIO(turnsByPromise, "") {
  std::mutex M[2];
  std::promise<void> Done;
  const std::future<void> Ready = Done.get_future();
  Turns T;
  onTwoThreads([&](int Id) {
    T.await(Id);
    if (Id == 1)
      Ready.wait();
    const std::lock_guard Lock(M[Id]);
    setGain(Id + 1);
    EXPECT(gain() == Id + 1);
    if (Id == 0)
      Done.set_value();
    T.pass();
  });
}

SCENARIO(readersShareALock, "") {
  std::shared_mutex M;
  onTwoThreads([&](int Id) {
    for (int Round = 1; Round != 10; ++Round) {
      {
        const std::unique_lock Lock(M);
        setGain(2 * Round + Id);
      }
      const std::shared_lock Lock(M);
      EXPECT(gain() > 0);
    }
  });
}

SCENARIO(sameValueFromBoth, "") {
  onTwoThreads([&](int) {
    for (int Round = 0; Round != 20; ++Round) {
      setGain(5);
      EXPECT(gain() == 5);
    }
  });
}

SCENARIO(openMpCriticalEndsEarly, "cuda-symbol-race,predicted") {
  Turns T;
#pragma omp parallel num_threads(2)
  {
    const int Id = omp_get_thread_num();
    int Got = 0;
    const int Zero = 0;
    T.await(Id);
#pragma omp critical
    {
      cudaMemcpyToSymbol(Count, &Zero, sizeof Zero);
      count<<<1, 32>>>(3 + Id);
      if (!Fault)
        cudaMemcpyFromSymbol(&Got, Count, sizeof Got);
    }
    if (Fault)
      cudaMemcpyFromSymbol(&Got, Count, sizeof Got);
    EXPECT(Got == 3 + Id);
    T.pass();
  }
}

SCENARIO(uploadOnAnotherStream, "cuda-symbol-race,observed") {
  const cudaStream_t A = newStream(), B = newStream();
  setGain(4, A);
  if (!Fault)
    order(A, B);
  EXPECT(gain(B) == 4);
}

SCENARIO(kernelReadsAnotherSymbol, "") {
  int *Out = allocate();
  amplify<<<1, 1, 0, newStream()>>>(Out);
  const int Value = 3;
  cudaMemcpyToSymbolAsync(Unrelated, &Value, 4, 0, cudaMemcpyHostToDevice, newStream());
  cudaDeviceSynchronize();
}

SCENARIO(slotForEachStream, "cuda-symbol-race,observed") {
  int *Out = allocate(2);
  for (int I = 0; I != 2; ++I) {
    const cudaStream_t Stream = newStream();
    const int Slot = Fault ? 1 : I, Value = 7 + I;
    cudaMemcpyToSymbolAsync(Slots, &Value, 4, 4 * Slot, cudaMemcpyHostToDevice, Stream);
    readSlot<<<1, 1, 0, Stream>>>(Slot, Out + I);
  }
  cudaDeviceSynchronize();
  EXPECT(fetch(Out) == 7 && fetch(Out + 1) == 8);
}

SCENARIO(volatileFlag, "") {
  peek<<<1, 1, 0, newStream()>>>(allocate());
  const int One = 1;
  cudaMemcpyToSymbolAsync(Stop, &One, 4, 0, cudaMemcpyHostToDevice, newStream());
  cudaDeviceSynchronize();
}

// The upload right after the capture races with nothing.
SCENARIO(graphCountsAtLaunch, "cuda-symbol-race,observed") {
  const cudaStream_t A = newStream(), B = newStream();
  int *Out = allocate();
  cudaGraph_t Graph = nullptr;
  cudaGraphExec_t Executable = nullptr;
  cudaStreamBeginCapture(A, cudaStreamCaptureModeRelaxed);
  cudaMemsetAsync(Out, 0, 4, A);
  amplify<<<1, 1, 0, A>>>(Out);
  cudaStreamEndCapture(A, &Graph);
  setGain(1, B);
  cudaGraphInstantiate(&Executable, Graph);
  cudaStreamSynchronize(B);
  cudaGraphLaunch(Executable, A);
  if (!Fault)
    order(A, B);
  setGain(2, B);
  cudaDeviceSynchronize();
  EXPECT(fetch(Out) == 1);
}

SCENARIO(hostFunctionSignals, "") {
  const cudaStream_t A = newStream(), B = newStream();
  Turns T;
  setGain(6, A);
  cudaLaunchHostFunc(A, [](void *Data) { static_cast<Turns *>(Data)->pass(); }, &T);
  T.await(1);
  EXPECT(gain(B) == 6);
}
