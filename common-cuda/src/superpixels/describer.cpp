#include "superpixels/describer.h"

#include <algorithm>
#include <bit>

namespace cellular {

const LabelSums* Describer::sum_labels(const Segmentation& found, const Frame& frame) {
  const auto rgb = workspace_.plane<uint8_t>(frame.width, frame.height, kChannels);
  auto* const sums = workspace_.array<LabelSums>(found.count);
  executor_.launch(SplitColours{frame, rgb}, grid_of(rgb));
  executor_.fill(sums, 0, found.count * sizeof *sums);
  executor_.launch(SumLabels{found.labels, rgb, sums}, {ceil_div(frame.width, SumLabels::kSide),
                                                        ceil_div(frame.height, SumLabels::kSide)});
  return sums;
}

EdgeSet Describer::find_edges(const Segmentation& found) {
  // Connected regions make a planar graph, which has fewer than three edges for each.
  const auto bits = static_cast<int>(std::bit_width(6U * found.count));
  const EdgeSet edges{workspace_.array<uint32_t>(size_t{1} << bits), bits};
  executor_.fill(edges.slots, UINT8_MAX, edges.size() * sizeof *edges.slots);
  executor_.launch(FindEdges{found.labels, edges}, runs_of(found.labels, FindEdges::kRun));
  return edges;
}

std::vector<Superpixel> Describer::superpixels(const Segmentation& found, const Frame& frame) {
  workspace_.rewind();
  std::vector<LabelSums> all(found.count);
  executor_.copy(all.data(), sum_labels(found, depth_.reduce(frame, DepthReducer::Curve::fresh)),
                 all.size());
  const DepthCurve curve = depth_.curve();
  const double unit = frame.layout == Frame::Layout::words ? (frame.highest + 1) / 256 : 1;
  std::vector<Superpixel> superpixels;
  superpixels.reserve(all.size());
  for (const LabelSums& sums : all) {
    const auto mean = [&](int64_t sum) {
      return static_cast<float>(static_cast<double>(sum) / static_cast<double>(sums.area));
    };
    const auto colour = [&](int c) {
      return static_cast<float>(curve.value_of(mean(sums.rgb[c])) / unit);
    };
    superpixels.push_back({mean(sums.x),
                           mean(sums.y),
                           static_cast<int>(sums.area),
                           {colour(0), colour(1), colour(2)}});
  }
  return superpixels;
}

std::vector<Adjacency> Describer::adjacency(const Segmentation& found) {
  workspace_.rewind();
  const EdgeSet edges = find_edges(found);
  std::vector<uint32_t> keys(edges.size());
  executor_.copy(keys.data(), edges.slots, keys.size());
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
  const auto marks = workspace_.plane<uint8_t>(grid.width, grid.height);
  executor_.fill(marks.data, 0, marks.pitch * grid.height);
  executor_.launch(MarkEdges{edges, sums, marks}, {edges.size()});
  executor_.launch(DrawMarks{marks, frame, canvas}, grid);
}

}  // namespace cellular
