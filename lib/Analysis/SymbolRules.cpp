//===- SymbolRules.cpp - cuda-string-symbol and cuda-invalid-symbol -------===//
//
// The C function takes a symbol's address and the C++ overload a reference, so
// either way the machine sees an address. It is valid only if it is the start
// of a stand-in. `&var` binds the reference to a temporary, which tells what
// was meant.
//
//===----------------------------------------------------------------------===//

#include "Analysis/ValueRules.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using cudatidy::api::Action;
using cudatidy::api::Role;

namespace cudatidy::analysis {
namespace {

class SymbolCheck {
public:
  SymbolCheck(Machine &M, const CudaCall &Call) : M(M), Call(Call) {}

  /// Nothing if the address may be a symbol's.
  std::optional<Draft> check(const Value &Address) {
    const Object *Target = M.objectOf(Address);
    if (!Target || Target->Is == Object::Assumed ||
        Target->Is > Object::SharedMemory)
      return std::nullopt;
    if (Target->Is == Object::StandIn)
      return isStart(Address) ? std::nullopt : std::optional(part(Address));
    // A file that g++ compiles sees a device variable as an ordinary one.
    if (Target->Is == Object::Global && !Target->Var->Facts.Defined)
      return std::nullopt;
    if (std::optional<Draft> Direct = notSymbol(Address))
      return Direct;

    Value Loaded = M.contents(Address.Ref).load(Address, sizeof(void *));
    Value Held = M.alternatives(Loaded).front();
    const Object *Inner = M.objectOf(Held);
    if (Inner && Inner->Is == Object::StandIn)
      return isStart(Held) ? pointerTo(Held, *Target) : part(Held);
    if (std::optional<Draft> Indirect = notSymbol(Held))
      return Indirect;
    if (std::optional<Draft> Swap = swapped())
      return Swap;
    IsGuess = Held.Is == Value::Unknown || Held.Is == Value::Undefined;
    return Call.Text.SymbolIsString ? string({}, "") : hostVariable(Address);
  }

  /// A caller's run may know what the variable holds, and say more.
  bool IsGuess = false;

private:
  static bool isStart(const Value &Address) {
    return Address.Offset == 0 && Address.Name == 0;
  }

  Draft draft(Rule Kind, Place Origin, StringRef Subject, const Twine &Fault,
              const Twine &Cure) const {
    return draftMisuse(M.Out.P,
                       {Kind, Call.At, Origin, Subject,
                        ("it reaches " + Call.Name + " here").str(), &Call},
                       Fault + ", so " + Call.Name +
                           " fails with cudaErrorInvalidSymbol; " + Cure);
  }

  Draft string(const Value &Pointer, StringRef Text) const {
    bool Plain = !Text.empty() && all_of(Text, isPrint);
    return draft(
        Rule::StringSymbol, Pointer.Origin, Plain ? Text : "",
        "the symbol is named by " +
            (Plain ? "the string \"" + Text.str() + "\"" : "a string") +
            ", which CUDA has not accepted since 5.0",
        "pass the variable itself");
  }

  Draft part(const Value &Address) const {
    const Variable &Symbol = *M.objectOf(Address)->Var;
    Draft D =
        draft(Rule::InvalidSymbol, Address.Origin, Symbol.Name,
              "a part of " + describe(Symbol) + " is passed as the symbol",
              Call.Row->find(Role::Offset)
                  ? "pass the whole variable and an offset in bytes"
                  : "pass the whole variable");
    noteDeclaration(D, Symbol);
    return D;
  }

  Draft pointerTo(const Value &Held, const Object &Holder) const {
    const Variable &Symbol = *M.objectOf(Held)->Var;
    // The fault is in the pointer's type, so it lies at the call.
    bool Temporary = Holder.Is == Object::Local && Holder.Name.empty();
    Draft D = draft(
        Rule::InvalidSymbol, 0, Symbol.Name,
        "a pointer to " + describe(Symbol) + " is taken for the symbol itself",
        Temporary ? "pass " + quoted(Symbol.Name) + " with no '&' or cast"
                  : "pass the variable, or make the pointer a 'const void *'");
    if (!Temporary)
      D.note(Held.Origin, "the pointer comes from here");
    noteDeclaration(D, Symbol);
    return D;
  }

  /// A pointer to a string or to the device's memory.
  std::optional<Draft> notSymbol(const Value &Pointer) const {
    const Object *Target = M.objectOf(Pointer);
    if (!Target)
      return std::nullopt;
    if (Target->Is == Object::String)
      return string(Pointer, Target->Name);
    if (Target->Is != Object::DeviceMemory &&
        Target->Is != Object::SharedMemory &&
        Target->Is != Object::SymbolOnDevice)
      return std::nullopt;
    StringRef Text = Call.textOf(Role::Symbol);
    if (std::optional<Draft> Swap = swapped())
      return Swap;
    Draft D =
        draft(Rule::InvalidSymbol, 0, Text,
              quoted(Text, "the argument") +
                  " is a pointer to allocated or device memory, not a symbol",
              Call.Row->find(Role::Bytes) ? "use cudaMemcpy"
                                          : "use the pointer as it is");
    D.note(Target->MadeAt, "the pointer comes from here");
    D.noteCallers(Call.At);
    return D;
  }

  std::optional<Draft> swapped() const {
    bool Uploads = Call.Row->Does == Action::CopyToSymbol;
    const Object *Other =
        M.objectOf(Call.argument(Uploads ? Role::Src : Role::Dst));
    if (!Other || Other->Is != Object::StandIn)
      return std::nullopt;
    Draft D = draft(Rule::InvalidSymbol, 0, Other->Name,
                    describe(*Other->Var) + " is passed as the " +
                        (Uploads ? "source" : "destination") +
                        " and something else as the symbol",
                    "swap the two arguments");
    noteDeclaration(D, *Other->Var);
    return D;
  }

  Draft hostVariable(const Value &Address) const {
    const Object &Target = *M.objectOf(Address);
    StringRef Name =
        Target.Name.empty() ? Call.textOf(Role::Symbol) : Target.Name;
    // A local's origin is its declaration, and the caller that has it is at
    // fault.
    Draft D = draft(Rule::InvalidSymbol, Address.Origin, Name,
                    quoted(Name, "the argument") +
                        " is in host memory, and is not a __device__ or "
                        "__constant__ variable",
                    "pass such a variable, by name or as a 'const void *'");
    if (Target.Var)
      noteDeclaration(D, *Target.Var);
    return D;
  }

  Machine &M;
  const CudaCall &Call;
};

} // namespace

bool hasHostObjectAsSymbol(const Machine &M, const CudaCall &Call) {
  const Object *Named = M.objectOf(Call.argument(Role::Symbol));
  return Named && Named->Is != Object::StandIn && Named->Is != Object::Assumed;
}

void checkSymbolArgument(Machine &M, const CudaCall &Call) {
  Value Symbol = Call.argument(Role::Symbol);
  const Object *Named = M.objectOf(Symbol);
  // Binding takes a textureReference, which may be any host object.
  if (Call.Row->Does == Action::BindTexture &&
      !(Named && Named->Is == Object::String))
    return;
  SymbolCheck Check(M, Call);
  std::optional<Draft> Found;
  for (const Value &Alternative : reverse(M.alternatives(Symbol))) {
    std::optional<Draft> Next = Check.check(Alternative);
    if (!Next)
      return;
    Found.emplace(std::move(*Next));
  }
  if (Found && Check.IsGuess)
    M.Out.addGuess(std::move(*Found));
  else if (Found)
    M.Out.add(std::move(*Found));
}

} // namespace cudatidy::analysis
