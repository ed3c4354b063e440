// The kernels that match patches, whose cost is the robust model's data term.
#pragma once

#include "flow/floats-inl.h"
#include "flow/occlusion.h"
#include "flow/site_search-inl.h"

namespace cellular::LANE_LAYER {

using PatchLine = Vec<int32_t, 8>;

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

  LANE_FN bool is_in_frame(Label label) const {
    const auto within = [](int pixel, int flow, int side) {
      return static_cast<unsigned>(pixel * kLabelsPerPixel + flow + kLabelsPerPixel / 2) <
             static_cast<unsigned>(side * kLabelsPerPixel);
    };
    return within(x_, label.u, target_.width) && within(y_, label.v, target_.height);
  }

  /// The cost of being about one pixel off, which follows the contrast.
  LANE_FN int one_pixel_cost() const { return match(source_ + 1, source_ + target_.pitch + 1); }

  /// At the nearest half pixel.
  LANE_FN int operator()(Label label) const {
    if (!is_in_frame(label)) return one_pixel_cost() * kOutside >> 4;
    const auto rounded = [&](int bias) {
      return corner(target_, x_ + ((label.u + bias) >> 4), y_ + ((label.v + bias) >> 4));
    };
    return match(rounded(4), rounded(12));
  }

 private:
  static constexpr int kRows = Weighted ? 5 : 4;
  static constexpr int kRowStep = Weighted ? 1 : 2;
  /// Leaving the frame costs this many sixteenths of `one_pixel_cost`, so that it is
  /// neither a refuge nor a wall, whatever the contrast.
  static constexpr int kOutside = 13;
  /// A pixel whose guide is this far from the centre's has the least weight.
  static constexpr int kSupport = 23;

  static LANE_FN const int32_t* corner(const Plane<const int32_t>& plane, int x, int y) {
    return plane.row(y - kRowStep * (kRows - 1) / 2) + x - 4;
  }
  LANE_FN PatchLine load_row(const int32_t* first, int r) const {
    return load<8>(first + r * kRowStep * target_.pitch);
  }

  LANE_FN void weigh(const Plane<const int32_t>& guide) {
    const PatchLine tent = min(min(PatchLine::index() + 1, 9 - PatchLine::index()), 4);
    const PatchLine centre = get(guide.row(y_) + x_);
    PatchLine total = 0;
    LANE_UNROLL for (int r = 0; r < kRows; ++r) {
      const PatchLine unlike = differ4(load_row(corner(guide, x_, y_), r), centre);
      total += weights_[r] = max(kSupport - unlike, 1) * tent;
    }
    // To the scale of a node's 32 pixels, in 1/2^20.
    scale_ = (32 << 20) / sum(total);
  }

  /// Against the mean of two patches.
  LANE_FN int match(const int32_t* a, const int32_t* b) const {
    PatchLine total = 0;
    LANE_UNROLL for (int r = 0; r < kRows; ++r) {
      const PatchLine other = mean4(load_row(a, r), load_row(b, r));
      total += Weighted ? differ4(rows_[r], other) * weights_[r] : differ4_pooled(rows_[r], other);
    }
    return Weighted ? static_cast<int>(int64_t{sum(total)} * scale_ >> 20) : sum(total);
  }

  Array<PatchLine, kRows> rows_;
  Array<PatchLine, kRows> weights_;
  Plane<const int32_t> target_;
  const int32_t* source_;
  int x_;
  int y_;
  int scale_ = 0;
};

LANE_FN Label label_of(float u, float v) {
  const auto component = [](float flow) {
    return static_cast<int16_t>(clamp<float>(flow * kLabelsPerPixel, INT16_MIN, INT16_MAX));
  };
  return {component(u), component(v)};
}

LANE_FN Label label_at(const Plane<const float>& field, int x, int y) {
  return label_of(get(field.row(y) + x), get(field.layer(1).row(y) + x));
}

/// Nodes stay this far inside the frame. One border's repeated pixels would match another's.
inline constexpr int kInset = 3;

LANE_FN int pixel_of_node(int node, int spacing, int side) {
  const int inset = min(kInset, (side - 1) / 2);
  return clamp(node * spacing + spacing / 2, inset, side - 1 - inset);
}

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
struct NearbyLabels {
  static constexpr int kCount = 5;
  Array<Label, kCount> labels;
  unsigned distinct = 0;  ///< Bit i is set unless label i repeats an earlier one.

  LANE_FN NearbyLabels(const Plane<const Label>& nodes, int column, int row) {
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
  const NearbyLabels nearby(k.nodes.labels.layer(item.layer), item.x, y / spacing);
  for (int x = item.x * spacing; x < min((item.x + 1) * spacing, field.width); ++x) {
    const Label own = label_at(field, x, y);
    if (nearby.distinct == 1 && distance(nearby.labels[0], own) < kSameMotion) continue;

    const Patch<true> patch(k.nodes.frames, item.layer, x, y);
    int best = patch(own) - kKeepBias;
    LANE_UNROLL for (int i = 0; i < NearbyLabels::kCount; ++i) {
      const int cost = nearby.has(i) ? patch(nearby.labels[i]) : best;
      if (cost >= best) continue;
      best = cost;
      put(field.row(y) + x, nearby.labels[i].u * (1.F / kLabelsPerPixel));
      put(field.layer(1).row(y) + x, nearby.labels[i].v * (1.F / kLabelsPerPixel));
    }
  }
}
CELLULAR_KERNEL(ChoosePixels);

/// In labels. The relaxation mends a smaller error better than the fill.
inline constexpr int kLeastFill = 2 * kLabelsPerPixel;
/// A pixel keeps its own flow if that costs less than this many sixteenths of the filled one...
inline constexpr int kKeepOverFillRatio = 9;
/// ...and than this many of `one_pixel_cost`. A hidden pixel's right flow is sure to match badly.
inline constexpr int kKeepOverShiftRatio = 14;

LANE_FN void run(const AcceptFill& k, Item item) {
  const Plane<float> field = k.field.layer(2 * item.layer);
  const Plane<const float> filled = k.filled.layer(2 * item.layer);
  const int y = item.y;
  for (int x = item.x * AcceptFill::kRun; x < min((item.x + 1) * AcceptFill::kRun, field.width);
       ++x) {
    if (get(k.distance.layer(item.layer).row(y) + x) == 0) continue;
    const Label own = label_at(field, x, y);
    const Label offer = label_at(filled, x, y);
    if (distance(own, offer) < kLeastFill) continue;
    const Patch<true> patch(k.frames, item.layer, x, y);
    if (patch.is_in_frame(own) && patch.is_in_frame(offer)) {
      const int cost = 16 * patch(own);
      if (cost < kKeepOverShiftRatio * patch.one_pixel_cost() &&
          cost < kKeepOverFillRatio * patch(offer))
        continue;
    }
    put(field.row(y) + x, get(filled.row(y) + x));
    put(field.layer(1).row(y) + x, get(filled.layer(1).row(y) + x));
  }
}
CELLULAR_KERNEL(AcceptFill);

}  // namespace cellular::LANE_LAYER
