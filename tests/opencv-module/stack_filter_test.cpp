#include <opencv2/cellmat.hpp>

#include "cellular/stack_training.h"
#include "fixtures.h"

namespace cv::cellmat {
namespace {

using fixtures::raises;
using fixtures::same;

Mat applied(const Ptr<StackFilter>& filter, const Mat& image) {
  Mat result;
  filter->apply(image, result);
  return result;
}

Mat median(const Mat& image, int side) {
  Mat result;
  medianBlur(image, result, side);
  if (image.channels() == 4) mixChannels(image, result, {3, 3});
  return result;
}

TEST(StackFilter, TheBuiltInMediansEqualMedianBlurOnEveryTypeButLeaveAlpha) {
  for (const int type :
       {CV_8UC1, CV_8UC2, CV_8UC3, CV_8UC4, CV_16UC1, CV_16UC3, CV_16UC4, CV_32FC3}) {
    Mat image(23, 71, type);
    randu(image, 0, image.depth() == CV_8U ? 256 : 65536);
    EXPECT_TRUE(same(applied(StackFilter::create("median3x3"), image), median(image, 3))) << type;
    EXPECT_TRUE(same(applied(StackFilter::create("median5x5"), image), median(image, 5))) << type;
  }
}

TEST(StackFilter, EveryConstantImageIsAFixedPoint) {
  for (const String& name : cellular::StackFilter::built_in_names()) {
    const Ptr<StackFilter> filter = StackFilter::create(name);
    for (int level = 0; level < 256; ++level) {
      for (const Mat& flat : {Mat(Mat1b(9, 70, level)), Mat(Mat1w(9, 70, level * 257))}) {
        ASSERT_TRUE(same(applied(filter, flat), flat)) << name << " at " << level;
      }
    }
  }
}

TEST(StackFilter, TheDefaultChoosesAndTellsWhatItFoundAlsoAfterSavingAndLoading) {
  Mat1f clean(96, 128);
  for (int y = 0; y < clean.rows; ++y) clean.row(y) = y / 3.0;
  const auto spoiled = [&](int seed) {
    Mat1b draws(clean.size());
    RNG(seed).fill(draws, RNG::UNIFORM, 0, 20);
    return Mat(clean.clone().setTo(-20, draws == 0).setTo(50, draws == 1));
  };
  const Mat noisy = spoiled(1);
  const fixtures::Folder folder;
  StackFilter::create()->save(folder / "auto.yml");
  const Ptr<StackFilter> filter = StackFilter::create("median3x3");
  filter->read(FileStorage(folder / "auto.yml", FileStorage::READ).getFirstTopLevelNode());
  EXPECT_TRUE(same(applied(filter, clean), clean));
  EXPECT_EQ(filter->getChoice(), "none");

  const Mat result = applied(filter, noisy);
  EXPECT_TRUE(same(result, applied(StackFilter::create(filter->getChoice()), noisy)));
  EXPECT_EQ(filter->getImpulses(), "salt-pepper");
  EXPECT_EQ(filter->getLevels(), Vec2d(-20, 50));
  EXPECT_FALSE(filter->isMosaic());

  Mat frame;
  const double share = filter->getShare();
  EXPECT_NEAR(share, 0.1, 0.02);
  for (const int seed : {1, 2}) {
    filter->applyNext(spoiled(seed), frame);
    EXPECT_EQ(filter->getShare(), share);
  }
  filter->clear();
  filter->applyNext(spoiled(2), frame);
  EXPECT_NE(filter->getShare(), share);
}

TEST(StackFilter, BadNamesFilesAndChannelsRaise) {
  const fixtures::Folder folder;
  const std::string file = folder / "cut.stackfilter";
  EXPECT_THAT([] { StackFilter::create("blur"); }, raises("blur"));
  EXPECT_THAT([&] { StackFilter::fromFile(file); }, raises(file));
  StackFilter::create()->toFile(file);
  std::filesystem::resize_file(file, std::filesystem::file_size(file) - 1);
  EXPECT_THAT([&] { StackFilter::fromFile(file); }, raises(file));
  EXPECT_THAT([&] { StackFilter::create()->toFile(file + "/below"); }, raises(file + "/below"));
  EXPECT_THAT([] { applied(StackFilter::create(), Mat(4, 4, CV_8UC(5))); }, raises("channels"));
}

class Trainer : public testing::Test {
 protected:
  Trainer() { trainer_->add(clean_, noisy_); }

