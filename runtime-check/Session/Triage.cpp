//===- Triage.cpp - From faults to the findings that are shown ------------===//

#include "Session/Triage.h"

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

/// The frame to point at. Drops the launch stubs above it.
static Frame blame(std::vector<Frame> &Stack) {
  const auto Stub = std::find_if(Stack.rbegin(), Stack.rend(), [](auto &F) {
    return F.Where.Function.find("__device_stub_") != std::string::npos;
  });
  // The stub's caller is a host function with the kernel's name.
  if (Stub != Stack.rend() && Stub - Stack.rbegin() > 1)
    Stack.erase(Stack.begin(), Stub.base() + 1);
  for (const bool NeedsSource : {true, false})
    for (const Frame &F : Stack)
      if (!isPlumbing(F) && !(NeedsSource && F.Where.File.empty()))
        return F;
  return Stack.empty() ? Frame{} : Stack.front();
}

static std::string identify(const Frame &F) {
  if (F.Where.File.empty())
    return F.Module + '+' + std::to_string(F.Offset);
  return F.Where.File + ':' + std::to_string(F.Where.Line);
}

std::optional<Finding> Triage::admit(const Fault &F, const StackOf &Resolve) {
  if (!Checks.contains(F.Kind))
    return std::nullopt;
  Finding Result{.Kind = F.Kind, .Subject = F.Subject, .Message = F.Message};
  Result.Stack = Resolve(F.Site);
  const Frame Here = blame(Result.Stack);
  Result.Where = Here.Where;
  if (!F.Race.empty())
    Result.Properties["race"] = F.Race;
  std::string There;
  for (const Remark &R : F.Remarks) {
    Note N{
        .Message = R.Message, .Thread = R.ThreadId, .Stack = Resolve(R.Site)};
    const Frame Place = blame(N.Stack);
    N.Where = Place.Where;
    if (R.Site == F.OtherSite && R.Site != UnknownSite)
      There = identify(Place);
    Result.Notes.push_back(std::move(N));
  }
  const std::string Place = identify(Here);
  if (Ignored.covers(Result) ||
      !Known
           .insert({F.Kind, F.Subject, std::min(Place, There),
                    std::max(Place, There)})
           .second)
    return std::nullopt;
  return Result;
}

} // namespace cudatidy::rt
