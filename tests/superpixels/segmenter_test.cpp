// The segmenter's outputs, errors and reuse.
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "superpixels/describer.h"
#include "superpixels/regions.h"
#include "support/errors.h"
#include "support/executors.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

class Segmenter : public ::testing::Test {
 protected:
  template <class F>
  void for_pixels(const F& f) const {
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) f(x, y);
    }
  }

  const SuperpixelOptions options{.num_superpixels = 300};
  const Pixels<uint8_t> image = moving_scene({131, 97}, {}, {}).first;
  const Labels labels = segment(image, options);
  SuperpixelSegmenter segmenter{options, sharing(host_executor())};
  Pixels<uint8_t> picture{image.width, image.height, 3};
  Pixels<uint8_t> mask{image.width, image.height};
};

TEST_F(Segmenter, AStrayHugeValueDoesNotFlattenAMap) {
  Pixels<float> map(300, 200, 1, 1);
  for (int y = 0; y < map.height; ++y) std::fill_n(&map.at(0, y), map.width / 2, 4);
  map.at(250, 70) = 1e12F;
  segmenter.compute(image.image(), {}, std::as_const(map).view());
  const auto is_left = [&](const Superpixel& each) {
    return 2 * each.x < static_cast<float>(image.width);
  };
  EXPECT_NEAR(std::ranges::count_if(segmenter.superpixels(image.image()), is_left), 240, 25);
}

TEST_F(Segmenter, EncodesLabelsInEitherByteOrder) {
  Pixels<uint16_t> encoded(image.width, image.height);
  for (const ByteOrder order : {ByteOrder::little, ByteOrder::big}) {
    segmenter.compute(image.image(), {.encoded = encoded.view(), .byte_order = order});
    for_pixels([&](int x, int y) {
      const auto* const bytes = reinterpret_cast<const uint8_t*>(&encoded.at(x, y));
      const int high = order == ByteOrder::little ? 1 : 0;
      ASSERT_EQ(bytes[high] * 256 + bytes[1 - high], labels.at(x, y));
    });
  }
}

TEST_F(Segmenter, MasksOneSideOfEachBoundaryOrBoth) {
  segmenter.compute(image.image(), {});
  for (const bool thick : {false, true}) {
    segmenter.contour_mask(mask.view(), thick);
    for_pixels([&](int x, int y) {
      const bool on = on_contour(labels, x, y) || (thick && on_contour(labels, x, y, -1));
      ASSERT_EQ(mask.at(x, y), on ? 255 : 0);
    });
  }
}

TEST_F(Segmenter, DrawsYellowContoursOverTheImage) {
  segmenter.compute(image.image(), {.picture = {PixelFormat::rgb, picture.view()}});
  for_pixels([&](int x, int y) {
    for (int c = 0; c < 3; ++c) {
      const int yellow = c < 2 ? 255 : 0;
      ASSERT_EQ(picture.at(x, y, c), on_contour(labels, x, y) ? yellow : image.at(x, y, c));
    }
  });
}

TEST_F(Segmenter, FillsEachSuperpixelWithItsMeanColour) {
  segmenter.compute(image.image(), {.picture = {PixelFormat::bgr, picture.view()},
                                    .style = SuperpixelStyle::mean_color});
  std::vector<std::array<double, 4>> sums(options.num_superpixels);
  for_pixels([&](int x, int y) {
    for (int c = 0; c < 4; ++c) sums[labels.at(x, y)][c] += c < 3 ? image.at(x, y, c) : 1;
  });
  for_pixels([&](int x, int y) {
    const auto& sum = sums[labels.at(x, y)];
    for (int c = 0; c < 3; ++c) ASSERT_EQ(picture.at(x, y, 2 - c), std::lround(sum[c] / sum[3]));
  });
}

TEST_F(Segmenter, MeasuresEachSuperpixel) {
  segmenter.compute(image.image(), {});
  const std::vector<Superpixel> found = segmenter.superpixels(image.image());
  std::vector<std::array<double, 4>> sums(options.num_superpixels);
  ASSERT_EQ(found.size(), sums.size());
  for_pixels([&](int x, int y) {
    const std::array values{1, x, y, int{image.at(x, y, 2)}};
    for (int i = 0; i < 4; ++i) sums[labels.at(x, y)][i] += values[i];
  });
  for (size_t label = 0; label < sums.size(); ++label) {
    const auto [area, x, y, blue] = sums[label];
    EXPECT_EQ(found[label].area, area);
    EXPECT_FLOAT_EQ(found[label].x, x / area);
    EXPECT_FLOAT_EQ(found[label].y, y / area);
    EXPECT_FLOAT_EQ(found[label].color[2], blue / area);
  }
}

