//===- Reporter.h - Where one process's findings go -------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_AGENT_REPORTER_H
#define CUDATIDY_RUNTIME_AGENT_REPORTER_H

#include "Session/Journal.h"
#include "Session/Triage.h"

namespace cudatidy::rt {

/// Prints and records each finding at once, so that a later crash loses none.
/// It is thread-safe.
class Reporter {
public:
  Reporter();

  /// Reads the options and suppressions. If they are wrong, it reports a
  /// problem and returns null.
  const Options *configure();

  void reach(Progress Step);
  bool has(Progress Step) const { return includes(Reached, Step); }
  void report(const Fault &F, const Triage::StackOf &Resolve);
  /// Something that keeps the process from being checked.
  void problem(const std::string &Message);
  /// Prints a message once.
  void notice(const std::string &Message);

  size_t count();
  /// The text lives until restart().
  const char *text(size_t Index);
  /// Counts from zero again, and withdraws the findings counted or keeps them.
  void restart(bool Withdraw);

  /// Without a launcher: ends the report, and returns the status to exit with.
  int finish(int Status);
  bool hasLauncher() const { return !Journal.empty(); }

private:
  void record(const std::string &Line);
  void show(const std::string &Text, const std::string &Colored);
  void print(const std::string &Text, const std::string &Colored);

  std::string Journal;
  /// The identifyStderr() of the file that the user reads.
  std::string UsersStderr;
  /// Without a launcher: the text that came while that file was replaced.
  std::string Unshown;
  std::atomic<Progress> Reached = Progress::None;
  std::recursive_mutex Guard;
  bool Configured = false;
  Options Settings;
  std::optional<Triage> Filter;
  Outcome Result;
  std::deque<std::string> Texts;
  std::set<std::string> Notices;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_AGENT_REPORTER_H
