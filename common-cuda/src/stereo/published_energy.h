// The energy of the `published` model, with the layers of robust_energy.h. Beyond its borders, a
// view repeats them.
#pragma once

#include "dls/labelling.h"
#include "stereo/features.h"

namespace cellular {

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
