#include <gtest/gtest.h>

#include "stack/pairs.h"
#include "stack/sealing.h"
#include "stack/training/observations.h"
#include "support/errors.h"
#include "support/scratch_folder.h"

namespace cellular::testing {
namespace {

TEST(StackObservations, GiveTheTrueErrorOfAnyTable) {
  uint32_t seed = 0;
  for (const char* name : {"3x3", "ball7", "5x3", "4x4", "ball19", "5x5"}) {
    for (const auto& [loss, gate] : {std::pair{StackLoss::mae, "none"},
                                     {StackLoss::mse, "extremes"},
                                     {StackLoss::mse, "40"}}) {
      const StackStage stage =
          random_stage(StackWindow::named(name), StackGate::named(gate), 30, ++seed);
      const Clip<uint16_t> clean = hard_clip<uint16_t>(2, {140, 66}, 1, seed);
      const Clip<uint16_t> noisy = hard_clip<uint16_t>(2, {140, 66}, 1, seed + 50);
      StackTrainer trainer(stage.window, {.loss = loss, .gate = stage.gate});
      trainer.add(clean[0].view(), noisy[0].view());
      trainer.add_next(clean[1].view(), noisy[1].view());
      const GateTallies tallies = ObservationSet::of(trainer.observe()).gates.at(0);
      const int64_t observed = tallies.of[GateTallies::learning].error_of(stage.table) +
                               tallies.of[GateTallies::edges].error_of(stage.table) +
                               tallies.held_out(loss).error_of(stage.table);

      const Clip<uint16_t> output = by_definition({stage}, noisy);
      const double error =
          error_of(output[0], clean[0], loss) + error_of(output[1], clean[1], loss);
      EXPECT_EQ(observed, std::llround(error * 140 * 66)) << name << ", gate " << gate;
    }
  }
}

class Shards : public ::testing::Test {
 protected:
  // Through a file, as between machines.
  StackObservations observed(const Pair& pair, const StackTrainingOptions& options = {},
                             const char* window = "3x3") const {
    trainer_on(pair, options, window).observe().save(folder_ / "shard");
    return StackObservations::load(folder_ / "shard");
  }

