//===- Frames.cpp - Which frames a report shows ---------------------------===//

#include "Session/Frames.h"
#include "CudaModel/Api.h"
#include <algorithm>
#include <utility>

namespace cudatidy::rt {

/// Whether a frame is in the toolkit's or the standard library's code, or in a
/// stub that nvcc generated.
static bool isPlumbing(const Frame &F) {
  constexpr std::string_view Functions[] = {"std::",
                                            "cuda::",
                                            "thrust::",
                                            "cub::",
                                            "__cuda",
                                            "__device_stub",
                                            "__wrapper__device_stub",
                                            "__gnu_cxx::"};
  constexpr std::string_view Files[] = {"/cuda_runtime.h", "/include/crt/",
                                        "/include/cccl/", "/include/c++/",
                                        ".cudafe1.stub.c"};
  const std::string &Name = F.Where.Function;
  return (F.Where.File.empty() && api::isCudaFunction(Name)) ||
         std::ranges::any_of(
             Functions,
             [&](auto Prefix) { return Name.starts_with(Prefix); }) ||
         std::ranges::any_of(Files, [&](auto Part) {
           return F.Where.File.find(Part) != std::string::npos;
         });
}

static bool isPython(const Frame &F) { return F.Module == PythonModule; }

/// Whether a frame belongs to Python's standard library or to an installed
/// package, native code included.
static bool isFramework(const Frame &F) {
  const std::string &Path = isPython(F) ? F.Where.File : F.Module;
  constexpr std::string_view Folders[] = {"/site-packages/", "/dist-packages/",
                                          "/lib/python3.", "/lib64/python3.",
                                          "<frozen "};
  return std::ranges::any_of(Folders, [&](std::string_view Part) {
    return Path.find(Part) != std::string::npos;
  });
}

static bool isOwnSource(const Frame &F) {
  return !F.Where.File.empty() && !isPlumbing(F) && !isFramework(F);
}

Frame blame(std::vector<Frame> &Stack) {
  const auto Stub = std::find_if(Stack.rbegin(), Stack.rend(), [](auto &F) {
    return F.Where.Function.find("__device_stub_") != std::string::npos;
  });
  // The stub's caller is a host function with the kernel's name.
  if (Stub != Stack.rend() && Stub - Stack.rbegin() > 1)
    Stack.erase(Stack.begin(), Stub.base() + 1);
  if (const auto Own = std::ranges::find_if(Stack, isOwnSource);
      Own != Stack.end())
    return *Own;
  for (const bool NeedsSource : {true, false})
    for (const Frame &F : Stack)
      if (!isPlumbing(F) && !(NeedsSource && F.Where.File.empty()))
        return F;
  return Stack.empty() ? Frame{} : Stack.front();
}

void foldFrameworks(std::vector<Frame> &Stack) {
  constexpr size_t MaxOwnFrames = 4;
  if (std::ranges::none_of(Stack, isPython))
    return;
  // A test suite may itself be an installed package.
  const bool HasOwn = std::ranges::any_of(Stack, isOwnSource);
  std::vector<Frame> Shown;
  size_t Own = 0;
  size_t Folded = 0;
  const auto EndRun = [&] {
    if (const size_t Count = std::exchange(Folded, 0); Count != 0)
      Shown.push_back(
          {{.Function = '(' + std::to_string(Count) +
                        (Count == 1 ? " frame" : " frames") + " folded)"}});
  };
  for (Frame &F : Stack) {
    if (Own == MaxOwnFrames || !(HasOwn ? isOwnSource(F) : isPython(F))) {
      ++Folded;
      continue;
    }
    EndRun();
    Shown.push_back(std::move(F));
    ++Own;
  }
  EndRun();
  Stack = std::move(Shown);
}

} // namespace cudatidy::rt
