// What the labels promise, and how the options change them.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <functional>
#include <map>

#include "matrix/topologies.h"
#include "superpixels/regions.h"
#include "support/scenes.h"

namespace cellular::testing {
namespace {

constexpr Size kSize{320, 240};
constexpr Preset kPresets[] = {Preset::fast, Preset::balanced, Preset::quality, Preset::reference};

Pixels<uint8_t> textured(Size size = kSize) { return moving_scene(size, {}, {}).first; }
Pixels<uint8_t> flat(Size size = kSize) { return {size.width, size.height, 1, 90}; }

// Rings and wedges about a point, each of its own colour, under noise.
struct Mosaic {
  Pixels<uint8_t> image = noise<uint8_t>(kSize, 3, 1);
  Labels truth{kSize.width, kSize.height};

  Mosaic() {
    for (int y = 0; y < kSize.height; ++y) {
      for (int x = 0; x < kSize.width; ++x) {
        const auto ring = static_cast<int>(std::hypot(x - 150, y - 110) / 47);
        const auto wedge = static_cast<int>((std::atan2(y - 110, x - 150) + 4) * 1.1);
        truth.at(x, y) = ring * 8 + wedge;
        for (int c = 0; c < 3; ++c) {
          const int tone = 20 + (ring * 2 + wedge + (c == 1 ? 0 : c + ring)) % 5 * 48;
          image.at(x, y, c) = static_cast<uint8_t>(tone + image.at(x, y, c) / 12);
        }
      }
    }
  }

  /// The share of pixels that lie in their superpixel's majority segment.
  double accuracy(const Labels& labels) const {
    std::map<std::pair<int, int>, int> overlaps;
    std::map<int, int> majorities;
    for (size_t i = 0; i < labels.values.size(); ++i) {
      int& majority = majorities[labels.values[i]];
      majority = std::max(majority, ++overlaps[{labels.values[i], truth.values[i]}]);
    }
    double right = 0;
    for (const auto& [label, majority] : majorities) right += majority;
    return right / static_cast<double>(labels.values.size());
  }
};

std::vector<int> areas_of(const Labels& labels) {
  std::vector<int> areas(*std::max_element(labels.values.begin(), labels.values.end()) + 1);
  for (const int label : labels.values) ++areas[label];
  return areas;
}

int contour_length(const Labels& labels) {
  int length = 0;
  for (int i = 0; i < labels.width * labels.height; ++i) {
    length += static_cast<int>(on_contour(labels, i % labels.width, i / labels.width));
  }
  return length;
}

using Area = std::function<bool(double x, double y)>;  // Of the unit square.

// Superpixels for each pixel inside the area, over the same outside it.
double crowding(const Labels& labels, const Area& inside) {
  const std::vector<int> areas = areas_of(labels);
  double superpixels[2] = {};
  double pixels[2] = {};
  for (int y = 0; y < labels.height; ++y) {
    for (int x = 0; x < labels.width; ++x) {
      const int side =
          static_cast<int>(inside((x + 0.5) / labels.width, (y + 0.5) / labels.height));
      superpixels[side] += 1.0 / areas[labels.at(x, y)];
      ++pixels[side];
    }
  }
  return superpixels[1] / pixels[1] / (superpixels[0] / pixels[0]);
}

template <class T>
Pixels<T> map_of(Size size, const Area& inside, T high, T low) {
  Pixels<T> map(size.width, size.height);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      map.at(x, y) = inside((x + 0.5) / size.width, (y + 0.5) / size.height) ? high : low;
    }
  }
  return map;
}

bool left_half(double x, double /*y*/) { return x < 0.5; }
bool lower_half(double /*x*/, double y) { return y > 0.5; }
bool disc(double x, double y) { return std::hypot(x - 0.5, y - 0.5) < 0.3; }

TEST(SuperpixelLabels, AreAConnectedPartitionForAnyOptions) {
  EXPECT_TRUE(rc::check([] {
    const auto pick = [](int low, int high) {
      return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
    };
    const Size size{pick(1, 200), pick(1, 120)};
    const SuperpixelOptions options{
        .num_superpixels = pick(1, 1 << pick(1, 14)),
        .compactness = *rc::gen::element(kMinCompactness, 1.F, kMaxCompactness),
        .adaptivity = static_cast<float>(pick(0, 2)) / 2,
        .matrix = {kTopologies[pick(0, 2)], pick(0, 2)},
        .effort = {pick(0, 3) == 0 ? SuperpixelModel::published : SuperpixelModel::robust,
                   {1, 0.1F, static_cast<float>(pick(0, 5)), 1, pick(0, 3)},
                   {.rounds = pick(1, 3)},
                   pick(2, 6),
                   pick(1, 3),
                   pick(0, 2)}};
    const int kind = pick(0, 2);
    const auto image = kind == 0   ? flat(size)
                       : kind == 1 ? textured(size)
                                   : noise<uint8_t>(size, 3, 1);
    const auto map = noise<uint8_t>({pick(1, 9), pick(1, 9)}, 1, pick(0, 99));
    const Image density = map.image();
    const Labels labels = segment(image, options, pick(0, 1) == 1 ? &density : nullptr);
    RC_ASSERT(static_cast<bool>(
        is_partition(labels, std::min(options.num_superpixels, size.width * size.height))));
  }));
}

