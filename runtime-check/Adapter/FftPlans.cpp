//===- FftPlans.cpp - Keeps cuFFT's plans apart from other loads ----------===//

#include "Adapter/FftPlans.h"
#include "Agent/Interpose.h"
#include "Core/Gate.h"

using namespace cudatidy::rt;

/// Longer than cuFFT takes for its first plan.
constexpr std::chrono::seconds Patience(5);

constinit static Gate Loads;
/// How many loads and plans the thread is in. Only the outermost counts.
constinit static thread_local unsigned Depth = 0;

void cudatidy::rt::beginLoad() {
  if (Depth++ == 0)
    Loads.enter(Patience);
}

void cudatidy::rt::endLoad() {
  // The call in which the driver starts the checker has only an exit.
  if (Depth != 0 && --Depth == 0)
    Loads.leave();
}

/// Python loads cuFFT privately, as a dependency of an extension.
static void *findInFft(uint64_t Caller, const char *Name) {
  const Scope S;
  if (void *Function = dlsym(RTLD_NEXT, Name))
    return Function;
  if (void *Function = findFromBinary(Caller, Name))
    return Function;
  // After a tail call, the return address is not in the binary that made it.
  for (const char *File : {"libcufft.so.12", "libcufft.so.11"})
    if (void *Library = dlopen(File, RTLD_LAZY | RTLD_NOLOAD))
      return dlsym(Library, Name);
  printError(std::string("cannot find cuFFT's ") + Name);
  std::abort();
}

template <class... Parameters>
static int plan(uint64_t Caller, const char *Name, Parameters... Arguments) {
  const auto Real =
      reinterpret_cast<int (*)(Parameters...)>(findInFft(Caller, Name));
  const bool IsOutermost = Depth++ == 0;
  if (IsOutermost) {
    Loads.close();
    Loads.drain(Patience);
  }
  const int Status = Real(Arguments...);
  if (IsOutermost)
    Loads.open();
  --Depth;
  return Status;
}

// The parameters are integers and pointers, which pass through.
using Word = uintptr_t;
#define WORDS_1(Type) Type A
#define WORDS_4(Type) Type A, Type B, Type C, Type D
#define WORDS_5(Type) WORDS_4(Type), Type E
#define WORDS_6(Type) WORDS_5(Type), Type F
#define WORDS_11(Type) WORDS_6(Type), Type G, Type H, Type I, Type J, Type K
#define WORDS_12(Type) WORDS_11(Type), Type L
#define WORDS_14(Type) WORDS_12(Type), Type M, Type N
#define PLAN(Name, Count)                                                      \
  CUDA_TIDY_EXPORT int Name(WORDS_##Count(Word)) {                             \
    return plan(CALLER, #Name, WORDS_##Count());                               \
  }

PLAN(cufftPlan1d, 4)
PLAN(cufftPlan2d, 4)
PLAN(cufftPlan3d, 5)
PLAN(cufftPlanMany, 11)
PLAN(cufftMakePlan1d, 5)
PLAN(cufftMakePlan2d, 5)
PLAN(cufftMakePlan3d, 6)
PLAN(cufftMakePlanMany, 12)
PLAN(cufftMakePlanMany64, 12)
PLAN(cufftXtMakePlanMany, 14)
PLAN(cufftDestroy, 1)
