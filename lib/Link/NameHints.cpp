//===- NameHints.cpp - Guesses what an unseen function does ---------------===//

#include "Link/NameHints.h"
#include "CudaModel/Traits.h"
#include "Link/Program.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudatidy::analysis {
namespace {

/// "c10::CUDAGuard" has the words c10, cuda and guard.
SmallVector<std::string> wordsOf(StringRef Name) {
  SmallVector<std::string> Words{""};
  for (auto [Index, C] : enumerate(Name)) {
    bool Starts = isUpper(C) && Index > 0 &&
                  (isLower(Name[Index - 1]) ||
                   (Index + 1 < Name.size() && isLower(Name[Index + 1])));
    if ((Starts || !isAlnum(C)) && !Words.back().empty())
      Words.emplace_back();
    if (isAlnum(C))
      Words.back() += toLower(C);
  }
  return Words;
}

} // namespace

uint16_t effectsSuggestedBy(StringRef Name) {
  if (api::isTemplateLibraryFunction(Name) || api::isLibraryFunction(Name))
    return Name.starts_with("nccl") ? WaitsForDevice | EnablesPeer
                                    : WaitsForDevice;
  SmallVector<std::string> Words = wordsOf(Name);
  auto Has = [&](std::initializer_list<StringRef> Wanted) {
    return any_of(Words,
                  [&](StringRef Word) { return is_contained(Wanted, Word); });
  };
  if (api::isCudaFunction(Name))
    return Has({"synchronize", "wait", "callback", "host", "free", "memcpy"})
               ? WaitsForDevice
               : 0;

  uint16_t Effects = 0;
  if (Has({"lock",     "unlock",     "locker",   "mutex",   "guard",
           "critical", "wait",       "join",     "barrier", "semaphore",
           "sem",      "futex",      "sync",     "atomic",  "interlocked",
           "future",   "concurrent", "lockfree", "recv",    "poll",
           "gil"}))
    Effects |= OrdersThreads;
  if (Name.starts_with("std::"))
    return Effects;
  if (Has({"sync", "synchronize", "wait", "fence", "finish", "download"}))
    Effects |= WaitsForDevice;
  if (Has({"device", "gpu", "cuda", "context", "ctx", "kokkos"}) &&
      Has({"set", "select", "guard", "scope", "scoped", "push", "pop", "init",
           "initialize", "bind", "use", "switch", "current", "reset"}))
    Effects |= ChangesDevice;
  if (Has({"peer"}))
    Effects |= EnablesPeer;
  return Effects;
}

bool looksUpCode(StringRef Name) {
  return Name == "dlsym" || Name == "dlvsym" ||
         Name.starts_with("cuGetProcAddress") ||
         Name.starts_with("cudaGetDriverEntryPoint");
}

bool isWellKnown(StringRef Name) {
  constexpr StringRef Prefixes[] = {
      "cv::", "gl", "glew", "glfw",  "glu",  "glut", "H5",  "MPI_",
      "mex",  "mx", "nvml", "nvrtc", "nvtx", "Py",   "Py_", "SDL_"};
  return api::isCudaFunction(Name) || api::isLibraryFunction(Name) ||
         any_of(Prefixes, [Name](StringRef Prefix) {
           StringRef Rest = Name;
           return Rest.consume_front(Prefix) && !Rest.empty() &&
                  (isUpper(Rest[0]) || Prefix.back() == ':');
         });
}

} // namespace cudatidy::analysis
