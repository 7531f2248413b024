//===- Outcome.cpp - What one run of Clang yields -------------------------===//

#include "Driver/Outcome.h"
#include "Driver/Bytes.h"

using namespace llvm;

namespace cudatidy::driver {

static void writeInputs(ByteWriter &W, const Inputs &Saw) {
  W.list(Saw, [&](const auto &Input) {
    W.number(static_cast<uint64_t>(Input.first.first));
    W.text(Input.first.second);
    W.number(Input.second);
  });
}

uint64_t Outcome::digest() const {
  ByteWriter W;
  writeInputs(W, Saw);
  return hashContents(W.take());
}

std::string Outcome::encode() const {
  ByteWriter W;
  for (const std::vector<Problem> *Problems : {&Errors, &Detours})
    W.list(*Problems, [&](const Problem &P) {
      W.text(P.Where.File);
      W.number(P.Where.Line);
      W.number(P.Where.Column);
      W.text(P.Message);
    });
  W.number(ErrorCount);
  W.list(Files, [&](const auto &File) {
    W.text(File.first);
    W.number(File.second);
  });
  W.texts(Identifiers);
  W.texts(IncludedNames);
  writeInputs(W, Saw);
  W.number(Prelude);
  W.number(WantsLibraries);
  W.text(Product);
  return W.take();
}

std::optional<Outcome> Outcome::decode(StringRef Bytes) {
  ByteReader R(Bytes);
  Outcome O;
  for (std::vector<Problem> *Problems : {&O.Errors, &O.Detours})
    R.list([&] {
      Problem &P = Problems->emplace_back();
      P.Where.File = R.text();
      P.Where.Line = R.number();
      P.Where.Column = R.number();
      P.Message = R.text();
    });
  O.ErrorCount = R.number();
  R.list([&] {
    StringRef Path = R.text();
    O.Files.emplace(Path, R.number());
  });
  R.list([&] { O.Identifiers.emplace_back(R.text()); });
  R.list([&] { O.IncludedNames.emplace_back(R.text()); });
  R.list([&] {
    auto Kind = static_cast<Probe>(R.number());
    StringRef Path = R.text();
    O.Saw.emplace_hint(O.Saw.end(), std::pair(Kind, Path.str()), R.number());
  });
  O.Prelude = R.number();
  O.WantsLibraries = R.number();
  O.Product = R.text();
  return R.finished() ? std::optional(std::move(O)) : std::nullopt;
}

} // namespace cudatidy::driver
