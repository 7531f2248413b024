//===- BinaryTest.cpp - Reading what nvcc makes ---------------------------===//

#include "Binary/Cubin.h"
#include "Binary/HostBinary.h"
#include "Binary/TensorMap.h"
#include "Report/Files.h"
#include <gmock/gmock.h>
#include <random>

namespace cudatidy::rt {
namespace {

using testing::UnorderedElementsAre;

std::string load(const std::string &Name) {
  std::string Bytes;
  EXPECT_FALSE(readFile(BINARIES "/" + Name, Bytes)) << Name;
  return Bytes;
}

/// Such as "arg8 write" or "Table read vague by 8".
std::vector<std::string> uses(const Cubin &Code, const char *Kernel,
                              std::string_view Arguments = {}) {
  constexpr const char *Modes[] = {"read", "write", "update", "atomic",
                                   "mark", "poll",  "unknown"};
  std::vector<std::string> Texts;
  KernelCode Read = Code.read(Kernel).value();
  if (!Arguments.empty()) {
    for (Switch &S : Read.Switches)
      S.decide(Arguments);
    Read = Code.read(Kernel, Read.Switches).value();
  }
  for (const KernelUse &U : Read.Uses) {
    std::string Text =
        U.From == KernelUse::Root::Variable
            ? sourceName(Code.variables()[U.Id].LinkerName)
            : (U.From == KernelUse::Root::TensorMap ? "map" : "arg") +
                  std::to_string(U.Id);
    if (U.Offset != 0 && !U.Vague)
      Text += '+' + std::to_string(U.Offset);
    Text.append(" ").append(Modes[static_cast<size_t>(U.How)]);
    Text.append(U.Vague ? " vague" : "").append(U.Chased ? " chased" : "");
    for (const uint32_t Index : U.Indices)
      Text += " by " + std::to_string(Index);
    Texts.push_back(Text);
  }
  return Texts;
}

class Kernels : public testing::TestWithParam<int> {
protected:
  const Cubin Code{load("sm_" + std::to_string(GetParam()) + ".cubin")};
};
INSTANTIATE_TEST_SUITE_P(Sm, Kernels, testing::Values(ARCHITECTURES),
                         testing::PrintToStringParamName());

TEST_P(Kernels, Pointers) {
  EXPECT_THAT(uses(Code, "copy"),
              UnorderedElementsAre("arg0 read", "arg8 write"));
  EXPECT_THAT(uses(Code, "row"),
              UnorderedElementsAre("arg0 update vague by 8"));
  EXPECT_THAT(uses(Code, "sums"), UnorderedElementsAre("arg0 atomic"));
  EXPECT_THAT(uses(Code, "onlyStores"), UnorderedElementsAre("arg0 write"));
  EXPECT_THAT(uses(Code, "calls"),
              UnorderedElementsAre("arg0 write", "arg8 read vague by 16"));
  EXPECT_THAT(uses(Code, "branches"),
              UnorderedElementsAre("arg0 read", "arg8 write"));
  EXPECT_THAT(uses(Code, "loops"), testing::Contains("arg0 write"));
}

/// The variables that a kernel uses if the argument after its pointer is Value.
std::string variablesWith(const Cubin &Code, const char *Kernel, char Value) {
  std::string Arguments(16, '\0');
  Arguments[8] = Value;
  Arguments[12] = 1;
  std::string Names;
  for (const std::string &Use : uses(Code, Kernel, Arguments))
    if (!Use.starts_with("arg"))
      Names += Use.substr(0, Use.find_first_of(" +"));
  return Names;
}

TEST_P(Kernels, ArgumentsSwitchConstantsOff) {
  EXPECT_EQ(variablesWith(Code, "picksTable", 0), "Ping");
  EXPECT_EQ(variablesWith(Code, "picksTable", 1), "Pong");
  EXPECT_EQ(variablesWith(Code, "picksValue", 0), "");
  EXPECT_EQ(variablesWith(Code, "picksValue", 1), "Gain");
  EXPECT_EQ(variablesWith(Code, "picksMode", 2), "Gain");
  EXPECT_EQ(variablesWith(Code, "picksMode", 3), "Ping");
}

TEST(Architectures, AnUntestedOneIsNotRead) {
  std::string Image = load("sm_90.cubin");
  std::ranges::replace(
      std::span(Image).subspan(offsetof(Elf64_Ehdr, e_flags), 2), char{90},
      char{-126});
  const Cubin Future(Image);
  EXPECT_EQ(Future.architecture(), 130U);
  EXPECT_TRUE(Future.hasKernel("copy"));
  EXPECT_FALSE(Future.read("copy"));
}

TEST(TensorCopies, NameTheirMapsAndDirections) {
  const std::vector<std::string> Found =
      uses(Cubin(load("sm_90.cubin")), "tensors");
  // The maps are aligned in the bank, where the parameters start at 0x210.
  EXPECT_THAT(Found, UnorderedElementsAre("map48 read", "map176 write"));
}

// The words are what cuTensorMapEncodeTiled gave on an H100, but for the
// address.
TEST(TensorCopies, MapsGiveTheirRows) {
  const auto Rows = [](std::array<uint32_t, 16> Words) {
    std::vector<Touch> Touches;
    describeTensor({reinterpret_cast<char *>(Words.data()), sizeof Words},
                   Mode::Read, Touches);
    std::vector<std::pair<uint64_t, uint64_t>> Found;
    for (const Touch &T : Touches)
      Found.emplace_back(T.Address, T.Size);
    return Found;
  };
  using testing::Pair;
  // 288 64-bit integers.
  EXPECT_THAT(Rows({0x1000, 0, 0x280, 0, 0, 0, 0, 0, 0x11F}),
              testing::ElementsAre(Pair(0x1000, 288 * 8)));
  // 51 rows of 288 halves, 4096 bytes apart.
  const auto Strided = Rows({0x1000, 0, 0x310, 0x100, 0, 0, 0, 0, 0x11F, 0x32});
  ASSERT_EQ(Strided.size(), 32U);
  EXPECT_THAT(Strided[2], Pair(0x3000, 288 * 2));
  // The same with 2048 halves in a row, and so with no gaps.
  EXPECT_THAT(Rows({0x1000, 0, 0x310, 0x100, 0, 0, 0, 0, 0x7FF, 0x32}),
              testing::ElementsAre(Pair(0x1000, 51 * 4096)));
  EXPECT_THAT(Rows({}), testing::IsEmpty());
}

TEST_P(Kernels, Variables) {
  EXPECT_THAT(uses(Code, "constants"),
              UnorderedElementsAre("arg0 write", "Padding+4 read",
                                   "Table read vague by 8"));
  EXPECT_THAT(uses(Code, "globals"),
              UnorderedElementsAre("arg0 write", "Counter atomic", "Stop poll",
                                   "Preset read", "inner::Hidden mark"));
  EXPECT_THAT(uses(Code, "chase"), UnorderedElementsAre("arg0+8 read chased",
                                                        "Chain+8 read chased"));
  EXPECT_TRUE(Code.findVariable("Table")->ZeroFilled);
  EXPECT_FALSE(Code.findVariable("Preset")->ZeroFilled);
  EXPECT_EQ(Code.granule(*Code.findVariable("Table")), 4U);
  EXPECT_EQ(Code.granule(*Code.findVariable("Bytes")), 1U);
}

TEST(DebugKernels, GenericAddressesAndCallsAreFollowed) {
  const Cubin Code(load("debug.cubin"));
  EXPECT_THAT(uses(Code, "constants"),
              UnorderedElementsAre("arg0 write", "Padding+4 read",
                                   "Table read vague by 8"));
  EXPECT_THAT(uses(Code, "calls"),
              UnorderedElementsAre("arg0 write", "arg8 read vague by 16"));
  EXPECT_THAT(uses(Code, "globals"), testing::Contains("Counter atomic"));
}

TEST(DamagedCubin, NamesOnlyVariablesThatItHas) {
  const std::string Whole = load("sm_90.cubin");
  EXPECT_FALSE(Cubin(Whole.substr(0, 100)).read("copy"));
  std::mt19937 Random(1);
  for (int Round = 0; Round != 200; ++Round) {
    std::string Bytes = Whole;
    for (int I = 0; I != 100; ++I)
      Bytes[Random() % Bytes.size()] = static_cast<char>(Random());
    const Cubin Code(Bytes);
    for (const KernelUse &U : Code.read("globals").value_or(KernelCode{}).Uses)
      ASSERT_TRUE(U.From == KernelUse::Root::Parameter ||
                  U.Id < Code.variables().size());
  }
}

TEST(HostBinary, StandInsAndTheStaticRuntime) {
  for (const char *Name : {"plain.elf", "optimised.elf", "separate.elf"}) {
    SCOPED_TRACE(Name);
    const std::string Bytes = load(Name);
    const Elf File(Bytes);
    std::vector<std::string> Names;
    for (const StandIn &One : findStandIns(File))
      Names.push_back(One.Name);
    EXPECT_THAT(Names,
                UnorderedElementsAre("Ping", "Pong", "Gain", "Padding", "Table",
                                     "Chain", "Bytes", "Counter", "Preset",
                                     "Stop", "inner::Hidden"));

    const AddressRange Runtime = findStaticRuntime(File);
    std::map<std::string_view, bool> Inside;
    for (size_t I = 0; I != File.symbolCount(); ++I)
      Inside[File.symbol(I).Name] = Runtime.contains(File.symbol(I).st_value);
    EXPECT_TRUE(Inside.at("cudaMalloc") && Inside.at("__cudaRegisterVar"));
    EXPECT_FALSE(Inside.at("main") || Inside.at("copy"));
  }
}

TEST(Names, AreSpeltAsInTheSource) {
  EXPECT_EQ(sourceName("_ZL4coef"), "coef");
  EXPECT_EQ(sourceName("__nv_static_25__3a941f94_4_h_cu_c2ed1a03_cc"), "cc");
  EXPECT_EQ(sourceName("_ZN29_INTERNAL_2821b07a_4_k_cu_arr1n2stE"), "n::st");
  EXPECT_EQ(functionName("_ZN1n4blurIfEEvPT_i"), "n::blur<float>");
  EXPECT_EQ(functionName("_ZNK1A3runEv"), "A::run");
}

} // namespace
} // namespace cudatidy::rt
