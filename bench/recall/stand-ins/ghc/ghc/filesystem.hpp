// Stands in for a backport of <filesystem> that the build fetches.
#pragma once
#include <filesystem>
namespace ghc {
namespace filesystem = std::filesystem;
}
