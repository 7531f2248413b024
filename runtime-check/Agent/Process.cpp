//===- Process.cpp - The checker's state inside the program ---------------===//

#include "Agent/Process.h"
#include "Agent/Python.h"
#include "Core/Trace.h"
#include <dlfcn.h>
#include <filesystem>
#include <unistd.h>

namespace cudatidy::rt {

// The interposers can be called before any constructor has run.
constinit static std::atomic<Process *> Current = nullptr;
constinit static pthread_key_t ThreadKey = 0;
constinit thread_local bool Inside = false;
constinit thread_local Thread *FastThread = nullptr;
constinit static thread_local ThreadState *State = nullptr;

static void endThread(void *Data) {
  Scope S;
  // Wait a round, so that the program's own destructors come first.
  if (!std::exchange(S.T.Ended, true)) {
    pthread_setspecific(ThreadKey, Data);
    return;
  }
  if (S.T.Core) {
    S.emit({EventKind::Release, pthread_self()});
    S.emit({EventKind::ThreadEnd});
  }
  FastThread = nullptr;
  delete std::exchange(State, nullptr);
}

Process &Process::get() {
  if (Process *P = Current.load(std::memory_order_acquire))
    return *P;
  // Threads come later: pthread_create passes through here.
  pthread_key_create(&ThreadKey, endThread);
  Current = new Process;
  return *Current;
}

static ThreadState &threadState() {
  if (!State) {
    State = new ThreadState;
    pthread_setspecific(ThreadKey, State);
  }
  return *State;
}

bool classifyCaller(uint64_t Caller) {
  if (Inside)
    return false;
  const Scope S;
  S.P.Binaries.refresh();
  const bool IsUser = !S.P.Binaries.isCudaCode(Caller);
  if (!IsUser)
    S.P.Out.reach(Progress::Linked);
  if (const LoadedObject *Object = S.P.Binaries.find(Caller);
      Object && Object->isDriver()) {
    DriverBegin = Object->Memory.Begin;
    DriverSize = Object->Memory.End - Object->Memory.Begin;
  }
  // The newer of two that share a pair of entries comes first.
  auto &Pair = knownCallersAt(Caller);
  Pair[1].store(Pair[0].exchange(Caller * 2 + (IsUser ? 1 : 0)));
  return IsUser;
}

void Process::record(std::string Path) {
  const std::scoped_lock Lock(TraceGuard);
  TracePath = std::move(Path);
  std::ignore = truncate(TracePath.c_str(), 0);
  if (const std::error_code Failure = appendToFile(TracePath, traceHeader()))
    Out.problem("cannot write " + TracePath + ": " + Failure.message());
  else
    Recording = true;
}

std::vector<Fault> Process::handleAndRecord(Thread &T, const Event &E) {
  const std::scoped_lock Lock(TraceGuard);
  std::string Lines;
  const auto Add = [&](const Event &One) {
    if (One.Site > IgnoredSite && TracedSites.insert(One.Site).second)
      Lines += traceSite(One.Site, Sites.symbolize(One.Site, Binaries));
    Lines += traceEvent(T.Id, One);
  };
  // The thread may be older than the trace.
  if (TracedThreads.insert(T.Id).second) {
    if (T.CreatedAt != UnknownSite)
      Add({.Kind = EventKind::ThreadStart, .Site = T.CreatedAt});
    for (const Hold &H : T.Holds)
      Add({EventKind::Lock, H.Lock, 0, H.Shared ? Flag::Shared : 0U});
  }
  Add(E);
  if (const std::error_code Failure = appendToFile(TracePath, Lines);
      Failure && Recording.exchange(false))
    Out.problem("cannot write " + TracePath + ": " + Failure.message());
  return Core.handle(T, E);
}

Scope::Scope() : P(Process::get()), T(threadState()) {}

Scope::~Scope() {
  Inside = WasActive;
  errno = SavedErrno;
}

SiteId Scope::site() {
  return T.Ignoring != 0 ? IgnoredSite : P.Sites.capture(T.Memo);
}

bool Scope::isOnStack(uint64_t Address) {
  if (pthread_attr_t Attributes;
      T.Stack.End == 0 &&
      pthread_getattr_np(pthread_self(), &Attributes) == 0) {
    void *Lowest = nullptr;
    size_t Bytes = 0;
    pthread_attr_getstack(&Attributes, &Lowest, &Bytes);
    pthread_attr_destroy(&Attributes);
    T.Stack = {addressOf(Lowest), addressOf(Lowest) + Bytes};
  }
  return T.Stack.contains(Address);
}

void Scope::emit(const Event &E) {
  if (!T.Core)
    T.Core.emplace(gettid() == getpid() ? 0 : ++P.ThreadCount);
  // A trace needs every lock.
  FastThread = P.Recording ? nullptr : &*T.Core;
  for (const Fault &F :
       P.Recording ? P.handleAndRecord(*T.Core, E) : P.Core.handle(*T.Core, E))
    if (const auto IsRemapped = P.IsRemapped.load();
        F.StaleAddress == 0 || !IsRemapped || !IsRemapped(F))
      P.Out.report(
          F, [&](SiteId Site) { return P.Sites.symbolize(Site, P.Binaries); });
  if (P.Core.hasNotes())
    for (const std::string &Note : P.Core.takeNotes())
      P.Out.notice(Note);
  // With no sight of the threads' order, take it to be that of this run.
  if (P.Blind && E.Kind != EventKind::Publish)
    emit({EventKind::Publish});
}

void Scope::settle() {
  if (const auto Settle = P.Settle.load())
    Settle(*this);
}

/// The process is expected to use CUDA.
constinit static bool Expected = true;

/// Without a launcher, the library gives the verdict. This runs after the
/// program's own exit handlers and destructors.
static void concludeAtExit(int Status, void *) {
  Scope S;
  S.settle();
  if (S.P.Out.hasLauncher() || (!Expected && !S.P.Out.has(Progress::Attached)))
    return;
  if (const int Verdict = S.P.Out.finish(Status); Verdict != Status) {
    std::fflush(nullptr);
    _exit(Verdict);
  }
}

/// Other threads may have held any lock at the time of the fork.
static void restartInChild() {
  const Scope S;
  const bool WasLinked = S.P.Out.has(Progress::Linked);
  Expected = false;
  Current = new Process;
  FastThread = nullptr;
  *State = {};
  if (WasLinked)
    Current.load()->Out.reach(Progress::Linked);
}

[[gnu::constructor]] static void start(int Count, char **Arguments) {
  Scope S;
  findPython();
  on_exit(concludeAtExit, nullptr);
  pthread_atfork(nullptr, nullptr, restartInChild);
  if (S.P.Out.hasLauncher())
    return;

  // Build systems run a test program just to list its tests.
  for (const std::string_view Word : std::span(Arguments, Count))
    if (Word == "--gtest_list_tests" || Word == "--list-tests")
      Expected = false;
  Dl_info Self;
  dladdr(reinterpret_cast<void *>(&start), &Self);
  std::error_code Ignored;
  const char *Other = std::getenv(InjectionVariable);
  if (!Other || *Other == '\0')
    setenv(InjectionVariable,
           std::filesystem::canonical(Self.dli_fname, Ignored).c_str(), 1);
  else if (!std::filesystem::equivalent(Other, Self.dli_fname, Ignored))
    S.P.Out.problem(std::string("another tool is attached to CUDA: ") +
                    InjectionVariable + " is " + Other);
}

} // namespace cudatidy::rt
