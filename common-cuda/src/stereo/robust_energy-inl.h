#pragma once

#include "dls/labelling-inl.h"
#include "stereo/match_cost-inl.h"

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
#ifdef LANES_HIGHWAY
    constexpr int kFewestLanes = 4;
#else
    constexpr int kFewestLanes = 1;
#endif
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
    const FeatureRows own = feature_rows(energy_.features, view_, y);
    LANE_UNROLL for (int i = 0; i < Feature::kOwn; ++i) prefetch(own[i] + ahead);
    const int ahead_match = ahead + direction_ * get(&candidates.label[0]);
    LANE_UNROLL for (int i = 0; i < Feature::kMatch; ++i) prefetch(pixels.other[i] + ahead_match);

    overlapped(
        count, [&](int i) { return cost(pixels, get(&candidates.label[i])); },
        [&](int i, Vec<uint8_t> found) { store(costs + i * Volume::kLabelPitch, found); });
  }

 private:
  /// All that `cost` reads but the match itself. A copy, since a store of bytes might change
  /// anything else, for all that the compiler knows.
  template <int N>
  struct Pixels {
    int x;
    DisparityRange expected;
    FeatureRows other;
    Array<Vec<uint8_t, N>, Feature::kOwn> features;
    Vec<uint8_t, N> previous = 0;
    Vec<uint8_t, N> change_penalty = 0;
    bool has_previous = false;
  };

  template <int N>
  LANE_FN Pixels<N> pixels_at(int x, int y) const {
    Pixels<N> pixels{x, energy_.expected, feature_rows(energy_.features, 1 - view_, y), {}};
    const FeatureRows own = feature_rows(energy_.features, view_, y);
    LANE_UNROLL for (int i = 0; i < Feature::kOwn; ++i) pixels.features[i] = load<N>(own[i] + x);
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
    Array<Vec<uint8_t, N>, Feature::kMatch> other;
    LANE_UNROLL for (int i = 0; i < Feature::kMatch; ++i) other[i] =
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

  const RobustStereo& energy_;
  int view_;
  int direction_;
  int width_;
};
CELLULAR_LABELLING_KERNELS(RobustStereo);

}  // namespace cellular::LANE_LAYER
