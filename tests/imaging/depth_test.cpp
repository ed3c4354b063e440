#include "imaging/depth.h"

#include <endian.h>

#include <cmath>
#include <limits>

#include "cellular/superpixels.h"
#include "imaging/formats.h"
#include "stereo/pairs.h"
#include "support/bench.h"
#include "support/errors.h"
#include "support/executors.h"
#include "support/rig.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{90, 60};

class Reducer {
 public:
  explicit Reducer(const std::shared_ptr<Executor>& executor = host_executor()) : rig_(executor) {}

  template <class T>
  std::vector<uint8_t> operator()(const Pixels<T>& pixels, std::optional<PixelFormat> format = {},
                                  DepthReducer::Curve curve = DepthReducer::Curve::fresh) {
    Image image = rig_.image(pixels);
    image.format = format.value_or(image.format);
    Staging staging(rig_.executor());
    const Frame frame = reducer_.reduce(stage_frame(staging, "the frame", image), curve);
    return download(rig_.executor(),
                    frame.planes[0].corner(pixels.width * pixels.channels, pixels.height))
        .values;
  }

  Levels levels() const { return reducer_.curve().levels(); }

 private:
  Rig rig_;
  DepthReducer reducer_{rig_.executor()};
};

/// `to_value` takes each level, with a fraction from 0 to 1 as a real sensor's finer steps.
template <class T, class F>
Pixels<T> deepened(const Pixels<uint8_t>& picture, const F& to_value, uint32_t seed = 5) {
  const auto fractions = noise<uint8_t>({picture.width, picture.height}, picture.channels, seed);
  Pixels<T> deep(picture.width, picture.height, picture.channels);
  for (size_t i = 0; i < deep.values.size(); ++i)
    deep.values[i] = static_cast<T>(to_value(picture.values[i] + fractions.values[i] / 256.0));
  return deep;
}

TEST(DeepFrames, AnOrdinaryPictureGetsItsOwnEightBitsBack) {
  for (const auto& [name, executor] : every_lane_layer()) {
    Reducer reduce(executor);
    for (const int channels : {1, 3, 4}) {
      const Pixels<uint8_t> picture = noise<uint8_t>({67, 9}, channels, 1);
      for (const int factor : {1, 4, 16, 256}) {
        EXPECT_EQ(reduce(deepened<uint16_t>(picture, [&](double v) { return v * factor; })),
                  picture.values)
            << name << ' ' << factor;
        EXPECT_EQ(reduce.levels(), (Levels{0, 256.0 * factor - 1})) << name;
      }
      EXPECT_EQ(reduce(deepened<float>(picture, [](double v) { return std::floor(v) / 255; })),
                picture.values)
          << name;
      EXPECT_EQ(reduce.levels(), (Levels{0, 1})) << name;
    }
    const Pixels<uint8_t> grey = noise<uint8_t>({67, 9}, 1, 2);
    const auto big_endian = [](double v) { return htobe16(static_cast<uint16_t>(v * 16)); };
    EXPECT_EQ(reduce(deepened<uint16_t>(grey, big_endian), PixelFormat::gray16_be), grey.values)
        << name;
  }
}

// The slope of the levels against the picture's, and their root mean square distance from that
// line.
std::pair<double, double> fit(const std::vector<uint8_t>& levels, const Pixels<uint8_t>& picture,
                              size_t first) {
  std::array<double, 5> sums{};
  for (size_t i = first; i < levels.size(); ++i) {
    const double x = picture.values[i];
    const double y = levels[i];
    sums = {sums[0] + x, sums[1] + y, sums[2] + x * x, sums[3] + x * y, sums[4] + y * y};
  }
  const auto mean = [&](int i) { return sums[i] / static_cast<double>(levels.size() - first); };
  const double covariance = mean(3) - mean(0) * mean(1);
  const double slope = covariance / (mean(2) - mean(0) * mean(0));
  return {slope, std::sqrt(std::max(mean(4) - mean(1) * mean(1) - slope * covariance, 0.0))};
}

