#include <gtest/gtest.h>

#include "cellular/local_search.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

TEST(MoveNames, SetTheirParametersAndRoundTrip) {
  const Move move = Move::named("window-jump:radius=3:shape=hexagon:tries=5:reach=7:step=2");
  EXPECT_EQ(move, (Move{.kind = Operator::window_jump,
                        .radius = 3,
                        .shape = WindowShape::hexagon,
                        .step = 2,
                        .reach = 7,
                        .tries = 5}));
  EXPECT_EQ(Move::named(name_of(move)), move);
  for (int kind = 0; kind <= static_cast<int>(Operator::line); ++kind) {
    const Move plain{static_cast<Operator>(kind)};
    EXPECT_EQ(Move::named(name_of(plain.kind)), plain);
    EXPECT_EQ(Move::named(name_of(plain)), plain);
  }
}

TEST(MoveNames, SayWhatIsWrong) {
  for (const auto& [name, cause] : {std::pair{"", "the operator is ''"},
                                    {"swap", "pixels-swap"},
                                    {"message:radius=2", "no parameter 'radius'; it has sweeps"},
                                    {"line:x", "it has none"},
                                    {"propagation:shape=round", "square, rhombus, hexagon"},
                                    {"propagation:radius", "radius of propagation is ''"},
                                    {"propagation:radius=1.5", "whole number"},
                                    {"propagation:radius=16", "from 1 to 15"}}) {
    EXPECT_THAT([text = name] { Move::named(text); }, fails_with(cause));
  }
}

TEST(LocalSearchOptions, AreRefusedByName) {
  EXPECT_THAT([] { validate(LocalSearch{.moves = {}}); }, fails_with("operators is 0"));
  EXPECT_THAT([] { validate(LocalSearch{.frontiers = Frontiers::synchronized}); },
              fails_with("message moves several pixels"));
  EXPECT_THAT([] { validate(LocalSearch{.cell_side = 33}); }, fails_with("cell_side is 33"));
  EXPECT_THAT([] { validate(LocalSearch{.start = Start{9}}); }, fails_with("start is 9"));
  EXPECT_THAT([] { validate(PublishedEnergy{.weight = -1}); }, fails_with("weight is -1"));
}

}  // namespace
}  // namespace cellular::testing
