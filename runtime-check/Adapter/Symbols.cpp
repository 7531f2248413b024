//===- Symbols.cpp - Symbol arguments and stand-ins -----------------------===//

#include "Adapter/DeviceCode.h"
#include "Adapter/Driver.h"
#include "Adapter/Translate.h"
#include <driver_types.h>

namespace cudatidy::rt {

using api::Role;

namespace {

/// The runtime call in progress, and what the driver found out during it.
struct Lookup {
  uint64_t Symbol = 0;
  /// The runtime's own string, which outlives the call.
  const char *LinkerName = nullptr;
  uint64_t Size = 0;
  bool Active = false;
};

struct Argument {
  SymbolArgument Is = SymbolArgument::HostMemory;
  std::string Name;
};

} // namespace

constinit static thread_local Lookup Current;

bool isInSymbolCall() { return Current.Active; }

void checkStandIn(Call &C, uint64_t Address, StandInUse How) {
  LiveStandIn *Found = C.P.Binaries.findStandIn(Address);
  if (!Found)
    return;
  Found->Settled = Found->hash();
  // Old code keeps the host's value in the stand-in, and copies it on purpose.
  if (!C.failed() && ((Current.Active && Current.Symbol == Found->Bytes.Begin &&
                       How != StandInUse::Result) ||
                      (How == StandInUse::Source && Found->hasContents())))
    return;
  C.emit({.Kind = EventKind::UseStandIn,
          .Object = static_cast<uint64_t>(How),
          .Site = C.site(),
          .Name = Found->Name});
}

void onPointerResult(Call &C) {
  C.P.Binaries.refresh();
  checkStandIn(C, C.argument(Role::Out), StandInUse::Result);
}

template <class Owner>
static void onGetGlobal(Call &C, CUresult (*Ask)(CUdeviceptr *, size_t *,
                                                 Owner *, const char *)) {
  const auto *Address = pointerTo<CUdeviceptr>(C.argument(0U));
  const char *Name = Current.LinkerName = pointerTo<char>(C.argument(3U));
  if (C.failed() || !Address)
    return;
  Current.Size = DeviceCode::get().declaredSize(*Address);
  if (Current.Size != 0)
    return;
  // The runtime does not ask for the size.
  if (const auto *Size = pointerTo<size_t>(C.argument(1U)))
    Current.Size = *Size;
  else
    Ask(nullptr, &Current.Size, pointerTo<Owner>(C.argument(2U)), Name);
  CUmodule Home = nullptr;
  if constexpr (std::is_same_v<Owner, CUlib_st>)
    DRIVER(cuLibraryGetModule)(&Home, pointerTo<Owner>(C.argument(2U)));
  else
    Home = pointerTo<Owner>(C.argument(2U));
  DeviceCode::get().declare(C, Home, Name, {*Address, *Address + Current.Size});
}

void onGetLibraryGlobal(Call &C) { onGetGlobal(C, DRIVER(cuLibraryGetGlobal)); }
void onGetModuleGlobal(Call &C) { onGetGlobal(C, DRIVER(cuModuleGetGlobal)); }

void beforeSymbolCall(Call &C) {
  Current = {.Symbol = C.argument(Role::Symbol), .Active = true};
}

/// The identifier at an address, if there is one and it is meant as a name.
static std::optional<std::string> readName(Call &C, uint64_t Address) {
  std::array<char, 256> Buffer;
  const std::string_view Bytes(Buffer.data(), readMemory(Address, Buffer));
  const std::string Name(Bytes.substr(0, Bytes.find('\0')));
  if (Name.empty() || Name.size() == Bytes.size() ||
      !std::ranges::all_of(Name, [](unsigned char Letter) {
        return std::isalnum(Letter) != 0 || Letter == '_' || Letter == ':';
      }))
    return std::nullopt;
  // A small integer also reads as one or two letters.
  if (Name.size() >= 3 ||
      !C.P.Binaries
           .findStandIns(Name, C.P.Sites.addresses(C.P.Sites.capture(C.T.Memo)))
           .empty())
    return Name;
  return std::nullopt;
}

static bool isDeviceMemory(uint64_t Address) {
  CUdeviceptr Base = 0;
  size_t Size = 0;
  return Address != 0 &&
         DRIVER(cuMemGetAddressRange)(&Base, &Size, Address) == CUDA_SUCCESS;
}

/// The C++ overloads take the symbol by reference, so a pointer that is passed
/// by mistake arrives as the address of that pointer.
static Argument classify(Call &C) {
  using enum SymbolArgument;
  Objects &Binaries = C.P.Binaries;
  const uint64_t Given = Current.Symbol;
  if (const LiveStandIn *Whole = Binaries.findStandIn(Given))
    return {PartOfSymbol, Whole->Name};
  if (isDeviceMemory(Given))
    return {DevicePointer};
  std::array<char, sizeof(void *)> Bytes{};
  readMemory(Given, Bytes);
  const auto Pointer = readAt<uint64_t>({Bytes.data(), Bytes.size()}, 0);
  if (const LiveStandIn *Whole = Binaries.findStandIn(Pointer))
    return {Pointer == Whole->Bytes.Begin ? AddressOfSymbol : PartOfSymbol,
            Whole->Name};
  if (isDeviceMemory(Pointer))
    return {DevicePointer};

  const LiveStandIn *Other =
      Binaries.findStandIn(C.argument(Role::Src) | C.argument(Role::Dst));
  for (const uint64_t Address : {Given, Pointer})
    if (const std::optional<std::string> Name = readName(C, Address);
        Name && (!Other || Other->Name.ends_with(*Name)))
      return {String, *Name};
  return Other ? Argument{Swapped, Other->Name} : Argument{};
}

/// Without -rdc=true, an extern declaration gets a stand-in beside that of the
/// definition, and the runtime refuses it without asking the driver.
static bool isUnlinked(Call &C, const LiveStandIn &Host) {
  return !Current.LinkerName &&
         C.P.Binaries.findStandIns(Host.Name, {&Host.Bytes.Begin, 1}).size() >
             1;
}

void afterSymbolCall(Call &C) {
  const api::Function &Row = *C.Function.Row;
  const bool Copies = Row.find(Role::Offset).has_value();
  if (!Copies && !C.failed())
    checkStandIn(C, C.argument(Role::Out), StandInUse::Result);
  Current.Active = false;
  if (C.failed())
    C.P.Binaries.refresh();
  LiveStandIn *Host = C.P.Binaries.findStandIn(Current.Symbol);
  const bool IsSymbol =
      Current.LinkerName || (Host && Host->Bytes.Begin == Current.Symbol);
  if (Host && Copies && !C.failed())
    Host->Settled = Host->hash();

  Event E = C.event(EventKind::CallWithSymbol);
  E.Call = {&Row, SymbolArgument::Symbol,
            static_cast<api::Direction>(std::min<uint64_t>(
                C.argument(Role::Kind),
                static_cast<uint64_t>(api::Direction::Unstated))),
            C.argument(Role::Bytes), C.argument(Role::Offset)};
  // The offsets that a misplaced direction gives and an element can tell.
  const bool OddOffset = E.Call.Offset != 0 && E.Call.Offset < 4;
  E.Size = Host ? Host->Bytes.End - Host->Bytes.Begin : Current.Size;
  // CUDA does not refuse every overrun.
  if (!C.failed() && !OddOffset &&
      (E.Size == 0 || E.Call.Offset + E.Call.Bytes <= E.Size))
    return;

  Argument Given{SymbolArgument::Symbol, "the symbol"};
  if (Host)
    Given.Name = Host->Name;
  else if (Current.LinkerName)
    Given.Name = sourceName(Current.LinkerName);
  const bool Refused = C.Status == cudaErrorInvalidSymbol;
  if (Refused && !IsSymbol) {
    Given = classify(C);
  } else if (Refused && Host && isUnlinked(C, *Host)) {
    Given.Is = SymbolArgument::Unlinked;
  } else if (Refused || C.Status == cudaErrorNoKernelImageForDevice) {
    C.P.Out.notice(std::string(Row.Name) + " fails although " +
                   quote(Given.Name) + " is a symbol: " +
                   (Refused ? "it is extern without -rdc=true, or " : "") +
                   "the program has no code for this GPU's architecture and "
                   "needs a fitting -arch");
    return;
  } else if (C.failed() && C.Status != cudaErrorInvalidValue &&
             C.Status != cudaErrorInvalidMemcpyDirection) {
    return;
  }
  E.Call.Argument = Given.Is;
  E.Name = Given.Name;
  if (OddOffset && Current.LinkerName)
    E.Call.Granule = DeviceCode::get().granule(C.Context, Current.LinkerName);
  E.Site = C.site();
  C.emit(E);
}

} // namespace cudatidy::rt
