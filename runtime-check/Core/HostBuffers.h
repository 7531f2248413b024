//===- HostBuffers.h - Host memory that queued work needs -------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_HOSTBUFFERS_H
#define CUDATIDY_RUNTIME_CORE_HOSTBUFFERS_H

#include "Core/Fault.h"
#include "Core/Memory.h"

namespace cudatidy::rt {

/// The sources of asynchronous uploads from page-locked memory, which the host
/// must leave alone until it has waited for them.
class Uploads {
public:
  /// Takes each stated touch of page-locked memory.
  void add(const OperationRef &Op, uint32_t Flags, Region &R, const Touch &Use,
           const Clock &Finished);
  /// A stream may wait for the host from now on, which can then fill a buffer
  /// after it has queued the upload.
  void expectGates() { HasGates = true; }
  bool isPending(uint64_t Source, const Clock &Finished) const;
  void checkChange(const Event &Change, const Clock &Finished, Faults &Out);

  /// Older ones are forgotten.
  static constexpr size_t MaxPending = 16;

private:
  struct Upload {
    uint64_t Source = 0;
    OperationRef Op;
  };

  std::vector<Upload> Pending;
  bool HasGates = false;
};

/// The pageable memory that graphs copy from or to at each launch.
class GraphBuffers {
public:
  void lend(uint64_t Address, SiteId Site);
  void end(const Event &E, uint32_t ThreadId);
  /// The address of an ended buffer may now be that of a new one.
  void forgetEnded();
  void createGraph(const Event &E);
  void destroyGraph(uint64_t Graph) { OfGraph.erase(Graph); }
  void checkReplay(const Event &Replay, uint32_t ThreadId, Faults &Out) const;

private:
  struct Buffer {
    SiteId LentAt = UnknownSite;
    /// UnknownSite for a local variable.
    std::optional<SiteId> EndedAt;
    uint32_t EndedBy = 0;
  };

  /// The latest at each address.
  std::unordered_map<uint64_t, std::shared_ptr<Buffer>> Lent;
  std::unordered_map<uint64_t, std::vector<std::shared_ptr<Buffer>>> OfGraph;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_HOSTBUFFERS_H
