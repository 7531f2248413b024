//===- Instruction.h - The fields of a SASS instruction ---------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_BINARY_INSTRUCTION_H
#define CUDATIDY_RUNTIME_BINARY_INSTRUCTION_H

#include <cstdint>

namespace cudatidy::rt::sass {

/// The low nine bits of an instruction.
enum Opcode : uint16_t {
  MOV = 0x002,
  R2P = 0x004,
  CS2R = 0x005,
  SEL = 0x007,
  FSEL = 0x008,
  FSETP = 0x00B,
  ISETP = 0x00C,
  IADD3 = 0x010,
  LEA = 0x011,
  LOP3 = 0x012,
  PRMT = 0x016,
  PLOP3 = 0x01C,
  FMUL = 0x020,
  FADD = 0x021,
  FFMA = 0x023,
  IMAD = 0x024,
  IMADWide = 0x025,
  DSETP = 0x02A,
  HFMA2 = 0x031,
  HSETP2 = 0x034,
  /// HFMA2.MMA before sm_100.
  IADD = 0x035,
  VIADD = 0x036,
  I2FP = 0x045,
  /// Added to the above, it selects the same operation on uniform registers.
  Uniform = 0x080,
  UIADD3Wide = 0x097,
  ULDC = 0x0B9,
  ULDCIndexed = 0x0BB,
  R2URHopper = 0x0CA,
  /// From here to NOP, operations have only the operand B.
  FirstUnary = 0x100,
  FCHK = 0x102,
  F2I = 0x105,
  I2F = 0x106,
  NOP = 0x118,
  S2R = 0x119,
  CALLAbsolute = 0x143,
  CALL = 0x144,
  BRA = 0x147,
  BRX = 0x149,
  JMP = 0x14A,
  JMX = 0x14C,
  EXIT = 0x14D,
  RET = 0x150,
  LD = 0x180,
  LDG = 0x181,
  LDC = 0x182,
  LDL = 0x183,
  LDS = 0x184,
  ST = 0x185,
  STG = 0x186,
  STL = 0x187,
  STS = 0x188,
  SHFL = 0x189,
  ATOM = 0x18A,
  ATOMCas = 0x18B,
  ATOMS = 0x18C,
  RED = 0x18E,
  ATOMFloat = 0x1A2,
  ATOMGFloat = 0x1A3,
  REDFloat = 0x1A6,
  ATOMG = 0x1A8,
  ATOMGCas = 0x1A9,
  LDCU = 0x1AC,
  LDGSTS = 0x1AE,
  /// Tensor copies: to shared memory, from it, and with a reduction.
  UTMALDG = 0x1B4,
  UTMASTG = 0x1B5,
  UTMAREDG = 0x1B6,
  R2UR = 0x1C2,
  S2UR = 0x1C3,
};

/// What the operands B and C of an arithmetic instruction are.
enum class Form : uint8_t {
  RegReg = 1,
  RegImm,
  RegConst,
  ImmReg,
  ConstReg,
  UniformReg,
  RegUniform,
};

inline constexpr unsigned ZeroRegister = 255;
inline constexpr unsigned ParameterBank = 0;
inline constexpr unsigned LiteralBank = 2;
inline constexpr unsigned ConstantBank = 3;
inline constexpr unsigned AddressBank = 4;

/// The architectures on whose code the tests hold these encodings.
inline constexpr unsigned TestedArchitectures[] = {75, 80,  86,  87,  89,
                                                   90, 100, 103, 120, 121};
/// The one whose tensor copies and tensor maps were tried on a GPU.
inline constexpr unsigned TensorMapArchitecture = 90;
/// Where its bank 0 holds the generic addresses of itself and of the
/// parameters.
inline constexpr unsigned OwnWindow = 0xC0;
inline constexpr unsigned ParameterWindow = 0x198;

/// Where bank 0 holds the generic address of the constant bank.
inline unsigned constantWindow(unsigned Architecture) {
  if (Architecture < 90)
    return 0x50;
  return Architecture < 100 ? 0xD0 : 0x120;
}

struct Instruction {
  uint64_t Low;
  uint64_t High;

  /// A field that lies within one half.
  uint64_t field(unsigned First, unsigned Bits) const {
    return (First < 64 ? Low >> First : High >> (First - 64)) &
           ((uint64_t{1} << Bits) - 1);
  }
  int64_t signedField(unsigned First, unsigned Bits) const {
    return static_cast<int64_t>(field(First, Bits) << (64 - Bits)) >>
           (64 - Bits);
  }

  unsigned opcode() const { return field(0, 9); }
  Form form() const { return static_cast<Form>(field(9, 3)); }
  bool isPredicated() const { return field(12, 4) != 7; }
  /// Branches have a second predicate, and some a condition on divergence.
  bool isConditional() const {
    return isPredicated() || field(87, 4) != 7 || field(32, 2) != 0 ||
           field(91, 1) != 0;
  }
  unsigned destination() const { return field(16, 8); }
  unsigned registerA() const { return field(24, 8); }
  unsigned registerB() const { return field(32, 8); }
  unsigned registerC() const { return field(64, 8); }
  bool negatesA() const { return field(72, 1) != 0; }
  bool negatesB() const { return field(63, 1) != 0; }
  bool negatesC() const { return field(75, 1) != 0; }
  int64_t immediate() const { return signedField(32, 32); }
  unsigned shift() const { return field(75, 5); }
  unsigned bank() const { return field(54, 5); }
  int64_t bankOffset() const {
    return opcode() == LDCU ? signedField(37, 17) : signedField(38, 16);
  }

  int64_t memoryOffset() const { return signedField(40, 24); }
  unsigned memoryWidth() const {
    constexpr unsigned Widths[] = {1, 1, 2, 2, 4, 8, 16, 16};
    return Widths[field(73, 3)];
  }
  bool isVolatile() const { return field(80, 1) != 0; }
  bool hasUniformAddress() const { return field(91, 1) != 0; }

  /// In bytes from the next instruction.
  int64_t branchOffset(unsigned Architecture) const {
    const int64_t Words = signedField(34, 30);
    return 4 * (Architecture < 90
                    ? Words
                    : Words * 256 + static_cast<int64_t>(field(16, 8)));
  }
};

} // namespace cudatidy::rt::sass

#endif // CUDATIDY_RUNTIME_BINARY_INSTRUCTION_H
