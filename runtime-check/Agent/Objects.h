//===- Objects.h - The binaries loaded in this process ----------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_AGENT_OBJECTS_H
#define CUDATIDY_RUNTIME_AGENT_OBJECTS_H

#include "Binary/HostBinary.h"
#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

namespace cudatidy::rt {

/// A stand-in at its address in this process.
struct LiveStandIn : StandIn {
  /// A hash of its first bytes when they last agreed with the device's copy.
  std::atomic<uint64_t> Settled = 0;

  uint64_t hash() const;
  /// Whether the program has stored something there, or nvcc an initialiser.
  bool hasContents() const;
};

struct LoadedObject {
  std::string Path;
  uint64_t Bias = 0;
  AddressRange Memory;
  bool IsProgram = false;
  /// Objects::generation() when it was first seen.
  uint64_t Generation = 0;

  // These are read from the file when first needed.
  std::optional<AddressRange> CudaCode;
  std::optional<std::vector<std::unique_ptr<LiveStandIn>>> StandIns;
  /// It has device code, and no symbol table to find stand-ins in.
  bool Stripped = false;

  bool isDriver() const {
    return Path.find("/libcuda.", Path.rfind('/')) != std::string::npos;
  }
};

/// It is thread-safe, and what it returns lives as long as it does.
class Objects {
public:
  /// Notices what has been loaded or unloaded. The others see only that.
  void refresh();
  /// Counts the loads and unloads.
  uint64_t generation() const { return Changes; }

  const LoadedObject *find(uint64_t Address) const { return lookUp(Address); }
  /// Whether an address is in CUDA's own libraries.
  bool isCudaCode(uint64_t Address);
  /// Whether it is in one of those, but not in the driver or the runtime.
  bool isLibraryCode(uint64_t Address) const;
  LiveStandIn *findStandIn(uint64_t Address);
  /// The stand-ins with this name, qualified or not, in the binaries on a
  /// stack.
  std::vector<LiveStandIn *> findStandIns(std::string_view Name,
                                          std::span<const uint64_t> Stack);
  bool isProgramStripped();

private:
  LoadedObject *lookUp(uint64_t Address) const;

  std::mutex Guard;
  std::atomic<uint64_t> Changes = 0;
  /// The end of each one's memory, in order. Readers take no lock, so old lists
  /// stay.
  using List = std::vector<std::pair<uint64_t, LoadedObject *>>;
  std::deque<List> Lists{1};
  std::atomic<const List *> Loaded = &Lists.front();
  std::vector<std::unique_ptr<LoadedObject>> All;
};

/// Copies the program's memory without faulting. Returns how much it got.
size_t readMemory(uint64_t Address, std::span<char> Into);

template <class T> T *pointerTo(uint64_t Address) {
  return reinterpret_cast<T *>(Address);
}
inline uint64_t addressOf(const volatile void *Pointer) {
  return reinterpret_cast<uint64_t>(Pointer);
}

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_AGENT_OBJECTS_H
