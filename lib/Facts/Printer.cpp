//===- Printer.cpp - Facts as text ----------------------------------------===//

#include "Facts/Printer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudatidy::facts {
namespace {

constexpr StringRef OpNames[] = {
#define OP(Name, Operands, Blocks, Ref) #Name,
#include "Facts/Ops.def"
};

constexpr StringRef BinaryOpNames[] = {
    "+", "-", "*",  "/",  "%", "<<", ">>", "&",
    "|", "^", "==", "!=", "<", "<=", "u<", "u<="};
constexpr StringRef SpaceNames[] = {"host", "device", "constant", "managed",
                                    "texture"};

StringRef nameIn(ArrayRef<StringRef> Names, size_t Index) {
  return Index < Names.size() ? Names[Index] : "?";
}

class Printer {
public:
  Printer(raw_ostream &OS, const Unit &U) : OS(OS), U(U) {}

  void global(const Global &G) {
    OS << "global " << U.Strings[G.Name] << ": "
       << nameIn(SpaceNames, static_cast<size_t>(G.Lives)) << ", " << G.Size
       << " bytes" << (G.Defined ? "" : ", declared only")
       << (G.Const ? ", const" : "") << (G.ThreadLocal ? ", thread-local" : "");
    site(G.Where);
  }

  void function(const Function &F) {
    OS << "function " << U.Strings[F.Name] << (F.System ? ", system" : "")
       << (F.Code.empty() && !F.HasDeviceBody ? ", declared only" : "");
    site(F.Where);
    for (const DeviceUse &Use : F.Uses) {
      OS << "  device: " << describeAccess(Use.How) << ' ';
      value(Use.Address);
      if (Use.Size != 0)
        OS << ", " << Use.Size << " bytes";
      guards(Use.When);
      site(Use.Where);
    }
    for (const DeviceCall &Call : F.DeviceCalls) {
      OS << "  device: calls " << U.Strings[U.Functions[Call.Callee].Name]
         << '(';
      interleaveComma(Call.Args, OS, [&](const DeviceValue &V) { value(V); });
      OS << ')';
      guards(Call.When);
      OS << '\n';
    }
    if (!F.Code.empty())
      children(F, 0, 1);
  }

private:
  /// "arg0[8]" is what is loaded from offset 8 of the first argument.
  void source(const Source &S) {
    if (S.Root == Source::Symbol)
      OS << U.Strings[U.Globals[S.Index].Name];
    else
      OS << "arg" << S.Index;
    for (int32_t Offset : S.Loads)
      OS << '[' << (Offset == Source::AnyOffset ? "?" : std::to_string(Offset))
         << ']';
  }

  void value(const DeviceValue &V) {
    ListSeparator Plus("+");
    if (V.isPointer()) {
      OS << Plus;
      source(V.Base);
    }
    for (const Linear::Summand &S : V.Offset.Summands) {
      OS << Plus << S.Scale;
      for (const Linear::Factor &Each : S.Factors) {
        OS << '*';
        source(Each.Of);
      }
    }
    if (V.Offset.Is != Linear::Unknown)
      OS << Plus << V.Offset.Constant;
    if (V.Offset.Is != Linear::Uniform)
      OS << Plus << (V.Offset.Is == Linear::Varying ? "thread" : "?");
  }

  void guards(ArrayRef<Guard> All) {
    for (const Guard &G : All) {
      OS << " if ";
      value(G.Left);
      OS << ' ' << nameIn(BinaryOpNames, static_cast<size_t>(G.Op)) << ' ';
      value({Source(), G.Right});
    }
  }

  /// Ends the line.
  void site(SiteId Id) {
    if (const Site &S = U.Sites[Id]; Id != 0)
      OS << "  ; " << sys::path::filename(U.Strings[S.File]) << ':' << S.Line;
    OS << '\n';
  }

  void children(const Function &F, Reg Parent, unsigned Depth) {
    for (Reg Index = Parent + 1; Index < F.Code[Parent].End;
         Index = F.Code[Index].End) {
      instruction(F, Index, Depth);
      children(F, Index, Depth + 1);
    }
  }

  void instruction(const Function &F, Reg Index, unsigned Depth) {
    const Instr &I = F.Code[Index];
    OS.indent(2 * Depth) << '%' << Index << " = "
                         << OpNames[static_cast<size_t>(I.Kind)];
    if (I.Kind == Op::Binary)
      OS << ' ' << nameIn(BinaryOpNames, I.Imm);
    else if (I.Imm != 0 ||
             is_contained({Op::Int, Op::Param, Op::Label, Op::Goto}, I.Kind))
      OS << ' ' << I.Imm;
    reference(I);
    for (Reg Operand : F.operands(I))
      if (Operand != NoReg)
        OS << " %" << Operand;
      else if (I.Kind != Op::Block)
        OS << " _";
    if (I.Flags != 0)
      OS << " flags=" << unsigned{I.Flags};
    site(I.Kind == Op::Call || I.Kind == Op::Launch || I.Kind == Op::Spawn
             ? I.Site
             : 0);
  }

  void reference(const Instr &I) {
    StringId Name = 0;
    switch (OpShapes[static_cast<size_t>(I.Kind)].Ref) {
    case RefKind::String:
      Name = I.Ref;
      break;
    case RefKind::Global:
      Name = U.Globals[I.Ref].Name;
      break;
    case RefKind::Function:
      Name = U.Functions[I.Ref].Name;
      break;
    default:
      break;
    }
    if (Name != 0)
      (OS << " '").write_escaped(U.Strings[Name]) << '\'';
  }

  raw_ostream &OS;
  const Unit &U;
};

} // namespace

std::string describeAccess(uint8_t How) {
  constexpr std::pair<Access, StringRef> Names[] = {
      {Reads, "reads"},
      {Overwrites, "overwrites"},
      {Updates, "updates"},
      {Presumed, "presumed"},
      {InAlternative, "in-alternative"},
      {Escapes, "escapes"},
      {Polls, "polls"},
      {Executes, "executes"}};
  SmallVector<StringRef> Present;
  for (auto [Bit, Name] : Names)
    if ((How & Bit) != 0)
      Present.push_back(Name);
  return Present.empty() ? "is-given" : join(Present, "|");
}

void print(raw_ostream &OS, const Unit &U, const Regex &Names) {
  OS << "unit ";
  OS.write_escaped(U.Path) << '\n';
  Printer Out(OS, U);
  for (const Global &G : drop_begin(U.Globals))
    if (Names.match(U.Strings[G.Name]))
      Out.global(G);
  for (const Function &F : drop_begin(U.Functions))
    if (Names.match(U.Strings[F.Name]))
      Out.function(F);
}

} // namespace cudatidy::facts
