#include "superpixels/regions.h"

#include <set>
#include <utility>

#include "support/executors.h"

namespace cellular::testing {

Labels segment(const Pixels<uint8_t>& image, const SuperpixelOptions& options,
               const Image* density) {
  Labels labels(image.width, image.height, 1, -1);
  SuperpixelSegmenter segmenter(options, sharing(host_executor()));
  EXPECT_EQ(segmenter.compute(image.image(), {.labels = labels.view()}, density),
            min(options.num_superpixels, image.width * image.height));
  return labels;
}

Labels flood_fill(const Labels& labels) {
  Labels regions(labels.width, labels.height, 1, -1);
  int count = 0;
  for (int first = 0; first < labels.width * labels.height; ++first) {
    if (regions.values[first] >= 0) continue;
    const int label = labels.values[first];
    regions.values[first] = count;
    std::vector<std::pair<int, int>> open{{first % labels.width, first / labels.width}};
    const auto reach = [&](int x, int y) {
      if (x < 0 || y < 0 || x == labels.width || y == labels.height) return;
      if (label < 0 || labels.at(x, y) != label || regions.at(x, y) >= 0) return;
      regions.at(x, y) = count;
      open.emplace_back(x, y);
    };
    while (!open.empty()) {
      const auto [x, y] = open.back();
      open.pop_back();
      for (const int step : {-1, 1}) {
        reach(x + step, y);
        reach(x, y + step);
      }
    }
    ++count;
  }
  return regions;
}

::testing::AssertionResult is_partition(const Labels& labels, int count) {
  const std::set<int> used(labels.values.begin(), labels.values.end());
  const std::vector<int32_t> regions = flood_fill(labels).values;
  const int region_count = *std::max_element(regions.begin(), regions.end()) + 1;
  if (*used.begin() == 0 && *used.rbegin() == count - 1 && std::ssize(used) == count &&
      region_count == count) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure()
         << used.size() << " labels from " << *used.begin() << " to " << *used.rbegin() << " in "
         << region_count << " regions, for a count of " << count;
}

bool on_contour(const Labels& labels, int x, int y, int step) {
  return labels.clamped(x + step, y) != labels.at(x, y) ||
         labels.clamped(x, y + step) != labels.at(x, y);
}

}  // namespace cellular::testing
