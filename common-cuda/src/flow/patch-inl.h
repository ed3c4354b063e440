// The cost of matching a patch, which is the robust model's data term.
#pragma once

#include "flow/floats-inl.h"
#include "flow/matching.h"

namespace cellular::LANE_LAYER {

using PatchLine = Vec<int32_t, 8>;

template <class T>
LANE_FN bool stays_inside(const Plane<T>& frame, int x, int y, Label label) {
  const auto within = [](int pixel, int flow, int side) {
    return static_cast<unsigned>(pixel * kLabelsPerPixel + flow + kLabelsPerPixel / 2) <
           static_cast<unsigned>(side * kLabelsPerPixel);
  };
  return within(x, label.u, frame.width) && within(y, label.v, frame.height);
}

/// The cost of moving the texture around a pixel, 8 columns wide. A node's patch has 4 alternate
/// rows. A `Weighted` one, for a pixel, has 5 rows and favours what looks like the pixel, so that
/// it does not straddle the edge of an object.
template <bool Weighted>
class Patch {
 public:
  LANE_FN Patch(const FramePair& frames, int direction, int x, int y,
                decltype(&FlowFeatures::texture) compared = &FlowFeatures::texture)
      : target_(frames[1 - direction].*compared), x_(x), y_(y) {
    const FlowFeatures& own = frames[direction];
    source_ = corner(own.*compared, x, y);
    LANE_UNROLL for (int r = 0; r < kRows; ++r) rows_[r] = load_row(source_, r);
    if constexpr (Weighted) weigh(own.guide);
  }

  LANE_FN bool is_in_frame(Label label) const { return stays_inside(target_, x_, y_, label); }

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

LANE_FN void set_label(const Plane<float>& field, int x, int y, Label label) {
  put(field.row(y) + x, label.u * (1.F / kLabelsPerPixel));
  put(field.layer(1).row(y) + x, label.v * (1.F / kLabelsPerPixel));
}

/// Nodes stay this far inside the frame. One border's repeated pixels would match another's.
inline constexpr int kInset = 3;

LANE_FN int pixel_of_node(int node, int spacing, int side) {
  const int inset = min(kInset, (side - 1) / 2);
  return clamp(node * spacing + spacing / 2, inset, side - 1 - inset);
}

}  // namespace cellular::LANE_LAYER
