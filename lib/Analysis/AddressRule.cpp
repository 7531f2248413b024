//===- AddressRule.cpp - cuda-symbol-address ------------------------------===//

#include "Analysis/ValueRules.h"

using namespace llvm;
using cudatidy::api::Action;
using cudatidy::api::Direction;
using cudatidy::api::Role;

namespace cudatidy::analysis {
namespace {

constexpr StringRef GetAddress =
    "get its device address with cudaGetSymbolAddress";

/// The symbol whose stand-in the pointer points into, whichever value it has.
const Variable *standIn(const Machine &M, const Value &Pointer) {
  const Variable *Symbol = nullptr;
  for (const Value &Alternative : reverse(M.alternatives(Pointer))) {
    const Object *Target = M.objectOf(Alternative);
    if (!Target || Target->Is != Object::StandIn ||
        !Target->Var->Facts.isStandIn())
      return nullptr;
    Symbol = Target->Var;
  }
  return Symbol;
}

/// Whether the stand-in's own bytes are of use to the host.
bool holdsHostData(const Variable &Symbol) {
  return Symbol.IsOwnBuffer ||
         (Symbol.Facts.Const && Symbol.Facts.HasInitialValue);
}

void report(Machine &M, const Value &Pointer, const Variable &Symbol,
            const Step *At, const Twine &Use, const Twine &Message,
            const CudaCall *Call = nullptr) {
  Draft D = draftMisuse(M.Out.P,
                        {Rule::SymbolAddress, At,
                         M.alternatives(Pointer).front().Origin, Symbol.Name,
                         Use.str(), Call},
                        Message);
  noteDeclaration(D, Symbol);
  M.Out.add(std::move(D));
}

/// Whether this end of the copy is meant to be in the host's memory.
bool isHostEnd(const CudaCall &Call, Role End) {
  Direction Way = Call.direction();
  return Way == Direction::HostToHost ||
         Way == (End == Role::Src ? Direction::HostToDevice
                                  : Direction::DeviceToHost);
}

void checkCopyEnd(Machine &M, const CudaCall &Call, Role End) {
  Value Pointer = Call.argument(End);
  const Variable *Symbol = standIn(M, Pointer);
  Direction Way = Call.direction();
  // The other end of a symbol copy is the host's unless it is said not to be.
  bool MayBeHost =
      isHostEnd(Call, End) || Way == Direction::Default ||
      (Way == Direction::Unstated && Call.Row->Does != Action::Set);
  if (!Symbol || (MayBeHost && holdsHostData(*Symbol)))
    return;

  bool Writes = End == Role::Dst;
  std::string Outcome = "so the call fails with cudaErrorInvalidValue";
  if (isHostEnd(Call, End) || Way == Direction::Default)
    Outcome = Writes ? "so the device's copy stays unchanged"
                     : "so it does not copy the device's value";
  else if (Way == Direction::Unstated && Call.Row->Does != Action::Set)
    Outcome = "so it never reaches the device's copy";
  std::string Cure = GetAddress.str();
  if (Call.Row->Does == Action::Copy && !Call.Row->isDriver())
    Cure = Writes ? "use cudaMemcpyToSymbol" : "use cudaMemcpyFromSymbol";
  report(M, Pointer, *Symbol, Call.At, "it reaches " + Call.Name + " here",
         Call.Name + " is given the host address of " + describe(*Symbol) +
             ", " + Outcome + "; " + Cure,
         &Call);
}

/// A stand-in's address inside the bytes that go to the device.
void checkUploadedBytes(Machine &M, const CudaCall &Call) {
  Value Source = Call.argument(Role::Src);
  int64_t Bytes = Call.bytes().constant().value_or(sizeof(void *));
  const Object *Target = M.objectOf(Call.argument(Role::Dst));
  bool ToDevice = Call.direction() == Direction::HostToDevice ||
                  Call.Row->Does == Action::CopyToSymbol ||
                  (Target && Target->Is == Object::DeviceMemory);
  if (!ToDevice || Source.Is != Value::Pointer || Source.Name != 0 ||
      Bytes <= 0)
    return;
  M.contents(Source.Ref).forEachValue(Source, Bytes, [&](const Value &Held) {
    if (const Variable *Symbol = standIn(M, Held))
      report(M, Held, *Symbol, Call.At, "it is copied to the device here",
             "the data that " + Call.Name +
                 " uploads holds the host address of " + describe(*Symbol) +
                 ", which a kernel cannot use; " + GetAddress);
  });
}

} // namespace

void checkHostAccess(Machine &M, const Value &Address, bool Writes,
                     const Step *At) {
  const Variable *Symbol = standIn(M, Address);
  if (!Symbol || holdsHostData(*Symbol))
    return;
  report(M, Address, *Symbol, At,
         Writes ? "it is written here" : "it is read here",
         Writes
             ? "host code writes " + describe(*Symbol) +
                   " directly, which leaves the device's copy unchanged; use "
                   "cudaMemcpyToSymbol"
             : "host code reads " + describe(*Symbol) +
                   " directly, which does not give the device's value; use "
                   "cudaMemcpyFromSymbol");
}

void checkKernelArgument(Machine &M, const Value &Pointer, StringRef Kernel,
                         const Step *At) {
  if (const Variable *Symbol = standIn(M, Pointer))
    report(M, Pointer, *Symbol, At, "it reaches the launch here",
           (Kernel.empty() ? "a kernel" : "kernel " + quoted(Kernel)) +
               " is given the host address of " + describe(*Symbol) +
               ", which is illegal on the device; name the variable in the "
               "kernel, or " +
               GetAddress);
}

void checkLibraryArgument(Machine &M, const Value &Pointer, StringRef Function,
                          const Step *At) {
  const Variable *Symbol = standIn(M, Pointer);
  // Most library functions take host pointers as well.
  if (Symbol && (!holdsHostData(*Symbol) || Function.contains("device_p")))
    report(M, Pointer, *Symbol, At, "it reaches " + Function + " here",
           quoted(Function) + " is given the host address of " +
               describe(*Symbol) + ", so it never reaches the device's copy; " +
               GetAddress);
}

void checkDevicePointers(Machine &M, const CudaCall &Call) {
  // Swapped arguments are one fault, not two.
  if (hasHostObjectAsSymbol(M, Call))
    return;
  checkCopyEnd(M, Call, Role::Dst);
  checkCopyEnd(M, Call, Role::Src);
  checkUploadedBytes(M, Call);

  Value Pointer = Call.argument(Role::Pointer);
  if (const Variable *Symbol = standIn(M, Pointer))
    report(M, Pointer, *Symbol, Call.At, "it reaches " + Call.Name + " here",
           Call.Name + " is given the host address of " + describe(*Symbol) +
               ", so the call fails; " +
               (Call.Row->Does == Action::Free
                    ? "a variable is not allocated, and needs no freeing"
                    : GetAddress));

  Value Result = Call.argument(Role::Out);
  if (const Variable *Symbol = standIn(M, Result);
      Symbol && !Symbol->IsOwnBuffer)
    report(M, Result, *Symbol, Call.At, "it reaches " + Call.Name + " here",
           Call.Name + " stores its result in the host's stand-in for " +
               describe(*Symbol) +
               ", so the device never sees it; store it in a host variable and "
               "upload that with cudaMemcpyToSymbol");
}

} // namespace cudatidy::analysis
