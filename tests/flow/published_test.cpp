// The published model against the thesis's definitions.
#include "flow/published.h"
#include "flow/flows.h"
#include "support/executors.h"

namespace cellular::testing::flows {
namespace {

constexpr Size kSmall{48, 40};

FlowOptions reference(int rounds = 12) {
  FlowOptions options{.effort = FlowEffort::of(Preset::reference),
                      .energy = {.window = 5, .max_motion = 4},
                      .record_energies = true};
  options.effort.search.rounds = rounds;
  return options;
}

// Eq. 2.17 averaged over the window, plus the linear prior.
double energy_of(const Frame& first, const Frame& second, const Pixels<FlowVector>& flow,
                 const PublishedFlowEnergy& terms) {
  const auto feature = [](const Frame& frame, int x, int y, int i) -> double {
    x = std::clamp(x, 0, frame.width - 1);
    y = std::clamp(y, 0, frame.height - 1);
    const int dx = i / 3 == 1 ? 1 : 0;
    const int dy = i / 3 == 2 ? 1 : 0;
    return i < 3 ? frame.at(x, y, i)
                 : frame.clamped(x + dx, y + dy, i % 3) - frame.clamped(x - dx, y - dy, i % 3);
  };
  const auto bilinear = [&](double x, double y, int i) {
    double value = 0;
    for (const auto [dx, dy] : positions({2, 2})) {
      const int column = static_cast<int>(std::floor(x)) + dx;
      const int row = static_cast<int>(std::floor(y)) + dy;
      value +=
          (1 - std::abs(x - column)) * (1 - std::abs(y - row)) * feature(second, column, row, i);
    }
    return value;
  };
  const int radius = terms.window / 2;
  double total = 0;
  for (const auto [x, y] : positions({flow.width, flow.height})) {
    const FlowVector own = flow.at(x, y);
    const double to_x = std::clamp<double>(x + 1. * own.u, 0, flow.width - 1);
    const double to_y = std::clamp<double>(y + 1. * own.v, 0, flow.height - 1);
    for (const auto [dx, dy] : positions({terms.window, terms.window})) {
      for (int i = 0; i < 9; ++i) {
        const double share = (i < 3 ? 100 - terms.gradient_percent : terms.gradient_percent) / 100.;
        total += share / (terms.window * terms.window) *
                 std::abs(feature(first, x + dx - radius, y + dy - radius, i) -
                          bilinear(to_x + dx - radius, to_y + dy - radius, i));
      }
    }
    for (const FlowVector other : {flow.clamped(x + 1, y), flow.clamped(x, y + 1)})
      total += terms.lambda * (std::abs(own.u - other.u) + std::abs(own.v - other.v));
  }
  return total;
}

TEST(PublishedFlow, HasTheThesissEnergy) {
  const Frame first = noise<uint8_t>({13, 9}, 3, 1);
  const Frame second = noise<uint8_t>({13, 9}, 3, 2);
  const Pixels<uint8_t> random = noise<uint8_t>({13, 9}, 2, 3);
  Pixels<FlowVector> flow(13, 9);
  for (const auto [x, y] : positions({13, 9}))
    flow.at(x, y) = {(random.at(x, y, 0) % 49 - 24) / 8.F, (random.at(x, y, 1) % 49 - 24) / 8.F};
  for (const PublishedFlowEnergy terms :
       {PublishedFlowEnergy{}, {1, 0, 40}, {15, 100, 0}, {3, 50, 25.5F}}) {
    FlowOptions options = reference(0);
    options.energy = terms;
    FlowEstimator estimator(options, kCpu);
    estimator.compute(first.image(), second.image(), {}, flow.view());
    const double expected =
        energy_of(first, second, flow, terms) * 16 * terms.window * terms.window;
    EXPECT_NEAR(static_cast<double>(estimator.energies().at(0).energy), expected, expected / 1000)
        << terms.window;
  }
}

TEST(PublishedFlow, TheReferenceIsTheThesissMethod) {
  const FlowEffort effort = FlowEffort::of(Preset::reference);
  EXPECT_EQ(effort.model, FlowModel::published);
  EXPECT_EQ(effort.search.start, Start::random);
  EXPECT_EQ(effort.search.frontiers, Frontiers::synchronized);
  EXPECT_EQ(effort.search.moves,
            (std::vector{Move::named("propagation"), Move::named("local-move:step=1")}));
}

TEST(PublishedFlow, FindsEighthsOfAPixelFromEveryStart) {
  const MovingScene scene = moving_scene(kSmall, {2.375F, -1.125F}, {2.375F, -1.125F});
  for (const Start start : {Start::random, Start::pyramid, Start::winner_takes_all}) {
    FlowOptions options = reference();
    options.effort.search.start = start;
    const Flow flow = flow_between(scene.first, scene.second, options);
    EXPECT_LT(endpoint_error(scene, flow), 0.2) << name_of(start);
    for (const float value : flow.values) ASSERT_EQ(std::fmod(value, 0.125F), 0);
  }
}

TEST(PublishedFlow, EveryOperatorLowersTheEnergy) {
  const MovingScene scene = moving_scene({24, 20}, {1, -1}, {-1, 1});
  for (int kind = 0; kind <= static_cast<int>(Operator::line); ++kind) {
    FlowOptions options = reference(2);
    options.effort.search.frontiers = Frontiers::shifting;
    options.effort.search.moves = {{.kind = static_cast<Operator>(kind), .pixels = 3, .tries = 4}};
    FlowEstimator estimator(options, kCpu);
    estimator.compute(scene.first.image(), scene.second.image(), {});
    const std::vector<RoundEnergy>& energies = estimator.energies();
    ASSERT_EQ(energies.size(), 3);
    EXPECT_LT(energies[1].energy, energies[0].energy) << name_of(static_cast<Operator>(kind));
    EXPECT_LT(energies[2].energy, energies[1].energy) << name_of(static_cast<Operator>(kind));
  }
}

TEST(PublishedFlow, IsExactlyZeroForIdenticalFramesEvenFlatOnes) {
  for (const Frame& frame : {Frame(1, 1), Frame(20, 9, 1, 255), noise<uint8_t>({9, 20}, 3, 1)})
    EXPECT_THAT(flow_between(frame, frame, reference(2)).values, ::testing::Each(0));
}

TEST(PublishedFlow, NoMotionIsLongerThanTheFrame) {
  EXPECT_THAT(flow_between(Frame(1, 1), Frame(1, 1, 1, 200), reference(2)).values,
              ::testing::Each(0));
}

TEST(PublishedFlow, TheMedianFillsFromPixelsThatPassedAndLookAlike) {
  // The failed band is wider than the median's window, and the colour changes off its middle.
  constexpr Size kWide{80, 5};
  Pixels<Label> labels(kWide.width, kWide.height);
  Pixels<int32_t> failed(kWide.width, kWide.height);
  Frame rgb(kWide.width, kWide.height, 3);
  for (const auto [x, y] : positions(kWide)) {
    failed.at(x, y) = x >= 10 && x < 70 ? 1 : 0;
    labels.at(x, y) = x < 10 ? Label{8, -4} : x < 70 ? Label{99, 99} : Label{-16, 2};
    rgb.at(x, y, 1) = x < 38 ? 20 : 200;
  }
  const auto executor = host_executor();
  Workspace workspace(*executor);
  const Plane<float> field = upload(workspace, Flow(kWide.width, kWide.height, 2, 7));
  executor->launch(FillByMedian{upload(workspace, labels), upload(workspace, failed),
                                upload(workspace, rgb), field},
                   {kWide.width, kWide.height});
  const Flow flow = download(*executor, field, 2);
  for (const auto [x, y] : positions(kWide)) {
    const bool passed = failed.at(x, y) == 0;
    ASSERT_EQ(flow.at(x, y, 0), passed ? 7 : x < 38 ? 1 : -2) << x;
    ASSERT_EQ(flow.at(x, y, 1), passed ? 7 : x < 38 ? -0.5 : 0.25) << x;
  }
}

TEST(PublishedFlow, BadOptionsAreNamed) {
  const auto changed = [](void (*change)(FlowOptions&)) {
    return [change] {
      FlowOptions options = reference();
      change(options);
      validate(options);
    };
  };
  EXPECT_THAT(changed([](FlowOptions& o) { o.energy.window = 4; }), fails_with("must be odd"));
  EXPECT_THAT(changed([](FlowOptions& o) { o.energy.lambda = NAN; }),
              fails_with("prior_weight is nan"));
  EXPECT_THAT(changed([](FlowOptions& o) { o.temporal = true; }), fails_with("temporal needs"));
  EXPECT_THAT(changed([](FlowOptions& o) {
                o.effort.search = {};
                o.energy.max_motion = 64;
              }),
              fails_with("with a message or line move, max_motion is 64"));
}

}  // namespace
}  // namespace cellular::testing::flows
