//===- CheckOptions.h - The analysis's options in .clang-tidy ---*- C++ -*-===//

#ifndef CUDATIDY_ANALYSIS_CHECKOPTIONS_H
#define CUDATIDY_ANALYSIS_CHECKOPTIONS_H

#include "Analysis/Analysis.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace cudatidy {

/// Reads a Boolean option, which is off unless it is given.
llvm::Expected<bool> readSwitch(llvm::StringRef Name,
                                std::optional<llvm::StringRef> Value);

/// Names model files. Lowering reads them, so it is none of AnalysisOptions.
inline constexpr llvm::StringLiteral ModelsOption = "Models";

/// Reads ContextModel, ConcurrentEntryPoints, Library, Confidence and Effort.
/// Lookup gives an option's value by its name, if it is set.
llvm::Expected<AnalysisOptions> readCheckOptions(
    llvm::function_ref<std::optional<llvm::StringRef>(llvm::StringRef)> Lookup);

/// Gives Store each option's name and value, as readCheckOptions takes them.
void writeCheckOptions(
    const AnalysisOptions &Options,
    llvm::function_ref<void(llvm::StringRef, llvm::StringRef)> Store);

} // namespace cudatidy

#endif // CUDATIDY_ANALYSIS_CHECKOPTIONS_H
