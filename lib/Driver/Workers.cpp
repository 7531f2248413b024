//===- Workers.cpp - Tasks in processes of their own ----------------------===//

#include "Driver/Workers.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/raw_ostream.h"
#include <array>
#include <csignal>
#include <cstring>
#include <malloc.h>
#include <numeric>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace cudatidy::driver {
namespace {

constexpr int OutOfMemoryStatus = 99;

struct Worker {
  size_t Index;
  pid_t Pid;
  int Pipe;
  std::string Output;
};

void setLimit(decltype(RLIMIT_DATA) Resource, rlim_t Value) {
  rlimit Limit{};
  getrlimit(Resource, &Limit);
  Limit.rlim_cur = std::min(Value, Limit.rlim_max);
  setrlimit(Resource, &Limit);
}

/// A worker touches its heap for the first time, and spends a tenth of its time
/// on page faults unless the pages are huge.
void useHugePages() {
  constexpr size_t Reserve = 256 << 20, PageSize = 2 << 20;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  // A low --memory-limit leaves no room for it.
  if (void *Block = std::aligned_alloc(PageSize, Reserve)) {
    madvise(Block, Reserve, MADV_HUGEPAGE);
    std::free(Block);
  }
}

[[noreturn]] void work(int Pipe, const WorkerLimits &Limits,
                       function_ref<std::string()> Task) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The parent reports a crash in one line, in place of LLVM's stack dump.
  for (int Signal :
       {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGALRM})
    std::signal(Signal, SIG_DFL);
  setLimit(RLIMIT_CORE, 0);
  if (Limits.MemoryMiB)
    setLimit(RLIMIT_DATA, Limits.MemoryMiB << 20);
  useHugePages();
  std::set_new_handler([] { _exit(OutOfMemoryStatus); });
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { _exit(OutOfMemoryStatus); });
  alarm(Limits.Time.count());

  raw_fd_ostream OS(Pipe, /*shouldClose=*/false, /*unbuffered=*/true);
  try {
    OS << Task();
  } catch (const std::bad_alloc &) {
    // Boost.Context throws this itself when it cannot map a stack.
    _exit(OutOfMemoryStatus);
  } catch (...) {
    // Unwinding further would run the parent's code in this process.
    std::terminate();
  }
  _exit(OS.has_error() ? EXIT_FAILURE : EXIT_SUCCESS);
}

Expected<Worker> start(size_t Index, const WorkerLimits &Limits,
                       function_ref<std::string(size_t)> Task) {
  auto Fail = [] {
    return createStringError("cannot start a process: " + sys::StrError());
  };
  std::array<int, 2> Ends{};
  if (pipe(Ends.data()) != 0)
    return Fail();
  pid_t Pid = fork();
  if (Pid == 0)
    work(Ends[1], Limits, [&] { return Task(Index); });
  Expected<Worker> Result =
      Pid < 0 ? Expected<Worker>(Fail()) : Worker{Index, Pid, Ends[0], ""};
  close(Ends[1]);
  if (Pid < 0)
    close(Ends[0]);
  return Result;
}

/// Returns false at the end of the output.
bool readSome(Worker &W) {
  std::array<char, 1 << 16> Chunk;
  ssize_t Size =
      sys::RetryAfterSignal(-1, ::read, W.Pipe, Chunk.data(), Chunk.size());
  if (Size > 0)
    W.Output.append(Chunk.data(), Size);
  return Size > 0;
}

Expected<std::string> finish(Worker &W, StringRef Role,
                             const WorkerLimits &Limits) {
  close(W.Pipe);
  int Status = 0;
  sys::RetryAfterSignal(-1, ::waitpid, W.Pid, &Status, 0);
  if (WIFSIGNALED(Status) && WTERMSIG(Status) == SIGALRM)
    return createStringError("the " + Role + " took more than " +
                             Twine(Limits.Time.count()) +
                             " s (see --time-limit)");
  if (WIFSIGNALED(Status))
    return make_error<CrashError>(
        "the " + Role + " crashed: " + strsignal(WTERMSIG(Status)),
        inconvertibleErrorCode());
  if (WEXITSTATUS(Status) == OutOfMemoryStatus)
    return createStringError(
        "the " + Role + " ran out of memory under a limit of " +
        Twine(Limits.MemoryMiB) + " MiB (see --memory-limit)");
  if (WEXITSTATUS(Status) != EXIT_SUCCESS)
    return createStringError("the " + Role + " exited with status " +
                             Twine(WEXITSTATUS(Status)));
  return std::move(W.Output);
}

} // namespace

void runIsolated(StringRef Role, size_t Count, const WorkerLimits &Limits,
                 function_ref<std::string(size_t)> Task,
                 function_ref<void(size_t, Expected<std::string>)> Done) {
  std::deque<size_t> Queue(Count);
  std::iota(Queue.begin(), Queue.end(), 0);
  runIsolated(Role, Queue, Limits, Task, Done);
}

void runIsolated(StringRef Role, std::deque<size_t> &Queue,
                 const WorkerLimits &Limits,
                 function_ref<std::string(size_t)> Task,
                 function_ref<void(size_t, Expected<std::string>)> Done) {
  // If this were ignored, as a parent may have left it, no status would come.
  std::signal(SIGCHLD, SIG_DFL);
  std::vector<Worker> Running;
  while (!Queue.empty() || !Running.empty()) {
    if (!Queue.empty() && Running.size() < Limits.Jobs) {
      size_t Next = Queue.front();
      Expected<Worker> Started = start(Next, Limits, Task);
      if (Started || Running.empty()) {
        Queue.pop_front();
        if (Started)
          Running.push_back(std::move(*Started));
        else
          Done(Next, Started.takeError());
        continue;
      }
      // Try again when another has ended.
      consumeError(Started.takeError());
    }

    std::vector<pollfd> Pipes;
    for (const Worker &W : Running)
      Pipes.push_back({W.Pipe, POLLIN, 0});
    sys::RetryAfterSignal(-1, ::poll, Pipes.data(), Pipes.size(), -1);
    for (size_t I = Running.size(); I-- > 0;) {
      if (!Pipes[I].revents || readSome(Running[I]))
        continue;
      Done(Running[I].Index, finish(Running[I], Role, Limits));
      Running.erase(Running.begin() + I);
    }
  }
}

} // namespace cudatidy::driver
