#include <gtest/gtest.h>

#include <random>

#include "cellular/stack_filter.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

TEST(StackNames, RoundTrip) {
  for (const char* name : {"1x1", "3x3", "7x3", "2x3", "1x25", "5x5", "3x1x5", "1x1x2", "diamond13",
                           "round21", "ball7", "ball19"}) {
    EXPECT_EQ(name_of(StackWindow::named(name)), name);
  }
  EXPECT_EQ(name_of(StackWindow{{{0, 0}, {1, 0}}}), "custom");
  for (const char* name : {"none", "extremes", "20", "0.25"}) {
    EXPECT_EQ(name_of(StackGate::named(name)), name);
  }
}

TEST(StackNames, MeanTheShapesThatTheManualDraws) {
  for (const auto& [name, drawing] : {std::pair{"diamond13", "..x../.xxx./xxxxx/.xxx./..x.."},
                                      {"round21", ".xxx./xxxxx/xxxxx/xxxxx/.xxx."},
                                      {"ball7", ".../.x./...|.x./xxx/.x.|.../.x./..."},
                                      {"ball19", ".x./xxx/.x.|xxx/xxx/xxx|.x./xxx/.x."},
                                      {"2x1x2", "xx|xX"}}) {
    EXPECT_EQ(StackWindow::named(name), StackWindow::drawn(drawing)) << name;
  }
  EXPECT_EQ(reach_of(StackWindow::named("7x1x3")), (StackSample{3, 0, 1}));
}

TEST(StackNames, AreRefusedByName) {
  for (const char* name : {"", "3", "7x7", "-3x3", "3x0", "3x3x3", "1x1x1x1", "99999999999x1"}) {
    EXPECT_THAT([&] { StackWindow::named(name); }, fails_with("window is"));
  }
  for (const char* name : {"", "auto", "-1", "256", "nan", "2 "}) {
    EXPECT_THAT([&] { StackGate::named(name); }, fails_with("gate is"));
  }
}

TEST(StackDrawings, PlaceSamplesFromThePixel) {
  EXPECT_EQ(StackWindow::drawn("x../.../.xx"), (StackWindow{{{-1, -1}, {0, 1}, {1, 1}}}));
  EXPECT_EQ(StackWindow::drawn("X.x"), (StackWindow{{{0, 0}, {2, 0}}}));
  EXPECT_EQ(StackWindow::drawn("x.|.x|.o"), (StackWindow{{{-1, 0, -2}, {0, 0, -1}}}));
}

TEST(StackDrawings, MeanTheSameHoweverTheyWereSaved) {
  for (const char* mask :
       {".x.\nxxx\n.x.", "\xEF\xBB\xBF.x.\r\nxxx\r\n.x.\r\n", ".x.\rxxx\r.x.\r",
        "\n\n  . x .  \n\tx x x\n  . x .\n\n\n", "0,1,0\n1,1,1\n0,1,0\n", ".#./###/.#."}) {
    EXPECT_EQ(StackWindow::drawn(mask), (StackWindow{{{0, -1}, {-1, 0}, {0, 0}, {1, 0}, {0, 1}}}))
        << mask;
  }
}

TEST(StackDrawings, OfAnyWindowAreReadBackAsIt) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    StackWindow window;
    for (int i = 0; i < 125 && window.samples.size() < kMaxStackSamples; ++i) {
      if (random() % (5 + trial) == 0)
        window.samples.push_back({i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2});
    }
    if (window.samples.empty()) continue;
    ASSERT_EQ(StackWindow::drawn(drawing_of(window)), window) << drawing_of(window);
  }
}

TEST(StackDrawings, SayWhatIsWrongWithThem) {
  for (const auto& [mask, cause] : {std::pair{"", "is empty"},
                                    {".../...", "samples in the window is 0"},
                                    {"xxx/xx", "rows of 3 and 2"},
                                    {"x/x|x", "frames of 2 and 1 rows"},
                                    {"xxx/x?x", "'?' in row 2"},
                                    {"XXX", "more than one X"},
                                    {"X............x", "dx is 13"},
                                    {"xxxxxxxxx/xxxxxxxxx/xxxxxxxxx", "window is 27"}}) {
    EXPECT_THAT([drawn = mask] { StackWindow::drawn(drawn); }, fails_with(cause));
  }
}

}  // namespace
}  // namespace cellular::testing
