// The cues for the chance that a pixel's disparity is within 2 pixels or 3% of the truth.
#pragma once

#include "imaging/confidence.h"
#include "stereo/delivery.h"

namespace cellular {

/// Each is a layer of bytes. Disparities are in sixteenths. Bends and dips are 0 on any
/// plane however it leans. A dip is a second difference, over some reach, that shows the pixel to
/// be farther than the line between its neighbours. It is 0 where one of them is outside.
struct ErrorCues {
  enum : int {
    kUnconfirmed,  ///< 255 where the cross-check was not passed.
    kBend,         ///< The second differences across and down, times kBendGain.
    kDipAcross,    ///< Over kAcrossReach.
    kDipDown,      ///< Over kDownReach.
    /// A dip over kOverhangReach, as far as the pixel above is nearer too. A reflection in a car
    /// looks like that.
    kOverhang,
    /// Where the cross-check was passed, an eighth of what the disparity exceeds kLeastNearness by.
    /// A near thing may be off by more pixels.
    kNearness,
  };
  static constexpr int kBendGain = 3;
  /// A dip counts by how much it exceeds the first of these, times the second.
  static constexpr int kLeastDip = 8;
  static constexpr int kDipGain = 4;
  static constexpr int kLeastNearness = 70 * 16;
  static constexpr int kAcrossReach = 32;
  static constexpr int kDownReach = 6;
  static constexpr int kOverhangReach = 16;
};

struct FindErrorCues {
  using Shape = Strips<int16_t>;
  FoundDisparities found;
  Plane<uint8_t> planes;  ///< As `weigh_cues` takes them.
};

}  // namespace cellular
