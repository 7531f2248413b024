//===- Serialize.cpp - Facts as bytes -------------------------------------===//

#include "Facts/Serialize.h"
#include "Facts/Fields.h"
#include "Facts/Verify.h"

namespace cudatidy::facts {

static auto fields(Is<Site> auto &S) {
  return std::tie(S.File, S.Line, S.Column, S.Function, S.InMacro);
}
static auto fields(Is<Instr> auto &I) {
  return std::tie(I.Kind, I.Flags, I.NumOperands, I.FirstOperand, I.End, I.Site,
                  I.Ref, I.Imm);
}
static auto fields(Is<DeviceCall> auto &C) {
  return std::tie(C.Callee, C.Args, C.When, C.InAlternative);
}
static auto fields(Is<Function> auto &F) {
  return std::tie(F.LinkName, F.Name, F.Where, F.Class, F.NumParams,
                  F.WritableParams, F.Signature, F.PointerParams,
                  F.StreamParams, F.Objects, F.Model, F.System, F.HostOnly,
                  F.Exported, F.Constructor, F.Destructor, F.OnlyReports,
                  F.ReturnsStatus, F.IsTest, F.Truncated, F.Code, F.Operands,
                  F.HasDeviceBody, F.IsKernel, F.Uses, F.DeviceCalls);
}
static auto fields(Is<Global> auto &G) {
  return std::tie(G.LinkName, G.Name, G.Where, G.Lives, G.Size, G.ElementSize,
                  G.Initialiser, G.Defined, G.HasInitialValue, G.Const,
                  G.ThreadLocal, G.HoldsPointers);
}
static auto fields(Is<Override> auto &O) {
  return std::tie(O.Method, O.By, O.Offset);
}
static auto fields(Is<Ancestor> auto &A) {
  return std::tie(A.Signature, A.Offset);
}
static auto fields(Is<Class> auto &C) {
  return std::tie(C.Overrides, C.Ancestors);
}
static auto fields(Is<CallText::Cure> auto &C) {
  return std::tie(C.For, C.Edits);
}
static auto fields(Is<CallText> auto &C) {
  return std::tie(C.Arguments, C.SymbolIsString, C.OffsetIsDirection, C.Count,
                  C.PerThreadStream, C.Cures);
}
static auto fields(Is<Unit> auto &U) {
  return std::tie(U.Path, U.Target, U.IsCuda, U.Relocatable, U.HasErrors,
                  U.Strings, U.Sites, U.Functions, U.Globals, U.Classes,
                  U.Calls);
}

/// Calls Relate with each number that is stored as a difference, which mostly
/// takes one byte, and with its base. Relate gives the number's true value.
static void forEachRelative(Unit &U, auto Relate) {
  Site Last;
  for (Site &S : U.Sites) {
    Last.File = Relate(S.File, Last.File);
    Last.Line = Relate(S.Line, Last.Line);
    Last.Column = Relate(S.Column, Last.Column);
    Last.Function = Relate(S.Function, Last.Function);
  }
  for (Function &F : U.Functions) {
    uint32_t Index = 0, Operand = 0, Where = 0;
    for (Instr &I : F.Code) {
      Relate(I.End, Index++);
      Operand = Relate(I.FirstOperand, Operand);
      Where = Relate(I.Site, Where);
    }
    Operand = 0;
    for (Reg &R : F.Operands)
      Operand = Relate(R, Operand);
  }
}

std::string serialize(Unit U) {
  forEachRelative(U, [](uint32_t &Number, uint32_t Base) {
    return std::exchange(Number, Number - Base);
  });
  return encode(U);
}

llvm::Expected<Unit> deserialize(llvm::StringRef Bytes) {
  Unit U;
  bool IsRead = decode(Bytes, U);
  forEachRelative(
      U, [](uint32_t &Number, uint32_t Base) { return Number += Base; });
  if (!IsRead || !isWellFormed(U))
    return llvm::createStringError(
        "cannot read facts: they are not well formed");
  return U;
}

} // namespace cudatidy::facts
