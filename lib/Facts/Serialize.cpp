//===- Serialize.cpp - Facts as bytes -------------------------------------===//
//
// Every number is a signed LEB128. One list of fields for each type serves both
// directions.
//
//===----------------------------------------------------------------------===//

#include "Facts/Serialize.h"
#include "Facts/Verify.h"
#include "llvm/Support/LEB128.h"
#include <tuple>

namespace cudatidy::facts {
namespace {

template <class T, class Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;
template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

auto fields(Is<Site> auto &S) {
  return std::tie(S.File, S.Line, S.Column, S.Function, S.InMacro);
}
auto fields(Is<Instr> auto &I) {
  return std::tie(I.Kind, I.Flags, I.NumOperands, I.FirstOperand, I.End, I.Site,
                  I.Ref, I.Imm);
}
auto fields(Is<SymbolUse> auto &U) {
  return std::tie(U.Symbol, U.Where, U.How, U.Offset, U.Size);
}
auto fields(Is<Function> auto &F) {
  return std::tie(F.LinkName, F.Name, F.Where, F.Class, F.NumParams,
                  F.WritableParams, F.System, F.HostOnly, F.Exported,
                  F.Constructor, F.Destructor, F.OnlyReports, F.Truncated,
                  F.Code, F.Operands, F.HasDeviceBody, F.Uses, F.DeviceCallees,
                  F.ParamAccess);
}
auto fields(Is<Global> auto &G) {
  return std::tie(G.LinkName, G.Name, G.Where, G.Lives, G.Size, G.Initialiser,
                  G.Defined, G.HasInitialValue, G.Const, G.ThreadLocal);
}
auto fields(Is<Override> auto &O) { return std::tie(O.Method, O.By, O.Offset); }
auto fields(Is<Class> auto &C) { return std::tie(C.Overrides); }
auto fields(Is<Edit> auto &E) {
  return std::tie(E.File, E.Offset, E.Length, E.Text);
}
auto fields(Is<CallText::Argument> auto &A) {
  return std::tie(A.Text, A.Where);
}
auto fields(Is<CallText::Cure> auto &C) { return std::tie(C.For, C.Edits); }
auto fields(Is<CallText> auto &C) {
  return std::tie(C.Arguments, C.SymbolIsString, C.OffsetIsDirection,
                  C.PerThreadStream, C.Cures);
}
auto fields(Is<Unit> auto &U) {
  return std::tie(U.Path, U.Target, U.IsCuda, U.Relocatable, U.HasErrors,
                  U.Strings, U.Sites, U.Functions, U.Globals, U.Classes,
                  U.Calls);
}

struct Writer {
  llvm::raw_ostream &Out;

  template <class T> void write(const T &Item) {
    if constexpr (Number<T>) {
      llvm::encodeSLEB128(static_cast<int64_t>(Item), Out);
    } else {
      std::apply([&](const auto &...Field) { (write(Field), ...); },
                 fields(Item));
    }
  }
  void write(const std::string &Text) {
    write(Text.size());
    Out << Text;
  }
  template <class T> void write(const std::vector<T> &Items) {
    write(Items.size());
    for (const T &Item : Items)
      write(Item);
  }
};

struct Reader {
  llvm::StringRef Rest;
  const char *Error = nullptr;

  template <class T> void read(T &Item) {
    if constexpr (Number<T>) {
      if (Error)
        return;
      unsigned Length = 0;
      // LLVM shifts out of range on a number that is padded beyond ten bytes.
      Item = static_cast<T>(llvm::decodeSLEB128(Rest.bytes_begin(), &Length,
                                                Rest.take_front(10).bytes_end(),
                                                &Error));
      Rest = Rest.substr(Length);
    } else {
      std::apply([&](auto &...Field) { (read(Field), ...); }, fields(Item));
    }
  }
  size_t readCount() {
    size_t Count = 0;
    read(Count);
    if (Count <= Rest.size())
      return Count;
    Error = "a count runs past the end";
    return 0;
  }
  void read(std::string &Text) {
    size_t Size = readCount();
    Text = Rest.take_front(Size);
    Rest = Rest.substr(Size);
  }
  template <class T> void read(std::vector<T> &Items) {
    Items.clear();
    for (size_t Left = readCount(); Left != 0 && !Error; --Left)
      read(Items.emplace_back());
  }
};

} // namespace

std::string serialize(const Unit &U) {
  std::string Bytes;
  llvm::raw_string_ostream Out(Bytes);
  Writer{Out}.write(U);
  return Bytes;
}

llvm::Expected<Unit> deserialize(llvm::StringRef Bytes) {
  Reader In{Bytes};
  Unit U;
  In.read(U);
  if (!In.Error && (!In.Rest.empty() || !isWellFormed(U)))
    In.Error = "they are not well formed";
  if (In.Error)
    return llvm::createStringError(llvm::inconvertibleErrorCode(),
                                   "cannot read facts: %s", In.Error);
  return U;
}

} // namespace cudatidy::facts
