//===- Api.cpp - What each CUDA function does with its arguments ----------===//

#include "CudaModel/Api.h"
#include <algorithm>
#include <cctype>
#include <unordered_map>

namespace cudatidy::api {
namespace {

using enum Role;

constexpr Function Table[] = {
#define API(Name, Does, When, Way, ...)                                        \
  {#Name, Action::Does, Timing::When, Direction::Way, {__VA_ARGS__}},
#include "CudaModel/Functions.def"
};

constexpr Member MemberTable[] = {
#define MEMBER(Name, Is, Argument, Path) {#Name, Is, Argument, #Path},
#include "CudaModel/Functions.def"
};

constexpr std::pair<std::string_view, DriverAction> DriverTable[] = {
#define DRIVER(Name, Does) {#Name, DriverAction::Does},
#include "CudaModel/Functions.def"
};

constexpr std::pair<std::string_view, DeviceAction> DeviceTable[] = {
#define DEVICE(Name, Does) {#Name, DeviceAction::Does},
#include "CudaModel/Functions.def"
};

/// Whether Name is Prefix followed by a capitalised word.
bool hasPrefix(std::string_view Name, std::string_view Prefix) {
  return Name.size() > Prefix.size() && Name.starts_with(Prefix) &&
         std::isupper(static_cast<unsigned char>(Name[Prefix.size()])) != 0;
}

std::string_view dropVersion(std::string_view Name) {
  size_t Last = Name.find_last_not_of("0123456789");
  if (Last != std::string_view::npos &&
      Name.substr(0, Last + 1).ends_with("_v"))
    return Name.substr(0, Last - 1);
  return Name;
}

/// The name without its suffixes, and whether one was _ptds or _ptsz.
std::pair<std::string_view, bool> dropSuffixes(std::string_view Name) {
  Name = dropVersion(Name);
  if (!Name.ends_with("_ptds") && !Name.ends_with("_ptsz"))
    return {Name, false};
  return {dropVersion(Name.substr(0, Name.rfind('_'))), true};
}

template <class Action, size_t Count>
std::optional<Action>
findIn(const std::pair<std::string_view, Action> (&Rows)[Count],
       std::string_view Name) {
  Name = dropSuffixes(Name).first;
  for (const auto &[Known, Does] : Rows)
    if (Known == Name)
      return Does;
  return std::nullopt;
}

} // namespace

std::optional<unsigned> Function::find(Role R) const {
  const auto *It = std::ranges::find(Roles, R);
  if (It == Roles.end())
    return std::nullopt;
  return It - Roles.begin();
}

std::span<const Member> membersOf(const Function &Row) {
  auto IsOwn = [&](const Member &M) { return M.Function == Row.Name; };
  const Member *First = std::ranges::find_if(MemberTable, IsOwn);
  return {First, std::find_if_not(First, std::end(MemberTable), IsOwn)};
}

Match lookup(std::string_view Name) {
  static const auto ByName = [] {
    std::unordered_map<std::string_view, const Function *> Map;
    for (const Function &F : Table)
      Map.emplace(F.Name, &F);
    return Map;
  }();

  auto [Base, PerThread] = dropSuffixes(Name);
  auto It = ByName.find(Base);
  return It == ByName.end() ? Match{} : Match{It->second, PerThread};
}

std::optional<DriverAction> lookupDriverAction(std::string_view Name) {
  return findIn(DriverTable, Name);
}

std::optional<DeviceAction> lookupDeviceAction(std::string_view Name) {
  return findIn(DeviceTable, Name);
}

bool isCudaFunction(std::string_view Name) {
  return hasPrefix(Name, "cuda") || hasPrefix(Name, "cu");
}

bool isLibraryFunction(std::string_view Name) {
  constexpr std::string_view Prefixes[] = {
      "cublas",   "cudnn",    "cudss", "cufft", "curand", "cusolver",
      "cusparse", "cutensor", "nccl",  "nppi",  "npps",   "nvjpeg"};
  // cuBLASXt takes matrices on the host or on any GPU.
  return !hasPrefix(Name, "cublasXt") &&
         std::ranges::any_of(Prefixes, [&](std::string_view Prefix) {
           return hasPrefix(Name, Prefix);
         });
}

bool mayLoadCode(std::string_view Name) {
  constexpr std::string_view Parts[] = {
      "Module", "Library",   "Kernel",      "cuFunc",      "cudaFunc",
      "Symbol", "Occupancy", "GraphLaunch", "Instantiate", "GraphAddNode"};
  const auto Has = [&](std::string_view Part) {
    return Name.find(Part) != std::string_view::npos;
  };
  return std::ranges::any_of(Parts, Has) && !Has("GetName");
}

std::string_view directionName(Direction Way) {
  constexpr std::string_view Names[] = {
      "cudaMemcpyHostToHost",   "cudaMemcpyHostToDevice",
      "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice",
      "cudaMemcpyDefault",      ""};
  return Names[static_cast<size_t>(Way)];
}

bool isLegalSymbolDirection(Action Does, Direction Way) {
  return Way == Direction::DeviceToDevice || Way == Direction::Default ||
         Way == (Does == Action::CopyToSymbol ? Direction::HostToDevice
                                              : Direction::DeviceToHost);
}

} // namespace cudatidy::api
