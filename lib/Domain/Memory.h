//===- Memory.h - The contents of all objects -------------------*- C++ -*-===//
//
// A trie whose copies share their nodes, so that forking at a branch is free
// and merging costs only as much as the two sides changed.
//
//===----------------------------------------------------------------------===//

#ifndef CUDATIDY_DOMAIN_MEMORY_H
#define CUDATIDY_DOMAIN_MEMORY_H

#include "Domain/Contents.h"
#include <array>
#include <memory>

namespace cudatidy::analysis {

class Memory {
public:
  /// Null for an object that has not been written.
  using Entry = std::shared_ptr<Contents>;
  using DifferenceVisitor =
      llvm::function_ref<void(ObjectId, const Entry &, const Entry &)>;

  static constexpr ObjectId Capacity = 1U << 21;

  const Contents *find(ObjectId Id) const { return Root.find(Id); }
  /// The entry, which no other Memory shares; its contents still may be.
  Entry &operator[](ObjectId Id) {
    assert(Id < Capacity && "no such object");
    return Root.entry(Id);
  }
  void forEachDifference(const Memory &Other, DifferenceVisitor Visit) const {
    Root.compare(Other.Root, 0, Visit);
  }

private:
  static constexpr unsigned Bits = 3;
  static constexpr unsigned Width = 1U << Bits;

  /// Holds the objects whose ids differ in their lowest Levels * Bits bits.
  template <unsigned Levels> class Tree {
  public:
    const Contents *find(ObjectId Id) const {
      if (!Node)
        return nullptr;
      if constexpr (Levels == 1)
        return (*Node)[digit(Id)].get();
      else
        return (*Node)[digit(Id)].find(Id);
    }

    Entry &entry(ObjectId Id) {
      if (Node.use_count() != 1)
        Node = std::make_shared<Children>(Node ? *Node : Children());
      if constexpr (Levels == 1)
        return (*Node)[digit(Id)];
      else
        return (*Node)[digit(Id)].entry(Id);
    }

    void compare(const Tree &Other, ObjectId Prefix,
                 DifferenceVisitor Visit) const {
      if (Node == Other.Node)
        return;
      static const Children None;
      const Children &Mine = Node ? *Node : None;
      const Children &Theirs = Other.Node ? *Other.Node : None;
      for (unsigned I = 0; I < Width; ++I) {
        if constexpr (Levels != 1)
          Mine[I].compare(Theirs[I], (Prefix * Width) + I, Visit);
        else if (Mine[I] != Theirs[I])
          Visit((Prefix * Width) + I, Mine[I], Theirs[I]);
      }
    }

  private:
    using Children =
        std::array<std::conditional_t<Levels == 1, Entry, Tree<Levels - 1>>,
                   Width>;
    static unsigned digit(ObjectId Id) {
      return (Id >> ((Levels - 1) * Bits)) % Width;
    }

    std::shared_ptr<Children> Node;
  };

  Tree<7> Root;
};

} // namespace cudatidy::analysis

#endif // CUDATIDY_DOMAIN_MEMORY_H
