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
  Moves moves(int /*level*/, int round) const override {
    return Moves::of(Move{Operator::jump, round});
  }
  void improve(const Round& round) override {
    log += text(round.moves.list[0].count, round.sites.colour == 0 ? "r " : "b ");
    rounds_seen.push_back(round);
  }
  void leave(int level) override { log += text("leave", level, ' '); }
};

TEST(Driver, SynchronizedRoundsVisitBothColoursFromCoarseToFine) {
  Recorder recorder;
  search(recorder, {Frontiers::synchronized, 2, 0});
  EXPECT_EQ(recorder.log, "enter2 0r 0b 1r 1b leave2 enter1 0r 0b leave1 enter0 leave0 ");
}

TEST(Driver, ThreeShiftingRoundsFreeEverySite) {
  Recorder recorder;
  search(recorder, {Frontiers::shifting, 3, 3});
  ASSERT_EQ(recorder.rounds_seen.size(), 3);
  constexpr Size kSize{70, 67};
  Pixels<int> freed(kSize.width, kSize.height);
  for (const Round& round : recorder.rounds_seen) {
    Pixels<int> owners(kSize.width, kSize.height);
    const Grid grid = round.cells.cover(kSize.width, kSize.height, 1);
    for (const auto [column, row] : positions({grid.width, grid.height})) {
      for (const auto [i, j] : positions({ShiftedCells::kPitch, ShiftedCells::kPitch})) {
        const int x = round.cells.left(column) + i;
        const int y = round.cells.top(row) + j;
        if (x < 0 || y < 0 || x >= kSize.width || y >= kSize.height) continue;
        ++owners.at(x, y);
        if (i < ShiftedCells::kSide && j < ShiftedCells::kSide) freed.at(x, y) = 1;
      }
    }
    EXPECT_THAT(owners.values, ::testing::Each(1));
  }
  EXPECT_THAT(freed.values, ::testing::Each(1));
}

}  // namespace
}  // namespace cellular::testing
