//===- Emulate.cpp - Shows a program more devices than there are ----------===//

#include "Virtual/Emulate.h"
#include "Adapter/Call.h"
#include "Adapter/Driver.h"
#include "Virtual/Calls.h"
#include <driver_types.h>

namespace cudatidy::rt {

using Is = api::DeviceAction;

namespace {

/// An argument that was replaced at the entry into a driver call.
struct Replaced {
  char *Place;
  uint64_t Original;
  size_t Size;
};

struct ThreadView {
  bool InRuntime = false;
  /// A runtime call is being emulated, which may make it again.
  bool Emulating = false;
  /// The runtime is starting, and is about to count the devices.
  bool RuntimeStarts = false;
  /// The added device whose primary context the runtime was last told to use,
  /// or zero, and VirtualDevices::resets() at that time.
  int Selected = 0;
  unsigned Resets = 0;
  /// What cudaGetLastError should give, and a status that it may give instead
  /// because the runtime does not know that the call was mended.
  int LastError = 0;
  std::array<int, 4> Mended{};

  std::array<Replaced, 4> Changes{};
  size_t ChangeCount = 0;
  alignas(16) std::array<char, 512> Copy{};
};

/// Where a struct, or each of a list of structs, names a device.
struct Embedded {
  Is Does;
  unsigned Position;
  size_t Size;
  size_t Location;
  bool IsList;
};

} // namespace

constexpr Embedded EmbeddedDevices[] = {
    {Is::CreateMemory, 2, sizeof(CUmemAllocationProp),
     offsetof(CUmemAllocationProp, location), false},
    {Is::GetGranularity, 1, sizeof(CUmemAllocationProp),
     offsetof(CUmemAllocationProp, location), false},
    {Is::CreatePool, 1, sizeof(CUmemPoolProps),
     offsetof(CUmemPoolProps, location), false},
    {Is::SetMemoryAccess, 2, sizeof(CUmemAccessDesc),
     offsetof(CUmemAccessDesc, location), true},
    {Is::SetPoolAccess, 1, sizeof(CUmemAccessDesc),
     offsetof(CUmemAccessDesc, location), true},
    {Is::GetPoolAccess, 2, sizeof(CUmemLocation), 0, false},
    {Is::GetOfLocation, 1, sizeof(CUmemLocation), 0, false},
    {Is::SetPoolOfLocation, 0, sizeof(CUmemLocation), 0, false},
};

constinit static VirtualDevices *Devices = nullptr;
constinit static thread_local ThreadView View;

void startVirtualDevices(const Options &O) { Devices = new VirtualDevices(O); }

static void replace(char *Place, uint64_t Value, size_t Size) {
  Replaced &Change = View.Changes.at(View.ChangeCount++) = {Place, 0, Size};
  std::memcpy(&Change.Original, Place, Size);
  std::memcpy(Place, &Value, Size);
}

static bool isAdded(const CUmemLocation &Place) {
  return Place.type == CU_MEM_LOCATION_TYPE_DEVICE &&
         Devices->isAdded(Place.id);
}

/// The program's structs may be read-only, so the pointer to them is replaced
/// by one to a copy.
static void replaceStructs(char *Pointer, size_t Count, size_t Size,
                           size_t Location) {
  const void *Structs = nullptr;
  std::memcpy(static_cast<void *>(&Structs), Pointer, sizeof Structs);
  if (!Structs || Count > View.Copy.size() / Size)
    return;
  std::memcpy(View.Copy.data(), Structs, Count * Size);
  for (size_t At = Location; At < Count * Size; At += Size)
    if (auto &Place = *reinterpret_cast<CUmemLocation *>(&View.Copy[At]);
        isAdded(Place))
      Place.id = 0;
  replace(Pointer, addressOf(View.Copy.data()), sizeof Structs);
}

/// The driver writes its result to this struct, so no copy will do.
static void replaceInNode(CUDA_MEM_ALLOC_NODE_PARAMS &Node) {
  if (CUmemLocation &Place = Node.poolProps.location; isAdded(Place))
    replace(reinterpret_cast<char *>(&Place.id), 0, sizeof Place.id);
  replaceStructs(reinterpret_cast<char *>(&Node.accessDescs),
                 Node.accessDescCount, sizeof(CUmemAccessDesc),
                 offsetof(CUmemAccessDesc, location));
}

/// For device 0, these would act on the real primary context.
static bool concernsPrimary(std::optional<Is> Does) {
  return Does == Is::RetainPrimary || Does == Is::ReleasePrimary ||
         Does == Is::GetPrimaryState || Does == Is::Reset ||
         Does == Is::SetFlags;
}

/// After a reset, the runtime goes on with the device's next primary context.
static void followReset() {
  Scope S;
  View.Resets = Devices->resets();
  CUcontext Context = nullptr;
  DRIVER(cuCtxGetCurrent)(&Context);
  unsigned Version = 0;
  const bool Alive =
      Context && DRIVER(cuCtxGetApiVersion)(Context, &Version) == CUDA_SUCCESS;
  if ((!Alive || Devices->deviceOf(Context) == 0) &&
      Devices->retain(S, View.Selected, /*ByRuntime=*/true, Context) ==
          CUDA_SUCCESS)
    DRIVER(cuCtxSetCurrent)(Context);
}

void emulateEntry(const Emulation &Function, const ApiCall &Call) {
  if (Function.Of == Domain::Runtime) {
    if (View.Emulating)
      return;
    View.InRuntime = true;
    if (View.Selected != 0 && View.Resets != Devices->resets() &&
        Function.Does != Is::Select)
      followReset();
    return;
  }
  if (concernsPrimary(Function.Does))
    return;
  for (const Signature::Argument &One : Call.Layout->Arguments)
    if (One.DeviceOffset >= 0 && Devices->isAdded(deviceAt(Call, One)))
      replace(Call.Arguments + One.DeviceOffset, 0, sizeof(int));
  for (const Embedded &Where : EmbeddedDevices)
    if (Function.Does == Where.Does)
      replaceStructs(Call.Arguments +
                         Call.Layout->Arguments[Where.Position].Offset,
                     Where.IsList ? Call.argument(Where.Position + 1) : 1,
                     Where.Size, Where.Location);
  if (Function.Does == Is::AddAllocationNode && Call.lastArgument() != 0)
    replaceInNode(*pointerTo<CUDA_MEM_ALLOC_NODE_PARAMS>(Call.lastArgument()));
}

/// Whether a driver call comes from the runtime or another of NVIDIA's
/// libraries. They pass what it returns to private interfaces of the driver,
/// which know only the real device.
static bool isCudasOwnCall(std::optional<Is> Does) {
  if (View.InRuntime ||
      (Does == Is::Count && std::exchange(View.RuntimeStarts, false)))
    return true;
  Scope S;
  return S.P.Binaries.isCudaCode(findApiCaller(S));
}

/// Keeps the runtime's last error as it would be with real devices.
static void trackLastError(const Emulation &Function, int Real, int &Shown) {
  if (Function.Does == Is::TakeLastError ||
      Function.Does == Is::PeekAtLastError) {
    // A failure that emulation gave is one that the runtime never saw.
    if (Shown != 0 ? std::ranges::count(View.Mended, Shown) != 0
                   : View.Mended[0] != 0)
      Shown = View.LastError;
    if (Function.Does == Is::TakeLastError)
      View.LastError = 0;
    return;
  }
  if (Real != Shown && Real != 0 &&
      std::ranges::count(View.Mended, Real) == 0) {
    std::shift_right(View.Mended.begin(), View.Mended.end(), 1);
    View.Mended[0] = Real;
  }
  if (Shown != 0 && Shown != cudaErrorNotReady)
    View.LastError = Shown;
}

/// Whether CUDA refused a call only because the device is virtual.
static bool isRefusal(const Emulation &Function, const ApiCall &Call) {
  if (*Call.Status == cudaErrorIncompatibleDriverContext)
    return Devices->isAddedPrimary(pointerTo<CUctx_st>(Call.Context));
  return *Call.Status == cudaErrorInvalidDevice && !Function.Does &&
         std::ranges::all_of(Call.Layout->Arguments,
                             [&](const Signature::Argument &One) {
                               return One.DeviceOffset < 0 ||
                                      Devices->exists(deviceAt(Call, One));
                             });
}

void emulateExit(const Emulation &Function, const ApiCall &Call) {
  const int Real = *Call.Status;
  if (Function.Of == Domain::Driver) {
    while (View.ChangeCount != 0) {
      const Replaced &Change = View.Changes[--View.ChangeCount];
      std::memcpy(Change.Place, &Change.Original, Change.Size);
    }
    View.RuntimeStarts |= Function.Does == Is::GetLoadingMode;
    if (Function.Does &&
        !(tellsOfDevices(*Function.Does) && isCudasOwnCall(Function.Does)))
      emulateDriverCall(*Devices, *Function.Does, Call);
    if (View.InRuntime)
      return;
  } else {
    if (std::exchange(View.Emulating, true))
      return;
    emulateRuntimeCall(*Devices, Function.Does, Call);
    View.Emulating = View.InRuntime = false;
    if (Function.Does == Is::Select && *Call.Status == 0) {
      View.Selected = static_cast<int>(Call.argument(0U));
      View.Resets = Devices->resets();
    }
    trackLastError(Function, Real, *Call.Status);
  }
  if (const std::string_view Name = Function.Name; isRefusal(Function, Call))
    Scope().P.Out.problem(std::string(Name.substr(0, Name.find('_'))) +
                          " cannot be emulated on a virtual device, so it "
                          "fails; run this program on real devices");
}

} // namespace cudatidy::rt
