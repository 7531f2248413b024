//===- Uploads.h - Symbols that reach one device ----------------*- C++ -*-===//

#ifndef CUDATIDY_SUMMARY_TEXT_UPLOADS_H
#define CUDATIDY_SUMMARY_TEXT_UPLOADS_H

#include "Summary/Text/Lapses.h"
#include "llvm/ADT/MapVector.h"

namespace cudatidy::analysis {

/// Finds the symbols that are read on each device, and uploaded to one.
class UploadJudge {
public:
  explicit UploadJudge(llvm::function_ref<bool(const Routine &)> IsEntry)
      : IsEntry(IsEntry) {}

  void see(const Sighting &Seen);
  std::vector<Lapse> finish() const;

private:
  struct Record {
    /// A launch on a device that is not fixed.
    Place Read = 0;
    bool IsReadOnEach = false;
    /// One that is for a single device; and whether there is any other kind.
    std::optional<Work> Upload;
    bool MayReachEach = false;
  };

  const llvm::function_ref<bool(const Routine &)> IsEntry;
  llvm::MapVector<const Variable *, Record> Symbols;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_SUMMARY_TEXT_UPLOADS_H