TEST(DeepFrames, DetailSurvivesAnyOffsetScaleAndOutliers) {
  const Pixels<uint8_t> picture = gray_of(moving_scene(kSize, {}, {}).first);
  const auto expect_detail = [&]<class T>(Pixels<T> deep, T outlier, T spread) {
    for (const size_t percent : {0, 3, 20}) {
      const size_t count = deep.values.size() * percent / 100;
      for (size_t i = 0; i < count; ++i) deep.values[i] = outlier + static_cast<T>(i % 4) * spread;
      const auto [slope, residue] = fit(Reducer()(deep), picture, count);
      EXPECT_GT(slope, 0.75) << percent << "% of " << outlier;
      EXPECT_LT(residue / slope, 3) << percent << "% of " << outlier;
    }
  };
  const auto thermal = deepened<uint16_t>(picture, [](double v) { return 29300 + 4 * v; });
  expect_detail(thermal, uint16_t{65535}, uint16_t{0});
  expect_detail(thermal, uint16_t{0}, uint16_t{0});
  expect_detail(thermal, uint16_t{45000}, uint16_t{30});
  expect_detail(deepened<uint16_t>(picture, [](double v) { return 11 * v; }), uint16_t{65535},
                uint16_t{0});
  expect_detail(deepened<float>(picture, [](double v) { return v * 1e-9; }), 5e-3F, 1e-8F);
  expect_detail(deepened<float>(picture, [](double v) { return v / 10 - 40; }),
                std::numeric_limits<float>::quiet_NaN(), 0.F);
  expect_detail(deepened<float>(picture, [](double v) { return v * 1e6; }),
                std::numeric_limits<float>::infinity(), 0.F);
}

TEST(DeepFrames, ARareFeatureOnAFlatFrameShows) {
  Pixels<uint16_t> words(300, 200, 1, 30000);
  Pixels<float> floats(300, 200, 1, 20.5F);
  words.at(7, 9) = 30100;
  floats.at(7, 9) = 28;
  for (const auto& levels : {Reducer()(words), Reducer()(floats)})
    EXPECT_GT(levels[9 * 300 + 7], levels[0] + 20);
}

TEST(DeepFrames, TheHeldCurveStaysUntilTheSceneChanges) {
  const Pixels<uint8_t> picture = gray_of(moving_scene(kSize, {}, {}).first);
  Reducer reduce;
  const auto levels_at = [&](int offset, uint32_t seed) {
    reduce(deepened<uint16_t>(
               picture, [&](double v) { return offset + 9 * v; }, seed),
           {}, DepthReducer::Curve::held);
    return reduce.levels();
  };
  const Levels first = levels_at(20000, 1);
  EXPECT_EQ(levels_at(20030, 2), first);
  EXPECT_EQ(levels_at(19970, 3), first);
  EXPECT_NEAR(levels_at(40000, 1).black, first.black + 20000, 1);
}

template <class T, class F>
void expect_scores_of_eight_bits(const F& to_value) {
  const MovingScene scene = pair_with(9, 27);
  const Pixels<T> left = deepened<T>(scene.first, to_value);
  const Pixels<T> right = deepened<T>(scene.second, to_value, 6);
  const auto [width, height] = kPairSize;

  Pixels<float> disparity(width, height);
  StereoMatcher({}, kCpu).compute(left.image(), right.image(), {.disparity = disparity.view()});
  EXPECT_LT(share_off_by_one(scene, disparity),
            share_off_by_one(scene, disparities(scene, {})) + 0.005);

  Pixels<FlowVector> flow(width, height);
  FlowEstimator({}, kCpu).compute(left.image(), right.image(), {.flow = flow.view()});
  EXPECT_NEAR(flow.at(120, 75).u, -27, 0.2);
  EXPECT_NEAR(flow.at(200, 20).u, -9, 0.2);

  Pixels<int32_t> labels(width, height);
  SuperpixelSegmenter({.num_superpixels = 40}, kCpu)
      .compute(left.image(), {.labels = labels.view()});
  Pixels<int> on_the_disc(40, 2);
  for (const auto [x, y] : positions(kPairSize))
    ++on_the_disc.at(labels.at(x, y), scene.motion.at(x, y).u < -20 ? 1 : 0);
  int astray = 0;
  for (int label = 0; label < 40; ++label)
    astray += std::min(on_the_disc.at(label, 0), on_the_disc.at(label, 1));
  EXPECT_LT(astray, 40);
}

