//===- Code.cpp - The instructions of a lowered host function -------------===//

#include "Facts/Code.h"
#include "llvm/Support/MathExtras.h"

namespace cudatidy::facts {

std::optional<int64_t> fold(BinaryOp Op, int64_t Left, int64_t Right) {
  auto A = static_cast<uint64_t>(Left);
  auto B = static_cast<uint64_t>(Right);
  switch (Op) {
  case BinaryOp::Add:
    return A + B;
  case BinaryOp::Sub:
    return A - B;
  case BinaryOp::Mul:
    return A * B;
  case BinaryOp::Div:
  case BinaryOp::Rem:
    if (Right == 0 || Left == INT64_MIN)
      return std::nullopt;
    return Op == BinaryOp::Div ? Left / Right : Left % Right;
  case BinaryOp::Shl:
  case BinaryOp::Shr:
    if (B >= 64)
      return std::nullopt;
    return Op == BinaryOp::Shl ? static_cast<int64_t>(A << B) : Left >> B;
  case BinaryOp::And:
    return A & B;
  case BinaryOp::Or:
    return A | B;
  case BinaryOp::Xor:
    return A ^ B;
  case BinaryOp::Equal:
    return A == B;
  case BinaryOp::NotEqual:
    return A != B;
  case BinaryOp::Less:
    return Left < Right;
  case BinaryOp::LessEqual:
    return Left <= Right;
  case BinaryOp::UnsignedLess:
    return A < B;
  case BinaryOp::UnsignedLessEqual:
    return A <= B;
  }
  return std::nullopt;
}

int64_t truncate(int64_t Value, unsigned Bits, bool IsSigned) {
  if (Bits == 0 || Bits >= 64)
    return Value;
  return IsSigned ? llvm::SignExtend64(Value, Bits)
                  : Value & llvm::maskTrailingOnes<uint64_t>(Bits);
}

} // namespace cudatidy::facts
