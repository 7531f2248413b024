//===- Branches.h - The parallel branches of a graph ------------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_CORE_BRANCHES_H
#define CUDATIDY_RUNTIME_CORE_BRANCHES_H

#include "Core/Event.h"
#include <functional>
#include <vector>

namespace cudatidy::rt {

/// Lays a graph's nodes out on streams, so that its launch becomes the events
/// of ordinary stream work. Branch 0 is the stream that launches it.
class Branches {
public:
  /// Adds a node whose predecessors have been added, and returns its index.
  size_t add(const std::vector<size_t> &Predecessors);

  bool isChain() const { return Tails.size() <= 1; }

  using Emitter = std::function<void(const Event &)>;
  // Graph is a handle that no other live graph has.
  void create(uint64_t Graph, uint64_t Context, const Emitter &Emit) const;
  void destroy(uint64_t Graph, const Emitter &Emit) const;
  /// Emits the order of one launch in Launch.Stream, and calls Run for each
  /// node with the stream that its own event belongs on.
  void
  launch(uint64_t Graph, const Event &Launch, const Emitter &Emit,
         const std::function<void(size_t Node, uint64_t Stream)> &Run) const;

private:
  struct Node {
    size_t Branch = 0;
    /// Its predecessors on other branches.
    std::vector<size_t> Waits;
    bool IsAwaited = false;
  };

  std::vector<Node> Nodes;
  /// The last node of each branch.
  std::vector<size_t> Tails;
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_CORE_BRANCHES_H
