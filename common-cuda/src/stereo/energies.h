// The energies of the two models. Layer 0 of the labels is the left view's, whose match is at x -
// d, and layer 1 is the right view's, whose match is at x + d.
#pragma once

#include "dls/labelling.h"
#include "runtime/padding.h"
#include "stereo/features.h"
#include "stereo/range.h"

namespace cellular {

/// The data cost of a match is the sum of three terms. Census carries it, and the two that compare
/// values are capped, so that a highlight does little harm.
struct MatchCost {
  static constexpr int kCensus = 2;  ///< For each census bit that differs, of those like the pixel.
  /// The channels' summed differences cost nothing up to this. Lenses darken their corners unalike,
  /// and on a smoothly shaded wall that would move every match.
  static constexpr int kColourSlack = 30;
  static constexpr int kColourCap = 24;   ///< On a quarter of the rest.
  static constexpr int kGradientCap = 4;  ///< On the difference of the horizontal gradients.
  static constexpr int kGradient = 4;     ///< For each level of that.
  /// For a match beyond the border: between a good match and a bad one, so that it neither attracts
  /// labels nor repels them.
  static constexpr int kOutside = 34;
  /// For a label beyond the far end of the range, where noise would take a plain sky. The near end
  /// has none, or a faint object that is too near would read as far.
  static constexpr int kBeyondFarEnd = 6;
};

/// A pair of neighbours costs min(slope * |difference of labels|, the cap of their edge).
struct RobustStereo {
  using LabelType = int16_t;
  StereoFeatures features;
  int slope;
  DisparityRange expected;
  NoPadding gap{};
  /// If not null: the last frame's labels, and what it costs each pixel to leave them. Only their
  /// low bytes are compared.
  Plane<const int16_t> previous{};
  Plane<const uint8_t> change_penalty{};
};

/// The thesis's energy. Beyond its borders, a view repeats them.
struct PublishedStereo {
  using LabelType = int16_t;
  StereoFeatures features;  ///< It has no texture.
  PublishedEnergy terms;
  int shift;  ///< Costs are halved this many times to fit the bytes in which moves are proposed.

  /// The difference of labels beyond which the prior no longer rises.
  CELLULAR_INLINE int longest_step() const {
    return terms.prior == Prior::linear     ? kMaxLabels
           : terms.prior == Prior::constant ? 1
                                            : terms.cap;
  }
};

/// Gives each pixel the label with the least absolute difference, up to 255. A layer is a view.
struct HintDisparities {
  using Shape = Strips<uint8_t>;
  StereoFeatures features;
  Plane<int16_t> hints;
  int lowest;
  int highest;
};

}  // namespace cellular