TEST(SuperpixelLabels, AreAPartitionAtEveryTinySize) {
  for (int height = 1; height <= 33; ++height) {
    for (int width = 1; width <= 33; ++width) {
      const auto image = noise<uint8_t>({width, height}, 3, 1);
      for (const int count : {5, 400}) {
        ASSERT_TRUE(is_partition(segment(image, {.num_superpixels = count}),
                                 std::min(count, width * height)))
            << width << "x" << height;
      }
    }
  }
}

TEST(SuperpixelLabels, ReachTheLargestCount) {
  for (const Size size : {Size{640, 480}, Size{2, kMaxImageSide}}) {
    EXPECT_TRUE(is_partition(segment(textured(size), {.num_superpixels = kMaxSuperpixels}),
                             kMaxSuperpixels));
  }
}

TEST(SuperpixelLabels, DivideAFlatImageEvenly) {
  const std::pair<Size, int> cases[] = {
      {kSize, 400},   {kSize, 7},      {{1, 4000}, 400},        {{4000, 1}, 400},
      {{4000, 1}, 3}, {{40, 30}, 500}, {{kMaxImageSide, 9}, 50}};
  for (const auto& [size, count] : cases) {
    const Labels labels = segment(flat(size), {.num_superpixels = count});
    ASSERT_TRUE(is_partition(labels, count));
    const std::vector<int> areas = areas_of(labels);
    const double mean = static_cast<double>(labels.values.size()) / count;
    EXPECT_LT(*std::max_element(areas.begin(), areas.end()), 3 * mean) << size << ", " << count;
    EXPECT_GT(*std::min_element(areas.begin(), areas.end()), mean / 3) << size << ", " << count;
  }
}

TEST(SuperpixelLabels, OneOrTwoCoverAn8KImage) {
  Pixels<uint8_t> image = flat({7680, 4320});
  const Labels one = segment(image, {.num_superpixels = 1});
  EXPECT_EQ(std::count(one.values.begin(), one.values.end(), 0), std::ssize(one.values));

  for (int y = 0; y < image.height; ++y) std::fill_n(&image.at(0, y), 4001, 200);
  const Labels two = segment(image, {.num_superpixels = 2});
  for (int y = 0; y < image.height; y += 100) {
    EXPECT_EQ(std::count(&two.at(0, y), &two.at(4001, y), two.at(0, 0)), 4001);
    EXPECT_NE(two.at(4001, y), two.at(0, 0));
  }
}

TEST(SuperpixelLabels, FollowEdgesInColourAndInGrey) {
  const Mosaic mosaic;
  ASSERT_LT(mosaic.accuracy(segment(flat())), 0.9);
  for (const Preset preset : kPresets) {
    const SuperpixelOptions options{.effort = SuperpixelEffort::of(preset)};
    EXPECT_GT(mosaic.accuracy(segment(mosaic.image, options)), 0.985) << name_of(preset);
    EXPECT_GT(mosaic.accuracy(segment(gray_of(mosaic.image), options)), 0.985) << name_of(preset);
  }
}

TEST(SuperpixelLabels, TellVividColoursOfOneBrightnessApart) {
  Pixels<uint8_t> image(kSize.width, kSize.height, 3);
  const auto inside = map_of<uint8_t>(kSize, disc, 1, 0);
  for (size_t i = 0; i < inside.values.size(); ++i) {
    image.values[3 * i] = inside.values[i] == 1 ? 255 : 145;
    image.values[3 * i + 1] = inside.values[i] == 1 ? 0 : 44;
  }
  Mosaic scene;
  std::copy(inside.values.begin(), inside.values.end(), scene.truth.values.begin());
  EXPECT_GT(scene.accuracy(segment(image)), 0.995);
}

TEST(SuperpixelOptions, CompactnessShortensTheBoundaries) {
  const auto image = textured();
  int longer = kSize.width * kSize.height;
  for (const float compactness : {kMinCompactness, 1.F, 3.F, kMaxCompactness}) {
    const int length = contour_length(segment(image, {.compactness = compactness}));
    EXPECT_LT(length, longer) << compactness;
    longer = length;
  }
  EXPECT_LT(longer, 1.1 * contour_length(segment(flat())));
}

