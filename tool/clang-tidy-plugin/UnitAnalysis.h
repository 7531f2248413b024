//===- UnitAnalysis.h - The one run that a file's checks share --*- C++ -*-===//

#ifndef CUDATIDY_PLUGIN_UNITANALYSIS_H
#define CUDATIDY_PLUGIN_UNITANALYSIS_H

#include "Analysis/Analysis.h"
#include "Models/ModelSet.h"
#include <list>
#include <memory>
#include <optional>
#include <set>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace cudatidy {

/// Lowers a translation unit once, and analyses it once for each distinct set
/// of options, however many checks ask.
class UnitAnalysis {
public:
  /// The analysis of the unit that PP reads. It lives while a check holds it.
  static std::shared_ptr<UnitAnalysis> get(clang::Preprocessor &PP);

  explicit UnitAnalysis(clang::Preprocessor &PP) : PP(PP) {}

  /// Adds the files of a check's option Models, unless another check has. All
  /// checks do so before any asks for a result.
  llvm::Error addModels(llvm::StringRef Paths);

  const AnalysisResult &result(clang::ASTContext &Context,
                               const AnalysisOptions &Options);

  /// Whether no check has yet asked about this text. What concerns all checks
  /// is reported by the first.
  bool isFirstToSay(std::string Text) {
    return Said.insert(std::move(Text)).second;
  }

private:
  clang::Preprocessor &PP;
  models::ModelSet Models;
  std::set<std::string> Listed;
  std::optional<facts::Unit> Facts;
  std::list<std::pair<AnalysisOptions, AnalysisResult>> Results;
  std::set<std::string> Said;
};

} // namespace cudatidy

#endif // CUDATIDY_PLUGIN_UNITANALYSIS_H
