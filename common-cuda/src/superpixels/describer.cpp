#include "superpixels/describer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <queue>
#include <span>

namespace cellular {
namespace {

float colour_distance(const Superpixel& a, const Superpixel& b) {
  float sum = 0;
  for (size_t c = 0; c < a.color.size(); ++c) {
    sum += (a.color[c] - b.color[c]) * (a.color[c] - b.color[c]);
  }
  return sum;
}

void add_to(Superpixel& whole, const Superpixel& part) {
  whole.area += part.area;
  const float share = static_cast<float>(part.area) / static_cast<float>(whole.area);
  for (size_t c = 0; c < part.color.size(); ++c) {
    whole.color[c] += share * (part.color[c] - whole.color[c]);
  }
}

/// With no padding.
template <class T>
std::vector<T> fetch(Executor& executor, Plane<const T> plane, int channels = 1) {
  const size_t width = static_cast<size_t>(plane.width) * channels;
  std::vector<T> values(width * plane.height);
  constexpr ptrdiff_t kBytes = sizeof(T);
  executor.copy({values.data(), static_cast<ptrdiff_t>(width) * kBytes, plane.data,
                 plane.pitch * kBytes, width * sizeof(T), plane.height});
  return values;
}

}  // namespace

const LabelSums* Describer::sum_labels(const Segmentation& found, const Frame& frame) {
  const auto rgb = workspace_.plane<uint8_t>(frame.width, frame.height, kChannels);
  auto* const sums = workspace_.filled<LabelSums>(found.count);
  executor_.launch(SplitColours{frame, rgb}, grid_of(rgb));
  executor_.launch(SumLabels{found.labels, rgb, sums}, {ceil_div(frame.width, SumLabels::kSide),
                                                        ceil_div(frame.height, SumLabels::kSide)});
  return sums;
}

EdgeSet Describer::find_edges(const Segmentation& found) {
  // Connected regions make a planar graph, which has fewer than three edges for each.
  const auto bits = static_cast<int>(std::bit_width(6U * found.count));
  const EdgeSet edges{workspace_.filled<uint32_t>(size_t{1} << bits, UINT8_MAX), bits};
  executor_.launch(FindEdges{found.labels, edges}, runs_of(found.labels, FindEdges::kRun));
  return edges;
}

// On the host, since sums of floats depend on their order. What is not finite is left out.
std::vector<Superpixel> Describer::measure_deep(const Segmentation& found, const Frame& frame) {
  const int values = frame.packing.values;
  const bool has_floats = frame.layout == Frame::Layout::floats;
  const Plane<const uint8_t>& pixels = frame.planes[0];
  const auto values_of = [&]<class T>(T /*type*/) {
    return fetch(executor_,
                 Plane<const T>{reinterpret_cast<const T*>(pixels.data), frame.width, frame.height,
                                pixels.pitch / ptrdiff_t{sizeof(T)}},
                 values);
  };
  const std::vector<int16_t> labels = fetch(executor_, found.labels);
  const auto floats = has_floats ? values_of(float{}) : std::vector<float>();
  const auto words = has_floats ? std::vector<uint16_t>() : values_of(uint16_t{});
  const auto value_at = [&](size_t i) -> double {
    if (has_floats) return floats[i];
    const int word = frame.swaps_bytes ? (words[i] << 8 | words[i] >> 8) & UINT16_MAX : words[i];
    return min(word, frame.highest) * 256.0 / (frame.highest + 1);
  };

  struct Mean {
    double sum = 0;
    int count = 0;
    void add(double value) {
      if (!std::isfinite(value)) return;
      sum += value;
      ++count;
    }
    float get() const { return static_cast<float>(sum / max(count, 1)); }
  };
  std::vector<std::array<Mean, 5>> means(found.count);  // Red, green, blue, x and y.
  size_t pixel = 0;
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width; ++x, ++pixel) {
      auto& own = means[labels[pixel]];
      for (int c = 0; c < 3; ++c) {
        const int place =
            (frame.packing.blue_first ? 2 - c : c) + (frame.packing.pad_first ? 1 : 0);
        own[c].add(value_at(pixel * values + min(place, values - 1)));
      }
      own[3].add(x);
      own[4].add(y);
    }
  }
  std::vector<Superpixel> superpixels;
  superpixels.reserve(means.size());
  for (const auto& [r, g, b, x, y] : means)
    superpixels.push_back({x.get(), y.get(), x.count, {r.get(), g.get(), b.get()}});
  return superpixels;
}

