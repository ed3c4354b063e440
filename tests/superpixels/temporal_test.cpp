// Superpixels on video.
#include <algorithm>
#include <array>
#include <utility>

#include "superpixels/regions.h"
#include "support/errors.h"
#include "support/executors.h"
#include "support/planes.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{320, 240};
constexpr int kCount = 150;
constexpr int kSquare = 28;

// A still scene under fresh noise, perhaps with a magenta square whose left edge is at `left`.
Pixels<uint8_t> frame_of(const Pixels<uint8_t>& still, uint32_t number, int left = -kSquare) {
  Pixels<uint8_t> frame = noise<uint8_t>(kSize, 3, number);
  for (size_t i = 0; i < frame.values.size(); ++i)
    frame.values[i] = static_cast<uint8_t>(min(still.values[i] + frame.values[i] / 32, 255));
  for (const auto [x, y] : positions({kSquare, kSquare})) {
    for (int c = 0; c < 3 && left + x >= 0; ++c) frame.at(left + x, 30 + y, c) = c == 1 ? 0 : 255;
  }
  return frame;
}

double share_kept(const Labels& before, const Labels& after) {
  double kept = 0;
  for (size_t i = 0; i < before.values.size(); ++i) kept += before.values[i] == after.values[i];
  return kept / static_cast<double>(before.values.size());
}

// The same regions, whatever their labels. Where three meet, the labels' order settles a few
// pixels.
bool same_shapes(const Labels& a, const Labels& b) {
  std::vector<std::array<int, kCount>> overlaps(kCount);
  for (size_t i = 0; i < a.values.size(); ++i) ++overlaps.at(a.values[i]).at(b.values[i]);
  double shared = 0;
  for (const auto& of_region : overlaps) shared += std::ranges::max(of_region);
  return shared > 0.97 * static_cast<double>(a.values.size());
}

class TemporalSuperpixels : public ::testing::Test {
 protected:
  Labels next(const Pixels<uint8_t>& frame, const Image* density = nullptr) {
    Labels labels(frame.width, frame.height);
    const int count = segmenter.compute(frame.image(), {.labels = labels.view()}, density);
    EXPECT_TRUE(is_partition(labels, count));
    return labels;
  }
  static Labels fresh(const Pixels<uint8_t>& frame) {
    return segment(frame, {.num_superpixels = kCount});
  }

  const Pixels<uint8_t> still = moving_scene(kSize, {}, {}).first;
  SuperpixelOptions options{.num_superpixels = kCount, .temporal = true};
  SuperpixelSegmenter segmenter{options, sharing(host_executor())};
};

TEST_F(TemporalSuperpixels, KeepTheirLabelsUnderNoiseAsFreshOnesDoNot) {
  EXPECT_LT(share_kept(fresh(frame_of(still, 1)), fresh(frame_of(still, 2))), 0.6);
  for (const Preset preset : {Preset::fast, Preset::balanced, Preset::quality}) {
    options.effort = SuperpixelEffort::of(preset);
    segmenter.set_options(options);
    Labels last = next(frame_of(still, 0));
    double kept = 0;
    for (uint32_t number = 1; number <= 20; ++number) {
      const Labels before = std::exchange(last, next(frame_of(still, number)));
      kept += share_kept(before, last) / 20;
    }
    EXPECT_GT(kept, 0.92) << name_of(preset);
  }
}

TEST_F(TemporalSuperpixels, ANewObjectGetsALabelAndCarriesItAlong) {
  next(frame_of(still, 0));
  const int label = next(frame_of(still, 1, 20)).at(20 + kSquare / 2, 30 + kSquare / 2);
  for (int step = 1; step <= 25; ++step) {
    const int left = 20 + 5 * step;
    const Labels labels = next(frame_of(still, 1 + step, left));
    int on_square = 0;
    for (const auto [x, y] : positions({kSquare, kSquare}))
      on_square += labels.at(left + x, 30 + y) == label ? 1 : 0;
    ASSERT_GT(on_square, kSquare * kSquare / 4) << step;
    ASSERT_GT(on_square, 0.9 * std::ranges::count(labels.values, label)) << step;
  }
}

