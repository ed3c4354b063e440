// The kernels that find pixels whose flow cannot be trusted. A layer of each launch is a direction.
#pragma once

#include "flow/features.h"

namespace cellular {

/// 1 where a pixel leaves the frame, or the other direction does not bring it back; else 0.
struct CheckBothWays {
  using Shape = Strips<float>;
  Plane<const float> field;
  Plane<int32_t> failed;
  float tolerance;           ///< A round trip may miss by this many pixels...
  float relative_tolerance;  ///< ...plus this share of the motion.
};

/// The motion of the background: the mode of the flow that passed the check, as mean shift finds it
/// from zero. A team is a direction.
struct FindBackgroundMotion {
  static constexpr int kSamples = 48;  ///< Each way, at most.

  struct Scratch {
    float sums[kSamples][3];  ///< For each row: of the weights, and of u and v times them.
  };
  using Shape = Teams<Scratch, 2>;
  Plane<const float> field;
  Plane<const int32_t> failed;
  float* motion;  ///< u and v for each direction.
};

}  // namespace cellular
