// The kernels that write a flow in the caller's forms, and draw it.
#pragma once

#include "imaging/frame.h"

namespace cellular {

/// What CorrelateFrames finds, at each of its levels.
struct Kinship {
  Array<int32_t, 2> correlate;
  Array<int32_t, 2> have_picture;  ///< Whether either has more than faint noise.

  CELLULAR_INLINE bool are_related() const { return correlate[0] != 0 || correlate[1] != 0; }
  CELLULAR_INLINE bool is_cut() const { return !are_related() && have_picture[0] != 0; }
};

/// What a search leaves.
struct FoundFlow {
  Plane<float> field{};  ///< Null if there was nothing to search.
  bool at_half_size = false;
  Plane<const int32_t> failed{};  ///< The forward-backward check.
  int failed_level = 0;
  Plane<const int32_t> unmatched{};  ///< From GradeCorrelation.
  int unmatched_level = 0;
  const Kinship* kinship = nullptr;
  Plane<const uint8_t> confidence{};  ///< At full size, if it is wanted.
};

/// Writes the outputs that are not null, at full size.
struct DeliverFlow {
  using Shape = Strips<float>;
  FoundFlow found;
  Plane<float> vectors;  ///< Pairs of u and v.
  Plane<uint8_t> consistent;
  Plane<uint8_t> confidence{};
};

/// The cues for the chance that a pixel's flow is within 2 pixels or 3% of the truth. Lengths are
/// sums over the two axes, and gradients are central differences. The field is at full size.
struct FindFlowCues {
  enum : int {
    kUnconfirmed,  ///< 255 where a check failed.
    kBend,         ///< The second differences across and down, times kBendGain.
    kSpeed,        ///< The motion's length, times kSpeedGain.
    kMismatch,     ///< The gradient's difference from its match's, as a share of both plus kNoise.
    kPlainness,    ///< kNoise, as a share of the gradient plus kNoise.
    kOutside,      ///< 255 where the motion leaves the frame.
  };
  static constexpr float kBendGain = 48;
  static constexpr float kSpeedGain = 2;
  static constexpr float kNoise = 3;

  using Shape = Strips<float>;
  static constexpr int kCost = 5;
  FoundFlow found;
  Array<Plane<const uint8_t>, 2> grey;
  Plane<uint8_t> planes;  ///< As `weigh_cues` takes them. A cut has no result.
};

/// Lowers `least` to minus the bits of the largest squared length, since positive floats have the
/// order of their bits. An item is kRun pixels of a row of the field.
struct FindLongestMotion {
  static constexpr int kRun = 64;
  using Shape = Items<30>;
  FoundFlow found;
  int32_t* least;
};

struct FlowPicture {
  FoundFlow found;
  Canvas canvas;
  float range;             ///< The motion that gets a full colour or a full arrow...
  const int32_t* longest;  ///< ...unless this, from FindLongestMotion, is not null.
};

struct DrawColours : FlowPicture {
  using Shape = Strips<float>;
};

/// One arrow in the middle of each square of `side` pixels.
struct DrawArrows : FlowPicture {
  using Shape = Strips<float>;
  Plane<const uint8_t> backdrop;
  int side;
};

}  // namespace cellular
