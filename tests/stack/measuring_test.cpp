// The kernels that measure an image, against their definitions.
#include <gtest/gtest.h>

#include "stack/filters.h"
#include "stack/measuring/impulses.h"
#include "stack/pictures.h"
#include "support/executors.h"

namespace cellular::testing {
namespace {

int sort_by_definition(const Grey& image, int x, int y) {
  using Histogram = PatchHistogram;
  std::vector<int> ring;
  for (int i = 0; i < 9; ++i) {
    if (i != 4) ring.push_back(image.clamped(x + i % 3 - 1, y + i / 3 - 1));
  }
  std::vector<int> sorted = ring;
  std::ranges::sort(sorted);
  const int ground = sorted[4];
  const int pixel = image.at(x, y);
  const int distance = abs(pixel - ground);
  const auto strays = [&](int value) { return abs(value - ground) > 16; };
  const auto stray_count = std::ranges::count_if(ring, strays);
  const auto alike = std::ranges::count_if(ring, [&](int v) { return abs(v - pixel) <= 8; });

  int around =
      distance >= 64 && alike >= 2 && stray_count <= 4 ? Histogram::stroke : Histogram::busy;
  if (stray_count == 1 &&
      std::ranges::any_of(std::array{ring[1], ring[3], ring[4], ring[6]}, strays))
    around = Histogram::one_stray;
  if (stray_count == 0) around = Histogram::open;
  for (int i = 0; i < 49 && around == Histogram::open; ++i) {
    if (i != 24 && abs(image.clamped(x + i % 7 - 3, y + i / 7 - 3) - ground) > 32)
      around = Histogram::calm;
  }
  const auto shade = std::ranges::count_if(std::array{1, 32, 64, 192, 224, 255},
                                           [&](int first) { return ground >= first; });
  int deviation_class = Histogram::near + (distance >= 32 ? 1 : 0) + (distance >= 64 ? 1 : 0) +
                        (distance >= 96 ? 1 : 0);
  if (pixel == 0 || pixel == 255)
    deviation_class = pixel == 0 ? Histogram::pepper : Histogram::salt;
  return Histogram::sort_of(around, static_cast<int>(shade),
                            distance <= 2 ? Histogram::same : deviation_class);
}

// Of the patch whose first pixel is in column `left` of the first row.
std::vector<int> histogram_by_definition(const Grey& image, int left) {
  std::vector<int> counts(PatchHistogram::kSorts + 2);
  for (int y = 0; y < image.height; ++y) {
    for (int x = left; x < left + kPatchSide; ++x) {
      ++counts[sort_by_definition(image, x, y)];
      const int fall = image.at(x, y) - image.clamped(x + 1, y);
      if (abs(fall) > 8)
        counts[PatchHistogram::kSorts + y % 2] += (fall > 0) == (x % 2 == 0) ? 1 : -1;
    }
  }
  return counts;
}

TEST(MeasuringKernels, CountEachSortOfPixelAtEveryDepth) {
  Grey scene = photograph({96, 29});
  for (uint8_t& value : scene.values) value = clamp(2 * value - 130, 0, 255);
  const Grey page = lettering({96, 29}, 1);
  for (int y = 0; y < 29; ++y) std::copy_n(&page.at(0, y), 32, &scene.at(0, y));
  const Grey image = with_noise(with_noise(scene, "impulse:0.03"), "salt-pepper:0.02", 2);
  for (const auto& [layer, executor] : every_lane_layer()) {
    Rig rig(executor);
    PatchCounter counter(*executor);
    const auto check = [&, &name = layer]<class T>(const Pixels<T>& values, Levels levels) {
      const Plane<const T> plane = plane_of(rig.input(values));
      const auto patches =
          counter.take<T>({&plane, 1}, SampleRange::between(levels, 8 * sizeof(T)));
      ASSERT_EQ(patches.size(), 3);
      for (int i = 0; i < 3; ++i) {
        std::vector<int> counts(patches[i].of_sort.at, std::end(patches[i].of_sort.at));
        counts.insert(counts.end(), {patches[i].alternation[0], patches[i].alternation[1]});
        EXPECT_EQ(counts, histogram_by_definition(image, i * kPatchSide)) << name << sizeof(T);
      }
    };
    check(image, {0, 255});
    check(rescaled<uint16_t>(image, 4, 29300), {29300, 30320});
    check(rescaled<float>(image, 0.01, -1), {-1, 1.55});
  }
}

template <class T>
void expect_levels_are_read_right(const NamedExecutor& on, double scale, double offset) {
  SCOPED_TRACE(text(on.name, ", ", sizeof(T), " bytes"));
  const Grey bytes = with_noise(photograph({70, 19}), "impulse:0.1");
  const auto key = [&](int value) { return key_of_level<T>(offset + scale * value); };
  Executor& executor = *on.executor;
  Rig rig(on.executor);
  const Plane<const T> plane = plane_of(rig.input(rescaled<T>(bytes, scale, offset)));

  const View<uint32_t> probes = rig.output<uint32_t>({4 * 35, 1});
  executor.launch(ProbeLevels<T>{plane, 35, 1, reinterpret_cast<LevelProbe*>(probes.data)}, {35});
  std::vector<uint32_t> expected;
  for (int x = 1; x < 70; x += 2) {
    std::array<int, 9> window{};
    for (int i = 0; i < 9; ++i) window[i] = bytes.clamped(x + i % 3 - 1, 8 + i / 3);
    const auto [left, centre, right] = std::tuple(window[3], window[4], window[5]);
    std::ranges::sort(window);
    expected.insert(expected.end(), {key(window[4]), key(left), key(centre), key(right)});
  }
  EXPECT_EQ(rig.read(probes).values, expected);

  const View<uint32_t> ends = rig.output<uint32_t>({4, 1});
  executor.fill(ends.data, 0xFF, 2 * sizeof(KeyEnds));
  executor.launch(FindEnds<T>{plane, key(7), key(244), reinterpret_cast<KeyEnds*>(ends.data)}, {3});
  std::vector<uint8_t> within = bytes.values;
  std::erase_if(within, [](int value) { return value < 7 || value > 244; });
  expected = {key(std::ranges::min(bytes.values)), ~key(std::ranges::max(bytes.values)),
              key(std::ranges::min(within)), ~key(std::ranges::max(within))};
  EXPECT_EQ(rig.read(ends).values, expected);

  const View<uint16_t> mapped = rig.output<uint16_t>({70, 19});
  const Levels levels{offset + scale * 50, offset + scale * 150};
  const auto map = LevelMap::of<T>(SampleRange::between(levels, 8 * sizeof(T)), 700);
  executor.launch(MapLevels<T>{plane, plane_of(mapped), map}, {70, 19});
  Pixels<uint16_t> stretched(70, 19);
  std::ranges::transform(bytes.values, stretched.values.begin(),
                         [](int value) { return 7 * clamp(value - 50, 0, 100); });
  EXPECT_TRUE(rig.read(mapped) == stretched);
}

TEST(MeasuringKernels, ProbeBoundAndMapTheLevels) {
  for (const NamedExecutor& each : every_lane_layer()) {
    expect_levels_are_read_right<uint16_t>(each, 200, 9000);
    expect_levels_are_read_right<float>(each, 0.375, -40);
  }
}

}  // namespace
}  // namespace cellular::testing
