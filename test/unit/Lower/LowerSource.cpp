//===- LowerSource.cpp - The facts of a piece of source -------------------===//

#include "LowerSource.h"
#include "Facts/Printer.h"
#include "Lower/Lower.h"
#include "clang/Frontend/ASTUnit.h"
#include "clang/Tooling/Tooling.h"

namespace cudatidy {

constexpr const char *Prelude = R"(
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))
struct dim3 { dim3(unsigned); };
extern "C" int cudaConfigureCall(dim3, dim3, unsigned long = 0, void * = 0);
)";

facts::Unit lowerSource(const std::string &Source, const std::string &Path,
                        const std::string &Header) {
  // The syntax tree refers to these texts.
  const clang::tooling::FileContentMappings Files{{"/prelude.h", Prelude},
                                                  {"/shared.h", Header}};
  std::unique_ptr<clang::ASTUnit> AST =
      clang::tooling::buildASTFromCodeWithArgs(
          Source,
          {"--cuda-host-only", "-nocudainc", "-nocudalib",
           "--cuda-path=/nowhere", "-w", "-std=c++17", "-include",
           "/prelude.h"},
          Path, "clang-tool", std::make_shared<clang::PCHContainerOperations>(),
          clang::tooling::getClangStripDependencyFileAdjuster(), Files);
  if (!AST)
    llvm::report_fatal_error("Clang gave no syntax tree");
  return lower(AST->getASTContext(), AST->getPreprocessor());
}

std::string printed(const facts::Unit &U, const char *Names) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  print(OS, U, llvm::Regex(Names));
  return Text;
}

} // namespace cudatidy
