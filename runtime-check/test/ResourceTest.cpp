//===- ResourceTest.cpp - Handles and host memory -------------------------===//

#include "Script.h"

namespace cudatidy::rt {
namespace {

using enum EventKind;
using testing::HasSubstr;
constexpr const char *Crosses = "cuda-cross-context-handle";
constexpr const char *InUse = "cuda-async-host-buffer";
constexpr uint64_t Marker = 0x30;
constexpr uint64_t Graph = 0x40;
constexpr uint64_t Host = 0x5000;

class Handle : public Script {
protected:
  void use(HandleKind Kind, uint64_t Value) {
    Main.emit({UseHandle, Value, static_cast<uint64_t>(Kind)});
  }
};

TEST_F(Handle, ARefusalCountsOnlyIfTheContextsDiffer) {
  Main.emit({CreateEvent, Marker})
      .emit({.Kind = RefuseHandles, .Object = Marker, .Stream = StreamA})
      .emit({RefuseHandles, Marker});
  Main.in(Gpu1).emit({RefuseHandles, Marker + 1});
  EXPECT_EQ(found(), "");
  Main.emit({RefuseHandles, Marker});
  EXPECT_EQ(found(), Crosses);
  Main.emit({CreateEvent, Marker + 1})
      .emit({RefuseHandles, Marker, Marker + 1})
      .emit({.Kind = RefuseHandles, .Stream = StreamA});
  ASSERT_EQ(Found.size(), 2U);
  EXPECT_THAT(Found[0].Message, HasSubstr("timed against"));
  EXPECT_THAT(Found[1].Message,
              HasSubstr("a launch from context 1 (device 1)"));
}

TEST_F(Handle, OnlyALaunchNeedsTheStreamsDevice) {
  Main.in(Gpu1).download(Buffer, StreamA).sync(StreamA);
  Main.work(Launch, {}, StreamA, Flag::InGraph);
  Main.in(0x12).emit({CreateContext, 0}).launch(StreamA, Buffer);
  EXPECT_EQ(found(), "");
  Main.in(Gpu1).launch(StreamA, Buffer);
  EXPECT_EQ(found(), Crosses);
}

TEST_F(Handle, AnAdoptedStreamHasNoKnownDevice) {
  Main.sync(0x99).in(Gpu1).launch(0x99, Buffer);
  EXPECT_EQ(found(), "");
}

TEST_F(Handle, AResetEndsHandlesUntilTheirValuesAreReused) {
  Main.emit({CreateEvent, Marker}).emit({CreateGraph, Graph});
  use(HandleKind::Event, Marker);
  Main.in(Gpu1).emit({DestroyContext});
  EXPECT_FALSE(Core.hasDeadHandles());
  Main.in(Gpu0).emit({DestroyContext}).emit({CreateEvent, Marker});
  EXPECT_TRUE(Core.hasDeadHandles());
  use(HandleKind::Event, Marker);
  use(HandleKind::Event, StreamA);
  EXPECT_EQ(found(), "");
  use(HandleKind::Stream, StreamA);
  use(HandleKind::Graph, Graph);
  EXPECT_EQ(Found.size(), 2U);
  EXPECT_EQ(found(), Crosses);
}

class HostMemory : public Script {
protected:
  void upload(uint32_t Flags = 0) {
    const Touch Ends[] = {{Host, 16}, {Buffer, 16, Mode::Write}};
    Main.emit(
        {.Kind = Copy, .Flags = Flags, .Stream = StreamA, .Touches = Ends});
  }
  std::string change() {
    Main.emit({ChangeHostMemory, Host});
    return found();
  }
  void instantiate(uint64_t Executable) {
    const Touch Source{Host, 16};
    Main.emit(
        {.Kind = CreateGraph, .Object = Executable, .Touches = {&Source, 1}});
  }
  std::string replay(uint64_t Executable) {
    Main.emit({ReplayGraph, Executable});
    return found();
  }
};

TEST_F(HostMemory, APageLockedSourceIsInUseUntilSomeThreadWaits) {
  upload();
  EXPECT_EQ(change(), "");
  Main.allocate(Host, Flag::Pinned);
  upload(Flag::Blocking);
  EXPECT_EQ(change(), "");
  upload();
  Main.sync(StreamB);
  EXPECT_EQ(change(), InUse);
  Worker.sync(StreamA);
  EXPECT_EQ(change(), "");
}

TEST_F(HostMemory, AChangeSaysNothingOfALaterUpload) {
  Main.allocate(Host, Flag::Pinned);
  upload();
  const uint64_t Then = Core.now();
  Main.sync(StreamA);
  upload();
  Worker.emit({.Kind = ChangeHostMemory, .Object = Host, .Began = Then});
  EXPECT_EQ(found(), "");
  Worker.emit({.Kind = ChangeHostMemory, .Object = Host, .Began = Core.now()});
  EXPECT_EQ(found(), InUse);
}

TEST_F(HostMemory, AChangeMayBeTheDevices) {
  Main.allocate(Host, Flag::Pinned);
  upload();
  Main.upload(2, StreamA, Host);
  EXPECT_EQ(change(), "");
}

TEST_F(HostMemory, TheDevicesWritesEndWithAWaitUnlessAKernelHasTheAddress) {
  Main.allocate(Host, Flag::Pinned).upload(2, StreamB, Host);
  upload();
  EXPECT_EQ(change(), "");
  Main.sync(StreamB);
  upload();
  EXPECT_EQ(change(), InUse);
  Main.launch(StreamB, Host, Mode::Unknown).sync(StreamB);
  upload();
  EXPECT_EQ(change(), "");
}

TEST_F(HostMemory, APollUnderALockIsAWaitUnlessARealOneFollows) {
  for (const bool Waits : {false, true}) {
    Main.lock().upload(2, StreamA).launch(StreamA);
    Main.emit({.Kind = RecordEvent, .Object = Marker, .Stream = StreamA})
        .unlock();
    if (Waits)
      Main.sync(StreamA);
    Worker.lock().emit({ReachEvent, Marker}).upload(3, StreamB);
    Worker.launch(StreamB).sync(StreamB).unlock();
    EXPECT_EQ(found(), Waits ? "cuda-symbol-race predicted" : "");
  }
}

TEST_F(HostMemory, AStreamThatWaitsForTheHostLetsItFillTheSource) {
  Main.allocate(Host, Flag::Pinned)
      .emit({.Kind = WaitUnseen, .Stream = StreamA});
  upload();
  EXPECT_EQ(change(), "");
}

TEST_F(HostMemory, ACopyToRegisteredMemoryDoesNotWait) {
  const Touch Ends[] = {{Buffer, 16}, {Host, 16, Mode::Write}};
  for (const bool Registered : {false, true}) {
    if (Registered)
      Main.allocate(Host, Flag::Pinned | Flag::Registered);
    Main.emit({.Kind = Copy,
               .Flags = Flag::ToHost,
               .Stream = StreamA,
               .Touches = Ends})
        .upload(Registered ? 2 : 3, StreamB, Buffer)
        .sync(StreamB);
    EXPECT_EQ(found(), Registered ? "cuda-stream-race observed" : "");
  }
}

TEST_F(HostMemory, AGraphKeepsTheObjectThatItCaptured) {
  Main.emit({LendHostMemory, Host}).emit({EndHostMemory, Host});
  instantiate(Graph);
  Main.emit({LendHostMemory, Host});
  instantiate(Graph + 1);
  EXPECT_EQ(replay(Graph), InUse);
  EXPECT_EQ(replay(Graph + 1), "");
  Main.emit({EndHostMemory, Host});
  EXPECT_EQ(replay(Graph + 1), InUse);
}

TEST_F(HostMemory, AnEditedGraphMayHaveANewObjectAtTheAddress) {
  instantiate(Graph);
  Main.emit({EndHostMemory, Host}).emit({EditGraph, Graph});
  EXPECT_EQ(replay(Graph), "");
  instantiate(Graph);
  EXPECT_EQ(replay(Graph), "");
}

TEST_F(HostMemory, OnlyACrashInLiveDeviceMemoryIsAFinding) {
  Main.allocate(Host, Flag::Managed)
      .emit({CrashOnHost, Host})
      .emit({CrashOnHost, 8});
  EXPECT_EQ(found(), "");
  Main.emit({CrashOnHost, Buffer + 8});
  EXPECT_EQ(found(), "cuda-memory-space");
  Main.emit({Free, Buffer}).emit({CrashOnHost, Buffer});
  EXPECT_EQ(found(), "");
}

} // namespace
} // namespace cudatidy::rt
