//===- Options.cpp - The options of the runtime checker -------------------===//

#include "Session/Options.h"
#include <CLI/CLI.hpp>
#include <filesystem>
#include <fnmatch.h>
#include <iomanip>
#include <unistd.h>

namespace cudatidy::rt {

/// Applies a list of globs, as in clang-tidy.
static void selectChecks(std::set<Rule> &Checks, const std::string &List) {
  std::istringstream Globs(List);
  for (std::string Glob; std::getline(Globs >> std::ws, Glob, ',');) {
    Glob.erase(Glob.find_last_not_of(" \t\n") + 1);
    const bool Disables = Glob.starts_with('-');
    Glob.erase(0, Disables ? 1 : 0);
    bool Matched = false;
    for (const Rule R : AllRules) {
      if (fnmatch(Glob.c_str(), std::string(ruleName(R)).c_str(), 0) != 0)
        continue;
      Matched = true;
      if (Disables)
        Checks.erase(R);
      else
        Checks.insert(R);
    }
    if (!Matched && Glob.starts_with("cuda"))
      throw CLI::ValidationError("--checks", "no rule matches " + quote(Glob));
  }
}

/// Splits at white space, as a shell would with quotes and backslashes.
static std::vector<std::string> splitWords(std::string_view Text) {
  std::vector<std::string> Words;
  bool InWord = false;
  char Quote = 0;
  for (size_t I = 0; I != Text.size(); ++I) {
    const char C = Text[I];
    const bool Separates =
        Quote == 0 && std::isspace(static_cast<unsigned char>(C)) != 0;
    if (!Separates && !InWord)
      Words.emplace_back();
    InWord = !Separates;
    if (Separates)
      continue;
    if (C == '\\' && Quote != '\'' && I + 1 != Text.size())
      Words.back() += Text[++I];
    else if (Quote == 0 ? C == '"' || C == '\'' : C == Quote)
      Quote = Quote == 0 ? C : '\0';
    else
      Words.back() += C;
  }
  if (Quote != 0)
    throw CLI::ValidationError("a quotation is not closed");
  return Words;
}

static void declareOptions(CLI::App &App, Options &O) {
  const auto Text = [&](const char *Name, const char *Value, const char *Help,
                        const std::function<void(const std::string &)> &Set) {
    return App.add_option_function<std::string>(Name, Set, Help)
        ->option_text(Value)
        ->trigger_on_parse();
  };
  const auto Path = [&](const char *Name, std::string &Into, const char *Help) {
    Text(Name, "FILE", Help, [&Into](const std::string &Value) {
      Into = Value.empty() ? "" : std::filesystem::absolute(Value).string();
    });
  };

  App.option_defaults()->take_last();
  Text("--checks", "GLOBS", "Rules to turn on or, after '-', off",
       [&](const std::string &List) { selectChecks(O.Checks, List); });
  Text("--context-model", "MODEL", "per-device (default) or per-thread",
       [&](const std::string &Name) {
         O.Rules.Model = parseContextModel(Name).value();
       })
      ->check(CLI::IsMember({"per-device", "per-thread"}));
  Text("--predict", "WHICH",
       "evident (default), or all: also races that atomics might rule out",
       [&](const std::string &Name) { O.Rules.AllVisible = Name == "all"; })
      ->check(CLI::IsMember({"evident", "all"}));
  Text("--measure", "WHICH",
       "Launches whose accesses are recorded: auto (default), all or off",
       [&](const std::string &Name) {
         O.Measure = Name == "all"   ? Measuring::All
                     : Name == "off" ? Measuring::Off
                                     : Measuring::Auto;
       })
      ->check(CLI::IsMember({"auto", "all", "off"}));
  App.add_option("--virtual-devices", O.VirtualDevices,
                 "Show the program N devices, all on the first GPU")
      ->option_text("N")
      ->check(CLI::Range(1, 16));
  Text("--virtual-peer-access", "STATE",
       "Whether those devices can be peers: on (default) or off",
       [&](const std::string &Name) { O.VirtualPeerAccess = Name == "on"; })
      ->check(CLI::IsMember({"on", "off"}));
  Path("--suppressions", O.Suppressions, "Findings to leave out");
  App.add_option("--error-exitcode", O.ErrorExitCode,
                 "Exit status after a finding (default 66; 0 keeps the "
                 "program's)")
      ->option_text("N")
      ->check(CLI::Range(0, 255));
  App.add_flag("--halt-on-error", O.HaltOnError,
               "End a process at its first finding");
  App.add_flag("--allow-no-cuda", O.AllowNoCuda,
               "Let a run pass that makes no CUDA call");
  Text("--format", "FORMAT", "text (default), json, sarif, github or gitlab",
       [&](const std::string &Name) { O.Style = parseFormat(Name).value(); })
      ->check(CLI::IsMember({"text", "json", "sarif", "github", "gitlab"}));
  Path("--output", O.Output, "Write the whole run's report here");
  Path("--log-file", O.LogFile,
       "Append findings here, not to standard error; %p is the process id");
  Path("--record", O.Record, "Write each process's events here; %p as above");
  Path("--replay", O.Replay, "Check recorded events instead of a program");
  Path("--cupti", O.Cupti, "The CUPTI library to load, in place of the next");
  Path("--sanitizer", O.Sanitizer,
       "The Compute Sanitizer API's library to load");
}

std::optional<Options> parseOptions(const char *Environment,
                                    std::vector<std::string> Arguments,
                                    std::string &Error) {
  Options O;
  if (const auto End = std::ranges::find(Arguments, "--");
      End != Arguments.end()) {
    O.Command.assign(End + 1, Arguments.end());
    Arguments.erase(End, Arguments.end());
  }
  const auto Parse = [&](std::vector<std::string> Words) {
    CLI::App App("Checks a running program for misuse of CUDA device symbols "
                 "and device pointers.",
                 ToolName);
    App.footer("The program follows '--': cuda-tidy-run [OPTIONS] -- PROGRAM "
               "ARGS...\nCUDA_TIDY_OPTIONS takes the same options.");
    App.set_version_flag("--version",
                         std::string(ToolName) + ' ' + std::string(version()));
    declareOptions(App, O);
    std::ranges::reverse(Words);
    try {
      App.parse(Words);
    } catch (const CLI::CallForHelp &) {
      O.Help = App.help();
    } catch (const CLI::CallForVersion &) {
      O.Help = App.version() + '\n';
    }
  };

  std::string Source = std::string(OptionsVariable) + ": ";
  try {
    Parse(splitWords(Environment ? Environment : ""));
    Source.clear();
    Parse(std::move(Arguments));
  } catch (const std::exception &Failure) {
    Error = Source + Failure.what();
    return std::nullopt;
  }
  if (O.Checks.empty()) {
    Error = "no checks are enabled";
    return std::nullopt;
  }
  return O;
}

std::string toEnvironment(const Options &O) {
  std::ostringstream Out;
  Out << "--error-exitcode=" << O.ErrorExitCode << " --checks=-*";
  for (const Rule R : O.Checks)
    Out << ',' << ruleName(R);
  if (O.VirtualDevices != 0)
    Out << " --virtual-devices=" << O.VirtualDevices;
  if (O.Measure != Measuring::Auto)
    Out << " --measure=" << (O.Measure == Measuring::All ? "all" : "off");
  Out << (O.VirtualPeerAccess ? "" : " --virtual-peer-access=off")
      << (O.HaltOnError ? " --halt-on-error" : "")
      << (O.Rules.AllVisible ? " --predict=all" : "")
      << (O.Rules.Model == ContextModel::PerThread
              ? " --context-model=per-thread"
              : "")
      // The launcher writes the report, and the format decides only whether a
      // process prints findings as they come.
      << (O.Style != Format::Text && O.Output.empty() ? " --format=json" : "");
  for (const auto &[Name, Path] : {std::pair{"log-file", &O.LogFile},
                                   {"suppressions", &O.Suppressions},
                                   {"record", &O.Record},
                                   {"cupti", &O.Cupti},
                                   {"sanitizer", &O.Sanitizer}})
    if (!Path->empty())
      Out << " --" << Name << '=' << std::quoted(*Path);
  return Out.str();
}

std::string expandPath(std::string Path) {
  for (size_t At; (At = Path.find("%p")) != std::string::npos;)
    Path.replace(At, 2, std::to_string(getpid()));
  return Path;
}

} // namespace cudatidy::rt
