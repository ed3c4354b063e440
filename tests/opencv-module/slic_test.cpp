// createSuperpixelSPASM, in code that was written for SLIC.
#include <opencv2/cellmat.hpp>
#include <opencv2/ximgproc/slic.hpp>

#include "fixtures.h"

namespace cv::cellmat {
namespace {

using fixtures::raises;
using fixtures::same;

template <class Segmenter>
Mat labelsOf(const Ptr<Segmenter>& segmenter) {
  Mat labels;
  segmenter->getLabels(labels);
  return labels;
}

class AsSlic : public testing::Test {
 protected:
  template <class Segmenter>
  void expectSlicsResults(const Ptr<Segmenter>& segmenter) const {
    segmenter->iterate(10);
    segmenter->enforceLabelConnectivity();
    Mat mask;
    segmenter->getLabelContourMask(mask, true);
    const Mat labels = labelsOf(segmenter);
    double highest = 0;
    minMaxLoc(labels, nullptr, &highest);
    EXPECT_EQ(labels.type(), CV_32SC1);
    EXPECT_EQ(highest + 1, segmenter->getNumberOfSuperpixels());
    EXPECT_NEAR(segmenter->getNumberOfSuperpixels(), 60, 15);
    EXPECT_NEAR(fixtures::share(mask == 255), 0.25, 0.2);
  }

  const Mat image_ = fixtures::Scene({}, {}).first;
  const Ptr<SuperpixelSPASM> spasm_ = createSuperpixelSPASM(image_, 16);
};

TEST_F(AsSlic, TheSameCodeRunsOnBoth) {
  expectSlicsResults(ximgproc::createSuperpixelSLIC(image_, ximgproc::SLICO, 16));
  expectSlicsResults(spasm_);
}

TEST_F(AsSlic, GivesComputesLabelsWithOrWithoutIterate) {
  Mat expected;
  SuperpixelSPASM::create(160 * 96 / (16 * 16))->compute(image_, expected);
  EXPECT_EQ(spasm_->getNumberOfSuperpixels(), 60);
  EXPECT_TRUE(same(labelsOf(spasm_), expected));
  spasm_->iterate(100);
  EXPECT_FALSE(same(labelsOf(spasm_), expected));
  spasm_->iterate();
  EXPECT_TRUE(same(labelsOf(spasm_), expected));
}

TEST_F(AsSlic, NeitherTheImageNorTheLabelsAreShared) {
  Mat image = image_.clone();
  const auto spasm = createSuperpixelSPASM(image, 16);
  image = 0;
  const Mat earlier = labelsOf(spasm);
  spasm->iterate(1);
  EXPECT_FALSE(same(labelsOf(spasm), earlier));
  EXPECT_TRUE(same(earlier, labelsOf(spasm_)));
}

TEST_F(AsSlic, EnforcingJoinsThoseBelowAShareOfTheMeanArea) {
  spasm_->enforceLabelConnectivity(0);
  EXPECT_EQ(spasm_->getNumberOfSuperpixels(), 60);
  spasm_->enforceLabelConnectivity(75);
  EXPECT_LT(spasm_->getNumberOfSuperpixels(), 60);
  const Mat labels = labelsOf(spasm_);
  for (int label = 0; label < spasm_->getNumberOfSuperpixels(); ++label) {
    EXPECT_GE(countNonZero(labels == label), 16 * 16 * 3 / 4);
  }
}

TEST_F(AsSlic, SlicsAlgorithmIsNeverReadAsARegionSize) {
  const Mat image = fixtures::texture({160, 100}, 1);
  EXPECT_EQ(createSuperpixelSPASM(image, ximgproc::SLICO)->getNumSuperpixels(), 160);
  EXPECT_EQ(createSuperpixelSPASM(image, ximgproc::SLIC, 20)->getNumSuperpixels(), 40);
  EXPECT_EQ(createSuperpixelSPASM(image, ximgproc::MSLIC, 20, 5.F)->getNumSuperpixels(), 40);
  EXPECT_EQ(createSuperpixelSPASM(image, 20, PRESET_FAST)->getPreset(), PRESET_FAST);
  EXPECT_THAT([&] { createSuperpixelSPASM(image, 20, 2); }, raises("algorithm is 20"));
}

TEST_F(AsSlic, BadArgumentsRaise) {
  EXPECT_THAT([&] { createSuperpixelSPASM(image_, 0); }, raises("region_size is 0"));
  EXPECT_THAT([] { createSuperpixelSPASM(Mat1b(2160, 3840)); },
              raises("region_size is 10; for 3840x2160 it must be 17 or more"));
  EXPECT_THAT([] { createSuperpixelSPASM(Mat3i(9, 9)); }, raises("image is CV_32SC3"));
  EXPECT_THAT([&] { spasm_->iterate(-1); }, raises("num_iterations is -1"));
  EXPECT_THAT([&] { spasm_->enforceLabelConnectivity(101); }, raises("min_element_size is 101"));
  EXPECT_THAT([] { SuperpixelSPASM::create()->iterate(); }, raises("createSuperpixelSPASM"));
  EXPECT_EQ(createSuperpixelSPASM(image_, INT_MAX)->getNumberOfSuperpixels(), 1);
}

}  // namespace
}  // namespace cv::cellmat
