//===- Analyse.cpp - The analysis, isolated and cached --------------------===//

#include "Driver/Analyse.h"
#include "Analysis/Fields.h"
#include "Analysis/Shift.h"
#include "Facts/Serialize.h"
#include "Link/Parallel.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace cudatidy {

static auto fields(Is<GivenUp> auto &G) {
  return std::tie(G.Where, G.Reason, G.Unanalysed);
}
static auto fields(Is<CheckedUse> auto &U) {
  return std::tie(U.Where, U.Verdict, U.Doubt, U.Cause, U.Function);
}
static auto fields(Is<AnalysisResult> auto &R) {
  return std::tie(R.Findings, R.Uses, R.Limits, R.Traces, R.Runs, R.SparedRuns,
                  R.IsShifted);
}

namespace driver {

static std::string keyOf(const AnalysisOptions &Options) {
  const auto &[Model, EntryPoints, Library, WholeBuild, ReportsLikely, Pageable,
               Effort, DumpTraces] = Options;
  return encode(Model, EntryPoints, Library, WholeBuild, ReportsLikely,
                Pageable, Effort, DumpTraces);
}

static std::string resultKey(ArrayRef<EncodedUnit> Units,
                             const AnalysisOptions &Options,
                             bool BeforeEdits = false) {
  std::string Key = "findings" + keyOf(Options);
  for (const EncodedUnit &U : Units)
    Key += encode(hashContents(U.Target),
                  hashContents(BeforeEdits && !U.Outdated.empty() ? U.Outdated
                                                                  : U.Facts));
  return Key;
}

/// The result from before the latest edits, if they have only moved it.
static std::optional<AnalysisResult>
shiftEarlierResult(ArrayRef<EncodedUnit> Units, const AnalysisOptions &Options,
                   const CollectOptions &How) {
  if (!How.Store || !How.Shortcuts || !Options.DumpTraces.empty() ||
      all_of(Units, [](const EncodedUnit &U) { return U.Outdated.empty(); }))
    return std::nullopt;
  Shift Moves;
  for (const EncodedUnit &U : Units) {
    if (U.Outdated.empty() || U.Outdated == U.Facts)
      continue;
    auto Old = expectedToOptional(facts::deserialize(U.Outdated));
    auto New = expectedToOptional(facts::deserialize(U.Facts));
    if (!Old || !New || !Moves.add(*Old, *New))
      return std::nullopt;
    // Names and paths are encoded as they are spelled.
    for (const std::string &Name : std::exchange(Moves.Names, {}))
      if (any_of(Units, [&](const EncodedUnit &Other) {
            return &Other != &U && Other.Facts.contains(Name);
          }))
        return std::nullopt;
  }
  AnalysisResult Result;
  std::optional<Outcome> Kept =
      How.Store->find(resultKey(Units, Options, /*BeforeEdits=*/true));
  if (!Kept || !decode(Kept->Product, Result))
    return std::nullopt;
  // A finding's fixes hold offsets.
  if (any_of(Moves.Files, [Findings = encode(Result.Findings)](StringRef File) {
        return StringRef(Findings).contains(File);
      }))
    return std::nullopt;
  Moves.apply(Result);
  Result.IsShifted = true;
  Result.SparedRuns = Result.Runs;
  return Result;
}

/// Any memo with these options gives right results. This one is likely to be of
/// the same project, even if that has gained or lost a file.
static std::string memoKey(ArrayRef<EncodedUnit> Units,
                           const AnalysisOptions &Options) {
  return "runs" + keyOf(Options) +
         encode(Units.front().Path, Units.back().Path);
}

static AnalysisResult decodeAndAnalyse(ArrayRef<EncodedUnit> Encoded,
                                       const AnalysisOptions &Options,
                                       const CollectOptions &How) {
  std::vector<facts::Unit> Decoded(Encoded.size()), Units;
  std::vector<std::string> Errors(Encoded.size());
  inParallel(Encoded.size(), How.Limits.Jobs, [&](size_t I) {
    Errors[I] =
        toString(facts::deserialize(Encoded[I].Facts).moveInto(Decoded[I]));
  });
  std::vector<GivenUp> Unread;
  for (auto [U, Read, Error] : zip(Encoded, Decoded, Errors)) {
    if (Error.empty())
      Units.emplace_back(std::move(Read)).Target = U.Target;
    else
      Unread.push_back({{U.Path}, Error, /*Unanalysed=*/true});
  }
  Cache *Store = How.Shortcuts ? How.Store : nullptr;
  std::string Key = memoKey(Encoded, Options);
  std::string Memo(Store ? Store->find(Key).value_or(Outcome()).Product : "");
  AnalysisResult Result = analyseInWorker(
      std::move(Units), Options, How.Limits.Jobs, Store ? &Memo : nullptr);
  if (Store)
    Store->store(Key, Outcome{.Product = Memo}.encode());
  append_range(Result.Limits, Unread);
  return Result;
}

/// The limits are meant for one file and one job.
static WorkerLimits scaled(WorkerLimits Limits, size_t Units) {
  size_t Hundreds = divideCeil(Units, 100);
  Limits.Time *= Hundreds;
  Limits.MemoryMiB *= Hundreds * Limits.Jobs;
  return Limits;
}

AnalysisResult analyseIsolated(ArrayRef<EncodedUnit> Units,
                               const AnalysisOptions &Options,
                               const CollectOptions &How) {
  AnalysisResult Result;
  std::string Key = resultKey(Units, Options);
  if (std::optional<Outcome> Kept =
          How.Store ? How.Store->find(Key) : std::nullopt;
      Units.empty() || (Kept && decode(Kept->Product, Result))) {
    Result.SparedRuns = Result.Runs;
    return Result;
  }

  std::string Failure;
  runIsolated(
      "analysis", 1, scaled(How.Limits, Units.size()),
      [&](size_t) {
        std::optional<AnalysisResult> Moved =
            shiftEarlierResult(Units, Options, How);
        return encode(Moved ? *Moved : decodeAndAnalyse(Units, Options, How));
      },
      [&](size_t, Expected<std::string> Sent) {
        if (!Sent)
          Failure = toString(Sent.takeError());
        else if (!decode(*Sent, Result))
          Failure = "the analysis's result was cut off";
        else if (How.Store)
          How.Store->store(Key, Outcome{.Product = *Sent}.encode());
      });
  if (Failure.empty())
    return Result;

  // One file then loses only its own findings and those that span the halves.
  Result = {};
  AnalysisOptions Part = Options;
  Part.WholeBuild = false;
  if (size_t Half = Units.size() / 2)
    for (ArrayRef Some : {Units.take_front(Half), Units.drop_front(Half)}) {
      AnalysisResult Found = analyseIsolated(Some, Part, How);
      append_range(Result.Findings, Found.Findings);
      append_range(Result.Limits, Found.Limits);
      append_range(Result.Uses, Found.Uses);
      Result.Traces += Found.Traces;
    }
  for (CheckedUse &Use : Result.Uses)
    if (Use.Verdict != UseVerdict::Faulty)
      Use = {Use.Where, UseVerdict::Undecided, DoubtKind::AnalysisFailed,
             Use.Where};
  if (none_of(Result.Limits, [](const GivenUp &L) { return L.Unanalysed; }))
    Result.Limits.push_back(
        {{Units.front().Path}, Failure, /*Unanalysed=*/true});
  return Result;
}

} // namespace driver
} // namespace cudatidy
