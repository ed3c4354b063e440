#include "cellular/stereo.h"

#include <opencv2/cellmat.hpp>
#include <opencv2/ximgproc/disparity_filter.hpp>

#include "fixtures.h"

namespace cv::cellmat {
namespace {

using fixtures::raises;
using fixtures::same;
using fixtures::share;

class Stereo : public testing::Test {
 protected:
  // Through the base class, as existing code would call it.
  Mat disparityFrom(const Ptr<StereoMatcher>& matcher) const {
    Mat disparity;
    matcher->compute(scene_.first, scene_.second, disparity);
    return disparity;
  }

  double shareCorrect(const Mat& sixteenths) const {
    return share(abs(Mat1f(sixteenths) / 16 - scene_.disparity()) <= 1);
  }

  const fixtures::Scene scene_{{-3, 0}, {-11, 0}};
  const Ptr<StereoDLS> matcher_ = StereoDLS::create(-2, 21);
};

TEST_F(Stereo, GivesSixteenthsOfAPixelAtEveryPreset) {
  for (const Preset preset : {PRESET_FAST, PRESET_BALANCED, PRESET_QUALITY}) {
    const Mat disparity = disparityFrom(StereoDLS::create(0, 16, preset));
    EXPECT_EQ(disparity.type(), CV_16SC1);
    EXPECT_GT(shareCorrect(disparity), 0.95) << preset;
  }
}

TEST_F(Stereo, TakesEachOfSgbmsArgumentsForWhatItIs) {
  const Ptr<StereoDLS> sample = StereoDLS::create(0, 16, 3);
  EXPECT_EQ(sample->getPreset(), PRESET_BALANCED);
  EXPECT_EQ(sample->getBlockSize(), 3);
  const Ptr<StereoSGBM> all =
      StereoDLS::create(1, 32, 16, 4, 5, 6, 7, 8, 9, 10, StereoSGBM::MODE_HH);
  EXPECT_EQ((std::vector{all->getMinDisparity(), all->getNumDisparities(), all->getBlockSize(),
                         all->getP1(), all->getP2(), all->getDisp12MaxDiff(),
                         all->getPreFilterCap(), all->getUniquenessRatio(),
                         all->getSpeckleWindowSize(), all->getSpeckleRange(), all->getMode()}),
            (std::vector{1, 32, 15, 4, 5, 6, 7, 8, 9, 10, 1}));
}

// The box is 8 pixels nearer than what is around it, and smaller than the window.
TEST_F(Stereo, SpeckleRangeCountsWhatThePeersDoes) {
  const auto keeps_the_box = [&](const Ptr<StereoMatcher>& matcher, int range) {
    matcher->setSpeckleWindowSize(5000);
    matcher->setSpeckleRange(range);
    return disparityFrom(matcher).at<short>(48, 85) > 0;
  };
  EXPECT_TRUE(keeps_the_box(StereoDLS::create(), 32));
  EXPECT_FALSE(keeps_the_box(StereoDLS::create(), 1));
  EXPECT_TRUE(keeps_the_box(StereoDLS::createBM(16, 5), 32 * 16));
  EXPECT_FALSE(keeps_the_box(StereoDLS::createBM(16, 5), 16));

  FileStorage saved(".yml", FileStorage::WRITE | FileStorage::MEMORY);
  StereoDLS::createBM()->write(saved);
  const Ptr<StereoDLS> loaded = StereoDLS::create();
  loaded->read(FileStorage(saved.releaseAndGetString(), FileStorage::MEMORY).root());
  EXPECT_FALSE(keeps_the_box(loaded, 16));
}

TEST_F(Stereo, FindsTheRangeAndNamesAFault) {
  const Ptr<StereoDLS> matcher = StereoDLS::create();
  EXPECT_THAT([&] { matcher->getFault(); }, raises("no result yet"));
  EXPECT_GT(shareCorrect(disparityFrom(matcher)), 0.95);
  EXPECT_EQ(matcher->getNumDisparities(), 16);
  EXPECT_EQ(matcher->getFault(), StereoDLS::FAULT_NONE);
  EXPECT_GT(matcher->getConsistentShare(), 0.85);

  Mat disparity;
  matcher->createRightMatcher()->compute(scene_.second, scene_.first, disparity);
  EXPECT_NEAR(disparity.at<short>(48, 75), -11 * 16, 8);
  matcher->compute(scene_.second, scene_.first, disparity);
  EXPECT_EQ(matcher->getFault(), StereoDLS::FAULT_SWAPPED);
  EXPECT_THAT(matcher->getWarning(), testing::HasSubstr("swapped"));
}

TEST_F(Stereo, TakesDeepColourAndFloats) {
  for (const int depth : {CV_16U, CV_32F}) {
    std::array<Mat, 3> mats;
    scene_.first.convertTo(mats[0], depth, 3, 29300);
    scene_.second.convertTo(mats[1], depth, 3, 29300);
    matcher_->compute(mats[0], mats[1], mats[2]);
    EXPECT_GT(shareCorrect(mats[2]), 0.95) << depth;
    EXPECT_NEAR(matcher_->getLevels()[0], 29300, 300) << depth;
  }
}

TEST_F(Stereo, DefaultsAreTheCores) {
  const cellular::StereoOptions core;
  const auto matcher = StereoDLS::create();
  EXPECT_EQ(matcher->getMinDisparity(), core.min_disparity);
  EXPECT_EQ(matcher->getNumDisparities(), core.num_disparities);
  EXPECT_EQ(matcher->getBlockSize(), core.window);
  EXPECT_EQ(matcher->getDisp12MaxDiff(), core.cross_check_tolerance);
  EXPECT_EQ(matcher->getFillOcclusions(), core.fill_occlusions);
  EXPECT_EQ(matcher->getPreset(), static_cast<int>(cellular::kDefaultPreset));
}

TEST_F(Stereo, TheMaskAndTheInvalidValueMarkOcclusions) {
  matcher_->setFillOcclusions(false);
  Mat disparity;
  Mat mask;
  matcher_->computeWithMask(scene_.first, scene_.second, disparity, mask);
  const Rect occluded(scene_.box.x - 8, scene_.box.y, 8, scene_.box.height);
  EXPECT_LT(share(mask(occluded)), 0.3);
  EXPECT_GT(share(mask), 0.9);
  EXPECT_TRUE(same(disparity != (-2 - 1) * 16, mask));
}

TEST_F(Stereo, TheMaskMayOverwriteAView) {
  Mat left;
  cvtColor(scene_.first, left, COLOR_BGR2GRAY);
  std::array<Mat, 2> disparities;
  Mat mask;
  matcher_->computeWithMask(left, scene_.second, disparities[0], mask);
  matcher_->computeWithMask(left, scene_.second, disparities[1], left);
  EXPECT_TRUE(same(disparities[0], disparities[1]));
  EXPECT_TRUE(same(left, mask));
}

TEST_F(Stereo, ASpeckleIsASmallIslandWithAStepAroundIt) {
  const auto shareOfBoxRemoved = [&](int windowSize, int range) {
    matcher_->setSpeckleWindowSize(windowSize);
    matcher_->setSpeckleRange(range);
    return share(disparityFrom(matcher_)(scene_.box) == (-2 - 1) * 16);
  };
  const int area = scene_.box.area();
  EXPECT_GT(shareOfBoxRemoved(2 * area, 1), 0.9);
  EXPECT_LT(shareOfBoxRemoved(area / 2, 1), 0.1);
  EXPECT_EQ(shareOfBoxRemoved(2 * area, INT_MAX), 0);
}

TEST_F(Stereo, ThePublishedModelGivesWholeLabelsAndTheReferencePresetImpliesIt) {
  const auto is_whole = [&] { return countNonZero(disparityFrom(matcher_) & 15) == 0; };
  EXPECT_FALSE(is_whole());
  matcher_->setPreset(PRESET_REFERENCE);
  EXPECT_EQ(matcher_->getModel(), StereoDLS::MODEL_PUBLISHED);
  EXPECT_TRUE(is_whole());
  matcher_->setPreset(PRESET_FAST);
  EXPECT_EQ(matcher_->getModel(), StereoDLS::MODEL_ROBUST);

  matcher_->setModel(StereoDLS::MODEL_PUBLISHED);
  matcher_->setPreset(PRESET_QUALITY);
  EXPECT_TRUE(is_whole());
  EXPECT_GT(shareCorrect(disparityFrom(matcher_)), 0.85);
  EXPECT_EQ(matcher_->createRightMatcher()->getModel(), StereoDLS::MODEL_PUBLISHED);
}

TEST_F(Stereo, TemporalRemembersTheLastPairUntilCleared) {
  // Unrelated views, on which the search never settles.
  const auto next = [&] {
    Mat disparity;
    matcher_->compute(fixtures::texture({64, 48}, 1), fixtures::texture({64, 48}, 2), disparity);
    return disparity;
  };
  const Mat fresh = next();
  matcher_->setTemporal(true);
  EXPECT_TRUE(matcher_->createRightMatcher()->getTemporal());
  EXPECT_TRUE(same(next(), fresh));
  EXPECT_FALSE(same(next(), fresh));
  matcher_->clear();
  EXPECT_TRUE(same(next(), fresh));
}

TEST_F(Stereo, TheRightMatcherFeedsTheWlsFilter) {
  matcher_->setBlockSize(7);
  const Ptr<StereoDLS> rightMatcher = matcher_->createRightMatcher();
  EXPECT_EQ(rightMatcher->getMinDisparity(), -18);
  EXPECT_EQ(rightMatcher->getNumDisparities(), 21);
  EXPECT_EQ(rightMatcher->getBlockSize(), 7);

  Mat right;
  rightMatcher->compute(scene_.second, scene_.first, right);
  EXPECT_GT(share(abs(right(scene_.box - Point(11, 0)) + 11 * 16) <= 16), 0.9);

  const auto filter = ximgproc::createDisparityWLSFilterGeneric(true);
  Mat filtered;
  filter->filter(disparityFrom(matcher_), scene_.first, filtered, right);
  EXPECT_GT(share(filter->getConfidenceMap() > 128), 0.6);
  EXPECT_GT(shareCorrect(filtered), 0.9);
}

TEST_F(Stereo, ReprojectsToTheTrueDepths) {
  constexpr double kFocalTimesBaseline = 330;
  const Matx44d q(1, 0, 0, -80, 0, 1, 0, -48, 0, 0, 0, kFocalTimesBaseline, 0, 0, 1, 0);
  Mat3f points;
  reprojectImageTo3D(Mat1f(disparityFrom(matcher_)) / 16, points, q);
  EXPECT_NEAR(points(48, 85)[2], kFocalTimesBaseline / 11, 0.5);
  EXPECT_NEAR(points(10, 20)[2], kFocalTimesBaseline / 3, 5);
}

TEST_F(Stereo, TheConfidenceIsLowWhereNothingMatchesAndCanMakePixelsInvalid) {
  Mat disparity;
  Mat confidence;
  Mat right = scene_.second.clone();
  fixtures::texture({50, 50}, 3).copyTo(right(Rect(110, 0, 50, 50)));
  matcher_->computeWithConfidence(scene_.first, right, disparity, confidence);
  ASSERT_EQ(confidence.type(), CV_8UC1);
  EXPECT_GT(mean(confidence(Rect(70, 38, 30, 20)))[0], 230);
  EXPECT_LT(mean(confidence(Rect(130, 10, 20, 20)))[0], 200);
  matcher_->setMinConfidence(0.8F);
  Mat sure;
  matcher_->compute(scene_.first, right, sure);
  EXPECT_TRUE(same(sure, disparity.setTo(-3 * 16, confidence < 204)));
}

// The box is 3 m away, and the background 11.
TEST_F(Stereo, ACalibrationGivesMetresAndIsStored) {
  const fixtures::Folder folder;
  std::ofstream(folder / "rig.json") << cellular::StereoRig::of({330, 0.1}, 160, 96).json();
  Mat disparity;
  Mat depth;
  Mat view;
  EXPECT_THAT([&] { matcher_->computeDepth(scene_.first, scene_.second, depth); },
              raises("depth needs a calibration"));
  EXPECT_THAT([&] { matcher_->setCalibration(folder / "absent.json"); }, raises("No such file"));
  matcher_->setCalibration(folder / "rig.json");
  matcher_->computeAll(scene_.first, scene_.second, disparity, noArray(), depth, view);
  EXPECT_TRUE(same(view, scene_.first));
  EXPECT_NEAR(depth.at<float>(48, 85), 3, 0.05);
  Mat q;
  matcher_->getReprojection(view.size(), q);
  Mat3f points;
  reprojectImageTo3D(Mat1f(disparity) / 16, points, q);
  EXPECT_LT(norm(points(10, 20) - Vec3f(-59.5 / 330, -37.5 / 330, 1) * depth.at<float>(10, 20)),
            1e-4);

  matcher_->setMaxDepth(5);
  matcher_->setDepthUnit(0.01F);
  matcher_->save(folder / "stereo.yml");
  Algorithm::load<StereoDLS>(folder / "stereo.yml")
      ->computeDepth(scene_.first, scene_.second, depth, CV_16U);
  EXPECT_NEAR(depth.at<ushort>(48, 85), 300, 5);
  EXPECT_EQ(depth.at<ushort>(10, 20), 0);
}

TEST_F(Stereo, CorrectsRowsThatHaveDriftedUnlessToldNotTo) {
  const Mat world = fixtures::texture({329, 202});
  for (const bool corrects : {true, false}) {
    matcher_->setCorrectDrift(corrects);
    matcher_->compute(world({0, 2, 320, 200}), world({9, 0, 320, 200}), noArray());
    EXPECT_NEAR(matcher_->getDrift()[0], corrects ? 2 : 0, 0.1);
  }
}

TEST_F(Stereo, HasValuesUpToBothBordersWhateverTheRange) {
  for (const Vec2i& range : {Vec2i(2, 16), Vec2i(-20, 40), Vec2i(0, 400), Vec2i(-300, 600)}) {
    const Mat disparity = disparityFrom(StereoDLS::create(range[0], range[1]));
    for (const int x : {0, disparity.cols - 1}) {
      EXPECT_GT(share(abs(disparity.col(x) - 3 * 16) <= 16), 0.8) << range << " at " << x;
    }
  }
}

TEST(StereoVolume, MayHaveMoreThanFourBillionCosts) {
  constexpr int kShift = 900;
  Mat world;
  extractChannel(fixtures::texture({4200 + kShift, 1000}), world, 0);
  Mat disparity;
  StereoDLS::create(0, 1024, PRESET_FAST)
      ->compute(world.colRange(0, 4200), world.colRange(kShift, world.cols), disparity);
  EXPECT_GT(share(abs(disparity.colRange(kShift, 4200) - kShift * 16) <= 16), 0.95);
}

TEST_F(Stereo, ViewsOfDifferentSizesRaiseAndLoseNothing) {
  Mat left = scene_.first.clone();
  EXPECT_THAT([&] { matcher_->compute(left, left.colRange(0, 99), left); }, raises("99x96"));
  EXPECT_TRUE(same(left, scene_.first));
  EXPECT_GT(shareCorrect(disparityFrom(matcher_)), 0.95);
}

TEST_F(Stereo, BadSettingsRaiseAndChangeNothing) {
  const Mat before = disparityFrom(matcher_);
  EXPECT_THAT([] { StereoDLS::create(0, -1); },
              raises("numDisparities is -1; it must be from 0 to 1024"));
  EXPECT_THAT([&] { matcher_->setMinDisparity(INT_MAX); }, raises("minDisparity is 2147483647"));
  EXPECT_THAT([&] { matcher_->setBlockSize(-4); }, raises("blockSize is -4"));
  EXPECT_THAT([&] { matcher_->setSpeckleRange(-1); }, raises("speckleRange is -1"));
  EXPECT_THAT([&] { matcher_->setSpeckleWindowSize(-1); }, raises("speckleWindowSize is -1"));
  EXPECT_THAT([&] { matcher_->setPreset(9); },
              raises("preset is 9; it must be PRESET_FAST, PRESET_BALANCED, PRESET_QUALITY or "
                     "PRESET_REFERENCE"));
  EXPECT_THAT([&] { matcher_->setModel(2); }, raises("model is 2"));
  EXPECT_EQ(matcher_->getMinDisparity(), -2);
  EXPECT_EQ(matcher_->getPreset(), PRESET_BALANCED);
  EXPECT_TRUE(same(disparityFrom(matcher_), before));
}

}  // namespace
}  // namespace cv::cellmat