  const ScratchFolder folder_;
  const std::vector<Pair> pairs_{scene_with("impulse:0.2", 1, {90, 70}),
                                 scene_with("impulse:0.2", 2, {40, 50}),
                                 scene_with("impulse:0.2", 3, {70, 90})};
};

TEST_F(Shards, InAnyOrderGiveTheFilterAndScoresOfOneRun) {
  for (const auto& [window, options] : std::vector<std::pair<const char*, StackTrainingOptions>>{
           {"3x3", {}},
           {"17x1", {.loss = StackLoss::mae, .symmetry = StackSymmetry::none}},
           {"diamond13", {.gate = StackGate::named("7.3"), .solver = StackSolver::iterative}},
           {"3x3", {.after = StackFilter::built_in("median3x3")}}}) {
    StackTrainer whole(StackWindow::named(window), options);
    for (const Pair& pair : pairs_) whole.add(pair.clean.view(), pair.noisy.view());

    StackTrainer parts = trainer_on(pairs_[1], options, window);
    for (const int i : {2, 0}) parts.add(observed(pairs_[i], options, window));
    EXPECT_TRUE(StackDefinition::of(parts.train()) == StackDefinition::of(whole.train())) << window;
    EXPECT_EQ(fingerprint_of(ObservationSet::of(parts.observe())),
              fingerprint_of(ObservationSet::of(whole.observe())));
    const HeldOutScores scores = parts.evaluate();
    EXPECT_EQ(scores.trained.psnr, whole.evaluate().trained.psnr) << window;
    EXPECT_EQ(scores.median5x5.mae, whole.evaluate().median5x5.mae) << window;
  }
}

TEST_F(Shards, NeverCountTwice) {
  const auto sum_of = [&](int first, int second) {
    StackTrainer trainer = trainer_on(pairs_[first]);
    trainer.add(observed(pairs_[second]));
    trainer.observe().save(folder_ / "sum");
    return StackObservations::load(folder_ / "sum");
  };
  const StackObservations sum = sum_of(0, 1);
  EXPECT_EQ(sum.pixels(), 90 * 70 + 40 * 50);
  EXPECT_EQ(sum_of(0, 0).pixels(), 90 * 70);

  StackTrainer trainer;
  EXPECT_TRUE(trainer.add(observed(pairs_[0])));
  for (const StackObservations& again : {observed(pairs_[0]), sum, observed(pairs_[1]), sum})
    EXPECT_FALSE(trainer.add(again));
  EXPECT_THAT([&] { trainer.add(sum_of(1, 2)); }, fails_with("1 of the 2 shards"));
  EXPECT_EQ(encode_observations(ObservationSet::of(trainer.observe())),
            encode_observations(ObservationSet::of(sum)));
  EXPECT_TRUE(trainer.add(observed(pairs_[2])));
}

TEST_F(Shards, WithOtherSettingsAreRefusedAndChangeNothing) {
  const Pair& pair = pairs_[0];
  StackTrainer trainer;
  trainer.add(observed(pair));
  const auto expect_refused = [&](const StackObservations& shard, const char* cause) {
    EXPECT_THAT([&] { trainer.add(shard); }, fails_with(cause));
  };
  expect_refused(observed(pair, {}, "5x1"), "window 5x1, but the training has window 3x3");
  expect_refused(observed(pair, {.loss = StackLoss::mae}), "loss mae");
  expect_refused(observed(pair, {.gate = StackGate{}}), "gate none");
  expect_refused(observed(pair, {.after = StackFilter::built_in("impulse")}),
                 "after the same filter");
  StackTrainer deep;
  const Pixels<uint16_t> image(4, 4);
  deep.add(image.view(), image.view());
  expect_refused(deep.observe(), "one depth");
  EXPECT_TRUE(StackDefinition::of(trainer.train()) ==
              StackDefinition::of(trainer_on(pair).train()));

  trainer.set_options({.stages = 2});
  EXPECT_THAT([&] { trainer.train(); }, fails_with("observations serve one stage"));
  trainer.set_options({.gate = StackGate::named("3")});
  EXPECT_THAT([&] { trainer.train(); }, fails_with("lack gate 3"));
}

std::string small_file() {
  const Pair pair = scene_with("impulse:0.2", 1, {9, 40});
  return encode_observations(
      ObservationSet::of(trainer_on(pair, {.gate = StackGate{}}, "3x1").observe()));
}

TEST(ObservationFile, IsRefusedByNameIfDamagedCutOrNewer) {
  const std::string good = small_file();
  const auto expect_refused = [](const std::string& bytes, const char* cause) {
    EXPECT_THAT([&] { decode_observations(bytes, "a.obs"); },
                ::testing::AllOf(fails_with<FileError>("'a.obs'"), fails_with<FileError>(cause)));
  };
  for (size_t i = 0; i < good.size(); ++i) {
    std::string bad = good;
    bad[i] ^= static_cast<char>(1 << i % 8);
    expect_refused(bad, "observation file");
    expect_refused(good.substr(0, i), "observation file");
  }
  expect_refused(with_byte(good, 8, 3), "needs a newer cellmat");
}

TEST(ObservationFile, WithAnyByteChangedBehindARightChecksumIsRefusedOrTrains) {
  const std::string good = small_file();
  int refused = 0;
  for (size_t i = 16; i + 4 < good.size(); ++i) {
    for (const int value : {0, 0x7F, 0xFF}) {
      try {
        const StackObservations shard =
            ObservationSet::share(decode_observations(with_byte(good, i, value), ""));
        StackTrainer trainer(shard.window(), {.loss = shard.loss()}, {.threads = 1});
        trainer.add(shard);
        EXPECT_TRUE(StackDefinition::of(trainer.train()).stages.at(0).table.is_stack_filter());
      } catch (const Error&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace cellular::testing
