//===- Footprint.cpp - Sums up the accesses of a kernel -------------------===//

#include "Binary/Footprint.h"
#include <algorithm>

namespace cudatidy::rt::sass {

using Root = KernelUse::Root;

static unsigned bit(Mode How) { return 1U << static_cast<unsigned>(How); }

Roots Footprint::root(Root From, uint32_t Id) {
  const size_t At =
      std::ranges::find(Names, std::pair(From, Id)) - Names.begin();
  if (At == Roots().size())
    return {};
  if (At == Names.size()) {
    Names.emplace_back(From, Id);
    Variables[At] = From == Root::Variable;
    Pointers[At] = From == Root::Variable || Id % 8 == 0;
  }
  return Roots().set(At);
}

void Footprint::access(const Value &Address, unsigned Width, Mode How) {
  Chased |= Address.Chase;
  Polls |= How == Mode::Poll;
  const Roots Candidates = Address.Base & Pointers;
  if (Candidates.count() != 1 || Address.Chase.any()) {
    Escaped |= Candidates;
    return;
  }
  Accessed |= Candidates;
  size_t At = 0;
  while (!Candidates[At])
    ++At;
  const Roots Index = Address.Index | (Address.Base & ~Candidates);
  const bool Loaded =
      Address.Loaded || Address.Foreign || (Index & Variables).any();
  const auto Offset = static_cast<int32_t>(Address.Addend);
  Place Where{At, Indexed, 0};
  if (!Loaded && Index.none() && !Variables[At])
    Where = {At, ByThread, 0};
  else if (!Loaded && Index.none() && !Address.Varies && Offset >= 0)
    Where = {At, Offset, Width};
  Accesses &All = Places[Where];
  All.Modes |= bit(How);
  All.Offset = std::min<int64_t>(All.Offset, Offset);
  All.Width = std::min(All.Width, Width);
  All.Index |= Index;
  All.Loaded |= Loaded;
}

void Footprint::copyTensor(const Value &Address, Mode How) {
  Value Offset = Address;
  Offset.InParameters = false;
  if (Address.InParameters && Offset.isConstant())
    TensorMaps.emplace(Address.Addend, How);
}

static Mode combine(unsigned Modes, bool IsVariable) {
  const auto Has = [&](Mode How) { return (Modes & bit(How)) != 0; };
  if (Has(Mode::Poll))
    return Mode::Poll;
  // A variable that kernels both test and set to a constant is a shared flag.
  if (Has(Mode::Atomic) ||
      (IsVariable && !Has(Mode::Write) && Has(Mode::Read) && Has(Mode::Mark)))
    return Mode::Atomic;
  if (Has(Mode::Read))
    return Modes == bit(Mode::Read) ? Mode::Read : Mode::Update;
  return Has(Mode::Write) ? Mode::Write : Mode::Mark;
}

KernelUse Footprint::summarise(const Place &Where, const Accesses &All) const {
  const auto [At, Offset, Width] = Where;
  KernelUse Use{Names[At].first, Names[At].second,
                combine(All.Modes, Variables[At])};
  Use.Offset = std::max<int64_t>(All.Offset, 0);
  Use.Size = Use.Width = All.Width;
  Use.Chased = Chased[At];
  // Through a parameter, the access of thread 0 stands for those of the others.
  Use.Vague = Offset == Indexed;
  Use.Repeatable = Use.Vague && !All.Loaded;
  for (size_t I = 0; Use.Repeatable && I != Names.size(); ++I)
    if (All.Index[I])
      Use.Indices.push_back(Names[I].second);
  std::ranges::sort(Use.Indices);
  return Use;
}

std::vector<KernelUse> Footprint::finish() const {
  std::vector<KernelUse> Uses;
  for (const auto &[Where, All] : Places) {
    KernelUse Use = summarise(Where, All);
    KernelUse *Last = Uses.empty() ? nullptr : &Uses.back();
    if (Last && Use.From == Root::Variable && Last->From == Use.From &&
        Last->Id == Use.Id && Last->How == Use.How && !Last->Vague &&
        Use.Offset <= Last->Offset + Last->Size) {
      Last->Size = std::max(Last->Size, Use.Offset + Use.Size - Last->Offset);
      Last->Width = std::min(Last->Width, Use.Width);
    } else {
      Uses.push_back(std::move(Use));
    }
  }
  const Roots Unknown =
      (Escaped & Pointers & (Variables | ~Accessed)) | (Variables & ~Accessed);
  for (size_t At = 0; At != Names.size(); ++At)
    if (Unknown[At])
      Uses.push_back({Names[At].first, Names[At].second, Mode::Unknown, 0, 0, 0,
                      /*Vague=*/true});
  for (const auto &[Offset, How] : TensorMaps)
    Uses.push_back({Root::TensorMap, Offset, How});
  return Uses;
}

} // namespace cudatidy::rt::sass
