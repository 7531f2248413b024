//===- Options.h - The options of the runtime checker -----------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_SESSION_OPTIONS_H
#define CUDATIDY_RUNTIME_SESSION_OPTIONS_H

#include "Core/Checker.h"
#include "Measure/Planner.h"
#include "Report/Report.h"

namespace cudatidy::rt {

/// The status of a run that could not be checked.
inline constexpr int ExitUnchecked = 2;
inline constexpr const char *ToolName = "cuda-tidy-run";
inline constexpr const char *OptionsVariable = "CUDA_TIDY_OPTIONS";
inline constexpr const char *InjectionVariable = "CUDA_INJECTION64_PATH";

struct Options {
  int ErrorExitCode = 66;
  bool HaltOnError = false;
  bool AllowNoCuda = false;
  std::set<Rule> Checks{AllRules.begin(), AllRules.end()};
  Policy Rules;
  Measuring Measure = Measuring::Auto;
  /// Zero shows the program the real devices.
  int VirtualDevices = 0;
  bool VirtualPeerAccess = true;
  Format Style = Format::Text;
  // Paths, which are absolute or empty.
  std::string Output;
  std::string LogFile;
  std::string Suppressions;
  std::string Record;
  std::string Cupti;
  std::string Sanitizer;

  // The launcher's own.
  std::string Replay;
  std::vector<std::string> Command;
  /// If it is not empty, print this and exit.
  std::string Help;
};

/// Parses the value of CUDA_TIDY_OPTIONS and then the command line, without the
/// program's name. On failure, sets Error.
std::optional<Options> parseOptions(const char *Environment,
                                    std::vector<std::string> Arguments,
                                    std::string &Error);

/// The value of CUDA_TIDY_OPTIONS that gives a process these options.
std::string toEnvironment(const Options &O);

/// Replaces %p with the id of this process.
std::string expandPath(std::string Path);

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_SESSION_OPTIONS_H
