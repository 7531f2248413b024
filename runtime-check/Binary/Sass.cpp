//===- Sass.cpp - What a kernel's machine code does with memory -----------===//

#include "Binary/Sass.h"
#include "Binary/Elf.h"
#include "Binary/Footprint.h"
#include "Binary/Instruction.h"
#include "Binary/Switches.h"
#include <array>
#include <utility>

namespace cudatidy::rt {
namespace sass {

static Value constant(int64_t N) {
  return {.Addend = static_cast<uint64_t>(N)};
}

static Value sum(Value A, const Value &B) {
  A.Base |= B.Base;
  A.Chase |= B.Chase;
  A.Index |= B.Index;
  A.Addend += B.Addend;
  A.Varies |= B.Varies;
  A.Loaded |= B.Loaded;
  A.Foreign |= B.Foreign;
  A.InConstants |= B.InConstants;
  A.InParameters |= B.InParameters;
  return A;
}

/// V times a constant. A multiple of a pointer is no pointer.
static Value scale(const Value &V, uint64_t Factor) {
  if (Factor <= 1)
    return Factor == 0 ? Value{} : V;
  return {.Index = V.Base | V.Index,
          .Addend = V.Addend * Factor,
          .Varies = V.Varies,
          .Loaded = V.Loaded || V.Foreign || V.Chase.any()};
}

/// Some function of V.
static Value blur(const Value &V) {
  Value Result = scale(V, 2);
  Result.Addend = 0;
  Result.Varies = true;
  return Result;
}

static Value product(const Value &A, const Value &B) {
  if (A.isConstant())
    return scale(B, A.Addend);
  return B.isConstant() ? scale(A, B.Addend) : blur(sum(A, B));
}

static Value either(const Value &A, const Value &B) {
  // Where a loop is entered in its middle, the address of a tensor map meets
  // the unknown registers of the part that only the back edge reaches.
  if (A.InParameters != B.InParameters && (A.InParameters ? B : A).Foreign)
    return A.InParameters ? A : B;
  Value Result = sum(A, B);
  Result.Varies |= A.Addend != B.Addend;
  Result.Addend =
      static_cast<int32_t>(A.Addend) < static_cast<int32_t>(B.Addend)
          ? A.Addend
          : B.Addend;
  return Result;
}

namespace {

/// Runs through a function once, in order. Forward branches carry their state
/// to their target; a loop is seen in its first round.
class Interpreter {
public:
  Interpreter(const SassModule &Module, std::span<const SassFunction> Functions,
              uint32_t ParameterBase, std::span<const Fate> Fates,
              Footprint &Out)
      : Module(Module), Functions(Functions), ParameterBase(ParameterBase),
        Fates(Fates), Out(Out), Visits(Functions.size()) {}

  void runAll();

private:
  /// The ordinary registers, then the uniform ones.
  using State = std::vector<Value>;
  static constexpr unsigned FirstUniform = 256;
  static constexpr unsigned UniformCount = 80;
  static constexpr size_t MaxPendingBranches = 256;
  static constexpr unsigned MaxVisits = 16;
  static constexpr unsigned MaxDepth = 16;
  /// The key in Pending of the state that a function returns with.
  static constexpr uint64_t Returned = UINT64_MAX;

  static State unknownState() {
    return State(FirstUniform + UniformCount, {.Foreign = true});
  }
  static void merge(State &Into, const State &From);

  bool isZero(unsigned Register, bool IsUniform) const;
  Value get(unsigned Register, bool IsUniform = false) const;
  void set(const Value &V, bool IsUniform = false, unsigned Bytes = 4);
  Value readBank(const Value &Address, unsigned Width);
  Value readConstant(Value Address, unsigned Width);
  std::array<Value, 3> operands(bool IsUniform);
  void arithmetic();
  void memory(Mode How);
  void branch(uint64_t Next);
  void call();
  void escape(const Value &V);
  void step(uint64_t Next);
  void run(size_t Function);

