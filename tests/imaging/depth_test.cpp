#include "imaging/depth.h"

#include <endian.h>

#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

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

// A curve, as the values at its corners and their levels.
using Corners = std::vector<std::pair<double, double>>;

double level_on(const Corners& curve, double value) {
  double level = curve[0].second;
  for (size_t i = 1; i < curve.size() && value > curve[i - 1].first; ++i) {
    const double share = (value - curve[i - 1].first) / (curve[i].first - curve[i - 1].first);
    level = std::lerp(curve[i - 1].second, curve[i].second, std::min(share, 1.));
  }
  return level;
}

// What a curve is fitted to.
struct Sample {
  template <class T>
  explicit Sample(const std::array<Pixels<T>, 2>& frames) : has_floats(sizeof(T) == 4) {
    const int64_t pixels = kSize.width * kSize.height;
    std::vector<double> steps;
    for (const auto [frame, i] : positions({2, 512})) {
      const auto draw = static_cast<int64_t>(random_bits(0, 0, i, 0) / 2 % pixels);
      const auto [y, x] = std::div(static_cast<int>((i * pixels + draw) / 512), kSize.width);
      const double value = frames[frame].at(x, y, i % 3);
      if (std::isnan(value)) continue;
      values.push_back(value);
      steps.push_back(std::fmin(std::abs(value - frames[frame].clamped(x - 1, y, i % 3)), 1e30));
    }
    std::ranges::sort(values);
    std::ranges::sort(steps);
    grain = steps[steps.size() / 2];
    unclipped = values;
    std::erase_if(unclipped, [&](double v) { return v == values.front() || v == values.back(); });
    if (unclipped.empty()) unclipped = values;
    const size_t last = unclipped.size() - 1;
    knots = {values.front()};
    for (int i = 0; i <= 32; ++i)
      knots.push_back(unclipped[last / 200 + (last - last / 200 * 2) * i / 32]);
    knots.push_back(values.back());
  }

  bool has_floats;
  std::vector<double> values;
  std::vector<double> unclipped;
  std::vector<double> knots;  // Around a tail, 32 equal shares and a tail.
  double grain;
};

// For an 8-bit picture times a whole number. Empty for anything else.
Corners unscaling_curve(const Sample& sample) {
  const auto is_widened = [](double value) { return std::fmod(value, 257) == 0; };
  if (sample.has_floats) return {};
  if (sample.values.back() > 0 && std::ranges::all_of(sample.values, is_widened))
    return {{0, 0}, {65535, 65535 / 256.}};
  const auto low = static_cast<int>(sample.unclipped.front());
  const auto high = static_cast<int>(sample.unclipped.back());
  int step = 0;
  for (const double value : sample.unclipped) step = std::gcd(step, static_cast<int>(value) - low);
  if (step < 2 || step > 257 || high - low < 32 * step || high - low > 255 * step) return {};
  const int start = high / step < 256 ? low % step : low - (255 - (high - low) / step) / 2 * step;
  return {{start, 0.5}, {start + 255 * step, 255.5}};
}

Corners curve_by_definition(const Sample& sample) {
  if (Corners curve = unscaling_curve(sample); !curve.empty()) return curve;
  const std::vector<double>& knots = sample.knots;
  std::vector<double> widths(34);
  for (int i = 0; i < 34; ++i) widths[i] = knots[i + 1] - knots[i];

  // The body is the narrowest three quarters of the shares. No share counts as much wider.
  std::vector<double> shares(widths.begin() + 1, widths.end() - 1);
  std::erase(shares, 0);
  std::ranges::sort(shares);
  double body = 0;
  for (const double share : shares)
    body += share <= shares[(3 * shares.size() - 1) / 4] ? share : 0;
  const double noise_span = 80 * std::clamp(2 * sample.grain - body / 3, 0., sample.grain);
  const double widest =
      std::max({body / 3, 8 * sample.grain, noise_span, sample.has_floats ? 0. : 64.});
  for (int i = 0; i < 34 && body > 0; ++i)
    widths[i] = std::min(widths[i], i % 33 == 0 ? widest / 4 : widest);
  const double total = std::accumulate(widths.begin(), widths.end(), 0.);
  const double used = total - widths.front() - widths.back();

  double range = sample.has_floats && knots[33] <= 1 ? 1 : 256;
  while (range > 1 && range <= knots[33]) range *= 2;
  const bool fits_bytes = !sample.has_floats && range == 256 && (used > 0 || knots[34] < 256);
  if (knots[1] >= 0 && (used >= 0.7 * range || fits_bytes)) {
    return range == 1 ? Corners{{0, 0.5}, {1, 255.5}}
                      : Corners{{0, 0}, {range - 1, 256 - 256 / range}};
  }

  const double flat = !sample.has_floats ? 255 : total > 0 ? 0 : std::max(std::abs(knots[0]), 1.);
  const double span = std::max({total, flat, noise_span});
  const double spare = span - total;
  const double below = sample.has_floats ? spare / 2
                                         : std::max(spare * knots[0] / 65535,
                                                    std::min((noise_span - total) / 2, knots[0]));
  Corners curve{{knots[0] - below, 0.5}, {knots[0], 0.5 + 255 * below / span}};
  for (int i = 0; i < 34; ++i)
    curve.emplace_back(knots[i + 1], curve.back().second + 255 * widths[i] / span);
  curve.emplace_back(knots[34] + spare - below, 255.5);
  return curve;
}

