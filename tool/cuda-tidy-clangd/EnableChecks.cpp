//===- EnableChecks.cpp - Runs our checks with no configuration -----------===//

#include "Interpose.h"
#include "Report/Rule.h"
#include "clang-tidy/ClangTidyOptions.h"

using clang::tidy::ClangTidyOptions;
using llvm::StringRef;

#define IS_FAST_TIDY_CHECK "_ZN5clang6clangd15isFastTidyCheckEN4llvm9StringRefE"
#define GET_TIDY_OPTIONS_FOR_FILE                                              \
  "_ZN5clang6clangd21getTidyOptionsForFileEN4llvm12function_refIFvRNS_"        \
  "4tidy16ClangTidyOptionsENS1_9StringRefEEEES6_"

namespace cudatidy {

std::optional<bool> clangdIsFast(StringRef) ORIGINAL(IS_FAST_TIDY_CHECK);
std::optional<bool> isFast(StringRef Check) REPLACES(IS_FAST_TIDY_CHECK);

/// clangd runs only the checks that it knows to be fast.
std::optional<bool> isFast(StringRef Check) {
  return parseRule(Check) ? true : clangdIsFast(Check);
}

using TidyProvider = llvm::function_ref<void(ClangTidyOptions &, StringRef)>;
ClangTidyOptions clangdOptionsFor(TidyProvider, StringRef)
    ORIGINAL(GET_TIDY_OPTIONS_FOR_FILE);
ClangTidyOptions optionsFor(TidyProvider Provider, StringRef File)
    REPLACES(GET_TIDY_OPTIONS_FOR_FILE);

/// Our checks are on unless the configuration turns them off. There is no
/// provider under --clang-tidy=false.
ClangTidyOptions optionsFor(TidyProvider Provider, StringRef File) {
  ClangTidyOptions Options = clangdOptionsFor(Provider, File);
  if (Provider)
    Options.Checks = "cuda-*," + Options.Checks.value_or("");
  return Options;
}

} // namespace cudatidy
