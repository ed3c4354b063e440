#pragma once

#include "dls/labelling-inl.h"
#include "stereo/robust_energy.h"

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
    return extract(cost(pixels_at<kFewestLanes>(x, y), x, y, label), 0);
  }

  LANE_FN int edge(int x, int y, int way, int a, int b) const {
    return min(energy_.slope * abs(a - b),
               get(energy_.features.caps.layer(2 * view_ + way).row(y) + x));
  }

  LANE_FN void gather(int x, int y, const Candidates& candidates, int count, uint8_t* costs) const {
    // A cell's rows are too many streams for the processor to follow to the next cell.
    const auto fetch = [](int /*feature*/, const uint8_t* p) { prefetch(p); };
    each_feature<kOwnFeatures>(view_, x + 2 * kLanes, y, fetch);
    each_feature<kMatchFeatures>(1 - view_, x + direction_ * get(&candidates.label[0]) + 2 * kLanes,
                                 y, fetch);

    const Pixels<kLanes> pixels = pixels_at<kLanes>(x, y);
    for (int i = 0; i < count; ++i)
      store(costs + i * kLanes, cost(pixels, x, y, get(&candidates.label[i])));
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

  template <int N>
  struct Pixels {
    Array<Vec<uint8_t, N>, kOwnFeatures> features;
    Vec<uint8_t, N> previous = 0;
    Vec<uint8_t, N> loyalty = 0;
  };

  // Calls f with the number and the address of each of the first features of pixel (x, y).
  template <int Count, class F>
  LANE_FN void each_feature(int view, int x, int y, const F& f) const {
    const Plane<uint8_t> texture = energy_.features.texture_of(view);
    LANE_UNROLL for (int c = 0; c < 3; ++c)
        f(kColour + c, energy_.features.colour_of(view).layer(c).row(y) + x);
    f(kGradient, texture.layer(StereoFeatures::kGradient).row(y) + x);
    LANE_UNROLL for (int i = kCensus; i < Count; ++i) f(i, texture.layer(i - kCensus).row(y) + x);
  }

  template <int N>
  LANE_FN Pixels<N> pixels_at(int x, int y) const {
    Pixels<N> pixels;
    each_feature<kOwnFeatures>(view_, x, y,
                               [&](int i, const uint8_t* p) { pixels.features[i] = load<N>(p); });
    if (energy_.previous) {
      pixels.previous = convert<uint8_t>(load<N>(energy_.previous.layer(view_).row(y) + x) & 0xFF);
      pixels.loyalty = load<N>(energy_.loyalty.layer(view_).row(y) + x);
    }
    return pixels;
  }

  template <int N>
  LANE_FN Vec<uint8_t, N> cost(const Pixels<N>& pixels, int x, int y, int label) const {
    const int match = x + direction_ * label;
    Array<Vec<uint8_t, N>, kMatchFeatures> other;
    each_feature<kMatchFeatures>(1 - view_, clamp(match, -N, width_), y,
                                 [&](int i, const uint8_t* p) { other[i] = load<N>(p); });
    Vec<uint8_t, N> total = match_cost(pixels.features, other);
    if (match < 0 || match + N > width_) {
      total = select(lanes_between<uint8_t, N>(-match, width_ - match), total, MatchCost::kOutside);
    }
    return energy_.previous ? total + keep(pixels.previous != (label & 0xFF), pixels.loyalty)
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
