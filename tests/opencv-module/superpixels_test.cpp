#include "cellular/superpixels.h"

#include <opencv2/cellmat.hpp>
#include <set>

#include "fixtures.h"

namespace cv::cellmat {
namespace {

using fixtures::raises;
using fixtures::same;

size_t countLabels(const Mat1i& labels) { return std::set(labels.begin(), labels.end()).size(); }

class Superpixels : public testing::Test {
 protected:
  Mat labels(InputArray density = noArray()) const {
    Mat result;
    segmenter_->compute(image_, result, density);
    return result;
  }

  const Mat image_ = fixtures::Scene({}, {}).first;
  const Ptr<SuperpixelSPASM> segmenter_ = SuperpixelSPASM::create(60);
};

TEST_F(Superpixels, LabelsCountFromZeroAndEachIsOneRegion) {
  EXPECT_EQ(segmenter_->getNumberOfSuperpixels(), 0);
  const Mat result = labels();
  ASSERT_EQ(result.type(), CV_32SC1);
  ASSERT_EQ(segmenter_->getNumberOfSuperpixels(), 60);
  EXPECT_EQ(countLabels(result), 60);
  for (int label = 0; label < 60; ++label) {
    Mat pieces;
    EXPECT_EQ(connectedComponents(result == label, pieces, 4), 2) << label;  // With the background.
  }
}

TEST_F(Superpixels, DefaultsAreTheCores) {
  const cellular::SuperpixelOptions core;
  const auto segmenter = SuperpixelSPASM::create();
  EXPECT_EQ(segmenter->getNumSuperpixels(), core.num_superpixels);
  EXPECT_EQ(segmenter->getCompactness(), core.compactness);
  EXPECT_EQ(segmenter->getAdaptivity(), core.adaptivity);
}

TEST_F(Superpixels, FollowAnEdgeInEveryImageType) {
  Mat1b disc(image_.size(), 60);
  circle(disc, {83, 45}, 31, 190, FILLED);
  Mat deep;
  disc.convertTo(deep, CV_16U, 257);
  std::vector<Mat> images{disc, deep, {}, {}};
  cvtColor(disc, images[2], COLOR_GRAY2BGR);
  cvtColor(disc, images[3], COLOR_GRAY2BGRA);
  for (const Mat& image : images) {
    Mat result;
    segmenter_->compute(image, result);
    int leaked = 0;
    for (int label = 0; label < 60; ++label) {
      leaked += std::min(countNonZero((result == label) & (disc == 60)),
                         countNonZero((result == label) & (disc == 190)));
    }
    EXPECT_LT(leaked, countNonZero(disc == 190) / 50) << typeToString(image.type());
  }
}

TEST_F(Superpixels, TemporalRemembersTheLastFrameUntilCleared) {
  segmenter_->setTemporal(true);
  const Mat first = labels();
  EXPECT_FALSE(same(labels(), first));
  segmenter_->clear();
  EXPECT_TRUE(same(labels(), first));
}

TEST_F(Superpixels, StatsAndAdjacencyDescribeTheLabels) {
  Mat1f centers;
  Mat1f colors;
  Mat1i areas;
  Mat1i pairs;
  EXPECT_THAT([&] { segmenter_->getAdjacency(pairs); }, raises("call compute first"));
  const Mat1i result = labels();
  Mat3b tinted(image_.size());
  randu(tinted, Scalar(0, 50, 200), Scalar(50, 200, 255));
  segmenter_->getStats(tinted, centers, colors, areas);
  segmenter_->getAdjacency(pairs);
  ASSERT_EQ(areas.rows, 60);
  for (int label = 0; label < 60; ++label) {
    std::vector<Point> pixels;
    findNonZero(result == label, pixels);
    EXPECT_EQ(areas(label), pixels.size());
    EXPECT_NEAR(centers(label, 0), mean(pixels)[0], 1e-3);
    EXPECT_NEAR(colors(label, 0), mean(tinted, result == label)[0], 1e-3);
  }
  std::vector<Point2f> points;
  std::vector<Vec2i> edges;
  segmenter_->getStats(tinted, points, noArray(), noArray());
  segmenter_->getAdjacency(edges);
  EXPECT_TRUE(same(Mat(points).reshape(1, centers.rows), centers));
  EXPECT_TRUE(same(Mat(edges).reshape(1, pairs.rows), pairs));
  ASSERT_GE(pairs.rows, 59);
  for (int i = 0; i < pairs.rows; ++i) {
    Mat pieces;
    EXPECT_EQ(connectedComponents((result == pairs(i, 0)) | (result == pairs(i, 1)), pieces, 4), 2);
  }
}

TEST_F(Superpixels, CrowdWhereADensityMapOfAnySizeIsBright) {
  Mat1b density(10, 10, 30);
  density.colRange(0, 5) = 240;
  const Mat result = labels(density);
  EXPECT_GT(countLabels(result.colRange(0, 80)), 2 * countLabels(result.colRange(80, 160)));
  EXPECT_TRUE(same(labels(Mat1d(density) / 1000), labels(Mat1s(density))));
  EXPECT_THAT([&] { labels(Mat2f(4, 4)); }, raises("density is CV_32FC2"));
}

TEST_F(Superpixels, ContoursAreTheLastResultsWhateverHappenedSince) {
  Mat thin;
  Mat thick;
  EXPECT_THAT([&] { segmenter_->getLabelContourMask(thin); }, raises("call compute first"));

  Mat result = labels();
  Mat padded;
  copyMakeBorder(result, padded, 1, 1, 1, 1, BORDER_REPLICATE);
  const auto differs = [&](int dx, int dy) {
    return padded({{1, 1}, image_.size()}) != padded({{1 + dx, 1 + dy}, image_.size()});
  };
  result = 0;
  EXPECT_THROW(segmenter_->compute(Mat1b(1, 40000), result), Exception);
  segmenter_->setBackend(BACKEND_CPU);

  segmenter_->getLabelContourMask(thin, false);
  segmenter_->getLabelContourMask(thick);
  EXPECT_TRUE(same(thin, differs(1, 0) | differs(0, 1)));
  EXPECT_TRUE(same(thick, thin | differs(-1, 0) | differs(0, -1)));
}

TEST_F(Superpixels, BadSettingsRaise) {
  EXPECT_THAT([] { SuperpixelSPASM::create(0); }, raises("numSuperpixels is 0"));
  EXPECT_THAT([&] { segmenter_->setCompactness(NAN); }, raises("compactness"));
  EXPECT_THAT([&] { segmenter_->setAdaptivity(2); }, raises("adaptivity is 2"));
  segmenter_->setAdaptivity(1);
  const Mat even = Mat::ones(16, 16, CV_8U);
  EXPECT_THAT([&] { segmenter_->compute(even, noArray(), even); },
              raises("adaptivity has no effect"));
  EXPECT_THAT([&] { segmenter_->setTopology(3); }, raises("topology is 3"));
}

}  // namespace
}  // namespace cv::cellmat
