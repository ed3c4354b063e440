#pragma once

#include "dls/site_search-inl.h"
#include "flow/guess-inl.h"
#include "flow/patch-inl.h"

namespace cellular::LANE_LAYER {

/// Nodes stay this far inside the frame. One border's repeated pixels would match another's.
inline constexpr int kInset = 3;

LANE_FN int pixel_of_node(int node, int spacing, int side) {
  const int inset = min(kInset, (side - 1) / 2);
  return clamp(node * spacing + spacing / 2, inset, side - 1 - inset);
}

/// A guess must save this share of the cost. The level above is usually more precise.
inline constexpr int kGuessDoubt = 8;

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
    const int guess_cost = patch.observes(guess) ? patch(guess) : cost;
    if (guess_cost < cost - cost / kGuessDoubt) {
      label = guess;
      cost = guess_cost;
    }
  }
  put(k.nodes.labels.layer(item.layer).row(item.y) + item.x, label);
  put(k.nodes.costs.layer(item.layer).row(item.y) + item.x, cost);
}
CELLULAR_KERNEL(SeedNodes);

LANE_FN void run(const ImproveNodes& k, Item item) {
  const int column = k.search.round.sites.column(item.x, item.y);
  if (column >= k.nodes.labels.width) return;
  const Plane<int32_t>& texture = k.nodes.frames[0].texture;
  const Patch<false> patch(k.nodes.frames, item.layer,
                           pixel_of_node(column, k.nodes.spacing, texture.width),
                           pixel_of_node(item.y, k.nodes.spacing, texture.height));
  SearchedSite<Patch<false>> site(k.search, column, item.y, item.layer, patch);
  // An object overlaps where it will be, so one direction can learn its motion from the other. The
  // node beside this one stands still there too.
  const int beside = column + (k.search.round.index % 2 == 0 ? -1 : 1);
  if (beside >= 0 && beside < k.nodes.labels.width) {
    const Label opposite = get(k.nodes.labels.layer(1 - item.layer).row(item.y) + beside);
    site.offer(Label::saturated(-opposite.u, -opposite.v));
  }
  site.improve();
}
CELLULAR_KERNEL(ImproveNodes);

/// Labels nearer than this are the same motion, which the relaxation refines better than a choice.
inline constexpr int kSameMotion = 17;
/// In favour of a pixel's own flow, which has the coarser level's sub-pixel precision.
inline constexpr int kKeepBias = 16;

/// The labels of a node and of its neighbours.
struct Offers {
  static constexpr int kCount = 5;
  Array<Label, kCount> labels;
  unsigned distinct = 0;  ///< Bit i is set unless label i repeats an earlier one.

  LANE_FN Offers(const Plane<const Label>& nodes, int column, int row) {
    const auto node = [&](int dx, int dy) {
      return get(nodes.clamped_row(row + dy) + clamp(column + dx, 0, nodes.width - 1));
    };
    labels = {node(0, 0), node(-1, 0), node(1, 0), node(0, -1), node(0, 1)};
    LANE_UNROLL for (int i = 0; i < kCount; ++i) {
      bool repeats = false;
      LANE_UNROLL for (int j = 0; j < i; ++j) {
        repeats = repeats || (has(j) && distance(labels[i], labels[j]) < kSameMotion);
      }
      distinct |= repeats ? 0 : 1U << i;
    }
  }
  LANE_FN bool has(int i) const { return (distinct >> i & 1) != 0; }
};

LANE_FN void run(const ChoosePixels& k, Item item) {
  const Plane<float> field = k.field.layer(2 * item.layer);
  const int spacing = k.nodes.spacing;
  const int y = item.y;
  const Offers offers(k.nodes.labels.layer(item.layer), item.x, y / spacing);
  for (int x = item.x * spacing; x < min((item.x + 1) * spacing, field.width); ++x) {
    const Label own = label_at(field, x, y);
    if (offers.distinct == 1 && distance(offers.labels[0], own) < kSameMotion) continue;

    const Patch<true> patch(k.nodes.frames, item.layer, x, y);
    int best = patch(own) - kKeepBias;
    LANE_UNROLL for (int i = 0; i < Offers::kCount; ++i) {
      const int cost = offers.has(i) ? patch(offers.labels[i]) : best;
      if (cost >= best) continue;
      best = cost;
      put(field.row(y) + x, offers.labels[i].u * (1.F / kLabelsPerPixel));
      put(field.layer(1).row(y) + x, offers.labels[i].v * (1.F / kLabelsPerPixel));
    }
  }
}
CELLULAR_KERNEL(ChoosePixels);

}  // namespace cellular::LANE_LAYER
