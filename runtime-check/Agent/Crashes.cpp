//===- Crashes.cpp - Crashes that show a fault ----------------------------===//

#include "Agent/Crashes.h"
#include "Agent/Process.h"
#include <csignal>
#include <ucontext.h>

namespace cudatidy::rt {

constinit static struct sigaction Previous{};
constinit static thread_local Event Crash;

/// A signal's own stack may be far too small to write a report on.
static void reportOnNewStack(Scope &S, const Event &E) {
  constexpr size_t StackBytes = size_t{4} << 20;
  Crash = E;
  Crash.Site = S.T.Ignoring != 0 ? IgnoredSite : S.P.Sites.captureInterrupted();
  const auto Stack = std::make_unique_for_overwrite<char[]>(StackBytes);
  const auto Contexts = std::make_unique<std::array<ucontext_t, 2>>();
  auto &[Here, There] = *Contexts;
  getcontext(&There);
  There.uc_stack = {.ss_sp = Stack.get(), .ss_size = StackBytes};
  There.uc_link = &Here;
  makecontext(&There, [] { Scope().emit(Crash); }, 0);
  swapcontext(&Here, &There);
}

/// CUDA reads a stream before it tells of the call, and so may crash unseen on
/// one whose context has ended. The stream is then in a register, or in one of
/// the innermost frames.
static void findDeadStream(const mcontext_t &Machine) {
  constexpr size_t StackWords = 256, InnermostFrames = 4;
  Scope S;
  const auto Registers =
      std::bit_cast<std::array<uint64_t, sizeof Machine / sizeof(uint64_t)>>(
          Machine);
  uint64_t Top = UINT64_MAX;
  for (const uint64_t Value : Registers)
    if (S.isOnStack(Value))
      Top = std::min(Top, Value);
  std::vector<uint64_t> Words(StackWords);
  readMemory(Top, {reinterpret_cast<char *>(Words.data()),
                   StackWords * sizeof(uint64_t)});
  Words.insert(Words.begin(), Registers.begin(), Registers.end());
  const auto Dead = std::ranges::find_if(Words, [&](uint64_t Word) {
    return S.P.Core.isDead(HandleKind::Stream, Word);
  });
  if (Dead == Words.end())
    return;
  std::vector<uint64_t> Frames =
      S.P.Sites.addresses(S.P.Sites.captureInterrupted());
  Frames.resize(InnermostFrames);
  if (std::ranges::any_of(Frames, [&](uint64_t Address) {
        return S.P.Binaries.isCudaCode(Address);
      }))
    reportOnNewStack(S, {.Kind = EventKind::UseHandle,
                         .Object = *Dead,
                         .Size = static_cast<uint64_t>(HandleKind::Stream),
                         .Name = "CUDA"});
}

static void onCrash(int Signal, siginfo_t *Info, void *Context) {
  const bool IsAccess = Info->si_code > 0;
  // free() reads the word before the pointer that it is given. The heap may be
  // broken after any other crash, so nothing is allocated until this is known.
  for (const uint64_t Ahead : {size_t{0}, sizeof(size_t)})
    if (const uint64_t Address = addressOf(Info->si_addr) + Ahead;
        IsAccess && !Scope::active() &&
        Process::get().Core.residenceOf(Address) == api::Residence::Device) {
      Scope S;
      reportOnNewStack(S, {EventKind::CrashOnHost, Address});
      break;
    }
  if (IsAccess && !Scope::active() && Process::get().Core.hasDeadHandles())
    findDeadStream(static_cast<ucontext_t *>(Context)->uc_mcontext);

  if (Previous.sa_handler == SIG_DFL || Previous.sa_handler == SIG_IGN) {
    // An access is made again on return.
    sigaction(Signal, &Previous, nullptr);
    if (!IsAccess)
      raise(Signal);
  } else if ((Previous.sa_flags & SA_SIGINFO) != 0) {
    Previous.sa_sigaction(Signal, Info, Context);
  } else {
    Previous.sa_handler(Signal);
  }
}

void watchCrashes() {
  // The child of a fork has inherited the handler.
  if (struct sigaction Own;
      sigaction(SIGSEGV, nullptr, &Own) == 0 && Own.sa_sigaction != onCrash) {
    Previous = Own;
    Own.sa_sigaction = onCrash;
    Own.sa_flags |= SA_SIGINFO;
    sigaction(SIGSEGV, &Own, nullptr);
  }
}

} // namespace cudatidy::rt