void expect_curve(const DepthCurve& found, const Corners& expected) {
  Corners corners{{found.segments[0].start, found.base}};
  for (int i = 0; i < found.count; ++i) {
    const auto [start, width, slope] = found.segments[i];
    corners.emplace_back(1. * start + width, corners.back().second + 1. * width * slope);
  }
  for (const auto& [value, level] : corners) ASSERT_NEAR(level, level_on(expected, value), 0.02);
  for (const auto& [value, level] : expected) ASSERT_NEAR(level_on(corners, value), level, 0.02);
}

// Each scene turns the levels of a picture into values. They follow each other as in a video.
template <class T>
void expect_curves(const std::vector<std::function<double(double)>>& scenes) {
  const MovingScene pictures = moving_scene(kSize, {3, 0}, {9, 0});
  for (const auto& [name, executor] : every_lane_layer()) {
    DepthReducer reducer(*executor);
    Corners held;
    for (size_t i = 0; i < scenes.size(); ++i) {
      SCOPED_TRACE(text(name, ", scene ", i));
      const std::array frames{deepened<T>(pictures.first, scenes[i]),
                              deepened<T>(pictures.second, scenes[i], 6)};
      const Sample sample(frames);
      const Corners fresh = curve_by_definition(sample);
      const double low = sample.knots[2];
      const double high = sample.knots[32];
      const auto contrast = [&](const Corners& on) {
        return level_on(on, high) - level_on(on, low);
      };
      if (i == 0 || low < held.front().first || high > held.back().first ||
          2 * contrast(held) < contrast(fresh))
        held = fresh;

      Rig rig(executor);
      Staging staging(*executor);
      const Frame first = stage_frame(staging, "the first", rig.image(frames[0]));
      const Frame second = stage_frame(staging, "the second", rig.image(frames[1]));
      reducer.reduce(first, second, DepthReducer::Curve::fresh);
      expect_curve(reducer.curve(), fresh);
      reducer.reduce(first, second, DepthReducer::Curve::held);
      expect_curve(reducer.curve(), held);
    }
  }
}

TEST(DepthKernels, TheCurveFollowsTheRulesForItsSampleAndIsHeldWhileItSuits) {
  const auto grain = [](double v) { return v - std::floor(v); };
  expect_curves<uint16_t>({[](double v) { return 257 * std::floor(v); },
                           [](double v) { return 12 * std::floor(v) + 5; },
                           [](double v) { return 12 * std::floor(v) + 9000; },
                           [](double v) { return 9000 + 11 * v; },
                           [](double v) { return 9800 + 4 * v; },
                           [&](double v) { return grain(v) < 0.1 ? 45000 + v : 29300 + 4 * v; },
                           [&](double v) { return 7000 + 40 * grain(v); },
                           [&](double v) { return 4095 * std::fmod(v / 90, 1); },
                           [](double v) { return v / 3; }, [](double) { return 30000; }});
  expect_curves<float>({[](double v) { return std::fmod(v / 90, 1); },
                        [&](double v) { return grain(v) < 0.1 ? NAN : v / 10 - 40; },
                        [](double v) { return std::exp(v / 10); },
                        [&](double v) { return 5 + grain(v); }, [](double) { return 20.5; }});
}

}  // namespace
}  // namespace cellular::testing
