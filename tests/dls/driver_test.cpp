#include "dls/driver.h"

#include <gmock/gmock.h>

#include <string>

#include "support/planes.h"

namespace cellular::testing {
namespace {

class Recorder final : public SearchProblem {
 public:
  std::string log;
  std::vector<Round> rounds_seen;

  void enter(int level) override { log += text("enter", level, ' '); }
  int rounds(int level) const override { return level; }
  bool end_round(int /*level*/, int round) override { return round % 3 == 1 && round < 5; }
  Moves moves(int /*level*/, int round) const override {
    return Moves::of(Move{.kind = Operator::pixels_jump, .tries = round});
  }
  void improve(const Round& round) override {
    log += text(round.moves.list[0].tries, round.sites.colour == 0 ? "r " : "b ");
    rounds_seen.push_back(round);
  }
  void leave(int level) override { log += text("leave", level, ' '); }
};

TEST(Driver, SynchronizedRoundsVisitBothColoursFromCoarseToFine) {
  Recorder recorder;
  search(recorder,
         {.frontiers = Frontiers::synchronized, .coarsest = 2, .period = ColourClass::kChequered});
  EXPECT_EQ(recorder.log, "enter2 0r 0b 1r 1b leave2 enter1 0r 0b leave1 enter0 leave0 ");
}

TEST(Driver, ALevelEndsAfterAsManyIdleRoundsInARowAsItsPatience) {
  Recorder recorder;
  search(recorder, {.frontiers = Frontiers::shifting, .coarsest = 50, .patience = 3});
  EXPECT_THAT(recorder.log, ::testing::StartsWith("enter50 0r 1r 2r 3r 4r 5r 6r 7r leave50 "));
}

constexpr Size kSize{70, 67};

TEST(Driver, ThreeShiftingRoundsFreeEverySite) {
  for (int side = kMinCellSide; side <= kMaxCellSide; ++side) {
    Recorder recorder;
    search(recorder, {Frontiers::shifting, 3, side});
    std::erase_if(recorder.rounds_seen, [](const Round& round) { return round.level != 3; });
    ASSERT_EQ(recorder.rounds_seen.size(), 3);
    Pixels<int> freed(kSize.width, kSize.height);
    for (const Round& round : recorder.rounds_seen) {
      Pixels<int> owners(kSize.width, kSize.height);
      const Grid grid = round.cells.cover(kSize.width, kSize.height, 1);
      for (const auto [column, row] : positions({grid.width, grid.height})) {
        for (const auto [i, j] : positions({side + 1, side + 1})) {
          const int x = round.cells.left(column) + i;
          const int y = round.cells.top(row) + j;
          if (x < 0 || y < 0 || x >= kSize.width || y >= kSize.height) continue;
          ++owners.at(x, y);
          if (i < side && j < side) freed.at(x, y) = 1;
        }
      }
      EXPECT_THAT(owners.values, ::testing::Each(1)) << side;
    }
    EXPECT_THAT(freed.values, ::testing::Each(1)) << side;
  }
}

TEST(Driver, ASynchronizedRoundVisitsEverySiteOnce) {
  for (const int period : {ColourClass::kChequered, 2, 5}) {
    Recorder recorder;
    search(recorder, {.frontiers = Frontiers::synchronized, .coarsest = 1, .period = period});
    Pixels<int> visits(kSize.width, kSize.height);
    for (const Round& round : recorder.rounds_seen) {
      const Grid grid = round.sites.cover(kSize.width, kSize.height, 1);
      for (const auto [i, j] : positions({grid.width, grid.height})) {
        const int x = round.sites.column(i, j);
        const int y = round.sites.row(j);
        if (x < kSize.width && y < kSize.height) ++visits.at(x, y);
      }
    }
    EXPECT_THAT(visits.values, ::testing::Each(1)) << period;
  }
}

}  // namespace
}  // namespace cellular::testing
