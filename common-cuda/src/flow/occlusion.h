// The kernels that find the pixels whose flow cannot be trusted, and fill them. A layer of each
// launch is a direction.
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

// The fill gives a pixel that cannot be trusted the flow of the nearest one that can.
//
// Distance is long across edges. It is longer still for flow that is unlike the background's: what
// is hidden is nearly always background, and a foreground's flow that once floods it stays for
// good, since no finer level can tell that it is wrong.

struct Fill {
  FramePair frames;
  Plane<const int32_t> failed;
  const float* background;  ///< From FindBackgroundMotion.
  Plane<float> field;
  Plane<int32_t> distance;
  Plane<float> filled;
};

/// Copies `field` to `filled`. A pixel that failed gets a distance longer than any path, and one
/// that passed a small one for each of its eight neighbours that failed.
struct StartFill : Fill {
  using Shape = Strips<float>;
};

/// Shortens the distances, to the right and back, and carries `filled` along. An item is a row.
struct FillAlongRows : Fill {
  using Shape = Items<1000>;
};

/// The same, down and back. The grid is one row high.
struct FillAlongColumns : Fill {
  using Shape = Strips<float>;
  static constexpr int kCost = 100;
};

/// Takes `filled` into `field`, unless it is about the same motion or matches far worse. That saves
/// thin objects, which are all edge. An item is a run of pixels.
struct AcceptFill : Fill {
  static constexpr int kRun = 16;
  using Shape = Items<200>;
};

}  // namespace cellular
