//===- Cures.cpp - Errors that are Clang's and not the code's -------------===//

#include "Driver/Cures.h"
#include "clang/Basic/Cuda.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cudatidy::driver {

static bool isInclude(StringRef Flag) { return Flag.starts_with("-include"); }

bool isHarmless(const Diagnostic &Info) {
  switch (Info.getID()) {
  case diag::err_pragma_loop_compatibility:
  case diag::err_pragma_loop_precedes_nonloop:
  case diag::err_requires_positive_value:
    return true;
  case diag::err_ref_bad_target:
    // A __host__ __device__ caller is diagnosed only once it has been built.
    return static_cast<CUDAFunctionTarget>(Info.getRawArg(3)) ==
           CUDAFunctionTarget::HostDevice;
  default:
    return false;
  }
}

void prescribe(const Diagnostic &Info, StringRef Message, Cures &Called) {
  std::string Name = Message.split('\'').second.split('\'').first.str();
  switch (Info.getID()) {
  case diag::err_shared_var_init:
    Called.emplace("-includecuda_tidy/plain_shared.h");
    break;
  case diag::err_builtin_definition:
  case diag::note_previous_builtin_declaration:
    // The project defines an intrinsic, such as __rdtsc, that GCC leaves to a
    // header.
    if (Name.starts_with('_'))
      Called.insert("-D" + Name + "=__cuda_tidy_own" + Name);
    break;
  case diag::err_undeclared_var_use:
    if (Name.starts_with("__builtin_"))
      Called.insert({"-includecuda_tidy/gcc_builtin.h",
                     "-D" + Name + "=__cuda_tidy_gcc_builtin"});
    break;
  case diag::err_pp_hash_error:
    // The build is meant for an older toolkit's Thrust.
    if (Message.contains("CCCL_IGNORE_DEPRECATED_CPP_DIALECT"))
      Called.emplace("-std=gnu++17");
    break;
  default:
    break;
  }

  // The project has its own use for the name of a removed API. A candidate that
  // did not fit a call is no clash.
  if (!Info.hasSourceManager() || Message.starts_with("candidate "))
    return;
  const SourceManager &SM = Info.getSourceManager();
  if (SM.getFilename(SM.getSpellingLoc(Info.getLocation()))
          .contains("cuda_tidy/removed_"))
    Called.emplace("-D__CUDA_TIDY_NO_REMOVED_API__");
}

bool sparePrelude(const Cures &Applied) {
  return llvm::all_of(Applied, isInclude);
}

nvcc::ClangCommand withCures(nvcc::ClangCommand Command, const Cures &Applied) {
  for (const std::string &Flag : Applied)
    (isInclude(Flag) ? Command.ExtraBefore : Command.Extra).push_back(Flag);
  return Command;
}

} // namespace cudatidy::driver
