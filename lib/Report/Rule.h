//===- Rule.h - The rules and the options that they share -------*- C++ -*-===//

#ifndef CUDATIDY_REPORT_RULE_H
#define CUDATIDY_REPORT_RULE_H

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cudatidy {

enum class Rule : uint8_t {
#define RULE(Id, Name, Summary) Id,
#include "Report/Rules.def"
};

inline constexpr std::array AllRules = {
#define RULE(Id, Name, Summary) Rule::Id,
#include "Report/Rules.def"
};

/// The name that users see, such as "cuda-symbol-race".
std::string_view ruleName(Rule R);
/// One sentence on the fault that the rule finds.
std::string_view ruleSummary(Rule R);
/// The rule's page of the manual, in Markdown.
std::string_view rulePage(Rule R);
std::optional<Rule> parseRule(std::string_view Name);

/// Which threads share a context.
enum class ContextModel : uint8_t {
  /// CUDA since 4.0: the threads on one device share pointers and symbols.
  PerDevice,
  /// CUDA up to 3.2, and programs that make a context for each thread.
  PerThread,
};

/// Parses "per-device" or "per-thread".
std::optional<ContextModel> parseContextModel(std::string_view Name);

} // namespace cudatidy

#endif // CUDATIDY_REPORT_RULE_H
