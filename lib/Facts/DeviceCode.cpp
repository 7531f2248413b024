//===- DeviceCode.cpp - What device code touches --------------------------===//

#include "Facts/DeviceCode.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace cudatidy::facts {
namespace {

constexpr size_t MaxSummands = 4;
constexpr size_t MaxFactors = 2;
constexpr size_t MaxLoads = 4;

/// Sums of a few products of these cannot overflow.
bool isSmall(const Linear &T) {
  return llvm::isInt<30>(T.Constant) &&
         llvm::all_of(T.Summands, [](const Linear::Summand &S) {
           return llvm::isInt<30>(S.Scale);
         });
}

/// The address from which a source's last load reads, or else the argument.
DeviceValue beforeLastLoad(const Source &From,
                           std::span<const DeviceValue> Args) {
  if (From.Index >= Args.size() || From.Loads.empty())
    return {};
  DeviceValue Address = Args[From.Index];
  for (size_t Next = 1; Next < From.Loads.size(); ++Next) {
    if (Next > 1)
      Address = Address.loadPointer();
    Address.Offset = From.Loads[Next] == Source::AnyOffset
                         ? Linear()
                         : Address.Offset + Linear::of(From.Loads[Next]);
  }
  return Address;
}

Linear substitute(const Linear &T, std::span<const DeviceValue> Args) {
  Linear Sum{T.Is, T.Constant, {}, T.SteadyAlong};
  for (const Linear::Summand &S : T.Summands) {
    Linear Term = Linear::of(S.Scale);
    for (const Linear::Factor &Each : S.Factors) {
      DeviceValue Given = beforeLastLoad(Each.Of, Args);
      if (Each.Of.Loads.size() > 1)
        Given = {Source(), Given.loadNumber(Each.Size)};
      Term = Given.isPointer() ? Linear() : Term * Given.Offset;
    }
    Sum = Sum + Term;
  }
  return Sum;
}

/// A zero that varies as a sum or a product of the two does.
Linear zeroLike(const Linear &A, const Linear &B) {
  if (A.Is == Linear::Uniform && B.Is == Linear::Uniform)
    return Linear::of(0);
  return {Linear::Varying,
          0,
          {},
          static_cast<uint8_t>(A.steadyAxes() & B.steadyAxes())};
}

/// Adds a summand, to a like one if there is one.
void add(Linear &To, Linear::Summand New) {
  auto Like = llvm::find_if(To.Summands, [&](const Linear::Summand &S) {
    return S.Factors == New.Factors;
  });
  if (Like == To.Summands.end())
    To.Summands.push_back(std::move(New));
  else
    Like->Scale += New.Scale;
  llvm::erase_if(To.Summands,
                 [](const Linear::Summand &S) { return S.Scale == 0; });
}

bool canCombine(const Linear &A, const Linear &B) {
  return A.Is != Linear::Unknown && B.Is != Linear::Unknown && isSmall(A) &&
         isSmall(B);
}

Linear bounded(Linear T) {
  bool Fits = T.Summands.size() <= MaxSummands &&
              llvm::all_of(T.Summands, [](const Linear::Summand &S) {
                return S.Factors.size() <= MaxFactors;
              });
  return Fits ? std::move(T) : Linear();
}

} // namespace

Linear operator+(const Linear &A, const Linear &B) {
  if (!canCombine(A, B))
    return {};
  Linear Sum = zeroLike(A, B);
  Sum.Constant = A.Constant + B.Constant;
  Sum.Summands = A.Summands;
  for (const Linear::Summand &S : B.Summands)
    add(Sum, S);
  return bounded(std::move(Sum));
}

Linear operator*(const Linear &A, const Linear &B) {
  // In `blockIdx.y * Width` the width does not matter to the first thread.
  for (auto [Zero, Other] : {std::pair(&A, &B), std::pair(&B, &A)})
    if (Zero->isConstant() && Zero->Constant == 0)
      return Zero->Is == Linear::Varying && Other->Is == Linear::Varying
                 ? zeroLike(A, B)
                 : *Zero;
  if (!canCombine(A, B))
    return {};
  Linear Product = zeroLike(A, B);
  Product.Constant = A.Constant * B.Constant;
  for (const Linear::Summand &S : B.Summands)
    add(Product, {S.Factors, S.Scale * A.Constant});
  for (const Linear::Summand &S : A.Summands) {
    add(Product, {S.Factors, S.Scale * B.Constant});
    for (Linear::Summand Both : B.Summands) {
      Both.Factors.insert(Both.Factors.begin(), S.Factors.begin(),
                          S.Factors.end());
      Both.Scale *= S.Scale;
      add(Product, std::move(Both));
    }
  }
  return bounded(std::move(Product));
}

DeviceValue DeviceValue::loadPointer() const {
  if (!isPointer() || Base.Loads.size() >= MaxLoads)
    return {};
  DeviceValue Loaded{Base, Linear::of(0)};
  bool Fixed = Offset.Is == Linear::Uniform && Offset.isConstant() &&
               llvm::isUInt<31>(Offset.Constant);
  Loaded.Base.Loads.push_back(Fixed ? Offset.Constant : Source::AnyOffset);
  return Loaded;
}

Linear DeviceValue::loadNumber(uint8_t Size) const {
  Source From = loadPointer().Base;
  if (From.Root != Source::Argument ||
      llvm::is_contained(From.Loads, Source::AnyOffset))
    return {};
  return {Linear::Uniform, 0, {{.Factors = {{From, Size}}}}};
}

std::optional<bool> Guard::outcome() const {
  if (Left.isPointer() || !Left.Offset.isConstant() || !Right.isConstant())
    return std::nullopt;
  return fold(Op, Left.Offset.Constant, Right.Constant) != 0;
}

DeviceValue substitute(const DeviceValue &V,
                       std::span<const DeviceValue> Args) {
  Linear Offset = substitute(V.Offset, Args);
  if (V.Base.Root != Source::Argument)
    return {V.Base, Offset};
  DeviceValue Given = beforeLastLoad(V.Base, Args);
  if (V.Base.Loads.size() > 1)
    Given = Given.loadPointer();
  return {Given.Base, Given.Offset + Offset};
}

Guard substitute(const Guard &G, std::span<const DeviceValue> Args) {
  return {G.Op, substitute(G.Left, Args), substitute(G.Right, Args)};
}

} // namespace cudatidy::facts