  const Mat clean_ = fixtures::texture({128, 96});
  const Mat noisy_ = fixtures::with_impulses(clean_);
  const Ptr<StackFilterTrainer> trainer_ = StackFilterTrainer::create();
};

TEST_F(Trainer, ItsFilterBeatsTheMedianOnAnotherImageAndSurvivesAFile) {
  const Mat clean = fixtures::texture({128, 96}, 2);
  const Mat noisy = fixtures::with_impulses(clean, 2);
  const Ptr<StackFilter> filter = trainer_->train();
  EXPECT_GT(PSNR(applied(filter, noisy), clean), PSNR(median(noisy, 3), clean) + 1);

  const fixtures::Folder folder;
  filter->toFile(folder / "my.stackfilter");
  EXPECT_TRUE(same(applied(StackFilter::fromFile(folder / "my.stackfilter"), noisy),
                   applied(filter, noisy)));
}

TEST_F(Trainer, LearnsAKnownFilterInItsWindowFromSixteenBitPairs) {
  Mat1w noisy(64, 64);
  randu(noisy, 0, 65536);
  Mat wanted;
  erode(noisy, wanted, Mat::ones(1, 5, CV_8U));
  const auto trainer = StackFilterTrainer::create("5x1");
  trainer->add(wanted, noisy);
  EXPECT_TRUE(same(applied(trainer->train(), noisy), wanted));
}

TEST_F(Trainer, WorksOnTenBitValuesAsOnTheirEightBitOriginals) {
  const auto deep = [](const Mat& image) {
    Mat result;
    image.convertTo(result, CV_16U, 1023.0 / 255);
    return result;
  };
  const auto trainer = StackFilterTrainer::create(".x./xxx/.x.");
  trainer->setDepth(10);
  trainer->add(deep(clean_), deep(noisy_));
  EXPECT_EQ(trainer->train()->getDepth(), 10);

  const Ptr<StackFilter> filter = StackFilter::create("impulse");
  const Mat expected = deep(applied(filter, noisy_));
  EXPECT_GT(PSNR(applied(filter, deep(noisy_)), expected, 1023), 45);
  filter->setDepth(16);
  EXPECT_LT(PSNR(applied(filter, deep(noisy_)), expected, 1023), 30);
  filter->setDepth(10);
  EXPECT_GT(PSNR(applied(filter, deep(noisy_)), expected, 1023), 45);
}

TEST_F(Trainer, UsesTheSolverThatIsSet) {
  const fixtures::Folder folder;
  trainer_->setSolver(StackFilterTrainer::SOLVER_ITERATIVE);
  trainer_->train()->toFile(folder / "f");
  EXPECT_THAT(cellular::StackFilter::load(folder / "f").record(),
              testing::Contains(testing::Pair("solver", "iterative")));
}

TEST_F(Trainer, AddsStagesToAFilterWithNotesAndProgress) {
  std::vector<String> lines;
  trainer_->setProgress([&](const String& line) { lines.push_back(line); });
  trainer_->setAfter(StackFilter::create("median5x5"));
  trainer_->setNotes("from a test");
  trainer_->setBackend(BACKEND_CPU);
  const Ptr<StackFilter> filter = trainer_->train();
  EXPECT_EQ(filter->getBackend(), BACKEND_CPU);
  EXPECT_FALSE(lines.empty());

  const fixtures::Folder folder;
  filter->toFile(folder / "f");
  const auto stored = cellular::StackFilter::load(folder / "f");
  ASSERT_EQ(stored.stages(), 2);
  EXPECT_EQ(name_of(stored.window(0)), "5x5");
  EXPECT_THAT(stored.record(), testing::Contains(testing::Pair(testing::_, "from a test")));
}

TEST_F(Trainer, ClearForgetsThePairs) {
  trainer_->clear();
  EXPECT_THROW(trainer_->train(), Exception);
}

TEST_F(Trainer, BadPairsAndSettingsRaiseAndChangeNothing) {
  const Mat before = applied(trainer_->train(), noisy_);
  EXPECT_THAT([] { StackFilterTrainer::create("6x6"); }, raises("6x6"));
  EXPECT_THROW(StackFilterTrainer::create()->train(), Exception);
  EXPECT_THAT([&] { trainer_->add(clean_, noisy_.rowRange(0, 5)); }, raises("128x5"));
  EXPECT_THAT([&] { trainer_->add(clean_, Mat1b(clean_.size())); }, raises("the same type"));
  EXPECT_THAT([&] { trainer_->setStages(0); }, raises("stages is 0"));
  EXPECT_THAT([&] { trainer_->setLoss(5); }, raises("loss"));
  EXPECT_THAT([&] { trainer_->setSymmetry(5); }, raises("symmetry"));
  EXPECT_THAT([&] { trainer_->setSolver(5); }, raises("solver"));
  EXPECT_THAT([&] { trainer_->setDepth(17); }, raises("depth is 17"));
  EXPECT_THAT([&] { trainer_->setGate("ajar"); }, raises("ajar"));
  EXPECT_THAT([&] { trainer_->setBackend(7); }, raises("backend is 7"));
  EXPECT_TRUE(same(applied(trainer_->train(), noisy_), before));
}

}  // namespace
}  // namespace cv::cellmat
