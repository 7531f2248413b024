//===- Parsing.cpp - How clangd parses CUDA files -------------------------===//

#include "Interpose.h"
#include "Nvcc/Chevrons.h"
#include "clang/AST/DeclGroup.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/PrecompiledPreamble.h"
#include "clang/Lex/PPCallbacks.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Config/llvm-config.h"

using namespace clang;

#if LLVM_VERSION_MAJOR >= 22
using PreambleDiagnostics = IntrusiveRefCntPtr<DiagnosticsEngine>;
#define BUILD_PREAMBLE                                                         \
  "_ZN5clang19PrecompiledPreamble5BuildERKNS_"                                 \
  "18CompilerInvocationEPKN4llvm12MemoryBufferENS_14PreambleBoundsENS4_"       \
  "18IntrusiveRefCntPtrINS_17DiagnosticsEngineEEENS9_INS4_"                    \
  "3vfs10FileSystemEEESt10shared_ptrINS_22PCHContainerOperationsEEbNS4_"       \
  "9StringRefERNS_17PreambleCallbacksE"
#else
using PreambleDiagnostics = DiagnosticsEngine &;
#define BUILD_PREAMBLE                                                         \
  "_ZN5clang19PrecompiledPreamble5BuildERKNS_"                                 \
  "18CompilerInvocationEPKN4llvm12MemoryBufferENS_14PreambleBoundsERNS_"       \
  "17DiagnosticsEngineENS4_18IntrusiveRefCntPtrINS4_"                          \
  "3vfs10FileSystemEEESt10shared_ptrINS_22PCHContainerOperationsEEbNS4_"       \
  "9StringRefERNS_17PreambleCallbacksE"
#endif

#define PREPARE_COMPILER_INSTANCE                                              \
  "_ZN5clang6clangd23prepareCompilerInstanceESt10unique_ptrINS_"               \
  "18CompilerInvocationESt14default_deleteIS2_EEPKNS_"                         \
  "19PrecompiledPreambleES1_IN4llvm12MemoryBufferES3_ISA_EENS9_"               \
  "18IntrusiveRefCntPtrINS9_3vfs10FileSystemEEERNS_18DiagnosticConsumerE"

namespace cudatidy {
namespace {

/// clangd skips the function bodies in headers, which would hide every wrapper,
/// guard and kernel that is defined in one. This keeps those outside system
/// headers once CUDA is in use. Other files cost what they do in clangd.
class KeepCudaBodies : public PreambleCallbacks {
public:
  explicit KeepCudaBodies(PreambleCallbacks &Clangd) : Clangd(Clangd) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    if (!PP->getSourceManager().isInSystemHeader(D->getLocation()) &&
        (PP->isMacroDefined("CUDART_VERSION") ||
         PP->isMacroDefined("CUDA_VERSION")))
      return false;
    return Clangd.shouldSkipFunctionBody(D);
  }

  void BeforeExecute(CompilerInstance &CI) override {
    PP = &CI.getPreprocessor();
    Clangd.BeforeExecute(CI);
  }
  void AfterExecute(CompilerInstance &CI) override { Clangd.AfterExecute(CI); }
  void AfterPCHEmitted(ASTWriter &W) override { Clangd.AfterPCHEmitted(W); }
  void HandleTopLevelDecl(DeclGroupRef Group) override {
    Clangd.HandleTopLevelDecl(Group);
  }
  std::unique_ptr<PPCallbacks> createPPCallbacks() override {
    return Clangd.createPPCallbacks();
  }
  CommentHandler *getCommentHandler() override {
    return Clangd.getCommentHandler();
  }

private:
  PreambleCallbacks &Clangd;
  Preprocessor *PP = nullptr;
};

} // namespace

using BuildPreamble = decltype(PrecompiledPreamble::Build);
BuildPreamble clangBuildPreamble ORIGINAL(BUILD_PREAMBLE);
BuildPreamble buildPreamble REPLACES(BUILD_PREAMBLE);

llvm::ErrorOr<PrecompiledPreamble> buildPreamble(
    const CompilerInvocation &Invocation, const llvm::MemoryBuffer *MainFile,
    PreambleBounds Bounds, PreambleDiagnostics Diagnostics,
    IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
    std::shared_ptr<PCHContainerOperations> Containers, bool StoreInMemory,
    StringRef StoragePath, PreambleCallbacks &Callbacks) {
  if (Invocation.getLangOpts().CUDA)
    Files = nvcc::withMendedLaunches(std::move(Files));
  KeepCudaBodies Ours(Callbacks);
  return clangBuildPreamble(Invocation, MainFile, Bounds, Diagnostics,
                            std::move(Files), std::move(Containers),
                            StoreInMemory, StoragePath, Ours);
}

using PrepareCompiler = std::unique_ptr<CompilerInstance>(
    std::unique_ptr<CompilerInvocation>, const PrecompiledPreamble *,
    std::unique_ptr<llvm::MemoryBuffer>,
    IntrusiveRefCntPtr<llvm::vfs::FileSystem>, DiagnosticConsumer &);
PrepareCompiler clangdPrepareCompiler ORIGINAL(PREPARE_COMPILER_INSTANCE);
PrepareCompiler prepareCompiler REPLACES(PREPARE_COMPILER_INSTANCE);

/// The main file comes from the editor, not from the file system.
std::unique_ptr<CompilerInstance>
prepareCompiler(std::unique_ptr<CompilerInvocation> Invocation,
                const PrecompiledPreamble *Preamble,
                std::unique_ptr<llvm::MemoryBuffer> MainFile,
                IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
                DiagnosticConsumer &Diagnostics) {
  if (Invocation->getLangOpts().CUDA) {
    Files = nvcc::withMendedLaunches(std::move(Files));
    if (auto Mended = nvcc::mendLaunches(MainFile->getBuffer()))
      MainFile = llvm::MemoryBuffer::getMemBufferCopy(
          *Mended, MainFile->getBufferIdentifier());
  }
  return clangdPrepareCompiler(std::move(Invocation), Preamble,
                               std::move(MainFile), std::move(Files),
                               Diagnostics);
}

} // namespace cudatidy
