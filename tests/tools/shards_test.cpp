#include "tools/command.h"

namespace cellular::testing {
namespace {

using ::testing::HasSubstr;
using Shards = Command;

TEST_F(Shards, ObservedByGnuParallelGiveTheFileAndTheReportOfOneRun) {
  const Outcome outcome = shell(R"(
    export PARALLEL_HOME=$PWD
    parallel cellmat observe --noise impulse:0.1 --window diamond13 {} -o {/.}.obs ::: clean/*.png &&
    cellmat train *.obs -o parts.stackfilter)");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out,
            succeed("train --noise impulse:0.1 --window diamond13 clean -o whole.stackfilter"));
  EXPECT_EQ(text("parts.stackfilter"), text("whole.stackfilter"));
}

TEST_F(Shards, MayBeAddedUpInStepsAndMixedWithImages) {
  succeed("observe --pair clean/1.png noisy/1.png -o 1.obs");
  succeed("observe --pair clean/2.png noisy/2.png -o 2.obs");
  succeed("observe 2.obs 1.obs -o sum.obs");
  const std::string whole = trained("--pair clean noisy");
  EXPECT_EQ(trained("sum.obs"), whole);
  EXPECT_EQ(trained("1.obs --pair clean/2.png noisy/2.png"), whole);
  EXPECT_THAT(succeed("inspect sum.obs"), HasSubstr("pixels: 23040\n"));
}

TEST_F(Shards, MayEachHaveOneOfTheNoisesAndMoreGatesThanAreUsed) {
  succeed("observe --noise salt-pepper:0.1 clean --gate 28 -o a.obs");
  succeed("observe --noise impulse:0.1 clean -o b.obs");
  const std::string whole = trained("--noise impulse:0.1 --noise salt-pepper:0.1 clean --gate 28");
  EXPECT_EQ(trained("a.obs b.obs --gate 28"), whole);
  EXPECT_EQ(trained("b.obs a.obs --gate 28"), whole);
}

TEST_F(Shards, GiveASecondStageInASecondRound) {
  succeed("observe --pair clean noisy -o 1.obs");
  succeed("train 1.obs -o first.stackfilter");
  succeed("observe --pair clean noisy --after first.stackfilter -o 2.obs");
  EXPECT_EQ(trained("2.obs"), trained("--pair clean noisy --stages 2"));
}

TEST_F(Shards, ThatDoNotFitAreNamed) {
  succeed("observe --pair clean noisy --gate none -o a.obs");
  succeed("observe --pair clean noisy --gate none --window 5x1 -o b.obs");
  put_text("cut.obs", text("a.obs").substr(0, 99));
  expect_failure("train a.obs b.obs -o f", "'b.obs': the observations have window 5x1");
  expect_failure("train a.obs cut.obs -o f", "'cut.obs' is a damaged");
  expect_failure("train a.obs --gate 9 -o f", "lack gate 9");
  expect_failure("train a.obs --stages 2 -o f", "serve one stage");
  expect_failure("denoise --filter a.obs noisy/1.png -o f.png", "observation");
}

}  // namespace
}  // namespace cellular::testing
