//===- Weights.cpp - How long each function runs --------------------------===//

#include "Summary/Weights.h"

using namespace cudatidy::facts;

namespace cudatidy::analysis {
namespace {

/// More than any run has steps.
constexpr uint64_t Heaviest = 1'000'000'000;
/// The most that is counted for a call without CUDA, which is cut short.
constexpr uint64_t HeaviestComputation = 3'000;
/// For a call through a pointer that may use CUDA.
constexpr uint64_t Unknown = 100'000;
constexpr uint64_t CudaCall = 40;
/// A loop is run about this often, and a thread's body by this many threads.
constexpr uint64_t Repeats = 3;

uint64_t weightOfCall(const Routine &In, const Instr &I) {
  const Instr &Target = In.Facts.Code[In.Facts.operands(I)[0]];
  if (Target.Kind != Op::FunctionRef)
    return (In.PointerEffects & CallsCuda) != 0 ? Unknown : HeaviestComputation;
  const Routine &Callee = *In.Owner.Functions[Target.Ref];
  auto Of = [](const Routine &R) -> uint64_t {
    return ((R.Effects | R.PointerEffects) & CallsCuda) != 0
               ? R.Weight
               : std::min<uint64_t>(R.Weight, HeaviestComputation);
  };
  uint64_t Weight = Callee.Api ? CudaCall : Of(Callee);
  for (const Routine *Overrider : Callee.Overriders)
    Weight = std::max(Weight, Of(*Overrider));
  return Weight;
}

} // namespace

void weigh(Routine &R) {
  llvm::ArrayRef<Instr> Code = R.Facts.Code;
  // The weight of all that comes before each instruction.
  std::vector<uint64_t> Before{0};
  // For each call, the innermost loop around it, or else the next instruction.
  llvm::SmallVector<std::pair<Reg, Reg>> Resumes;
  llvm::SmallVector<Reg> Open;
  for (auto [Index, I] : llvm::enumerate(Code)) {
    while (!Open.empty() && Code[Open.back()].End <= Index)
      Open.pop_back();
    if (I.Kind == Op::Loop || I.Kind == Op::Closure)
      Open.push_back(Index);
    uint64_t Own = I.Kind == Op::Launch ? CudaCall : 1;
    if (I.Kind == Op::Call) {
      Own += weightOfCall(R, I);
      Resumes.emplace_back(Index,
                           Open.empty() || Code[Open.back()].Kind == Op::Closure
                               ? Index + 1
                               : Open.back());
    }
    for (size_t Level = 0; Level < std::min<size_t>(Open.size(), 3); ++Level)
      Own *= Repeats;
    Before.push_back(Before.back() + Own);
  }
  R.Weight = std::min(Before.back(), Heaviest);
  if (((R.Effects | R.PointerEffects) & CallsCuda) != 0)
    for (auto [Call, Next] : Resumes)
      R.WeightAfter.emplace_back(
          Call, std::min(Before.back() - Before[Next], Heaviest));
}

} // namespace cudatidy::analysis
