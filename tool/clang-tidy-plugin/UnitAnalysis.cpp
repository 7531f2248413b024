//===- UnitAnalysis.cpp - The one run that a file's checks share ----------===//

#include "UnitAnalysis.h"
#include "Lower/Lower.h"
#include "clang/Lex/Preprocessor.h"

namespace cudatidy {

std::shared_ptr<UnitAnalysis> UnitAnalysis::get(clang::Preprocessor &PP) {
  // clang-tidy has no place for state that checks share. It and clangd set up
  // all checks of a unit on one thread, before they turn to the next unit.
  static thread_local std::weak_ptr<UnitAnalysis> Latest;
  std::shared_ptr<UnitAnalysis> Shared = Latest.lock();
  if (!Shared || &Shared->PP != &PP)
    Latest = Shared = std::make_shared<UnitAnalysis>(PP);
  return Shared;
}

llvm::Error UnitAnalysis::addModels(llvm::StringRef Paths) {
  if (!Listed.insert(Paths.str()).second)
    return llvm::Error::success();
  const clang::SourceManager &SM = PP.getSourceManager();
  llvm::SmallString<256> Source;
  if (auto File = SM.getFileEntryRefForID(SM.getMainFileID()))
    Source = File->getName();
  SM.getFileManager().makeAbsolutePath(Source);
  return Models.addListed(Paths, Source);
}

const AnalysisResult &UnitAnalysis::result(clang::ASTContext &Context,
                                           const AnalysisOptions &Options) {
  for (const auto &[Used, Result] : Results)
    if (Used == Options)
      return Result;
  if (!Facts)
    Facts = lower(Context, PP, Models);
  return Results.emplace_back(Options, analyse(*Facts, Options)).second;
}

} // namespace cudatidy
