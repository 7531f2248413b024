//===- HostBuffers.cpp - What the host does to memory in use --------------===//
//
// The host's loads and stores leave no trace. But a hash shows that the source
// of an upload has changed, free() that a heap block has ended, and the stack
// pointer that a local variable has.
//
//===----------------------------------------------------------------------===//

#include "Adapter/Translate.h"
#include "Agent/Frees.h"

namespace cudatidy::rt {
namespace {

struct Snapshot {
  uint64_t Source = 0;
  uint64_t Size = 0;
  uint64_t Hash = 0;
  /// Checker::now() when it was taken, and the thread that uploads.
  uint64_t Time = 0;
  const ThreadState *Owner = nullptr;
};

struct Snapshots {
  static Snapshots &get() {
    static Snapshots &Instance = *new Snapshots;
    return Instance;
  }

  std::mutex Guard;
  std::vector<Snapshot> All;
};

} // namespace

constexpr size_t BytesAtEachEnd = 1024;
constinit static std::atomic<bool> HasSnapshots = false;

/// Zero if it cannot be read, as when another thread has just freed it.
static uint64_t hashMemory(uint64_t Address, uint64_t Size) {
  std::array<char, 2 * BytesAtEachEnd> Buffer;
  const std::span Sample =
      std::span(Buffer).first(std::min(Size, Buffer.size()));
  const auto Read = [](uint64_t From, std::span<char> To) {
    return readMemory(From, To) == To.size();
  };
  const bool Readable = Size == Sample.size()
                            ? Read(Address, Sample)
                            : Read(Address, Sample.first(BytesAtEachEnd)) &&
                                  Read(Address + Size - BytesAtEachEnd,
                                       Sample.last(BytesAtEachEnd));
  return Readable ? hashBytes({Sample.data(), Sample.size()}) : 0;
}

void watchUpload(Call &C, uint64_t Source, uint64_t Size) {
  if (!C.P.Core.isUploading(Source))
    return;
  auto &[Guard, All] = Snapshots::get();
  const std::scoped_lock Lock(Guard);
  std::erase_if(All, [&](const Snapshot &Old) { return Old.Source == Source; });
  if (All.size() == Uploads::MaxPending)
    All.erase(All.begin());
  if (const uint64_t Hash = hashMemory(Source, Size); Hash != 0)
    All.push_back({Source, Size, Hash, C.P.Core.now(), &C.T});
  HasSnapshots = !All.empty();
}

bool hasUploads() { return HasSnapshots.load(std::memory_order_relaxed); }

void checkUploads(Call &C, uint64_t Only) {
  if (!hasUploads())
    return;
  auto &[Guard, All] = Snapshots::get();
  std::vector<Snapshot> Changed;
  std::unique_lock Lock(Guard);
  std::erase_if(All, [&](const Snapshot &Old) {
    if (Only != 0 && Old.Source != Only)
      return false;
    if (!C.P.Core.isUploading(Old.Source))
      return true;
    // Its thread may be in a call that makes the device write the source.
    if (Only == 0 && Old.Owner != &C.T)
      return false;
    const uint64_t Hash = hashMemory(Old.Source, Old.Size);
    if (Hash != Old.Hash && Hash != 0)
      Changed.push_back(Old);
    return Hash != Old.Hash;
  });
  HasSnapshots = !All.empty();
  Lock.unlock();
  if (!Changed.empty() && hasSignals())
    checkSignals(C);
  // The core asks again, since the host may have polled, or another thread may
  // have waited meanwhile, and may even have uploaded the memory again.
  for (const Snapshot &Old : Changed)
    C.emit({.Kind = EventKind::ChangeHostMemory,
            .Object = Old.Source,
            .Site = C.site(),
            .Began = Old.Time});
}

std::vector<Touch> watchPageable(Call &C, std::span<const Touch> Touches) {
  std::vector<Touch> Pageable;
  for (const Touch &One : Touches)
    if (C.P.Core.residenceOf(One.Address) == api::Residence::Unknown) {
      watchFree(One.Address);
      Pageable.push_back(One);
    }
  return Pageable;
}

void checkReplay(Call &C, uint64_t Graph, std::span<const Touch> Pageable) {
  const auto IsLocal = [&](const Touch &One) {
    return C.isOnStack(One.Address);
  };
  if (std::ranges::any_of(Pageable, IsLocal)) {
    const uint64_t Lowest = findProgramFrame(C.P.Binaries);
    for (const Touch &One : Pageable)
      if (C.isOnStack(Lowest) && IsLocal(One) && One.Address < Lowest)
        C.emit({EventKind::EndHostMemory, One.Address});
  }
  C.emit({.Kind = EventKind::ReplayGraph, .Object = Graph, .Site = C.site()});
}

} // namespace cudatidy::rt