TEST(DeepFrames, StereoFlowAndSuperpixelsScoreAsInEightBits) {
  expect_scores_of_eight_bits<uint16_t>([](double v) { return 29300 + 3 * v; });
  expect_scores_of_eight_bits<float>([](double v) { return v / 1000 - 3; });
}

TEST(DeepFrames, ASuperpixelsColourIsOnTheImagesOwnScale) {
  const Pixels<uint8_t> picture = moving_scene(kSize, {}, {}).first;
  const auto mean_red = [&](const Image& image) {
    SuperpixelSegmenter segmenter({.num_superpixels = 1}, kCpu);
    segmenter.compute(image, {});
    return segmenter.superpixels(image)[0].color[0];
  };
  const double red = mean_red(picture.image()) + 0.5;
  EXPECT_NEAR(mean_red(deepened<uint16_t>(picture, [](double v) { return 29300 + 4 * v; }).image()),
              (29300 + 4 * red) / 256, 0.02);
  EXPECT_NEAR(mean_red(deepened<float>(picture, [](double v) { return v / 10 - 40; }).image()),
              red / 10 - 40, 0.1);
  const Pixels<float> radiance =
      deepened<float>(picture, [](double v) { return std::exp(v / 20); });
  double sum = 0;
  for (const auto [x, y] : positions(kSize)) sum += radiance.at(x, y);
  EXPECT_FLOAT_EQ(mean_red(radiance.image()), sum / (kSize.width * kSize.height));
}

TEST(DeepFrames, TheNoiseOfAPlainBackgroundDoesNotDrownASmallWarmObject) {
  constexpr Size kFrame{640, 480};
  constexpr int kSide = 20;
  const Pixels<uint8_t> texture = moving_scene(kSize, {}, {}).first;
  for (const int top : {70, 190, 333}) {
    const auto frame = [&](int left) {
      Pixels<uint16_t> values = noise<uint16_t>(kFrame, 1, left);
      for (uint16_t& value : values.values) value = 7000 + value / 256;
      for (const auto [x, y] : positions({kSide, kSide}))
        values.at(left + x, top + y) = 9000 + 23 * texture.at(x, y);
      return values;
    };
    Pixels<FlowVector> flow(kFrame.width, kFrame.height);
    FlowEstimator({}, kCpu).compute(frame(300).image(), frame(306).image(), {.flow = flow.view()});
    EXPECT_NEAR(flow.at(300 + kSide / 2, top + kSide / 2).u, 6, 0.5) << top;
  }
}

TEST(DepthKernels, ALevelIsTheBasePlusEachSegmentsShare) {
  constexpr Size kArea{71, 5};
  auto values = uniform<float>(kArea, 1, -100, 1500, 1);
  values.at(3, 3) = NAN;
  const auto expected = computed<uint8_t>(kArea, 1, [&](int x, int y, int) {
    const float value = values.at(x, y);
    return !(value > 0)
               ? 0
               : 0.5 + (value < 400 ? value / 2 : 200 + (std::min(value, 1200.F) - 400) / 16);
  });
  for (Bench& on : benches()) {
    const Plane<float> plane = on.plane(values);
    const Plane<const uint8_t> bytes{reinterpret_cast<uint8_t*>(plane.data), kArea.width,
                                     kArea.height, 4 * plane.pitch};
    const DepthCurve curve{2, 0.5F, {{{0, 400, 0.5F}, {400, 800, 0.0625F}}}};
    const ApplyDepthCurve kernel{{.layout = Frame::Layout::floats, .planes = {bytes}},
                                 on.array<DepthCurve>({curve}),
                                 on.blank<uint8_t>(kArea)};
    on.launch(kernel, kArea);
    EXPECT_TRUE(on.holds(kernel.to, expected));
  }
}

}  // namespace
}  // namespace cellular::testing
