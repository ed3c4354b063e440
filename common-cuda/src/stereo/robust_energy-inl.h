#pragma once

#include "dls/labelling-inl.h"
#include "stereo/energies.h"

namespace cellular::LANE_LAYER {

template <>
class Evaluator<RobustStereo> {
 public:
  static constexpr bool kFitsBytes = true;

  LANE_FN Evaluator(const RobustStereo& energy, int layer)
      : energy_(energy),
        view_(layer),
        direction_(layer == 0 ? -1 : 1),
        width_(energy.features.colour.width) {}

  LANE_FN int data(int x, int y, int label) const {
    constexpr int kFewestLanes = 4;
    return extract(cost(pixels_at<kFewestLanes>(x, y), label), 0);
  }

  LANE_FN int edge(int x, int y, int way, int a, int b) const {
    return min(energy_.slope * abs(a - b),
               get(energy_.features.caps.layer(2 * view_ + way).row(y) + x));
  }

  LANE_FN void gather(int x, int y, const Candidates& candidates, int count, uint8_t* costs) const {
    const Pixels<kLanes> pixels = pixels_at<kLanes>(x, y);
    // A cell's rows are too many streams for the processor to follow to the next cell.
    const int ahead = x + 2 * kLanes;
    const Rows own = rows_of(view_, y);
    LANE_UNROLL for (int i = 0; i < kOwnFeatures; ++i) prefetch(own[i] + ahead);
    const int ahead_match = ahead + direction_ * get(&candidates.label[0]);
    LANE_UNROLL for (int i = 0; i < kMatchFeatures; ++i) prefetch(pixels.other[i] + ahead_match);

    overlapped(
        count, [&](int i) { return cost(pixels, get(&candidates.label[i])); },
        [&](int i, Vec<uint8_t> found) { store(costs + i * kLanes, found); });
  }

 private:
  // The features of a pixel, of which its match needs only the first.
  enum : int {
    kColour = 0,
    kGradient = 3,
    kCensus = 4,
    kMatchFeatures = 7,
    kLikeness = 7,
    kOwnFeatures = 10
  };
  using Rows = Array<const uint8_t*, kOwnFeatures>;

  /// All that `cost` reads but the match itself. A copy, since a store of bytes might change
  /// anything else, for all that the compiler knows.
  template <int N>
  struct Pixels {
    int x;
    DisparityRange expected;
    Rows other;
    Array<Vec<uint8_t, N>, kOwnFeatures> features;
    Vec<uint8_t, N> previous = 0;
    Vec<uint8_t, N> change_penalty = 0;
    bool has_previous = false;
  };

  LANE_FN Rows rows_of(int view, int y) const {
    const Plane<uint8_t> texture = energy_.features.texture_of(view);
    Rows rows;
    LANE_UNROLL for (int c = 0; c < 3; ++c) rows[kColour + c] =
        energy_.features.colour_of(view).layer(c).row(y);
    rows[kGradient] = texture.layer(StereoFeatures::kGradient).row(y);
    LANE_UNROLL for (int i = kCensus; i < kOwnFeatures; ++i) rows[i] =
        texture.layer(i - kCensus).row(y);
    return rows;
  }

  template <int N>
  LANE_FN Pixels<N> pixels_at(int x, int y) const {
    Pixels<N> pixels{x, energy_.expected, rows_of(1 - view_, y), {}};
    const Rows own = rows_of(view_, y);
    LANE_UNROLL for (int i = 0; i < kOwnFeatures; ++i) pixels.features[i] = load<N>(own[i] + x);
    if (energy_.previous) {
      pixels.previous = convert<uint8_t>(load<N>(energy_.previous.layer(view_).row(y) + x) & 0xFF);
      pixels.change_penalty = load<N>(energy_.change_penalty.layer(view_).row(y) + x);
      pixels.has_previous = true;
    }
    return pixels;
  }

  template <int N>
  LANE_FN Vec<uint8_t, N> cost(const Pixels<N>& pixels, int label) const {
    const int match = pixels.x + direction_ * label;
    const int start = clamp(match, -N, width_);
    Array<Vec<uint8_t, N>, kMatchFeatures> other;
    LANE_UNROLL for (int i = 0; i < kMatchFeatures; ++i) other[i] =
        load<N>(pixels.other[i] + start);
    Vec<uint8_t, N> total = match_cost(pixels.features, other);
    if (match < 0 || match + N > width_) {
      total = select(lanes_between<uint8_t, N>(-match, width_ - match), total, MatchCost::kOutside);
    }
    if (!pixels.expected.holds(label)) total += MatchCost::kBeyondFarEnd;
    return pixels.has_previous
               ? total + keep(pixels.previous != (label & 0xFF), pixels.change_penalty)
               : total;
  }

  template <int N>
  static LANE_FN Vec<uint8_t, N> match_cost(const Array<Vec<uint8_t, N>, kOwnFeatures>& a,
                                            const Array<Vec<uint8_t, N>, kMatchFeatures>& b) {
    const auto gap = [&](int i) { return apart(a[i], b[i]); };
    const auto colours = add_sat(add_sat(gap(kColour), gap(kColour + 1)), gap(kColour + 2));

    // A full adder makes two counts do for the three bytes.
    const auto differing = [&](int byte) {
      return (a[kCensus + byte] ^ b[kCensus + byte]) & a[kLikeness + byte];
    };
    const auto p = differing(0);
    const auto q = differing(1);
    const auto r = differing(2);
    const auto twos = count_ones((p & q) | ((p ^ q) & r));

    static_assert(MatchCost::kCensus == 2 && MatchCost::kGradient == 2);
    const auto half =
        count_ones(p ^ q ^ r) + twos + twos + min(gap(kGradient), MatchCost::kGradientCap);
    return half + half + min(sub_sat(colours, MatchCost::kColourSlack) >> 2, MatchCost::kColourCap);
  }

  const RobustStereo& energy_;
  int view_;
  int direction_;
  int width_;
};
CELLULAR_LABELLING_KERNELS(RobustStereo);

}  // namespace cellular::LANE_LAYER
