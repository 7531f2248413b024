//===- FilteredFile.h - A file whose contents pass a function ---*- C++ -*-===//

#ifndef CUDATIDY_NVCC_FILTEREDFILE_H
#define CUDATIDY_NVCC_FILTEREDFILE_H

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace cudatidy::nvcc {

/// An open file whose contents a function sees, and may replace, when read.
class FilteredFile : public llvm::vfs::File {
public:
  using Buffer = std::unique_ptr<llvm::MemoryBuffer>;
  using Filter = std::function<void(Buffer &)>;

  FilteredFile(std::unique_ptr<File> Inner, Filter Apply)
      : Inner(std::move(Inner)), Apply(std::move(Apply)) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return Inner->status(); }
  llvm::ErrorOr<std::string> getName() override { return Inner->getName(); }
  std::error_code close() override { return Inner->close(); }

  llvm::ErrorOr<Buffer> getBuffer(const llvm::Twine &Name, int64_t Size,
                                  bool NullTerminated, bool Volatile) override {
    auto Contents = Inner->getBuffer(Name, Size, NullTerminated, Volatile);
    if (Contents)
      Apply(*Contents);
    return Contents;
  }

private:
  std::unique_ptr<File> Inner;
  Filter Apply;
};

} // namespace cudatidy::nvcc

#endif // CUDATIDY_NVCC_FILTEREDFILE_H
