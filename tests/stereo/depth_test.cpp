// Rectifying and depth. The Python tests hold the lenses against OpenCV's.
#include "camera/rigs.h"
#include "camera/view_map.h"
#include "stereo/features.h"
#include "stereo/pairs.h"
#include "stereo/rectifying.h"
#include "support/bench.h"
#include "support/errors.h"

namespace cellular::testing {
namespace {

constexpr Size kSmall{77, 21};

TEST(RectifyView, InterpolatesBetweenTheFourNearestPixels) {
  const Size held{kSmall.width, ViewMap::rows_for(kSmall.height)};
  const auto places = computed<int32_t>(held, 2, [](int x, int y, int axis) {
    return static_cast<int>(random_bits(1, axis, x, y) % (axis == 0 ? 90 * 256 : 30 * 256)) - 1200;
  });
  for (const int channels : {1, 3}) {
    const Pixels<uint8_t> frame = noise<uint8_t>(kSmall, channels, 2);
    const auto expected = computed<uint8_t>(kSmall, 3, [&](int x, int y, int c) {
      const auto place = [&](int axis, int side) {
        const double exact =
            std::lerp(places.at(x, y / 8, axis), places.at(x, y / 8 + 1, axis), y % 8 / 8.);
        return std::clamp(std::floor(exact / 4 + 0.5) / 64, 0., side - 1.);
      };
      const double u = place(0, kSmall.width);
      const double v = place(1, kSmall.height);
      double sum = 0;
      for (const auto [i, j] : positions(kSmall)) {
        sum += std::max(1 - std::abs(i - u), 0.) * std::max(1 - std::abs(j - v), 0.) *
               frame.at(i, j, c % channels);
      }
      return std::floor(sum + 0.5);
    });
    Pixels<uint8_t> packed = frame;
    packed.width *= std::exchange(packed.channels, 1);
    for (Bench& bench : benches()) {
      const Frame source{.layout = channels == 1 ? Frame::Layout::gray8 : Frame::Layout::packed,
                         .planes = {bench.plane(packed)}};
      const auto scratch = bench.blank<uint8_t>(kSmall, 4);
      const GatherableFrame laid_out{scratch.layer(2), channels == 1 ? nullptr : scratch.data};
      const auto colour = bench.blank<uint8_t>(kSmall, StereoFeatures::kColourLayers);
      bench.launch(LayOutFrame{source, laid_out}, kSmall);
      bench.launch(RectifyView{laid_out, bench.plane(places), colour}, kSmall);
      EXPECT_TRUE(bench.holds(colour, expected));
    }
  }
}

TEST(FindCoveredPixels, NeedsThePixelInTheLeftFrameAndItsMatchInTheRight) {
  const auto coverage = uniform<uint8_t>(kSmall, 1, 0, 3, 1);
  const auto sixteenths = uniform<int16_t>(kSmall, 1, -300, 600, 2);
  const auto expected = computed<uint8_t>(kSmall, 1, [&](int x, int y, int /*layer*/) {
    const auto disparity = static_cast<int>(std::floor(sixteenths.at(x, y) / 16. + 0.5));
    return coverage.at(x, y) % 2 == 1 && coverage.clamped(x - disparity, y) >= 2;
  });
  for (Bench& bench : benches()) {
    const auto is_covered = bench.blank<uint8_t>(kSmall);
    bench.launch(FindCoveredPixels{bench.plane(sixteenths), 0, bench.plane(coverage), is_covered},
                 kSmall);
    EXPECT_TRUE(bench.holds(is_covered, expected));
  }
}

struct Results {
  Results(const MovingScene& scene, const StereoOptions& options) {
    StereoMatcher(options, kCpu)
        .compute(scene.first.image(), scene.second.image(),
                 {.disparity = disparity.view(),
                  .confidence = confidence.view(),
                  .depth = depth.view(),
                  .encoded_depth = encoded.view()});
  }

