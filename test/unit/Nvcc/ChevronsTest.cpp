//===- ChevronsTest.cpp ---------------------------------------------------===//

#include "Nvcc/Chevrons.h"
#include <gtest/gtest.h>

using cudatidy::nvcc::mendLaunches;

TEST(Chevrons, JoinsInPlace) {
  EXPECT_EQ(mendLaunches("k << <1, 2>> > (x);"), "k <<< 1, 2>>>  (x);");
  EXPECT_EQ(mendLaunches("k < < < 1, 2 > > >(x);"), "k <<<   1, 2 >>>  (x);");
  EXPECT_EQ(mendLaunches("k<<<1, 2>> >();"), "k<<<1, 2>>> ();");
}

TEST(Chevrons, KeepsLineBreaks) {
  EXPECT_EQ(mendLaunches("k<<\r\n  <1, 2>>>();"), "k  \r\n<<<1, 2>>>();");
}

TEST(Chevrons, TellsTemplatesAndShiftsFromTheClose) {
  EXPECT_EQ(mendLaunches("k<A<B<int>> > << <n >> 2, size<T> >> >();"),
            "k<A<B<int>> > <<< n >> 2, size<T> >>> ();");
  EXPECT_EQ(mendLaunches("k<< <f<A<B<C> > >(), 1>> >();"),
            "k<<< f<A<B<C> > >(), 1>>> ();");
  EXPECT_EQ(mendLaunches("k<< <(f<A<B<C> > >()), 1>> >();"),
            "k<<< (f<A<B<C> > >()), 1>>> ();");
}

TEST(Chevrons, TurnsBracedSizesIntoExpressions) {
  EXPECT_EQ(mendLaunches("k<<<{a, f(b, {c})}, /**/ {T{1},}, {}, s>>>({d});"),
            "k<<<(a, f(b, {c})), /**/ (T{1} ), 0 , s>>>({d});");
  EXPECT_EQ(mendLaunches("k<<<dim3{1, 2}, f(1, {2})>>>();"), std::nullopt);
}

TEST(Chevrons, LeavesEverythingElse) {
  for (const char *Source :
       {"k<<<1, 2>>>();", "friend S &operator<< <A<B<T>> >(S &, T);",
        "// k << <1, 2>> > ();", "/* k << <1, 2>> > (); */",
        R"(s = "k << <1, 2>> > ();";)", "s = R\"x(\nk << <1, 2>> > ())x\";",
        "<<<<<<< HEAD", "k << <", ""})
    EXPECT_EQ(mendLaunches(Source), std::nullopt) << Source;
}

TEST(Chevrons, IsNotMisledByQuotesInNumbersOrCharacters) {
  EXPECT_EQ(mendLaunches("n = 1'000; c = '\"'; k<< <1, 1>> >();"),
            "n = 1'000; c = '\"'; k<<< 1, 1>>> ();");
}