TEST_F(TemporalSuperpixels, StayOnAFastObjectAndAgeUntilACut) {
  const auto frame = [](float step) {
    return moving_scene(kSize, {-4 * step, 0}, {9 * step, 3 * step}).second;
  };
  const MovingScene scene = moving_scene(kSize, {}, {45, 15});
  const auto is_on_disc = [&](int x, int y) { return scene.motion.clamped(x, y).u > 0; };
  const Labels first = next(frame(0));
  std::array<int, kCount> balance{};
  for (const auto [x, y] : positions(kSize))
    balance.at(first.at(x, y)) += is_on_disc(x, y) ? 1 : -1;
  Labels last = first;
  for (int step = 1; step <= 5; ++step) last = next(frame(static_cast<float>(step)));
  double both = 0;
  double either = 0;
  for (const auto [x, y] : positions(kSize)) {
    const bool is_picked = balance.at(last.at(x, y)) > 0 && segmenter.ages().at(last.at(x, y)) == 5;
    both += is_picked && is_on_disc(x - 45, y - 15) ? 1 : 0;
    either += is_picked || is_on_disc(x - 45, y - 15) ? 1 : 0;
  }
  EXPECT_GT(both / either, 0.9);
  next(noise<uint8_t>(kSize, 3, 1));
  EXPECT_EQ(segmenter.ages(), std::vector<int>(kCount));
}

TEST_F(TemporalSuperpixels, ALabelThatIsUsedAnewHasTheAgeZero) {
  next(frame_of(still, 0));
  const Labels labels = next(frame_of(still, 1, 20));
  EXPECT_EQ(segmenter.ages().at(labels.at(20 + kSquare / 2, 30 + kSquare / 2)), 0);
  EXPECT_GT(std::ranges::count(segmenter.ages(), 1), 0.9 * kCount);
}

TEST_F(TemporalSuperpixels, MoveToADensityThatChanges) {
  Pixels<uint8_t> map(2, 1, 1, 50);
  const Image density = map.image();
  map.at(0, 0) = 200;
  next(still, &density);
  std::swap(map.at(0, 0), map.at(1, 0));
  for (int frame = 0; frame < 5; ++frame) next(still, &density);
  const auto on_the_right = std::ranges::count_if(
      segmenter.superpixels(still.image()), [](const Superpixel& each) { return each.x > 160; });
  EXPECT_GE(on_the_right, 3 * (kCount - on_the_right));
}

TEST_F(TemporalSuperpixels, TakeFreshShapesAtACutEvenADarkOneBetweenBars) {
  Pixels<uint8_t> other = moving_scene(kSize, {}, {}, 2).first;
  std::ranges::reverse(other.values);
  for (const auto& [divisor, bar] : {std::pair{1, 0}, {8, 0}, {1, 108}}) {
    const auto shown = [divisor = divisor, bar = bar](Pixels<uint8_t> frame) {
      for (const auto [i, y] : positions({3 * kSize.width, kSize.height})) {
        uint8_t& value = frame.at(i / 3, y, i % 3);
        value = i / 3 < bar || i / 3 >= kSize.width - bar ? 0 : value / divisor;
      }
      return frame;
    };
    next(shown(still));
    EXPECT_FALSE(same_shapes(next(shown(frame_of(still, 1))), fresh(shown(frame_of(still, 1)))));
    EXPECT_TRUE(same_shapes(next(shown(other)), fresh(shown(other)))) << divisor << ' ' << bar;
  }
}

TEST_F(TemporalSuperpixels, GoOnThroughAFlashAndKeepTheirPlacesAtANewSetting) {
  Pixels<uint8_t> lighter = still;
  for (uint8_t& value : lighter.values) value = static_cast<uint8_t>(min(value + 70, 255));
  const Labels before = next(still);
  const Labels after = next(lighter);
  EXPECT_GT(share_kept(before, after), 0.8);

  options.compactness = 5;
  segmenter.set_options(options);
  const Labels compact = next(lighter);
  EXPECT_TRUE(same_shapes(compact, segment(lighter, options)));
  EXPECT_GT(share_kept(after, compact), 0.4);  // The new shapes overlap the old ones only in part.
}

TEST_F(TemporalSuperpixels, StartAfreshAtAResetANewSizeOrANewCount) {
  next(still);
  EXPECT_FALSE(next(still) == fresh(still));
  segmenter.reset();
  EXPECT_TRUE(next(still) == fresh(still));

  const Pixels<uint8_t> wider = moving_scene({kSize.width + 1, kSize.height}, {}, {}).first;
  next(still);
  EXPECT_TRUE(next(wider) == fresh(wider));
  options.num_superpixels = kCount + 1;
  segmenter.set_options(options);
  EXPECT_TRUE(next(wider) == segment(wider, {.num_superpixels = kCount + 1}));
}

TEST_F(TemporalSuperpixels, StayAPartitionAtTinySizesAndRefuseThePublishedModel) {
  for (const auto [width, height] : positions({14, 14})) {
    const Pixels<uint8_t> frame = noise<uint8_t>({1 + 3 * width, 1 + 2 * height}, 3, 1);
    for (int i = 0; i < 3; ++i) next(frame);
  }
  options.effort = SuperpixelEffort::of(Preset::reference);
  EXPECT_THAT([&] { segmenter.set_options(options); }, fails_with("temporal is set"));
}

}  // namespace
}  // namespace cellular::testing
