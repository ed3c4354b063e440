#pragma once

#include "som/sampling-inl.h"
#include "superpixels/centre.h"
#include "superpixels/features.h"
#include "superpixels/published.h"

namespace cellular::LANE_LAYER {

LANE_FN void run(const FindGradient& k, Item at) {
  // Four times the brightness.
  const auto tone = [&](int dx, int dy) {
    const auto of = [&](int c) {
      return get(k.rgb.layer(c).clamped_row(at.y + dy) + clamp(at.x + dx, 0, k.rgb.width - 1));
    };
    return of(0) + 2 * of(1) + of(2);
  };
  const int falling = tone(1, 1) - tone(-1, -1);
  const int rising = tone(1, -1) - tone(-1, 1);
  const int across = falling + rising + 2 * (tone(1, 0) - tone(-1, 0));
  const int down = falling - rising + 2 * (tone(0, 1) - tone(0, -1));
  put(k.gradient.row(at.y) + at.x,
      static_cast<uint8_t>(square_root(static_cast<float>(across * across + down * down)) / 32));
}
CELLULAR_KERNEL(FindGradient);

LANE_FN void run(const WeighAsPublished& k, Item at) {
  // For each grey level of gradient. A typical photograph then has a mean weight near the unit.
  constexpr int kWeightPerLevel = 40;
  const int gradient = get(k.gradient.row(at.y) + at.x);
  const int excess = clamp(gradient * kWeightPerLevel, kLeastWeight, kGreatestWeight) - kUnitWeight;
  put(k.weights.row(at.y) + at.x,
      static_cast<uint16_t>(kUnitWeight + k.adaptivity * static_cast<float>(excess)));
  put(k.chances.row(at.y) + at.x, static_cast<uint16_t>(UINT16_MAX / (1 + gradient * gradient)));
}
CELLULAR_KERNEL(WeighAsPublished);

LANE_FN Array<Point, 3> attributes_of(const PixelData& data, const Plane<const uint8_t>& rgb,
                                      Site pixel) {
  const auto colour = [&](int c) {
    return get(rgb.layer(c).row(pixel.row) + pixel.column) << kAttributeBits;
  };
  const int weight = get(data.weights.row(pixel.row) + pixel.column);
  return {{{data.cells.middle_of(pixel.column), data.cells.middle_of(pixel.row)},
           {colour(0), colour(1)},
           {colour(2), (weight * UINT8_MAX << kAttributeBits) / kGreatestWeight}}};
}

LANE_FN void run(const ProjectOffEdges& k, Item at) {
  constexpr int kEdge = 8;  // The least gradient of one.
  const SpiralCells& cells = k.data.cells;
  const Site pixel =
      spiral_find(Lattice::of_pixels(cells.matrix.lattice.topology, cells.width, cells.height),
                  cells.pixel_of(get(k.neurons[0] + at.x)), k.range,
                  [&](Site site) { return get(k.gradient.row(site.row) + site.column) < kEdge; });
  const Array<Point, 3> attributes = attributes_of(k.data, k.rgb, pixel);
  for (int i = 0; i < 3; ++i) put(k.neurons[i] + at.x, attributes[i]);
}
CELLULAR_KERNEL(ProjectOffEdges);

/// Eq. 4.4, as a metric for the spiral search. Its weights are for points' units, and costs'.
struct CompositeDistance {
  Point query;
  Array<Point, 3> own;
  Attributes<Point> neurons;
  CompositeWeights weights;

  LANE_FN Match match(const CellEntry& entry) const {
    const Point red_green = get(neurons[1] + entry.index);
    const Point blue_density = get(neurons[2] + entry.index);
    const auto length = [](uint64_t squared) {
      return square_root(static_cast<float>(static_cast<int64_t>(squared)));
    };
    const uint64_t colour =
        squared_distance(red_green, own[1]) + squared_distance({blue_density.x, 0}, {own[2].x, 0});
    const float cost = weights.space * length(squared_distance(entry.at, query)) +
                       weights.colour * length(colour) +
                       weights.density * static_cast<float>(abs(blue_density.y - own[2].y));
    return Match::of(static_cast<int64_t>(cost), entry.index);
  }
  LANE_FN int reach(uint64_t cost) const {
    const float distance = static_cast<float>(static_cast<int64_t>(cost) + 1) / weights.space;

    return static_cast<int>(min(distance, 1 << kCoordinateBits)) + 1;
  }
};

LANE_FN void run(const PartitionPixels& k, Item at) {
  constexpr float kCostOfOne = 1 << 24;
  const SpiralCells& cells = k.data.cells;
  const CompositeWeights weights{k.weights.space * kCostOfOne / static_cast<float>(1 << cells.bits),
                                 k.weights.colour * kCostOfOne / (1 << kAttributeBits),
                                 k.weights.density * kCostOfOne / (1 << kAttributeBits)};
  const Array<Point, 3> own = attributes_of(k.data, k.rgb, {at.x, at.y});
  const Match winner = spiral_search(k.cells, CompositeDistance{own[0], own, k.neurons, weights});
  if (k.winners) {
    put(k.winners.row(at.y) + at.x, static_cast<int16_t>(winner ? winner.index() : kNoLabel));
  } else if (winner) {
    LANE_UNROLL for (int i = 0; i < 3; ++i) add_pull(k.pulls[i] + winner.index(), own[i], 1);
  }
}
CELLULAR_KERNEL(PartitionPixels);

}  // namespace cellular::LANE_LAYER