  const SassModule &Module;
  std::span<const SassFunction> Functions;
  uint32_t ParameterBase;
  /// Those of the kernel's own instructions, if any switch is decided.
  std::span<const Fate> Fates;
  Footprint &Out;
  std::vector<unsigned> Visits;
  unsigned Depth = 0;
  Instruction I{};
  Fate Is = Fate::Runs;
  /// The variable whose address the linker puts in this instruction.
  const SassFunction::Reference *Linked = nullptr;
  /// The function that it names.
  const size_t *Callee = nullptr;
  /// Empty after an unconditional jump.
  State Registers;
  std::map<uint64_t, State> Pending;
};

} // namespace

void Interpreter::merge(State &Into, const State &From) {
  if (Into.empty()) {
    Into = From;
    return;
  }
  for (size_t R = 0; R != From.size(); ++R)
    Into[R] = either(Into[R], From[R]);
}

bool Interpreter::isZero(unsigned Register, bool IsUniform) const {
  if (!IsUniform)
    return Register >= ZeroRegister;
  return Register >= (Module.Architecture < 100 ? 63 : UniformCount);
}

Value Interpreter::get(unsigned Register, bool IsUniform) const {
  if (isZero(Register, IsUniform))
    return {};
  return Registers[Register + (IsUniform ? FirstUniform : 0)];
}

/// Sets the destination. Every second register of a wide one may be a pointer.
void Interpreter::set(const Value &V, bool IsUniform, unsigned Bytes) {
  for (unsigned Word = 0; Word * 4 < Bytes; ++Word)
    if (const unsigned R = I.destination() + Word; !isZero(R, IsUniform))
      Registers[R + (IsUniform ? FirstUniform : 0)] =
          Word % 2 == 0 ? V : blur(V);
}

Value Interpreter::readConstant(Value Address, unsigned Width) {
  const auto &Constants = Module.Constants;
  Address.InConstants = false;
  const bool Indexed = !Address.isConstant();
  const int64_t Offset = Indexed ? static_cast<int32_t>(Address.Addend)
                                 : static_cast<uint16_t>(Address.Addend);
  auto Next = Constants.upper_bound(std::max<int64_t>(Offset, 0));
  if (Next == Constants.begin() || (Address.Foreign && Constants.size() > 1))
    return {.Loaded = true};
  auto Found = std::prev(Next);
  // table[i - 1] starts just before the table, in the variable that precedes
  // it.
  if (Indexed && Next != Constants.end() &&
      Offset + Width >= static_cast<int64_t>(Next->first)) {
    if (Found->second.Size > Width &&
        static_cast<uint64_t>(Offset) < Found->first + Found->second.Size)
      return {.Loaded = true};
    Found = Next;
  }
  if (!Indexed && Offset - Found->first >= Found->second.Size)
    return {.Loaded = true};

  const Roots Variable =
      Out.root(KernelUse::Root::Variable, Found->second.Variable);
  Address.Addend = 0;
  if (Indexed)
    Address = blur(Address);
  Address.Base = Variable;
  Address.Addend = Offset - Found->first;
  Out.access(Address, Width, Mode::Read);
  return {.Chase = Variable, .Loaded = true};
}

Value Interpreter::readBank(const Value &Address, unsigned Width) {
  if (I.bank() == ConstantBank)
    return readConstant(Address, Width);
  if (!Address.isConstant())
    return {.Loaded = true};
  const uint32_t Offset = static_cast<uint16_t>(Address.Addend);
  if (I.bank() == ParameterBank) {
    if (Offset == constantWindow(Module.Architecture))
      return {.InConstants = true};
    if (Module.Architecture == TensorMapArchitecture &&
        (Offset == OwnWindow || Offset == ParameterWindow))
      return {.Addend = Offset == OwnWindow ? -uint64_t{ParameterBase} : 0,
              .InParameters = true};
    if (Offset < ParameterBase)
      return {.Varies = true};
    const Roots Word =
        Out.root(KernelUse::Root::Parameter, (Offset - ParameterBase) & ~3U);
    return {.Base = Word, .Loaded = Word.none()};
  }
  if (I.bank() == AddressBank) {
    const auto Entry = Module.AddressTable.find(Offset);
    if (Entry == Module.AddressTable.end())
      return {.Varies = true};
    return {.Base = Out.root(KernelUse::Root::Variable, Entry->second.Variable),
            .Addend = static_cast<uint64_t>(Entry->second.Addend)};
  }
  // The compiler's own constants.
  if (const std::string_view Literals = Functions.front().Literals;
      I.bank() == LiteralBank && Offset < Literals.size())
    return constant(readAt<int32_t>(Literals, Offset));
  return {.Foreign = true};
}

std::array<Value, 3> Interpreter::operands(bool IsUniform) {
  const auto Immediate = [&] {
    if (!Linked)
      return constant(I.immediate());
    return Value{.Base = Out.root(KernelUse::Root::Variable, Linked->Variable),
                 .Addend = static_cast<uint64_t>(Linked->Addend)};
  };
  const auto Banked = [&] { return readBank(constant(I.bankOffset()), 4); };
  const Value A = get(I.registerA(), IsUniform);
  const Value C = get(I.registerC(), IsUniform);
  switch (I.form()) {
  case Form::RegImm:
    return {A, C, Immediate()};
  case Form::RegConst:
    return {A, C, Banked()};
  case Form::ImmReg:
    return {A, Immediate(), C};
  case Form::ConstReg:
    return {A, Banked(), C};
  case Form::UniformReg:
    return {A, get(I.registerB(), true), C};
  case Form::RegUniform:
    return {A, C, get(I.registerB(), true)};
  case Form::RegReg:
    break;
  }
  return {A, get(I.registerB(), IsUniform), C};
}

void Interpreter::arithmetic() {
  const bool IsUniform = (I.opcode() & Uniform) != 0;
  if (Is == Fate::PicksA)
    return set(get(I.registerA(), IsUniform), IsUniform);
  auto [A, B, C] = operands(IsUniform);
  if (Is == Fate::PicksB)
    return set(B, IsUniform);
  const auto Signed = [](const Value &V, bool Negated) {
    return Negated ? scale(V, UINT64_MAX) : V;
  };
  const auto FirstTwo = [&] {
    return sum(Signed(A, I.negatesA()),
               Signed(B, I.form() != Form::ImmReg && I.negatesB()));
  };
  switch (I.opcode() & ~Uniform) {
  case MOV:
    return set(B, IsUniform);
  case SEL:
    return set(either(A, B), IsUniform);
  case IADD3:
  case UIADD3Wide & ~Uniform:
    return set(sum(FirstTwo(), Signed(C, I.negatesC())), IsUniform);
  case VIADD:
    return set(FirstTwo(), IsUniform);
  case LEA:
    return set(sum(scale(A, uint64_t{1} << I.shift()), B), IsUniform);
  case IMAD:
    return set(sum(product(A, B), Signed(C, I.negatesC())), IsUniform);
  case IMADWide:
    return set(sum(product(A, B), C), IsUniform, 8);
  case IADD:
    if (Module.Architecture >= 100)
      return set(FirstTwo(), IsUniform);
    [[fallthrough]];
  case HFMA2:
    // Zero times zero plus an immediate is another way to load a constant.
    if (I.form() == Form::RegImm && A.isConstant() && B.isConstant())
      return set(C, IsUniform);
    break;
  case CS2R:
    return set({.Varies = I.field(72, 8) != ZeroRegister}, IsUniform, 8);
  case LOP3:
    Out.escape(sum(A, B));
    break;
  case R2P:
  case FSETP:
  case ISETP:
  case PLOP3:
  case DSETP:
  case HSETP2:
  case FCHK:
    return;
  default:
    break;
  }
  set(blur(I.opcode() >= FirstUnary ? B : sum(sum(A, B), C)), IsUniform);
}

void Interpreter::memory(Mode How) {
  const bool Copies = I.opcode() == LDGSTS;
  Value Address = get(I.registerA());
  Address.Addend += Copies ? 0 : I.memoryOffset();
  // From sm_80 on, the uniform register is mostly a descriptor instead.
  if (I.hasUniformAddress() && !Copies) {
    const Value Second =
        get(How == Mode::Read ? I.registerB() : I.registerC(), true);
    if (Module.Architecture < 80 || Address.Base.none())
      if ((Second.Base | Second.Chase).any())
        Address = sum(Address, Second);
  }
  const unsigned Width = How == Mode::Atomic ? 4 : I.memoryWidth();
  if (How == Mode::Read && Address.InConstants && !Copies)
    return set(readConstant(Address, Width), false, Width);
  // A generic store may go to the stack.
  if (I.opcode() == ST)
    escape(get(I.registerB()));
  else if (How == Mode::Write)
    Out.publish(get(I.registerB()));

  Mode Refined = How;
  if (How != Mode::Atomic && !Copies && I.isVolatile())
    Refined = Mode::Poll;
  else if (How == Mode::Write && get(I.registerB()).isConstant())
    Refined = Mode::Mark;
  Out.access(Address, Width, Refined);

  if (How != Mode::Write && !Copies && I.opcode() != RED &&
      I.opcode() != REDFloat)
    set({.Chase = Width >= 8 ? Address.Base : Roots(), .Loaded = true}, false,
        Width);
}

void Interpreter::branch(uint64_t Next) {
  const int64_t Distance = I.branchOffset(Module.Architecture);
  if (Distance >= 0 && Pending.size() < MaxPendingBranches)
    merge(Pending[Next + Distance], Registers);
}

void Interpreter::escape(const Value &V) {
  Out.escape(V);
  // Reading is all that can be done with it.
  if (V.InConstants && V.Chase.none())
    readConstant(sum(V, {.Varies = true}), 1);
}

/// The ABI passes arguments from R4 on, and returns the result there.
void Interpreter::call() {
  constexpr unsigned FirstArgument = 4;
  constexpr unsigned EndOfArguments = 16;
  State Caller = Registers;
  State Result;
  if (Callee && Depth != MaxDepth && Visits[*Callee] < MaxVisits) {
    auto CallerPending = std::exchange(Pending, {});
    ++Depth;
    run(*Callee);
    --Depth;
    Result = std::move(Pending[Returned]);
    Pending = std::move(CallerPending);
  } else {
    for (unsigned R = FirstArgument; R != EndOfArguments; ++R)
      escape(Caller[R]);
  }
  Registers = std::move(Caller);
  for (unsigned R = FirstArgument; R != EndOfArguments; ++R)
    Registers[R] = Result.empty() ? Value{.Foreign = true} : Result[R];
}

void Interpreter::step(uint64_t Next) {
  switch (I.opcode()) {
  case LDC:
  case ULDC:
  case ULDCIndexed:
  case LDCU: {
    const bool IsUniform = I.opcode() != LDC;
    const Value Address =
        sum(constant(I.bankOffset()),
            I.opcode() == ULDC ? Value{} : get(I.registerA(), IsUniform));
    const unsigned Width = I.memoryWidth();
    for (unsigned Word = 0; Word * 4 < Width; ++Word) {
      set(readBank(sum(Address, constant(int64_t{4} * Word)),
                   std::min(Width, 4U)),
          IsUniform);
      if (!Address.isConstant())
        return set(get(I.destination(), IsUniform), IsUniform, Width);
      I.Low += uint64_t{1} << 16; // The next destination.
    }
    return;
  }
  case LD:
  case LDG:
  case LDGSTS:
    return memory(Mode::Read);
  case ST:
  case STG:
    return memory(Mode::Write);
  case ATOM:
  case ATOMCas:
  case ATOMFloat:
  case ATOMG:
  case ATOMGCas:
  case ATOMGFloat:
  case RED:
  case REDFloat:
    return memory(Mode::Atomic);
  case UTMALDG:
    return Out.copyTensor(get(I.registerA(), true), Mode::Read);
  case UTMASTG:
    return Out.copyTensor(get(I.registerA(), true), Mode::Write);
  case UTMAREDG:
    return Out.copyTensor(get(I.registerA(), true), Mode::Atomic);
  case STL:
  case STS:
    for (unsigned Word = 0; Word * 4 < I.memoryWidth(); Word += 2)
      escape(get(I.registerB() + Word));
    return;
  case LDL:
  case LDS:
    return set({.Foreign = true}, false, I.memoryWidth());
  case SHFL:
  case ATOMS:
    return set({.Loaded = true});
  case S2R:
  case S2UR:
    return set({.Varies = true}, I.opcode() == S2UR);
  case R2UR:
  case R2URHopper:
    return set(get(I.registerA()), true);
  case CALL:
    return branch(Next);
  case CALLAbsolute:
    return call();
  case BRA:
  case EXIT:
  case RET:
    if (I.opcode() == BRA)
      branch(Next);
    else if (I.opcode() == RET && Depth != 0)
      merge(Pending[Returned], Registers);
    if (!I.isConditional() || Is == Fate::Taken)
      Registers.clear();
    return;
  default:
    if (I.opcode() < NOP)
      arithmetic();
    else if (I.destination() != 0) // Zero is also what an unused field holds.
      set({.Loaded = true});
  }
}

template <class Map>
static const auto *lookUp(const Map &Entries, uint64_t Key) {
  const auto It = Entries.find(Key);
  return It == Entries.end() ? nullptr : &It->second;
}

void Interpreter::run(size_t Index) {
  const SassFunction &Function = Functions[Index];
  ++Visits[Index];
  for (uint64_t At = 0; At + sizeof I <= Function.Code.size(); At += sizeof I) {
    if (const auto Arrival = Pending.extract(At))
      merge(Registers, Arrival.mapped());
    Is = Index == 0 && !Fates.empty() ? Fates[At / sizeof I] : Fate::Runs;
    if (Is == Fate::Skipped)
      continue;
    if (Registers.empty())
      Registers = unknownState();
    I = readAt<Instruction>(Function.Code, At);
    Linked = lookUp(Function.Addresses, At);
    Callee = lookUp(Function.Calls, At);
    step(At + sizeof I);
  }
}

/// The kernel, and then the functions that it only takes the address of.
void Interpreter::runAll() {
  for (size_t Index = 0; Index != Functions.size(); ++Index)
    if (Visits[Index] == 0) {
      Registers.clear();
      Pending.clear();
      run(Index);
    }
}

} // namespace sass

void Switch::decide(std::string_view Arguments) {
  uint32_t Value = 0;
  for (uint32_t Byte = 0; Byte != Bytes; ++Byte)
    Value |= uint32_t{readAt<uint8_t>(Arguments, Offset + Byte)} << 8 * Byte;
  IsEqual = Value == Constant;
}

KernelCode readKernel(const SassModule &Module,
                      std::span<const SassFunction> Functions,
                      uint32_t ParameterBase, std::span<const Switch> Decided) {
  KernelCode Code;
  std::vector<sass::Fate> Fates;
  if (!Module.Constants.empty())
    Fates = sass::followSwitches(Functions.front().Code, Module.Architecture,
                                 ParameterBase, Decided, Code.Switches);
  if (Decided.empty())
    Fates.clear();
  sass::Footprint Out;
  sass::Interpreter(Module, Functions, ParameterBase, Fates, Out).runAll();
  Code.Uses = Out.finish();
  Code.Polls = Out.polls();
  return Code;
}

} // namespace cudatidy::rt
