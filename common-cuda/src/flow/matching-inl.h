#pragma once

#include "dls/site_search-inl.h"
#include "flow/matching.h"

namespace cellular::LANE_LAYER {

using PatchRow = Vec<int32_t, 8>;

/// The cost of moving the texture around a pixel, 8 columns wide. A node's patch has 4 alternate
/// rows. A `Weighted` one, for a pixel, has 5 rows and favours what looks like the pixel, so that
/// it does not straddle the edge of an object.
template <bool Weighted>
class Patch {
 public:
  LANE_FN Patch(const FramePair& frames, int direction, int x, int y)
      : target_(frames[1 - direction].texture), x_(x), y_(y) {
    const FlowFeatures& own = frames[direction];
    source_ = corner(own.texture, x, y);
    LANE_UNROLL for (int r = 0; r < kRows; ++r) rows_[r] = load_row(source_, r);
    if constexpr (Weighted) weigh(own.guide);
  }

  LANE_FN bool observes(Label label) const {
    const auto within = [](int pixel, int flow, int side) {
      return static_cast<unsigned>(pixel * kLabelsPerPixel + flow + kLabelsPerPixel / 2) <
             static_cast<unsigned>(side * kLabelsPerPixel);
    };
    return within(x_, label.u, target_.width) && within(y_, label.v, target_.height);
  }

  /// At the nearest half pixel.
  LANE_FN int operator()(Label label) const {
    if (!observes(label)) return match(source_ + 1, source_ + target_.pitch + 1) * kOutside >> 4;
    const auto rounded = [&](int bias) {
      return corner(target_, x_ + ((label.u + bias) >> 4), y_ + ((label.v + bias) >> 4));
    };
    return match(rounded(4), rounded(12));
  }

 private:
  static constexpr int kRows = Weighted ? 5 : 4;
  static constexpr int kRowStep = Weighted ? 1 : 2;
  /// Leaving the frame costs this many sixteenths of a mismatch by about one pixel, so that it is
  /// neither a refuge nor a wall, whatever the contrast.
  static constexpr int kOutside = 15;
  /// A pixel whose guide is this far from the centre's has the least weight.
  static constexpr int kSupport = 20;

  static LANE_FN const int32_t* corner(const Plane<const int32_t>& plane, int x, int y) {
    return plane.row(y - kRowStep * (kRows - 1) / 2) + x - 4;
  }
  LANE_FN PatchRow load_row(const int32_t* first, int r) const {
    return load<8>(first + r * kRowStep * target_.pitch);
  }

  LANE_FN void weigh(const Plane<const int32_t>& guide) {
    const PatchRow tent = min(min(PatchRow::index() + 1, 9 - PatchRow::index()), 4);
    const PatchRow centre = get(guide.row(y_) + x_);
    PatchRow total = 0;
    LANE_UNROLL for (int r = 0; r < kRows; ++r) {
      const PatchRow unlike = differ4(load_row(corner(guide, x_, y_), r), centre);
      total += weights_[r] = max(kSupport - unlike, 1) * tent;
    }
    // To the scale of a node's 32 pixels, in 1/2^20.
    scale_ = (32 << 20) / sum(total);
  }

  /// Against the mean of two patches.
  LANE_FN int match(const int32_t* a, const int32_t* b) const {
    PatchRow total = 0;
    LANE_UNROLL for (int r = 0; r < kRows; ++r) {
      const PatchRow other = mean4(load_row(a, r), load_row(b, r));
      total += Weighted ? differ4(rows_[r], other) * weights_[r] : differ4_pooled(rows_[r], other);
    }
    return Weighted ? static_cast<int>(int64_t{sum(total)} * scale_ >> 20) : sum(total);
  }

  Array<PatchRow, kRows> rows_;
  Array<PatchRow, kRows> weights_;
  Plane<const int32_t> target_;
  const int32_t* source_;
  int x_;
  int y_;
  int scale_ = 0;
};

LANE_FN Label label_at(const Plane<const float>& field, int x, int y) {
  const auto component = [&](int c) {
    const float flow = get(field.layer(c).row(y) + x) * kLabelsPerPixel;
    return static_cast<int16_t>(clamp<float>(flow, INT16_MIN, INT16_MAX));
  };
  return {component(0), component(1)};
}

LANE_FN int pixel_of_node(int node, int spacing, int side) {
  return min(node * spacing + spacing / 2, side - 1);
}

LANE_FN void run(const SeedNodes& k, Item item) {
  const int x = pixel_of_node(item.x, k.nodes.spacing, k.field.width);
  const int y = pixel_of_node(item.y, k.nodes.spacing, k.field.height);
  const Label label = label_at(k.field.layer(2 * item.layer), x, y);
  put(k.nodes.labels.layer(item.layer).row(item.y) + item.x, label);
  put(k.nodes.costs.layer(item.layer).row(item.y) + item.x,
      Patch<false>(k.nodes.frames, item.layer, x, y)(label));
}
CELLULAR_KERNEL(SeedNodes);

LANE_FN void run(const ImproveNodes& k, Item item) {
  const int column = k.search.round.sites.column(item.x, item.y);
  if (column >= k.nodes.labels.width) return;
  const Plane<int32_t>& texture = k.nodes.frames[0].texture;
  const Patch<false> patch(k.nodes.frames, item.layer,
                           pixel_of_node(column, k.nodes.spacing, texture.width),
                           pixel_of_node(item.y, k.nodes.spacing, texture.height));
  Site<Patch<false>>(k.search, column, item.y, item.layer, patch).improve();
}
CELLULAR_KERNEL(ImproveNodes);

/// Labels nearer than this are the same motion, which the relaxation refines better than a choice.
inline constexpr int kSameMotion = 12;
/// In favour of a pixel's own flow, which has the coarser level's sub-pixel precision.
inline constexpr int kKeepBias = 9;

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
