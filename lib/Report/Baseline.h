//===- Baseline.h - Findings that a project has accepted --------*- C++ -*-===//

#ifndef CUDATIDY_REPORT_BASELINE_H
#define CUDATIDY_REPORT_BASELINE_H

#include "Report/Finding.h"
#include "Report/Sources.h"
#include <optional>
#include <set>
#include <span>

namespace cudatidy {

/// A record of known findings, so that only new ones fail a run. A finding
/// stays known when its line moves or is indented anew, and when the checkout
/// moves: paths are relative to the repository that holds the baseline file,
/// or to the file's folder if there is none.
class Baseline {
public:
  /// On failure, sets Error to a message that names the file.
  static std::optional<Baseline> load(const std::string &Path,
                                      std::string &Error);
  /// The same, for a file that has been read already.
  static std::optional<Baseline>
  parse(std::string_view Text, const std::string &Path, std::string &Error);

  /// Records Findings, sorted by place, replacing the file atomically. On
  /// failure, returns false and sets Error.
  [[nodiscard]] static bool write(const std::string &Path,
                                  std::span<const Finding> Findings,
                                  Sources &Code, std::string &Error);

  /// Removes the known ones from Findings, which are sorted by place, and
  /// returns their number.
  size_t removeKnown(std::vector<Finding> &Findings, Sources &Code) const;

private:
  std::string Root;
  std::set<std::string> Known;
};

} // namespace cudatidy

#endif // CUDATIDY_REPORT_BASELINE_H
