//===- Cache.h - Outcomes kept between runs ---------------------*- C++ -*-===//

#ifndef CUDATIDY_DRIVER_CACHE_H
#define CUDATIDY_DRIVER_CACHE_H

#include "Driver/Outcome.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include <mutex>

namespace cudatidy::driver {

/// A folder with one file for each command. An entry is written by renaming
/// and carries a checksum, so runs may share the folder and may be killed.
/// Whatever cannot be read or written is a miss.
class Cache {
public:
  /// Creates the folder if need be. Fails unless the user owns it and nobody
  /// else may write to it, because its contents decide what is reported.
  /// Entries serve only callers that pass the same Build.
  static llvm::Expected<Cache> open(llvm::StringRef Folder, uint64_t MaxBytes,
                                    llvm::StringRef Build);

  /// The outcome stored under Key, if the files that it saw are unchanged.
  /// Otherwise its product goes into Outdated. Threads may call this at once.
  std::optional<Outcome> find(llvm::StringRef Key,
                              std::string *Outdated = nullptr);

  /// Stores an encoded outcome.
  void store(llvm::StringRef Key, llvm::StringRef Encoded);

  /// Removes the least recently used entries, down to the size limit.
  void prune() const;

private:
  Cache(llvm::StringRef Folder, uint64_t MaxBytes, llvm::StringRef Build)
      : Folder(Folder), Build(Build), MaxBytes(MaxBytes) {}

  std::string pathOf(llvm::StringRef Key) const;
  uint64_t answer(Probe Kind, llvm::StringRef Path);

  std::string Folder;
  std::string Build;
  uint64_t MaxBytes;
  /// Today's answers by kind and path. Most headers are in most entries.
  std::map<Probe, llvm::StringMap<uint64_t>> Answers;
  std::unique_ptr<std::mutex> AnswersLock = std::make_unique<std::mutex>();
};

} // namespace cudatidy::driver

#endif // CUDATIDY_DRIVER_CACHE_H
