//===- InstanceTest.cpp - Like-named and stale instances ------------------===//

#include "Script.h"

namespace cudatidy::rt {
namespace {

class Copies : public Script {
protected:
  static constexpr uint64_t First = 0x3000;
  static constexpr uint64_t Second = 0x4000;

  void declare(uint64_t At, uint64_t Initial) {
    Main.emit({.Kind = EventKind::DeclareSymbol,
               .Object = At,
               .Size = 16,
               .Name = "Weights",
               .Initial = Initial});
  }
  void upload(uint64_t To, uint64_t Value, uint64_t Origin) {
    Main.work(EventKind::Copy,
              {.Address = To,
               .Size = 16,
               .How = Mode::Write,
               .Value = Value,
               .Origin = Origin},
              Legacy);
  }
  /// Uploads one value to both, and then another to the first.
  std::string readSecondAfterUpdate(uint64_t Origin, uint64_t OriginOfUpdate) {
    declare(First, ZeroValue);
    declare(Second, ZeroValue);
    upload(First, 6, Origin);
    upload(Second, 6, Origin);
    upload(First, 10, OriginOfUpdate);
    Main.launch(Legacy, Second);
    return found();
  }
};

TEST_F(Copies, WithOtherInitialisersAreOtherVariables) {
  declare(First, ZeroValue);
  declare(Second, 22);
  declare(0x5000, ZeroValue);
  upload(First, 6, 0);
  Main.launch(Legacy, Second);
  EXPECT_EQ(found(), "");
  Main.launch(Legacy, 0x5000);
  EXPECT_EQ(found(), "cuda-symbol-instance");
}

TEST_F(Copies, GoStaleWhenTheirHostVariableChanges) {
  EXPECT_EQ(readSecondAfterUpdate(0x9000, 0x9000), "cuda-symbol-instance");
  upload(Second, 10, 0x9000);
  Main.launch(Legacy, First).launch(Legacy, Second);
  EXPECT_EQ(found(), "");
}

TEST_F(Copies, MayGetValuesOfTheirOwn) {
  EXPECT_EQ(readSecondAfterUpdate(0x9000, 0x9100), "");
}

TEST_F(Copies, FromTheStackTellNothing) {
  EXPECT_EQ(readSecondAfterUpdate(0, 0), "");
}

} // namespace
} // namespace cudatidy::rt
