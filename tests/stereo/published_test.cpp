// The published model, against its equations.
#include <gtest/gtest.h>

#include <set>

#include "stereo/pairs.h"

namespace cellular::testing {
namespace {

int64_t data_cost(const MovingScene& scene, const PublishedEnergy& terms, int x, int y, int d) {
  double absolute = 0;
  double squared = 0;
  double gradients = 0;
  for (int c = 0; c < 3; ++c) {
    const auto left = [&](int dx, int dy) { return scene.first.clamped(x + dx, y + dy, c); };
    const auto right = [&](int dx, int dy) { return scene.second.clamped(x - d + dx, y + dy, c); };
    absolute += std::abs(left(0, 0) - right(0, 0));
    squared += std::pow(left(0, 0) - right(0, 0), 2);
    gradients += std::abs((left(1, 0) - left(-1, 0)) - (right(1, 0) - right(-1, 0))) +
                 std::abs((left(0, 1) - left(0, -1)) - (right(0, 1) - right(0, -1)));
  }
  const int alpha = terms.gradient_percent;
  const std::array costs{absolute, std::sqrt(squared), squared,
                         ((100 - alpha) * absolute + alpha * gradients) / 100};
  return std::llround(costs.at(static_cast<size_t>(terms.data)));
}

int64_t energy_of(const MovingScene& scene, const PublishedEnergy& terms,
                  const Pixels<float>& labels) {
  int64_t total = 0;
  for (const auto [x, y] : positions({labels.width, labels.height})) {
    total += data_cost(scene, terms, x, y, static_cast<int>(labels.at(x, y)));
    for (const float other : {labels.clamped(x + 1, y), labels.clamped(x, y + 1)}) {
      const auto step = static_cast<int>(std::abs(labels.at(x, y) - other));
      const std::array priors{step, std::min(step, 1), std::min(step, terms.cap)};
      total += int64_t{terms.weight} * priors.at(static_cast<size_t>(terms.prior));
    }
  }
  return total;
}

class Published : public ::testing::Test {
 protected:
  static StereoOptions with(const LocalSearch& search, const PublishedEnergy& energy = {}) {
    return {.min_disparity = -3,
            .num_disparities = 14,
            .effort = {StereoModel::published, search},
            .energy = energy,
            .record_energies = true};
  }

  // Checks the energies that it reports on the way.
  std::vector<RoundEnergy> run(const StereoOptions& options) {
    StereoMatcher matcher(options, kCpu);
    matcher.compute(scene_.first.image(), scene_.second.image(), {.disparity = labels_.view()});
    const std::vector<RoundEnergy>& energies = matcher.energies();
    EXPECT_EQ(energies.back().energy, energy_of(scene_, options.energy, labels_));
    for (size_t i = 1; i < energies.size(); ++i) {
      EXPECT_TRUE(energies[i].round == 0 || energies[i].energy <= energies[i - 1].energy);
    }
    EXPECT_TRUE(std::all_of(labels_.values.begin(), labels_.values.end(),
                            [](float d) { return d == std::round(d); }));
    return energies;
  }

  const MovingScene scene_ = pair_with(-2, 7, {70, 45});
  Pixels<float> labels_{70, 45};
};

TEST_F(Published, ReportsTheTrueEnergyOfEveryCostAndPriorAndLowersIt) {
  const std::vector<Move> thesis{{Operator::propagation},
                                 {.kind = Operator::window_jump, .tries = 2}};
  const std::vector<Move> dense{{Operator::message}, {Operator::line}};
  for (const DataCost data :
       {DataCost::absolute, DataCost::euclidean, DataCost::squared, DataCost::gradient}) {
    for (const Prior prior : {Prior::linear, Prior::constant, Prior::truncated}) {
      for (const std::vector<Move>& moves : {thesis, dense}) {
        SCOPED_TRACE(text(name_of(data), ", ", name_of(prior), ", ", name_of(moves[0])));
        const PublishedEnergy terms{data, 70, prior, data == DataCost::squared ? 700 : 13, 3};
        const auto energies =
            run(with({.moves = moves, .start = Start::random, .rounds = 3}, terms));
        ASSERT_EQ(energies.size(), 4);
        EXPECT_LT(energies.back().energy, energies.front().energy / 2);
      }
    }
  }
}

TEST_F(Published, StartsAsItIsTold) {
  run(with({.start = Start::zero, .rounds = 0}));
  EXPECT_TRUE(labels_ == Pixels<float>(70, 45));
  StereoOptions random = with({.start = Start::random, .rounds = 0});
  run(random);
  EXPECT_EQ(std::set(labels_.values.begin(), labels_.values.end()).size(), 14);
  const Pixels<float> first = labels_;
  random.seed = 1;
  run(random);
  EXPECT_FALSE(labels_ == first);

  run(with({.start = Start::winner_takes_all, .rounds = 0}));
  for (const auto [x, y] : positions({70, 45})) {
    for (int d = -3; d <= 10; ++d) {
      ASSERT_LE(data_cost(scene_, {}, x, y, static_cast<int>(labels_.at(x, y))),
                data_cost(scene_, {}, x, y, d));
    }
  }
  EXPECT_EQ(run(with({})).front().level, 1);
}

TEST_F(Published, EitherFrontierStrategyEndsWhereNoSinglePixelCanGain) {
  for (const Frontiers frontiers : {Frontiers::shifting, Frontiers::synchronized}) {
    const auto energies = run(with({.moves = {{.kind = Operator::local_move, .radius = 13},
                                              {.kind = Operator::propagation, .radius = 2}},
                                    .frontiers = frontiers,
                                    .start = Start::zero,
                                    .rounds = 1000,
                                    .patience = 8}));
    EXPECT_LT(energies.size(), 200);
    for (int i = 0; i < 60; ++i) {
      Pixels<float> changed = labels_;
      changed.at(i * 7 % 70, i * 11 % 45) = static_cast<float>(i % 14 - 3);
      ASSERT_GE(energy_of(scene_, {}, changed), energies.back().energy);
    }
  }
}

TEST_F(Published, EveryPresetComesNearTheEnergyOfTheTruthAndReferenceImpliesTheModel) {
  for (const auto [x, y] : positions({70, 45})) labels_.at(x, y) = -scene_.motion.at(x, y).u;
  const int64_t truth = energy_of(scene_, {}, labels_);
  for (const Preset preset : {Preset::fast, Preset::balanced, Preset::quality, Preset::reference}) {
    StereoOptions options = with({});
    options.effort = StereoEffort::of(
        preset, preset == Preset::reference ? StereoModel::robust : StereoModel::published);
    EXPECT_LT(run(options).back().energy, truth) << name_of(preset);
  }
}

TEST_F(Published, CrossChecksOnRequestAndChangesNoLabel) {
  StereoOptions options = with({.moves = {{.kind = Operator::pixels_expansion, .tries = 2}},
                                .start = Start::winner_takes_all,
                                .rounds = 1000,
                                .patience = 1});
  run(options);
  options.fill_occlusions = false;
  const Pixels<float> checked = disparities(scene_, options);
  int invalid = 0;
  for (size_t i = 0; i < checked.values.size(); ++i) {
    ASSERT_TRUE(checked.values[i] == -4 || checked.values[i] == labels_.values[i]);
    invalid += checked.values[i] == -4 ? 1 : 0;
  }
  EXPECT_GT(invalid, 100);
  EXPECT_LT(invalid, 1000);
}

}  // namespace
}  // namespace cellular::testing