TEST(SuperpixelOptions, AdaptivityCrowdsThemWhereThereIsDetail) {
  Pixels<uint8_t> image = textured();
  for (int y = 0; y < kSize.height; ++y)
    std::fill_n(&image.at(kSize.width / 2, y), kSize.width / 2 * 3, 90);
  for (const Preset preset : kPresets) {
    const auto crowding_at = [&](float adaptivity) {
      return crowding(
          segment(image, {.adaptivity = adaptivity, .effort = SuperpixelEffort::of(preset)}),
          left_half);
    };
    EXPECT_GT(crowding_at(0.5F), 1.2 * crowding_at(0)) << name_of(preset);
    EXPECT_GT(crowding_at(1), 1.2 * crowding_at(0.5F)) << name_of(preset);
  }
}

TEST(SuperpixelOptions, EachChangesTheLabels) {
  const auto image = textured();
  const Labels usual = segment(image);
  for (const auto field : {&SuperpixelEffort::seed_spacing, &SuperpixelEffort::sweeps,
                           &SuperpixelEffort::coarse_sweeps}) {
    SuperpixelOptions options;
    options.effort.*field *= 2;
    EXPECT_FALSE(segment(image, options) == usual);
  }
  for (const auto schedule : {&SuperpixelEffort::online, &SuperpixelEffort::batch}) {
    SuperpixelOptions options;
    (options.effort.*schedule).rounds *= 2;
    EXPECT_FALSE(segment(image, options) == usual);
  }
  EXPECT_FALSE(segment(image, {.seed = 1}) == usual);
}

// A boundary's steps across and down tell its slopes.
TEST(SuperpixelOptions, TheTopologyGivesAFlatImageSquaresDiamondsOrHexagons) {
  const auto diagonal_share = [](Topology topology) {
    const Labels labels =
        segment(flat(), {.num_superpixels = 100, .adaptivity = 0, .matrix = {topology}});
    double corners = 0;
    for (int y = 0; y + 1 < labels.height; ++y) {
      for (int x = 0; x + 1 < labels.width; ++x)
        corners += labels.at(x, y) != labels.at(x + 1, y) && labels.at(x, y) != labels.at(x, y + 1);
    }
    return corners / contour_length(labels);
  };
  EXPECT_LT(diagonal_share(Topology::quad), 0.6 * diagonal_share(Topology::hexagonal));
  EXPECT_LT(diagonal_share(Topology::hexagonal), 0.8 * diagonal_share(Topology::rhombus));
}

TEST(SuperpixelLabels, TwelveBitsInSixteenGiveThoseOfEight) {
  const Pixels<uint8_t> gray = noise<uint8_t>(kSize, 1, 1);
  Pixels<uint16_t> deep(kSize.width, kSize.height);
  std::ranges::transform(gray.values, deep.values.begin(), [](int value) { return value << 4; });
  Labels labels(kSize.width, kSize.height);
  SuperpixelSegmenter().compute(deep.image(), {.labels = labels.view()});
  EXPECT_TRUE(labels == segment(gray));
}

TEST(SuperpixelDensity, OfFourToOneGivesThreeToFiveTimesAsMany) {
  for (const Area area : {left_half, lower_half, disc}) {
    const auto map = map_of<uint8_t>({50, 64}, area, 200, 50);
    const Image density = map.image();
    for (const Preset preset : kPresets) {
      for (const auto& image : {flat(), textured()}) {
        const Labels labels = segment(image, {.effort = SuperpixelEffort::of(preset)}, &density);
        EXPECT_NEAR(crowding(labels, area), 4, 1) << name_of(preset) << ' ' << image.channels;
      }
    }
  }
}

TEST(SuperpixelDensity, DependsOnNeitherTheMapsSizeNorItsScale) {
  const auto image = textured();
  const auto labels_with = [&](const auto& map) {
    const Image density = map.image();
    return segment(image, {}, &density);
  };
  const Labels expected = labels_with(map_of<uint8_t>({2, 1}, left_half, 128, 32));
  EXPECT_TRUE(labels_with(map_of<uint8_t>({1500, 900}, left_half, 4, 1)) == expected);
  EXPECT_TRUE(labels_with(map_of<uint16_t>({64, 3}, left_half, 16, 4)) == expected);
  EXPECT_TRUE(labels_with(map_of<uint16_t>(kSize, left_half, 32768, 8192)) == expected);
}

TEST(SuperpixelDensity, OfZeroStillGetsSuperpixels) {
  const auto nothing = map_of<uint8_t>({4, 4}, left_half, 0, 0);
  const auto half = map_of<uint8_t>({4, 4}, left_half, 255, 0);
  const Image densities[] = {nothing.image(), half.image()};
  EXPECT_NEAR(crowding(segment(flat(), {}, &densities[0]), left_half), 1, 0.15);
  // Twice the mean, against the floor of a quarter of it.
  EXPECT_NEAR(crowding(segment(flat(), {}, &densities[1]), left_half), 8, 2);
}

}  // namespace
}  // namespace cellular::testing