TEST_F(Segmenter, AbsorbingLeavesUnionsOfSuperpixelsWithTheLeastArea) {
  segmenter.compute(image.image(), {});
  Labels joined(image.width, image.height);
  int before = options.num_superpixels;
  for (const int least : {30, 60, 1000}) {
    const int count = segmenter.absorb_small(image.image(), least);
    segmenter.labels(joined.view());
    ASSERT_TRUE(is_partition(joined, count));
    EXPECT_LT(count, std::exchange(before, count));
    std::vector<int> areas(count);
    std::set<std::pair<int, int>> overlaps;
    for_pixels([&](int x, int y) {
      ++areas[joined.at(x, y)];
      overlaps.emplace(labels.at(x, y), joined.at(x, y));
    });
    EXPECT_GE(*std::min_element(areas.begin(), areas.end()), least);
    EXPECT_EQ(overlaps.size(), options.num_superpixels);
  }
  EXPECT_EQ(segmenter.absorb_small(image.image(), INT32_MAX), 1);
}

TEST(Absorption, TheSmallestJoinsTheNeighbourWithTheNearestColour) {
  const auto region = [](int area, float grey) {
    return Superpixel{0, 0, area, {grey, grey, grey}};
  };
  const std::vector<Adjacency> chain{{0, 1}, {1, 2}, {2, 3}};
  EXPECT_THAT(absorb({region(50, 0), region(5, 90), region(50, 100), region(50, 90)}, chain, 10),
              ::testing::ElementsAre(0, 1, 1, 2));
  // Two small ones make one that is large enough.
  EXPECT_THAT(absorb({region(50, 0), region(5, 90), region(6, 100), region(50, 200)}, chain, 10),
              ::testing::ElementsAre(0, 1, 1, 2));
}

TEST_F(Segmenter, ListsEachTwoThatTouchOnce) {
  std::set<Adjacency> touching;
  for_pixels([&](int x, int y) {
    const int own = labels.at(x, y);
    for (const int other : {labels.clamped(x + 1, y), labels.clamped(x, y + 1)}) {
      if (other != own) touching.insert({min(own, other), max(own, other)});
    }
  });
  for (const auto& [name, executor] : every_executor()) {
    SuperpixelSegmenter there(options, sharing(executor));
    there.compute(image.image(), {});
    EXPECT_EQ(there.adjacency(), std::vector(touching.begin(), touching.end())) << name;
  }
}

TEST_F(Segmenter, DrawsLinesBetweenNeighbouringCentresAndNowhereElse) {
  segmenter.set_options({.num_superpixels = 12});
  segmenter.compute(image.image(), {.picture = {PixelFormat::rgb, picture.view()},
                                    .style = SuperpixelStyle::mesh});
  const std::vector<Superpixel> centres = segmenter.superpixels(image.image());
  for (const auto [a, b] : segmenter.adjacency()) {
    const double x = std::round(centres[a].x);
    const double y = std::round(centres[a].y);
    const double dx = std::round(centres[b].x) - x;
    const double dy = std::round(centres[b].y) - y;
    const double steps = std::max(std::abs(dx), std::abs(dy));
    for (int step = 0; step <= steps; ++step)
      mask.at(std::lround(x + dx * step / steps), std::lround(y + dy * step / steps)) = 1;
  }
  for_pixels([&](int x, int y) {
    for (int c = 0; c < 3; ++c) {
      const int yellow = c < 2 ? 255 : 0;
      ASSERT_EQ(picture.at(x, y, c), mask.at(x, y) == 1 ? yellow : image.at(x, y, c));
    }
  });
}

