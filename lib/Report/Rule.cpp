//===- Rule.cpp - The rules and the options that they share ---------------===//

#include "Report/Rule.h"

namespace cudatidy {
namespace {

struct RuleText {
  std::string_view Name;
  std::string_view Summary;
};

constexpr std::array Catalogue = {
#define RULE(Id, Name, Summary) RuleText{Name, Summary},
#include "Report/Rules.def"
};

constexpr std::array<std::string_view, AllRules.size()> Pages = {
#include "RulePages.inc"
};

} // namespace

std::string_view ruleName(Rule R) {
  return Catalogue[static_cast<size_t>(R)].Name;
}

std::string_view ruleSummary(Rule R) {
  return Catalogue[static_cast<size_t>(R)].Summary;
}

std::string_view rulePage(Rule R) { return Pages[static_cast<size_t>(R)]; }

std::optional<Rule> parseRule(std::string_view Name) {
  for (Rule R : AllRules)
    if (ruleName(R) == Name)
      return R;
  return std::nullopt;
}

std::optional<ContextModel> parseContextModel(std::string_view Name) {
  if (Name == "per-device")
    return ContextModel::PerDevice;
  if (Name == "per-thread")
    return ContextModel::PerThread;
  return std::nullopt;
}

} // namespace cudatidy
