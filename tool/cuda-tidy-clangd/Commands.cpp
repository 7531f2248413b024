//===- Commands.cpp - Gives clangd Clang's commands for nvcc's ------------===//

#include "Interpose.h"
#include "Nvcc/Translate.h"
#include "clang/Tooling/CompilationDatabase.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using clang::tooling::CompilationDatabase;
using clang::tooling::CompileCommand;

#define INFER_MISSING_COMPILE_COMMANDS                                         \
  "_ZN5clang7tooling27inferMissingCompileCommandsESt10unique_ptrINS0_"         \
  "19CompilationDatabaseESt14default_deleteIS2_EE"
#define COMMAND_MANGLER_CALL                                                   \
  "_ZNK5clang6clangd14CommandManglerclERNS_"                                   \
  "7tooling14CompileCommandEN4llvm9StringRefE"

namespace cudatidy {

/// Marks a command as translated, and those that clangd derives from it.
constexpr StringLiteral TranslatedFlag = "-D__CUDA_TIDY_CLANGD__";

static Expected<nvcc::ClangCommand> translate(const nvcc::BuildCommand &Build) {
  // Made afresh, so that a toolkit is found once the user has installed it.
  Expected<nvcc::Translator> Translator = nvcc::Translator::create();
  if (!Translator)
    return Translator.takeError();
  return Translator->translate(Build);
}

/// Translates nvcc's commands, and any command for a CUDA file.
static void adapt(CompileCommand &Command) {
  std::vector<std::string> &Words = Command.CommandLine;
  if (is_contained(Words, TranslatedFlag))
    return;
  const nvcc::BuildCommand Build{
      Command.Directory, Command.Filename, {Words.begin(), find(Words, "--")}};
  const bool IsNvcc = nvcc::speaksNvcc(Build);
  if (!IsNvcc &&
      !is_contained({".cu", ".cuh"}, sys::path::extension(Build.File)) &&
      !is_contained(Words, "-xcuda") && !is_contained(Words, "cuda"))
    return;

  Expected<nvcc::ClangCommand> Clang = translate(Build);
  if (!Clang) {
    // The editor shows an unknown argument as an error at the top of the file.
    Words = {"clang++", "-xc++", TranslatedFlag.str(),
             "--cuda-tidy: " + toString(Clang.takeError()), Command.Filename};
    return;
  }
  Clang->Extra.emplace_back(TranslatedFlag);
  // A project that Clang builds keeps the warnings that it asks for.
  if (!IsNvcc)
    for (const StringRef Word : Build.Arguments)
      if (Word.starts_with("-W") && !Word.contains(','))
        Clang->Extra.emplace_back(Word);
  Words = Clang->arguments();
}

static std::vector<CompileCommand>
adaptedCommands(const CompilationDatabase &Database, StringRef File) {
  std::vector<CompileCommand> Commands = Database.getCompileCommands(File);
  for_each(Commands, adapt);
  return Commands;
}

/// Left alone, a .cuh file may borrow the command of a C++ file.
static std::vector<CompileCommand>
borrowFromCuda(const CompilationDatabase &Database, StringRef File) {
  std::vector<CompileCommand> Commands = Database.getCompileCommands(File);
  if (!File.ends_with(".cuh") || Commands.empty() ||
      Commands[0].Heuristic.empty())
    return Commands;
  Commands = Database.getCompileCommands(File.drop_back());
  for (CompileCommand &Command : Commands)
    Command = clang::tooling::transferCompileCommand(std::move(Command), File);
  return Commands;
}

namespace {

/// A database whose look-ups pass through a function.
class DatabaseView : public CompilationDatabase {
public:
  using Lookup = std::vector<CompileCommand> (*)(const CompilationDatabase &,
                                                 StringRef);

  DatabaseView(std::unique_ptr<CompilationDatabase> Inner, Lookup Find)
      : Inner(std::move(Inner)), Find(Find) {}

  std::vector<CompileCommand>
  getCompileCommands(StringRef File) const override {
    return Find(*Inner, File);
  }

  std::vector<std::string> getAllFiles() const override {
    return Inner->getAllFiles();
  }

private:
  std::unique_ptr<CompilationDatabase> Inner;
  Lookup Find;
};

} // namespace

using Infer = decltype(clang::tooling::inferMissingCompileCommands);
Infer clangInfer ORIGINAL(INFER_MISSING_COMPILE_COMMANDS);
Infer infer REPLACES(INFER_MISSING_COMPILE_COMMANDS);

/// A header borrows a source file's command, which is read as Clang's on the
/// way. So a database is translated before that.
std::unique_ptr<CompilationDatabase>
infer(std::unique_ptr<CompilationDatabase> Database) {
  Database =
      std::make_unique<DatabaseView>(std::move(Database), adaptedCommands);
  return std::make_unique<DatabaseView>(clangInfer(std::move(Database)),
                                        borrowFromCuda);
}

using Mangle = void(const void *Mangler, CompileCommand &, StringRef File);
Mangle clangdMangle ORIGINAL(COMMAND_MANGLER_CALL);
Mangle mangle REPLACES(COMMAND_MANGLER_CALL);

/// Every command passes here, also a guessed one and one from the editor.
void mangle(const void *Mangler, CompileCommand &Command, StringRef File) {
  adapt(Command);
  clangdMangle(Mangler, Command, File);
}

} // namespace cudatidy
