#pragma once

#include "flow/patch-inl.h"
#include "flow/site_search-inl.h"

namespace cellular::LANE_LAYER {

/// A guess must save the cost divided by this. The level above is usually more precise.
inline constexpr int kGuessMarginDivisor = 8;

LANE_FN void run(const SeedNodes& k, Item item) {
  const int x = pixel_of_node(item.x, k.nodes.spacing, k.field.width);
  const int y = pixel_of_node(item.y, k.nodes.spacing, k.field.height);
  const Patch<false> patch(k.nodes.frames, item.layer, x, y);
  Label label = label_at(k.field.layer(2 * item.layer), x, y);
  int cost = patch(label);
  if (k.guess) {
    const auto component = [&](int c) {
      return guessed(k.guess, k.level, x, y, 2 * item.layer + c);
    };
    const Label guess = label_of(component(0), component(1));
    const int guess_cost = patch.is_in_frame(guess) ? patch(guess) : cost;
    if (guess_cost < cost - cost / kGuessMarginDivisor) {
      label = guess;
      cost = guess_cost;
    }
  }
  put(item.in(k.nodes.labels), label);
  put(item.in(k.nodes.costs), cost);
}
CELLULAR_KERNEL(SeedNodes);

LANE_FN void run(const ImproveNodes& k, Item item) {
  const int column = k.search.round.sites.column(item.x, item.y);
  if (column >= k.nodes.labels.width) return;
  const Plane<const Label> labels = k.nodes.labels.layer(item.layer);
  const auto agrees = [&](int dx, int dy) {
    return distance(get(labels.row(item.y) + column),
                    get(labels.clamped_row(item.y + dy) +
                        clamp(column + dx, 0, labels.width - 1))) < k.settled;
  };
  if (agrees(-1, 0) && agrees(1, 0) && agrees(0, -1) && agrees(0, 1)) return;
  const Plane<int32_t>& texture = k.nodes.frames[0].texture;
  const Patch<false> patch(k.nodes.frames, item.layer,
                           pixel_of_node(column, k.nodes.spacing, texture.width),
                           pixel_of_node(item.y, k.nodes.spacing, texture.height));
  SearchedSite<Patch<false>>(k.search, column, item.y, item.layer, patch).improve();
}
CELLULAR_KERNEL(ImproveNodes);

/// In favour of a pixel's own flow, which has the coarser level's sub-pixel precision.
inline constexpr int kKeepBias = 100;

/// The labels of a node and of its neighbours.
struct NearbyLabels {
  static constexpr int kCount = 5;
  Array<Label, kCount> labels;
  unsigned distinct = 0;  ///< Bit i is set unless label i repeats an earlier one.

  LANE_FN NearbyLabels(const Plane<const Label>& nodes, int column, int row, int same_motion) {
    const auto node = [&](int dx, int dy) {
      return get(nodes.clamped_row(row + dy) + clamp(column + dx, 0, nodes.width - 1));
    };
    labels = {node(0, 0), node(-1, 0), node(1, 0), node(0, -1), node(0, 1)};
    LANE_UNROLL for (int i = 0; i < kCount; ++i) {
      bool repeats = false;
      LANE_UNROLL for (int j = 0; j < i; ++j) {
        repeats = repeats || (has(j) && distance(labels[i], labels[j]) < same_motion);
      }
      distinct |= repeats ? 0 : 1U << i;
    }
  }
  LANE_FN bool has(int i) const { return (distinct >> i & 1) != 0; }
};

LANE_FN void run(const ChoosePixels& k, Item node) {
  const Plane<float> field = k.field.layer(2 * node.layer);
  const int spacing = k.nodes.spacing;
  const NearbyLabels nearby(k.nodes.labels.layer(node.layer), node.x, node.y, k.same_motion);
  const auto is_uniform = [&](Label own) {
    return nearby.distinct == 1 && distance(nearby.labels[0], own) < k.same_motion;
  };
  const int end_x = min((node.x + 1) * spacing, field.width);
  const int end_y = min((node.y + 1) * spacing, field.height);
  if (is_uniform(label_at(field, (node.x * spacing + end_x) / 2, (node.y * spacing + end_y) / 2)))
    return;

  for (int y = node.y * spacing; y < end_y; ++y) {
    for (int x = node.x * spacing; x < end_x; ++x) {
      const Label own = label_at(field, x, y);
      if (is_uniform(own)) continue;
      const Patch<true> patch(k.nodes.frames, node.layer, x, y);
      int best = patch(own) - kKeepBias;
      LANE_UNROLL for (int i = 0; i < NearbyLabels::kCount; ++i) {
        if (!nearby.has(i) || distance(nearby.labels[i], own) < kLabelsPerPixel / 2) continue;
        const int cost = patch(nearby.labels[i]);
        if (cost >= best) continue;
        best = cost;
        set_label(field, x, y, nearby.labels[i]);
      }
    }
  }
}
CELLULAR_KERNEL(ChoosePixels);

}  // namespace cellular::LANE_LAYER
