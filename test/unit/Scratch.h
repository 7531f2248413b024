//===- Scratch.h - A folder that lasts for one test -------------*- C++ -*-===//

#ifndef CUDATIDY_TEST_UNIT_SCRATCH_H
#define CUDATIDY_TEST_UNIT_SCRATCH_H

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "gmock/gmock.h"
#include <fstream>

namespace cudatidy {

class ScratchTest : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<128> Made, Real;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("cuda-tidy-test", Made));
    ASSERT_FALSE(llvm::sys::fs::real_path(Made, Real));
    Root = std::string(Real);
  }
  void TearDown() override {
    EXPECT_FALSE(llvm::sys::fs::remove_directories(Root));
  }

  /// Writes a file under Root, and gives its path.
  std::string write(const std::string &Name, const std::string &Text) const {
    std::string Path = Root + "/" + Name;
    EXPECT_FALSE(
        llvm::sys::fs::create_directories(llvm::sys::path::parent_path(Path)));
    std::ofstream(Path, std::ios::binary) << Text;
    return Path;
  }

  std::string Root;
};

} // namespace cudatidy

#endif // CUDATIDY_TEST_UNIT_SCRATCH_H