TEST_F(Segmenter, TakesADensityOfFloatsWhoseInvalidPixelsAreFilledFromTheirRow) {
  Pixels<uint16_t> whole(2, 2, 1, 1);
  Pixels<float> map(2, 2, 1, 0);
  whole.at(0, 0) = UINT16_MAX;
  map.at(0, 0) = 1e-20F;
  map.at(1, 1) = INFINITY;
  Labels found(image.width, image.height);
  const auto compute = [&] {
    segmenter.compute(image.image(), {.labels = found.view()}, map.view());
  };
  compute();
  const Image density = whole.image();
  const Labels expected = segment(image, options, &density);
  EXPECT_TRUE(found == expected);

  map = Pixels<float>(7, 2, 1, 0);
  map.values = {9, 9, 3, 3, 3, 5, 5, 0, 0, 0, 0, 0, 0, 0};
  compute();
  const Labels filled = found;
  map.values = {NAN, 9, -1, NAN, 3, 5, -17, -1, -1, -1, -1, -1, -1, -1};
  compute();
  EXPECT_TRUE(found == filled);
}

TEST_F(Segmenter, RemembersNothingOfEarlierFrames) {
  const auto other = noise<uint8_t>({300, 200}, 1, 1);
  const Image density = other.image();
  segmenter.set_options({.num_superpixels = 9});
  segmenter.compute(other.image(), {}, &density);
  segmenter.set_options(options);
  Labels again(image.width, image.height);
  segmenter.compute(image.image(), {.labels = again.view()});
  EXPECT_TRUE(again == labels);
}

TEST_F(Segmenter, NamesABadOptionAndKeepsTheOldOnes) {
  const SuperpixelModel robust = SuperpixelModel::robust;
  const SomSchedule once{.rounds = 1};
  const std::pair<SuperpixelOptions, const char*> cases[] = {
      {{.num_superpixels = 0}, "num_superpixels is 0"},
      {{.num_superpixels = kMaxSuperpixels + 1}, "from 1 to 30000"},
      {{.compactness = 0}, "compactness is 0"},
      {{.compactness = NAN}, "compactness is nan"},
      {{.adaptivity = 1.5F}, "adaptivity is 1.5"},
      {{.matrix = {static_cast<Topology>(3)}}, "topology is 3"},
      {{.effort = {robust, {.rounds = -1}, once, 3, 1, 1}}, "online_rounds"},
      {{.effort = {robust, {}, {}, 3, 1, 1}}, "batch_rounds"},
      {{.effort = {robust, {}, once, 1, 1, 1}}, "seed_spacing"},
      {{.effort = {robust, {}, once, 3, 0, 1}}, "sweeps is 0"},
      {{.effort = {robust, {}, once, 3, 1, 17}}, "coarse_sweeps"}};
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { segmenter.set_options(bad.first); }, fails_with(bad.second));
    EXPECT_EQ(segmenter.options().num_superpixels, options.num_superpixels);
  }
}

TEST_F(Segmenter, NamesABadViewAndKeepsTheLastResult) {
  EXPECT_THAT([&] { segmenter.contour_mask(mask.view(), true); }, fails_with("no contours yet"));
  EXPECT_THAT([&] { segmenter.adjacency(); }, fails_with("no labels yet"));
  segmenter.compute(image.image(), {});

  const Image empty;
  Labels small(5, 5);
  Pixels<uint8_t> small_mask(5, 5);
  EXPECT_THAT([&] { segmenter.compute(empty, {}); }, fails_with("the image is empty"));
  EXPECT_THAT([&] { segmenter.compute(image.image(), {}, &empty); },
              fails_with("the density map is empty"));
  EXPECT_THAT([&] { segmenter.compute(image.image(), {.labels = small.view()}); },
              fails_with("is 5x5"));
  EXPECT_THAT([&] { segmenter.compute(image.image(), {.style = static_cast<SuperpixelStyle>(7)}); },
              fails_with("style is 7"));
  EXPECT_THAT([&] { segmenter.contour_mask(small_mask.view(), true); },
              fails_with("the mask is 5x5"));
  EXPECT_THAT([&] { segmenter.superpixels(small_mask.image()); }, fails_with("is 5x5"));
  EXPECT_THAT([&] { segmenter.contour_mask({}, true); }, fails_with("the mask has no data"));

  segmenter.contour_mask(mask.view(), false);
  for_pixels([&](int x, int y) { ASSERT_EQ(mask.at(x, y) != 0, on_contour(labels, x, y)); });
}

}  // namespace
}  // namespace cellular::testing
