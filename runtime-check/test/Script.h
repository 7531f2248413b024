//===- Script.h - Writes the events of a program by hand --------*- C++ -*-===//

#ifndef CUDATIDY_RUNTIME_TEST_SCRIPT_H
#define CUDATIDY_RUNTIME_TEST_SCRIPT_H

#include "Core/Checker.h"
#include <gmock/gmock.h>

namespace cudatidy::rt {

inline constexpr uint64_t Gpu0 = 0x10;
inline constexpr uint64_t Gpu1 = 0x11;
inline constexpr uint64_t Legacy = api::LegacyStream;
inline constexpr uint64_t PerThread = api::PerThreadStream;
/// Two non-blocking streams, a symbol and an allocation, all on Gpu0.
inline constexpr uint64_t StreamA = 0x20;
inline constexpr uint64_t StreamB = 0x21;
inline constexpr uint64_t Symbol = 0x1000;
inline constexpr uint64_t Buffer = 0x2000;

class Script : public testing::Test {
protected:
  /// One thread. Each call has a site of its own.
  class Actor {
  public:
    Actor(Script &Owner, uint32_t Id) : Owner(Owner), Self(Id) {}

    Actor &emit(Event E) {
      E.Context = Context;
      E.Site = E.Site != UnknownSite ? E.Site : ++Owner.LastSite;
      for (Fault &F : Owner.Core.handle(Self, E))
        Owner.Found.push_back(std::move(F));
      return *this;
    }
    Actor &in(uint64_t NewContext) {
      Context = NewContext;
      return *this;
    }
    Actor &work(EventKind Kind, Touch T, uint64_t Stream, uint32_t Flags = 0) {
      return emit({.Kind = Kind,
                   .Flags = Flags,
                   .Stream = Stream,
                   .Name = "k",
                   .Touches = {&T, 1}});
    }
    Actor &upload(uint64_t Value, uint64_t Stream = Legacy,
                  uint64_t To = Symbol, uint64_t Size = 16) {
      return work(
          EventKind::Copy,
          {.Address = To, .Size = Size, .How = Mode::Write, .Value = Value},
          Stream);
    }
    Actor &download(uint64_t From = Symbol, uint64_t Stream = Legacy,
                    uint32_t Flags = 0) {
      return work(EventKind::Copy, {From, 16}, Stream, Flags);
    }
    Actor &launch(uint64_t Stream = Legacy, uint64_t At = Symbol,
                  Mode How = Mode::Read) {
      return work(EventKind::Launch, {At, 4, How}, Stream);
    }
    Actor &sync(uint64_t Stream) {
      return emit({.Kind = EventKind::SyncStream, .Stream = Stream});
    }
    Actor &lock(uint64_t Mutex = 1, uint32_t Flags = 0) {
      return emit({EventKind::Lock, Mutex, 0, Flags});
    }
    Actor &unlock(uint64_t Mutex = 1) {
      return emit({EventKind::Unlock, Mutex});
    }
    Actor &allocate(uint64_t At, uint32_t Flags = 0) {
      return emit({EventKind::Allocate, At, 256, Flags});
    }
    Actor &declare(uint64_t At, uint32_t Flags = Flag::ZeroFilled) {
      return emit({.Kind = EventKind::DeclareSymbol,
                   .Object = At,
                   .Size = 16,
                   .Flags = Flags,
                   .Name = "Table"});
    }
    uint64_t progress() const { return Owner.Core.progress(Self); }
    /// As by creating or joining a thread.
    Actor &handTo(Actor &Other) {
      emit({EventKind::Release, 99});
      return Other.emit({EventKind::Acquire, 99});
    }

  private:
    Script &Owner;
    Thread Self;
    uint64_t Context = Gpu0;
  };

  Script() {
    Main.in(Gpu1).emit({EventKind::CreateContext, 1});
    Main.in(Gpu0).emit({EventKind::CreateContext, 0});
    Main.declare(Symbol).allocate(Buffer);
    for (const uint64_t Stream : {StreamA, StreamB})
      Main.emit({.Kind = EventKind::CreateStream,
                 .Flags = Flag::NonBlocking,
                 .Stream = Stream});
  }

  /// The kinds of fault since the last call, such as "cuda-symbol-race
  /// observed".
  std::string found() {
    std::set<std::string> Kinds;
    for (const Fault &F : std::exchange(Found, {}))
      Kinds.insert(std::string(ruleName(F.Kind)) + (F.Race.empty() ? "" : " ") +
                   std::string(F.Race));
    std::string All;
    for (const std::string &Kind : Kinds)
      All += (All.empty() ? "" : ", ") + Kind;
    return All;
  }

  Checker Core;
  std::vector<Fault> Found;
  SiteId LastSite = IgnoredSite;
  Actor Main{*this, 0};
  Actor Worker{*this, 1};
};

} // namespace cudatidy::rt

#endif // CUDATIDY_RUNTIME_TEST_SCRIPT_H