  Pixels<float> disparity{kPairSize.width, kPairSize.height};
  Pixels<uint8_t> confidence{kPairSize.width, kPairSize.height};
  Pixels<float> depth{kPairSize.width, kPairSize.height};
  Pixels<uint16_t> encoded{kPairSize.width, kPairSize.height};
};

TEST(StereoDepth, IsFocalTimesBaselineOverParallaxWhereItIsSureAndNearEnough) {
  const MovingScene scene = pair_with(4, 19);
  const StereoRig rig = StereoRig::of({500, 0.2, {}, {}, 1.5}, kPairSize.width, kPairSize.height);
  const Pixels<float> dense = disparities(scene, {});
  // The limit of the depth, `min_confidence`, and the levels that disparity and depth then need.
  const std::tuple<float, float, int, int> cases[] = {
      {0, -1, 0, 153}, {10, 0, 0, 0}, {0, 0.8F, 204, 204}};
  for (const auto& [limit, least, for_disparity, for_depth] : cases) {
    const Results found(
        scene,
        {.calibration = rig, .max_depth = limit, .depth_unit = 0.0002F, .min_confidence = least});
    for (const auto [x, y] : positions(kPairSize)) {
      const int confidence = found.confidence.at(x, y);
      ASSERT_EQ(found.disparity.at(x, y), confidence >= for_disparity ? dense.at(x, y) : -1);
      const double metres = 100 / (dense.at(x, y) + 1.5);
      const bool is_known =
          dense.at(x, y) >= 0 && confidence >= for_depth && (limit == 0 || metres <= limit);
      ASSERT_EQ(std::isnan(found.depth.at(x, y)), !is_known) << x << ',' << y;
      ASSERT_NEAR(is_known ? found.depth.at(x, y) : metres, metres, 1e-5);
      ASSERT_NEAR(found.encoded.at(x, y), is_known && metres < 13.107 ? metres * 5000 : 0, 0.51);
    }
    EXPECT_NEAR(found.encoded.at(120, 75), 5000 * 100 / 20.5, 250);
  }
}

TEST(StereoDepth, LeavesOutMostOfWhatIsWrongWithEitherModel) {
  MovingScene scene = pair_with(4, 19);
  const Pixels<uint8_t> other = noise<uint8_t>(kPairSize, 3, 5);
  for (const auto [x, y] : positions({100 * 3, 50}))
    scene.second.at(60, 95 + y, x) = other.at(0, y, x);
  for (const StereoModel model : {StereoModel::robust, StereoModel::published}) {
    const Results found(
        scene, {.num_disparities = 32,
                .effort = StereoEffort::of(Preset::fast, model),
                .calibration = StereoRig::of({500, 0.2}, kPairSize.width, kPairSize.height)});
    std::array<std::array<int, 2>, 2> counts{};  // Right or wrong, and then known or not.
    for (const auto [x, y] : positions(kPairSize)) {
      const bool is_wrong = std::abs(found.disparity.at(x, y) + scene.motion.at(x, y).u) > 2;
      ++counts[is_wrong ? 1 : 0][std::isnan(found.depth.at(x, y)) ? 1 : 0];
      ASSERT_TRUE(found.disparity.at(x, y) >= 0 || found.confidence.at(x, y) == 0);
    }
    EXPECT_GT(counts[0][0], 3 * counts[0][1]) << name_of(model);
    EXPECT_LT(3 * counts[1][0], counts[1][1]) << name_of(model);
  }
}

TEST(StereoDepth, PixelsThatALensDoesNotCoverAreInvalidAndBlack) {
  const StereoRig rig = askew_rig(kPairSize).fitted_to(kPairSize.width, kPairSize.height);
  const std::array maps{ViewMap(rig, 0), ViewMap(rig, 1)};
  const Pixels<uint8_t> grey(kPairSize.width, kPairSize.height, 1, 200);
  Pixels<float> disparity(kPairSize.width, kPairSize.height);
  Pixels<uint8_t> rectified(kPairSize.width, kPairSize.height, 3);
  StereoMatcher({.calibration = rig}, kCpu)
      .compute(grey.image(), grey.image(),
               {.disparity = disparity.view(), .rectified = {PixelFormat::rgb, rectified.view()}});
  int uncovered = 0;
  for (const auto [x, y] : positions(kPairSize)) {
    const auto is_covered = [&, row = y](int view, long column) {
      return maps[view].is_covered[row * kPairSize.width + std::max(column, 0L)] != 0;
    };
    ASSERT_EQ(rectified.at(x, y, 1), is_covered(0, x) ? 200 : 0);
    uncovered += is_covered(0, x) ? 0 : 1;
    ASSERT_TRUE(disparity.at(x, y) == -1 ||
                (is_covered(0, x) && is_covered(1, x - std::lround(disparity.at(x, y)))));
  }
  EXPECT_GT(uncovered, 1000);
}

TEST(StereoDepth, NeedsACalibrationThatFitsTheFrames) {
  const MovingScene scene = pair_with(4, 19, kSmall);
  Pixels<float> depth(kSmall.width, kSmall.height);
  StereoMatcher matcher({}, kCpu);
  const auto work = [&] {
    matcher.compute(scene.first.image(), scene.second.image(), {.depth = depth.view()});
  };
  EXPECT_THAT(work, fails_with("depth needs a calibration"));
  matcher.set_options({.calibration = askew_rig({640, 480})});
  EXPECT_THAT(work, fails_with("the frames are 77x21"));
  EXPECT_THAT(work, fails_with("the frames are 77x21"));
  matcher.set_options({.calibration = askew_rig(kSmall)});
  EXPECT_NO_THROW(work());
}

}  // namespace
}  // namespace cellular::testing
