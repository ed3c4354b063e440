#include <opencv2/cellmat.hpp>

#include "fixtures.h"

namespace cv::cellmat {
namespace {

using fixtures::raises;
using fixtures::same;
using fixtures::share;

class Flow : public testing::Test {
 protected:
  // Through the base class, as existing code would call it.
  Mat flowFrom(const Ptr<DenseOpticalFlow>& estimator, const Mat& given = {}) const {
    Mat flow = given.clone();
    estimator->calc(scene_.first, scene_.second, flow);
    return flow;
  }

  double shareCorrect(const Mat& flow) const {
    Mat near;
    inRange(flow - scene_.motion, Scalar::all(-0.5), Scalar::all(0.5), near);
    return share(near);
  }

  const fixtures::Scene scene_{{2, -1}, {-8, 5}};
  const Ptr<OpticalFlowDLS> estimator_ = OpticalFlowDLS::create();
};

TEST_F(Flow, RunsFromTheFirstFrameToTheSecondAtEveryPreset) {
  Mat last;
  for (const int preset : {PRESET_FAST, PRESET_BALANCED, PRESET_QUALITY}) {
    const Mat flow = flowFrom(OpticalFlowDLS::create(preset));
    EXPECT_EQ(flow.type(), CV_32FC2);
    EXPECT_GT(shareCorrect(flow), 0.7) << preset;
    EXPECT_FALSE(same(std::exchange(last, flow), flow)) << preset;
  }
}

TEST_F(Flow, AnInitialFlowIsUsedOnlyOnRequest) {
  const Mat fresh = flowFrom(estimator_);
  EXPECT_FALSE(estimator_->getUseInitialFlow());
  EXPECT_TRUE(same(flowFrom(estimator_, scene_.motion), fresh));

  estimator_->setUseInitialFlow(true);
  EXPECT_TRUE(same(flowFrom(estimator_), fresh));
  const Mat guided = flowFrom(estimator_, scene_.motion);
  EXPECT_FALSE(same(guided, fresh));
  EXPECT_GT(shareCorrect(guided), 0.8);
}

TEST_F(Flow, AnInitialFlowOfTheWrongTypeOrSizeRaises) {
  estimator_->setUseInitialFlow(true);
  EXPECT_THAT([&] { flowFrom(estimator_, scene_.first); }, raises("must be CV_32FC2"));
  EXPECT_THAT([&] { flowFrom(estimator_, scene_.motion.rowRange(0, 9)); }, raises("160x9"));
}

TEST_F(Flow, TheMaskMarksWhatLeavesTheFrame) {
  const fixtures::Scene pan({-12, 0}, {-12, 0});
  Mat flow;
  Mat mask;
  estimator_->calcWithMask(pan.first, pan.second, flow, mask);
  EXPECT_LT(share(mask.colRange(0, 8)), 0.3);
  EXPECT_GT(share(mask.colRange(16, mask.cols)), 0.9);
}

TEST_F(Flow, APresetOfDisIsNotReadAsOurs) {
  const Ptr<DISOpticalFlow> medium = OpticalFlowDLS::create(DISOpticalFlow::PRESET_MEDIUM);
  EXPECT_EQ(medium.dynamicCast<OpticalFlowDLS>()->getPreset(), PRESET_BALANCED);
  EXPECT_EQ(OpticalFlowDLS::create(DISOpticalFlow::PRESET_FAST)->getPreset(), PRESET_FAST);
  EXPECT_EQ(OpticalFlowDLS::create(PRESET_QUALITY)->getPreset(), PRESET_QUALITY);
  medium->setPatchSize(12);
  EXPECT_EQ(medium->getPatchSize(), 12);
}

TEST_F(Flow, TheSeedChangesTheResultAndOutlivesCollectGarbage) {
  estimator_->setSearchLevel(0);  // With so many nodes, some depend on the random jumps.
  const auto search = [&] { return flowFrom(estimator_); };
  const Mat unseeded = search();
  estimator_->setSeed(-5);
  const Mat seeded = search();
  estimator_->collectGarbage();
  EXPECT_EQ(estimator_->getSeed(), -5);
  EXPECT_FALSE(same(seeded, unseeded));
  EXPECT_TRUE(same(search(), seeded));
}

TEST_F(Flow, TheReferencePresetGivesEighthsOfAPixel) {
  const Rect part(0, 0, 24, 20);
  Mat flow;
  OpticalFlowDLS::create(PRESET_REFERENCE)->calc(scene_.first(part), scene_.second(part), flow);
  EXPECT_GT(norm(flow), 0);
  EXPECT_TRUE(same(Mat2f(Mat2i(Mat(flow * 8))) / 8, flow));
}

TEST_F(Flow, TemporalRemembersTheLastFlowUntilCleared) {
  estimator_->setSearchLevel(0);
  const auto search = [&] { return flowFrom(estimator_); };
  const Mat fresh = search();
  estimator_->setTemporal(true);
  EXPECT_TRUE(estimator_->getTemporal());
  EXPECT_TRUE(same(search(), fresh));
  EXPECT_FALSE(same(search(), fresh));
  estimator_->clear();
  EXPECT_TRUE(same(search(), fresh));
}

TEST_F(Flow, FramesOfDifferentSizesOrTypesRaise) {
  Mat flow;
  EXPECT_THAT([&] { estimator_->calc(scene_.first, Mat1w::zeros(scene_.first.size()), flow); },
              raises("gray16"));
  EXPECT_THAT([&] { estimator_->calc(scene_.first, scene_.second.rowRange(0, 50), flow); },
              raises("160x50"));
  EXPECT_TRUE(flow.empty());
}

TEST_F(Flow, HasAConfidenceAndNoticesACut) {
  Mat flow;
  Mat confidence;
  estimator_->calcWithConfidence(scene_.first, scene_.second, flow, confidence);
  EXPECT_TRUE(same(flow, flowFrom(estimator_)));
  EXPECT_GT(mean(confidence)[0], 180);
  EXPECT_FALSE(estimator_->isCut());
  estimator_->calcWithConfidence(scene_.first, Mat::zeros(flow.size(), scene_.first.type()), flow,
                                 confidence);
  EXPECT_EQ(countNonZero(confidence), 0);
  EXPECT_TRUE(estimator_->isCut());
}

TEST_F(Flow, TheInterpolatorMakesTheFrameBetween) {
  const Ptr<FrameInterpolator> interpolator = FrameInterpolator::create();
  Mat frame;
  EXPECT_THROW(interpolator->draw(0.5, frame), Exception);
  const fixtures::Scene scene({4, -2}, {-8, 6});
  const Mat truth = fixtures::Scene({2, -1}, {-4, 3}).second;
  interpolator->compute(scene.first, scene.second, 0.5, frame);
  EXPECT_GT(PSNR(frame, truth), PSNR(scene.first / 2 + scene.second / 2, truth) + 3);
  EXPECT_FALSE(interpolator->isCut());
  interpolator->draw(1, frame);
  EXPECT_TRUE(same(frame, scene.second));
}

TEST_F(Flow, TheDenoiserGainsFromEarlierFramesAndStoresItsSettings) {
  const Ptr<Denoiser> denoiser = Denoiser::create(PRESET_FAST);
  RNG random(1);
  std::vector<double> scores;
  Mat frame;
  for (int i = 0; i < 6; ++i) {
    Mat noise(scene_.first.size(), CV_16SC3);
    random.fill(noise, RNG::NORMAL, 0, 12);
    add(scene_.first, noise, frame, noArray(), CV_8U);
    i < 5 ? denoiser->applyNext(frame, frame) : denoiser->apply(frame, frame);
    scores.push_back(PSNR(frame, scene_.first));
    EXPECT_GT(denoiser->getColorNoise(), 11);  // The scene's own grain adds to it.
  }
  EXPECT_GT(scores[4], scores[0] + 1);
  EXPECT_NEAR(scores[5], scores[0], 0.5);

  denoiser->setStrength(1.5F);
  denoiser->setBayer(Denoiser::BAYER_GRBG);
  FileStorage written(".yml", FileStorage::WRITE | FileStorage::MEMORY);
  denoiser->write(written);
  const Ptr<Denoiser> read = Denoiser::create();
  read->read(FileStorage(written.releaseAndGetString(), FileStorage::MEMORY).root());
  EXPECT_EQ(read->getStrength(), 1.5F);
  EXPECT_EQ(read->getPreset(), PRESET_FAST);
  EXPECT_EQ(read->getBayer(), Denoiser::BAYER_GRBG);
  EXPECT_THROW(read->apply(frame, frame), Exception);
}

TEST_F(Flow, SuperpixelsAverageItAndTellTheirAges) {
  const Ptr<SuperpixelSPASM> segmenter = SuperpixelSPASM::create(20);
  segmenter->setTemporal(true);
  Mat1i labels;
  for (int i = 0; i < 3; ++i) segmenter->compute(scene_.first, labels);
  Mat1f means;
  segmenter->getMeans(scene_.motion, means);
  for (int label = 0; label < 20; ++label)
    EXPECT_NEAR(means(label, 1), mean(scene_.motion, labels == label)[1], 1e-5);
  Mat1f disparity(labels.size(), 7);
  segmenter->getMeans(disparity.setTo(-1, labels < 5), means);
  EXPECT_TRUE(std::isnan(means(4)) && means(5) == 7);
  std::vector<int> ages;
  segmenter->getAges(ages);
  EXPECT_EQ(ages, std::vector<int>(20, 2));
}

}  // namespace
}  // namespace cv::cellmat