std::vector<Superpixel> Describer::superpixels(const Segmentation& found, const Frame& frame) {
  if (frame.is_deep()) return measure_deep(found, frame);
  workspace_.rewind();
  const std::vector<LabelSums> all = executor_.download(sum_labels(found, frame), found.count);
  std::vector<Superpixel> superpixels;
  superpixels.reserve(all.size());
  for (const LabelSums& sums : all) {
    const auto mean = [&](int64_t sum) {
      return static_cast<float>(static_cast<double>(sum) / static_cast<double>(sums.area));
    };
    superpixels.push_back({mean(sums.x),
                           mean(sums.y),
                           static_cast<int>(sums.area),
                           {mean(sums.rgb[0]), mean(sums.rgb[1]), mean(sums.rgb[2])}});
  }
  return superpixels;
}

std::vector<float> Describer::means(const Segmentation& found, Plane<const float> map, int channels,
                                    std::optional<float> invalid) {
  constexpr float kLargestKnown = 1e9F;
  const std::vector<int16_t> labels = fetch(executor_, found.labels);
  const std::vector<float> values = fetch(executor_, map, channels);
  std::vector<double> sums(static_cast<size_t>(found.count) * channels);
  std::vector<int> counts(found.count);
  for (size_t i = 0; i < labels.size(); ++i) {
    const std::span pixel(&values[i * channels], channels);
    if (!std::ranges::all_of(pixel,
                             [&](float v) { return std::abs(v) <= kLargestKnown && v != invalid; }))
      continue;
    ++counts[labels[i]];
    for (int c = 0; c < channels; ++c) sums[labels[i] * channels + c] += pixel[c];
  }
  std::vector<float> means(sums.size(), NAN);
  for (size_t i = 0; i < sums.size(); ++i) {
    if (const int count = counts[i / channels]; count > 0)
      means[i] = static_cast<float>(sums[i] / count);
  }
  return means;
}

std::vector<Adjacency> Describer::adjacency(const Segmentation& found) {
  workspace_.rewind();
  const EdgeSet edges = find_edges(found);
  std::vector<uint32_t> keys = executor_.download(edges.slots, edges.size());
  std::erase(keys, EdgeSet::kEmpty);
  std::sort(keys.begin(), keys.end());
  std::vector<Adjacency> pairs;
  pairs.reserve(keys.size());
  for (const uint32_t key : keys)
    pairs.push_back({static_cast<int>(key >> 16), static_cast<int>(key & UINT16_MAX)});
  return pairs;
}

void Describer::draw(const Segmentation& found, const Frame& frame, SuperpixelStyle style,
                     const Canvas& canvas) {
  workspace_.rewind();
  const Grid grid = grid_of(found.labels);
  if (style == SuperpixelStyle::contours)
    return executor_.launch(DrawContours{found.labels, frame, canvas}, grid);

  const LabelSums* const sums = sum_labels(found, frame);
  if (style == SuperpixelStyle::mean_color) {
    auto* const palette = workspace_.array<int32_t>(found.count);
    executor_.launch(AverageColours{sums, palette}, {found.count});
    return executor_.launch(DrawPalette{found.labels, palette, canvas}, grid);
  }
  const EdgeSet edges = find_edges(found);
  const auto marks = workspace_.plane<uint8_t>(grid);
  executor_.fill(marks.data, 0, marks.pitch * grid.height);
  executor_.launch(MarkEdges{edges, sums, marks}, {edges.size()});
  executor_.launch(DrawMarks{marks, frame, canvas}, grid);
}

std::vector<int32_t> absorb(std::vector<Superpixel> regions, const std::vector<Adjacency>& pairs,
                            int least_area) {
  const auto count = static_cast<int>(regions.size());
  std::vector<std::vector<int>> neighbours(count);
  for (const auto [a, b] : pairs) {
    neighbours[a].push_back(b);
    neighbours[b].push_back(a);
  }
  std::vector<int> parents(count);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](int label) {
    while (parents[label] != label) label = parents[label] = parents[parents[label]];
    return label;
  };

  using Turn = std::pair<int, int>;  // An area, and the label that had it.
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (int label = 0; label < count; ++label) turns.emplace(regions[label].area, label);
  for (; !turns.empty() && turns.top().first < least_area; turns.pop()) {
    const int small = turns.top().second;
    if (turns.top().first != regions[small].area) continue;
    std::vector<int> around = std::move(neighbours[small]);
    std::transform(around.begin(), around.end(), around.begin(), root_of);
    std::erase(around, small);
    if (around.empty()) break;
    const int host = *std::min_element(around.begin(), around.end(), [&](int a, int b) {
      return std::pair(colour_distance(regions[a], regions[small]), a) <
             std::pair(colour_distance(regions[b], regions[small]), b);
    });
    parents[small] = host;
    add_to(regions[host], regions[small]);
    neighbours[host].insert(neighbours[host].end(), around.begin(), around.end());
    turns.emplace(regions[host].area, host);  // Larger, so it leaves the top where it is.
  }

  std::vector<int32_t> names(count);
  for (int label = 0, next = 0; label < count; ++label) {
    if (parents[label] == label) names[label] = next++;
  }
  for (int label = 0; label < count; ++label) names[label] = names[root_of(label)];
  return names;
}

}  // namespace cellular
