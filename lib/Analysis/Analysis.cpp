//===- Analysis.cpp - From facts to findings ------------------------------===//

#include "Analysis/Analysis.h"

namespace cudatidy {

AnalysisResult analyse(llvm::ArrayRef<facts::Unit>, const AnalysisOptions &) {
  return {};
}

} // namespace cudatidy
