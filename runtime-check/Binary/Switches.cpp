//===- Switches.cpp - Code that a launch's arguments turn off -------------===//

#include "Binary/Switches.h"
#include "Binary/Elf.h"
#include "Binary/Instruction.h"
#include <algorithm>
#include <optional>
#include <set>

namespace cudatidy::rt::sass {
namespace {

/// A constant if Bytes is zero, and otherwise the argument at the offset
/// Number.
struct Operand {
  uint32_t Number = 0;
  uint32_t Bytes = 0;

  bool operator==(const Operand &) const = default;
};

/// What is known at one instruction. Uniform registers and predicates are
/// numbered from UniformBase.
struct Facts {
  std::map<unsigned, Operand> Registers;
  std::map<unsigned, bool> Predicates;
};

constexpr unsigned UniformBase = 256;
constexpr unsigned TruePredicate = 7;

class Follower {
public:
  unsigned Architecture;
  uint32_t ParameterBase;
  std::span<const Switch> Decided;
  std::vector<Switch> &Undecided;
  Instruction I{};
  /// Nothing where no thread gets to.
  std::optional<Facts> Known = Facts();

  Fate step();

private:
  bool isUniform() const;
  unsigned base() const { return isUniform() ? UniformBase : 0; }
  std::optional<bool> predicate(unsigned First, unsigned Base) const;
  std::optional<Operand> get(unsigned Register, bool IsUniform) const;
  std::optional<Operand> argument(int64_t Offset, unsigned Bytes) const;
  std::optional<Operand> operandB() const;
  std::optional<Operand> result() const;
  std::optional<bool> compare();
};

} // namespace

bool Follower::isUniform() const {
  const unsigned Code = I.opcode();
  return (Code < FirstUnary && (Code & Uniform) != 0) || Code == LDCU ||
         Code == R2UR || Code == S2UR;
}

/// The predicate in the four bits from First on, of which the last negates it.
std::optional<bool> Follower::predicate(unsigned First, unsigned Base) const {
  const unsigned Number = I.field(First, 3);
  const bool Negated = I.field(First + 3, 1) != 0;
  if (Number == TruePredicate)
    return !Negated;
  const auto It = Known->Predicates.find(Number + Base);
  if (It == Known->Predicates.end())
    return std::nullopt;
  return It->second != Negated;
}

std::optional<Operand> Follower::get(unsigned Register, bool IsUniform) const {
  if (Register == ZeroRegister ||
      (IsUniform && Architecture < 100 && Register == 63))
    return Operand();
  const auto It =
      Known->Registers.find(Register + (IsUniform ? UniformBase : 0));
  if (It == Known->Registers.end())
    return std::nullopt;
  return It->second;
}

std::optional<Operand> Follower::argument(int64_t Offset,
                                          unsigned Bytes) const {
  if (I.bank() != ParameterBank || Offset < ParameterBase)
    return std::nullopt;
  return Operand{static_cast<uint32_t>(Offset - ParameterBase),
                 std::min(Bytes, 4U)};
}

std::optional<Operand> Follower::operandB() const {
  switch (I.form()) {
  case Form::RegReg:
    return get(I.registerB(), isUniform());
  case Form::ImmReg:
    return Operand{static_cast<uint32_t>(I.immediate())};
  case Form::ConstReg:
    return argument(I.bankOffset(), 4);
  case Form::UniformReg:
    return get(I.registerB(), true);
  default:
    return std::nullopt;
  }
}

/// What the instruction puts in its destination.
std::optional<Operand> Follower::result() const {
  const std::optional<Operand> A = get(I.registerA(), isUniform());
  switch (I.opcode()) {
  case MOV:
  case MOV | Uniform:
    return operandB();
  case IMAD: // Zero times zero plus C is another way to move.
    if (I.registerA() != ZeroRegister || I.negatesC())
      return std::nullopt;
    if (I.form() == Form::RegConst)
      return argument(I.bankOffset(), 4);
    return I.form() == Form::RegReg ? get(I.registerC(), false) : std::nullopt;
  case ULDC:
    return argument(I.bankOffset(), I.memoryWidth());
  case LDC:
  case LDCU:
    if (!A || A->Bytes != 0)
      return std::nullopt;
    return argument(I.bankOffset() + A->Number, I.memoryWidth());
  case PRMT:
  case PRMT | Uniform: {
    // These selectors extend the low byte or half, by its sign or with zeros.
    const int64_t Selector = I.form() == Form::ImmReg ? I.immediate() : 0;
    const bool IsByte = Selector == 0x8880 || Selector == 0x7770;
    if (!A || A->Bytes == 0 ||
        (!IsByte && Selector != 0x9910 && Selector != 0x7710))
      return std::nullopt;
    return Operand{A->Number, std::min(A->Bytes, IsByte ? 1U : 2U)};
  }
  default:
    return std::nullopt;
  }
}

/// The outcome of a plain 32-bit test for equality or inequality.
std::optional<bool> Follower::compare() {
  constexpr unsigned Equal = 2;
  constexpr unsigned NotEqual = 5;
  const unsigned Test = I.field(76, 3);
  // The high half of a wide comparison, or one joined by other than "and".
  const bool Compound =
      I.field(72, 1) != 0 || I.field(74, 2) != 0 || I.field(80, 1) != 0;
  std::optional<Operand> A = get(I.registerA(), isUniform());
  std::optional<Operand> B = operandB();
  if ((I.opcode() & ~Uniform) != ISETP || (Test != Equal && Test != NotEqual) ||
      Compound || I.field(87, 4) != TruePredicate || !A || !B)
    return std::nullopt;
  if (A->Bytes == 0)
    std::swap(A, B);
  // Small constants are the same however a narrow argument was extended.
  if (A->Bytes == 0 || B->Bytes != 0 || (A->Bytes < 4 && B->Number > INT8_MAX))
    return std::nullopt;
  const Switch Wanted{A->Number, A->Bytes, B->Number};
  const auto IsWanted = [&](const Switch &S) { return S.isSameTest(Wanted); };
  if (const auto It = std::ranges::find_if(Decided, IsWanted);
      It != Decided.end())
    return It->IsEqual == (Test == Equal);
  if (std::ranges::none_of(Undecided, IsWanted))
    Undecided.push_back(Wanted);
  return std::nullopt;
}

static bool mayWritePredicate(unsigned Code) {
  constexpr unsigned Never[] = {MOV,  SEL, FSEL, PRMT, FMUL, FADD, FFMA,
                                I2FP, I2F, F2I,  ULDC, LDC,  LDCU, S2R,
                                S2UR, ST,  STG,  STS,  STL,  NOP};
  return std::ranges::none_of(Never, [&](unsigned Other) {
    return Code == Other || (Other < Uniform && Code == (Other | Uniform));
  });
}

static bool hasSecondPredicate(unsigned Code) {
  return Code != IMAD && Code != IMADWide && Code != LEA && Code != LOP3;
}

/// At most, from the destination on.
static unsigned registersWritten(const Instruction &I) {
  if (I.opcode() == ULDC || I.opcode() == LDC || I.opcode() == LDCU)
    return (I.memoryWidth() + 3) / 4;
  switch (I.opcode() & ~Uniform) {
  case ISETP:
    return 0;
  case MOV:
  case SEL:
  case FSEL:
  case PRMT:
  case LOP3:
  case LEA:
  case IMAD:
  case S2R:
    return 1;
  case IMADWide:
    return 2;
  default:
    return 4;
  }
}

Fate Follower::step() {
  const std::optional<bool> Guard = predicate(12, base());
  if (Guard == false)
    return Fate::Skipped;
  const unsigned Code = I.opcode();
  if (Code == BRA && Architecture >= 100 && I.field(91, 1) != 0) {
    // This form of branch tests a uniform predicate.
    const std::optional<bool> Test = predicate(24, UniformBase);
    if (Test == false)
      return Fate::Skipped;
    return Test && Guard && I.field(87, 4) == TruePredicate ? Fate::Taken
                                                            : Fate::Runs;
  }
  if (Code == BRA || Code == EXIT || Code == RET) {
    Instruction Unguarded = I;
    Unguarded.Low = (I.Low & ~uint64_t{0xF000}) | TruePredicate << 12;
    return Guard == true && !Unguarded.isConditional() ? Fate::Taken
                                                       : Fate::Runs;
  }
  const bool Selects = (Code & ~Uniform) == SEL || (Code & ~Uniform) == FSEL;
  const std::optional<bool> Choice =
      Selects ? predicate(87, base()) : std::nullopt;
  const std::optional<Operand> Result = Guard ? result() : std::nullopt;
  const std::optional<bool> Outcome = Guard ? compare() : std::nullopt;

  // Where a field means something else, this only forgets too much.
  if ((Code & ~Uniform) == R2P || Code == CALLAbsolute || Code == CALL)
    Known = Facts();
  for (unsigned Word = 0; Word != registersWritten(I); ++Word)
    Known->Registers.erase(I.destination() + Word + base());
  if (mayWritePredicate(Code)) {
    Known->Predicates.erase(I.field(81, 3) + base());
    if (Code < FirstUnary && hasSecondPredicate(Code & ~Uniform))
      Known->Predicates.erase(I.field(84, 3) + base());
  }
  if (Result)
    Known->Registers[I.destination() + base()] = *Result;
  if (Outcome)
    Known->Predicates[I.field(81, 3) + base()] = *Outcome;
  if (!Choice)
    return Fate::Runs;
  return *Choice ? Fate::PicksA : Fate::PicksB;
}

/// Keeps what holds on both paths.
static void merge(std::optional<Facts> &Into,
                  const std::optional<Facts> &From) {
  if (!Into || !From) {
    if (From)
      Into = From;
    return;
  }
  const auto Keep = [](auto &Mine, const auto &Theirs) {
    std::erase_if(Mine, [&](const auto &Entry) {
      const auto It = Theirs.find(Entry.first);
      return It == Theirs.end() || It->second != Entry.second;
    });
  };
  Keep(Into->Registers, From->Registers);
  Keep(Into->Predicates, From->Predicates);
}

std::vector<Fate> followSwitches(std::string_view Code, unsigned Architecture,
                                 uint32_t ParameterBase,
                                 std::span<const Switch> Decided,
                                 std::vector<Switch> &Undecided) {
  constexpr size_t Size = sizeof(Instruction);
  const auto TargetOf = [&](const Instruction &I, size_t At) {
    return At + Size + I.branchOffset(Architecture);
  };
  // One pass in order does not see what a later round of a loop changes.
  std::set<size_t> LoopHeads;
  for (size_t At = 0; At + Size <= Code.size(); At += Size) {
    const auto I = readAt<Instruction>(Code, At);
    if (I.opcode() == BRX || I.opcode() == JMP || I.opcode() == JMX)
      return {};
    if ((I.opcode() == BRA || I.opcode() == CALL) && TargetOf(I, At) <= At)
      LoopHeads.insert(TargetOf(I, At));
  }

  Follower F{Architecture, ParameterBase, Decided, Undecided};
  std::map<size_t, std::optional<Facts>> Arrivals;
  std::vector<Fate> Fates;
  for (size_t At = 0; At + Size <= Code.size(); At += Size) {
    if (const auto Arrival = Arrivals.extract(At))
      merge(F.Known, Arrival.mapped());
    if (F.Known && LoopHeads.contains(At))
      F.Known = Facts();
    F.I = readAt<Instruction>(Code, At);
    const Fate Is = Fates.emplace_back(F.Known ? F.step() : Fate::Skipped);
    if (Is != Fate::Skipped && (F.I.opcode() == BRA || F.I.opcode() == CALL)) {
      const size_t Target = TargetOf(F.I, At);
      // A jump back into code that was taken to be skipped.
      if (Target < At && Fates[Target / Size] == Fate::Skipped)
        return {};
      merge(Arrivals[Target], F.Known);
    }
    if (Is == Fate::Taken)
      F.Known.reset();
  }
  return Fates;
}

} // namespace cudatidy::rt::sass
