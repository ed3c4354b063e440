// The kernels that find the pixels whose flow cannot be trusted, and fill them. A layer of each
// launch is a direction.
#pragma once

#include "flow/matching.h"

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
  static constexpr int kRegisters = 128;
  Plane<const float> field;
  Plane<const int32_t> failed;
  float* motion;  ///< u and v for each direction.
};

// The fill finds for each pixel that cannot be trusted the nearest one that can: its source.
// surfaces.h then extends the source's motion to it.
//
// Distance is long across edges. It is longer still from a source whose flow is unlike the
// background's: what is hidden is nearly always background, and a foreground's flow that once
// floods it stays for good, since no finer level can tell that it is wrong.

struct Fill {
  static constexpr int kUnreached = 1 << 28;

  FramePair frames;
  Plane<float> before;       ///< A copy of the field.
  Plane<int32_t> distance;   ///< In units of differences of the guide.
  Plane<int32_t> source;     ///< As `place_of` gives it.
  Plane<float> step_weight;  ///< How much longer a step is from that source.
};

/// Copies the field, and makes each pixel its own source. One that failed, or whose node costs
/// `poor_cost`, is kUnreached. Any other gets a small distance for each of its eight neighbours
/// that failed.
struct StartFill : Fill {
  using Shape = Strips<float>;
  Plane<const float> field;
  Plane<const int32_t> failed;
  const float* background;  ///< From FindBackgroundMotion.
  Plane<const int32_t> node_costs;
  int node_spacing;
  int poor_cost;
};

/// Shortens the distances, to the right and back, and carries the sources along. An item is a row.
struct FillAlongRows : Fill {
  using Shape = Items<1000>;
};

/// The same, down and back. The grid is one row high.
struct FillAlongColumns : Fill {
  using Shape = Strips<float>;
  static constexpr int kCost = 100;
};

}  // namespace cellular
