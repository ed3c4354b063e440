#include <gtest/gtest.h>

#include "stack/pairs.h"
#include "stack/training/observations.h"
#include "support/errors.h"
#include "support/planes.h"

namespace cellular::testing {
namespace {

template <class T>
void expect_no_table_does_better(const StackTrainingOptions& options, uint32_t seed) {
  const StackWindow window{{{0, -1}, {-1, 0}, {0, 0}, {2, 1}}};
  const Pixels<T> clean = hard_image<T>({67, 3}, 1, seed);
  const Pixels<T> noisy = hard_image<T>({67, 3}, 1, seed + 100);
  double least = INFINITY;
  int tables = 0;
  for (PatternSet table(4); table.words()[0] < 1 << 16; ++table.words()[0]) {
    if (!table.is_stack_filter()) continue;
    ++tables;
    const Pixels<T> output = by_definition({{window, *options.gate, table}}, noisy);
    least = std::min(least, error_of(output, clean, options.loss));
  }
  ASSERT_EQ(tables, 168 - 2);  // Dedekind's number, less the constants.

  StackTrainer trainer(window, options);
  trainer.add(clean.view(), noisy.view());
  EXPECT_EQ(error_of(denoised(trainer.train(), noisy), clean, options.loss), least);
}

TEST(StackTrainer, MatchesBruteForceForEveryLossGateAndDepth) {
  uint32_t seed = 0;
  for (const StackLoss loss : {StackLoss::mae, StackLoss::mse}) {
    for (const char* gate : {"none", "extremes", "70"}) {
      StackTrainingOptions options{loss, StackGate::named(gate), StackSymmetry::none};
      expect_no_table_does_better<uint8_t>(options, ++seed);
      expect_no_table_does_better<uint16_t>(options, ++seed);
      options.solver = StackSolver::iterative;
      options.tolerance = 0;
      expect_no_table_does_better<uint8_t>(options, ++seed);
    }
  }
}

TEST(StackTrainer, RecoversTheFilterThatMadeItsTargets) {
  for (const char* name : {"3x3", "diamond13", "17x1"}) {
    const StackStage teacher = random_stage(StackWindow::named(name), {}, 20, 1);
    Pair pair{{}, noise<uint8_t>({100, 30}, 1, 1)};
    pair.clean = by_definition({teacher}, pair.noisy);
    const StackTrainingOptions options{.gate = StackGate{}, .symmetry = StackSymmetry::none};
    EXPECT_EQ(error_of(trainer_on(pair, options, name).train(), pair), 0) << name;
  }
}

TEST(StackTrainer, BeatsBothMediansOnImagesThatItHasNotSeen) {
  for (const char* noise_name : {"impulse:0.1", "salt-pepper:0.1", "gaussian:5"}) {
    const StackFilter filter = trainer_on(scene_with(noise_name, 1)).train();
    const Pair unseen = scene_with(noise_name, 2);
    for (const char* median : {"median3x3", "median5x5"}) {
      EXPECT_LT(error_of(filter, unseen), error_of(StackFilter::built_in(median), unseen))
          << noise_name;
    }
    EXPECT_EQ(noted(filter, "stage1.gain"), noted(filter, "stage1.bound"));
  }
}

TEST(StackBuiltIns, BeatTheMedianOnTheirOwnNoise) {
  for (const std::string name : {"impulse", "salt-pepper"}) {
    const Pair pair = scene_with((name + ":0.1").c_str(), 3);
    EXPECT_LT(error_of(StackFilter::built_in(name), pair),
              error_of(StackFilter::built_in("median3x3"), pair));
  }
}

TEST(StackTrainer, ChoosesTheGateThatSuitsTheNoise) {
  EXPECT_EQ(trainer_on(scene_with("salt-pepper:0.1", 1)).train().gate(0).kind,
            StackGate::Kind::extremes);
  EXPECT_EQ(trainer_on(scene_with("impulse:0.1", 1)).train().gate(0).kind, StackGate::Kind::levels);
}

TEST(StackTrainer, LeavesTheExtremesGateInALaterStageOnlyForAClearGain) {
  const StackWindow window = StackWindow::named("3x3");
  const auto chosen = [&](int64_t other_error, const char* earlier_gate) {
    std::vector<GateTallies> gates{{StackGate::named("extremes")}, {StackGate::named("50")}};
    gates[0].of[GateTallies::validation].base_error = 100;
    gates[1].of[GateTallies::validation].base_error = other_error;
    return choose(gates, window, StackSymmetry::full,
                  {random_stage(window, StackGate::named(earlier_gate), 1, 1)})
        .gate;
  };
  EXPECT_EQ(chosen(95, "20"), 1);
  EXPECT_EQ(chosen(95, "extremes"), 0);
  EXPECT_EQ(chosen(80, "extremes"), 1);
}

TEST(StackTrainer, GivesUpPolarityForHotPixelsAndRotationForStripes) {
  Pair pair = scene_with("impulse:0.3", 1);
  for (size_t i = 0; i < pair.noisy.values.size(); ++i) {
    pair.noisy.values[i] = std::max(pair.noisy.values[i], pair.clean.values[i]);
  }
  const StackFilter hot = trainer_on(pair).train();
  EXPECT_EQ(noted(hot, "stage1.symmetry"), "geometric");
  EXPECT_LT(error_of(hot, pair),
            error_of(trainer_on(pair, {.symmetry = StackSymmetry::full}).train(), pair));

  // Vertical stripes tell it to look along the columns only.
  const Pixels<uint8_t> stripes = noise<uint8_t>({200, 1}, 1, 1);
  for (int i = 0; i < 200 * 130; ++i) pair.clean.values[i] = stripes.values[i % 200];
  pair.noisy = pair.clean;
  add_noise(NoiseModel::named("impulse:0.1"), 1, pair.noisy.view());
  EXPECT_EQ(noted(trainer_on(pair).train(), "stage1.symmetry"), "none");
}

TEST(StackTrainer, LowersTheErrorWithASecondStage) {
  const Pair pair = scene_with("impulse:0.3", 1);
  StackTrainer trainer = trainer_on(pair);
  const double one = error_of(trainer.train(), pair);
  trainer.set_options({.stages = 2});
  const StackFilter two = trainer.train();
  EXPECT_EQ(two.stages(), 2);
  EXPECT_LT(error_of(two, pair), 0.8 * one);
}

TEST(StackTrainer, AddsAStageAfterAFilterAsItWouldHaveInOneRun) {
  const Pair pair = scene_with("impulse:0.3", 1);
  const StackFilter first = trainer_on(pair).train();
  EXPECT_TRUE(StackDefinition::of(trainer_on(pair, {.after = first}).train()) ==
              StackDefinition::of(trainer_on(pair, {.stages = 2}).train()));
}

TEST(StackTrainer, IteratesUntilItHasProvedItsTolerance) {
  const Pair pair = scene_with("impulse:0.1", 1);
  StackTrainingOptions options{.gate = StackGate{}, .symmetry = StackSymmetry::none};
  const double least = error_of(trainer_on(pair, options, "diamond13").train(), pair);
  options.solver = StackSolver::iterative;
  const StackFilter filter = trainer_on(pair, options, "diamond13").train();
  const double gap = std::stod(noted(filter, "stage1.gap")) / 100;
  EXPECT_LE(gap, 0.01);
  EXPECT_LE(error_of(filter, pair), (1 + gap) * least);

  options.iterations = 1;
  const StackFilter hasty = trainer_on(pair, options, "diamond13").train();
  EXPECT_EQ(noted(hasty, "stage1.iterations"), "1");
  EXPECT_LE(error_of(hasty, pair), (1 + std::stod(noted(hasty, "stage1.gap")) / 100) * least);
}

TEST(StackTrainer, LearnsNearlyAsMuchFromASecondNoisyCopy) {
  const Pair pair = scene_with("impulse:0.1", 1, {400, 260});
  Pair copies = pair;
  add_noise(NoiseModel::named("impulse:0.1"), 77, copies.clean.view());
  const Pair unseen = scene_with("impulse:0.1", 2);
  const auto error_after = [&](const Pair& material) {
    const StackFilter filter = trainer_on(material, {.loss = StackLoss::mae}).train();
    return error_of(denoised(filter, unseen.noisy), unseen.clean, StackLoss::mae);
  };
  EXPECT_LT(error_after(copies), 1.1 * error_after(pair));
}

TEST(StackTrainer, RecoversATemporalFilterFromAVideo) {
  const StackStage teacher = random_stage(StackWindow::named("ball7"), {}, 5, 1);
  const Clip<uint8_t> noisy = hard_clip<uint8_t>(4, {50, 20}, 2, 1);
  const Clip<uint8_t> clean = by_definition({teacher}, noisy);
  StackTrainer trainer(teacher.window, {.gate = StackGate{}, .symmetry = StackSymmetry::none});
  trainer.add(clean[0].view(), noisy[0].view(), {.channels = 2});
  EXPECT_THAT([&] { trainer.train(); }, fails_with("needs video"));
  for (int i = 1; i < 4; ++i) trainer.add_next(clean[i].view(), noisy[i].view(), {.channels = 2});
  EXPECT_TRUE(StackDefinition::of(trainer.train()).stages[0] == teacher);
}

TEST(StackTrainer, RefusesATargetThatTheFilterWouldSee) {
  const Pair pair = scene_with("impulse:0.1", 1);
  Pair shifted = pair;
  for (const auto [x, y] : positions({198, 130})) shifted.clean.at(x, y) = pair.noisy.at(x + 2, y);
  EXPECT_THAT([&] { trainer_on(shifted, {}, "5x1").train(); }, fails_with("at the offset (2, 0)"));
  EXPECT_THAT([&] { trainer_on(shifted, {.stages = 2}).evaluate(); },
              fails_with("inside the window"));
  EXPECT_EQ(trainer_on(shifted, {}, "1x5").train().stages(), 1);
}

TEST(StackTrainer, DoesNotLearnToKeepPepperFromABlackLastRow) {
  Pair pair = scene_with("salt-pepper:0.1", 1);
  const StackTrainingOptions options{.gate = StackGate::named("extremes"),
                                     .symmetry = StackSymmetry::geometric};
  const StackFilter plain = trainer_on(pair, options).train();
  std::fill_n(&pair.clean.at(0, 129), 200, 0);
  EXPECT_TRUE(StackDefinition::of(trainer_on(pair, options).train()) == StackDefinition::of(plain));
}

TEST(StackTrainer, GivesOneResultOnAnyNumberOfThreads) {
  const Pair pair = scene_with("impulse:0.2", 1);
  const ParallelFor backwards = [](int count, const std::function<void(int)>& task) {
    while (count-- > 0) task(count);
  };
  for (const char* window : {"3x3", "17x1"}) {
    const auto trained = [&](const Execution& execution) {
      return StackDefinition::of(trainer_on(pair, {}, window, execution).train());
    };
    const StackDefinition serial = trained({.threads = 1});
    EXPECT_TRUE(trained({.threads = 2}) == serial);
    EXPECT_TRUE(trained({.threads = 7, .parallel_for = backwards}) == serial);
  }
}

TEST(StackTrainer, TakesEachSelectedChannelAsAPair) {
  const Pair colour{noise<uint8_t>({40, 30}, 3, 1), noise<uint8_t>({40, 30}, 3, 2)};
  StackTrainer trainer;
  trainer.add(colour.clean.view(), colour.noisy.view(), {.channels = 3, .filtered = 0b010});
  EXPECT_TRUE(
      StackDefinition::of(trainer.train()) ==
      StackDefinition::of(trainer_on({gray_of(colour.clean), gray_of(colour.noisy)}).train()));
}

TEST(StackTrainer, ScoresOnlyRowsThatItDidNotLearn) {
  // Rows 24 to 31 are held out. Only there is the target the window's maximum, and not the input.
  Pair pair{{}, noise<uint8_t>({60, 40}, 1, 1)};
  pair.clean = pair.noisy;
  for (int i = 24 * 60; i < 32 * 60; ++i) {
    for (const int dx : {-1, 1}) {
      pair.clean.values[i] =
          std::max(pair.clean.values[i], pair.noisy.clamped(i % 60 + dx, i / 60));
    }
  }
  const HeldOutScores scores = trainer_on(pair).evaluate();
  EXPECT_EQ(scores.pixels, 8 * 60);
  EXPECT_DOUBLE_EQ(scores.noisy.mae, 5 * error_of(pair.noisy, pair.clean, StackLoss::mae));
  EXPECT_NEAR(scores.noisy.psnr,
              10 * std::log10(255 * 255 / (5 * error_of(pair.noisy, pair.clean))), 1e-9);
  EXPECT_EQ(scores.trained.mae, scores.noisy.mae);
  EXPECT_NE(scores.median3x3.mae, scores.median5x5.mae);
}

TEST(StackTrainer, WorksFromOnePixelUp) {
  for (const Size size : {Size{1, 1}, Size{1, 70}, Size{70, 1}}) {
    const Pair pair = scene_with("impulse:0.5", 1, size);
    StackTrainer trainer = trainer_on(pair, {.stages = 2}, "diamond13");
    EXPECT_EQ(noted(trainer.train(), "pixels"), text(size.width * size.height));
    EXPECT_EQ(trainer.evaluate().pixels, size.height > 1 ? 8 : 0);
  }
}

TEST(StackTrainer, ReportsProgressAndCanBeStoppedFromIt) {
  const auto stop = [](const std::string& step) { throw Error(step); };
  StackTrainer trainer = trainer_on(scene_with("impulse:0.1", 1), {.progress = stop});
  EXPECT_THAT([&] { trainer.train(); }, fails_with<Error>("stage 1"));
  trainer.set_options({.notes = {{"camera", "left"}}});
  EXPECT_EQ(noted(trainer.train(), "camera"), "left");
}

TEST(StackTrainer, NamesWhatIsWrong) {
  StackTrainer trainer;
  const Pixels<uint8_t> image(4, 3);
  const Pixels<uint16_t> deep(4, 3);
  const Pixels<uint8_t> wide(5, 3);
  EXPECT_THAT([&] { trainer.train(); }, fails_with("nothing to train on"));
  EXPECT_THAT([&] { trainer.add(image.view(), Pixels<uint8_t>(3, 4).view()); },
              fails_with("noisy image is 3x4"));
  trainer.add(image.view(), image.view());
  EXPECT_THAT([&] { trainer.add(deep.view(), deep.view()); }, fails_with("one depth"));
  EXPECT_THAT([&] { trainer.add_next(wide.view(), wide.view()); }, fails_with("5x3"));
  EXPECT_THAT([&] { trainer.set_options({.tolerance = -1}); }, fails_with("tolerance is -1"));
  EXPECT_THAT([&] { trainer.set_options({.stages = 9}); }, fails_with("stages is 9"));
  EXPECT_THAT([&] { trainer.set_options({.loss = StackLoss{7}}); }, fails_with("loss is 7"));
  EXPECT_THAT([] { StackTrainer(StackWindow{}); }, fails_with("samples in the window is 0"));
  EXPECT_EQ(noted(trainer.train(), "pixels"), "12");
}

}  // namespace
}  // namespace cellular::testing
