// Each expected value is worked out from the definition in docs/benchmarks.md.
#include "scores.h"

#include <gmock/gmock.h>

#include <sstream>

#include "energy_peers.h"
#include "report/disparity_scores.h"
#include "switching_median.h"
#include "table.h"

#include "report/superpixel_scores.h"

namespace benchmark {
namespace {

using cellmat::color_deviation, cellmat::connected_regions, cellmat::contour_density;
using cellmat::contour_recall, cellmat::Regions, cellmat::segmentation_accuracy;

using testing::ElementsAre;

template <class T>
cv::Mat_<T> grid(int rows, const std::vector<T>& values) {
  return cv::Mat_<T>(values, true).reshape(0, rows);
}

template <class T>
std::vector<T> values_of(const cv::Mat_<T>& mat) {
  return {mat.begin(), mat.end()};
}

TEST(StereoScore, InvalidPixelsTakeTheSmallerNeighbourOnTheirRow) {
  const auto disparity = grid<float>(3, {-1, 5, -1, -1, 3,  //
                                         0, -1, 7, -1, -1,  //
                                         -1, -1, -1, -1, -1});
  EXPECT_THAT(values_of(cellmat::fill_invalid(disparity)),
              ElementsAre(5, 5, 3, 3, 3, 0, 0, 7, 7, 7, 0, 0, 0, 0, 0));
}

TEST(StereoScore, CountsKnownPixelsThatAreOffByMoreThanTheTolerance) {
  // The errors are 2, 2.5, unknown, 0 once it is filled, and 1.5.
  const auto disparity = grid<float>(1, {12, 7.5, 50, -1, 10});
  const auto truth = grid<float>(1, {10, 10, 0, 10, 11.5});
  EXPECT_DOUBLE_EQ(bad_pixels(disparity, truth, 2), 25);
  EXPECT_DOUBLE_EQ(bad_pixels(disparity, truth, 1), 75);
}

TEST(EnergyPeers, AlphaExpansionIsExactForTwoLabelsAndBothReportTheirTrueEnergy) {
  for (int seed = 1; seed <= 10; ++seed) {
    StereoEnergy energy{cv::Mat3b(3, 4), cv::Mat3b(3, 4), 2};
    cv::RNG random(seed);
    for (const cv::Mat3b& view : {energy.left, energy.right})
      random.fill(view, cv::RNG::UNIFORM, 0, 90);
    int64_t least = INT64_MAX;
    for (int bits = 0; bits < 1 << 12; ++bits) {
      cv::Mat1s labels(3, 4);
      for (int i = 0; i < 12; ++i) labels(i) = static_cast<int16_t>(bits >> i & 1);
      least = std::min(least, energy(labels));
    }
    int64_t reported = 0;
    const Watcher watch = [&](int64_t now) { reported = now; };
    EXPECT_EQ(energy(alpha_expansion(energy, watch)), least);
    energy.labels = 4;
    for (const auto peer : {alpha_expansion, iterated_conditional_modes}) {
      const int64_t reached = energy(peer(energy, watch));
      EXPECT_EQ(reported, reached);
    }
  }
}

TEST(FlowScore, AveragesTheErrorOverKnownPixels) {
  const auto flow = grid<cv::Vec2f>(2, {{4, 5}, {1, 1}, {0, 0}, {0, 0}});
  const auto truth = grid<cv::Vec2f>(2, {{1, 1}, {1, 1}, {1e10, 0}, {0, 1e10}});
  EXPECT_DOUBLE_EQ(endpoint_error(flow, truth), 2.5);
}

TEST(SuperpixelScore, PiecesThatOnlyTouchAtACornerAreSeparateRegions) {
  const Regions regions = connected_regions(grid<int>(3, {7, 4, 7,  //
                                                          7, 4, 7,  //
                                                          4, 7, 7}));
  EXPECT_EQ(regions.count, 4);
  EXPECT_THAT(values_of(regions.labels), ElementsAre(0, 1, 2, 0, 1, 2, 3, 2, 2));
}

TEST(SuperpixelScore, AccuracyCountsEachRegionsMajority) {
  const Regions regions = connected_regions(grid<int>(2, {0, 0, 1, 1, 0, 0, 1, 1}));
  EXPECT_DOUBLE_EQ(segmentation_accuracy(regions, grid<int>(2, {5, 5, 5, 6, 5, 6, 7, 6})), 62.5);
}

TEST(SuperpixelScore, AContourPixelDiffersFromItsRightOrLowerNeighbour) {
  EXPECT_DOUBLE_EQ(contour_density(grid<int>(2, {0, 0, 1, 1, 0, 2, 2, 2})), 50);
}

TEST(SuperpixelScore, RecallReachesTwoPixels) {
  // Our contour is at 0, and the truth's are at 2 and 3.
  EXPECT_DOUBLE_EQ(contour_recall(grid<int>(1, {0, 1, 1, 1, 1}), grid<int>(1, {0, 0, 0, 1, 2})),
                   50);
}

TEST(SuperpixelScore, ColourDeviationIsTheMeanDistanceFromTheRegionsMean) {
  // The distances are 5, 5, 0 and 0.
  const auto image = grid<cv::Vec3b>(1, {{0, 0, 9}, {6, 8, 9}, {99, 0, 0}, {99, 0, 0}});
  EXPECT_DOUBLE_EQ(color_deviation(connected_regions(grid<int>(1, {0, 0, 1, 1})), image), 2.5);
}

TEST(Means, AreArithmeticAndGeometric) {
  EXPECT_DOUBLE_EQ(mean({2, 8}), 5);
  EXPECT_DOUBLE_EQ(geometric_mean({2, 8}), 4);
}

TEST(SwitchingMedian, ChangesOnlyExtremesAndWidensItsWindowAsNeeded) {
  // On one row the windows are runs of 3 and 5. The pair of whites needs the run of 5.
  cv::Mat1b result;
  switching_median(grid<uchar>(1, {10, 0, 30, 200, 50, 60, 255, 255, 70, 80}), result);
  EXPECT_THAT(values_of(result), ElementsAre(10, 10, 30, 200, 50, 60, 70, 80, 70, 80));
}

TEST(Table, IsMarkdownWithAlignedColumns) {
  Table table("Title", {"Name", "Time"});
  table.add({"longest", fixed(1.26, 1)});
  std::ostringstream text;
  text << table << Table("Empty", {"Name"});
  EXPECT_EQ(text.str(),
            "### Title\n\n"
            "| Name    | Time |\n"
            "| ------- | ---: |\n"
            "| longest |  1.3 |\n\n");
}

}  // namespace
}  // namespace benchmark
