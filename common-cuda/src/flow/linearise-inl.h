// The relaxation's energy, linearised around the current field. Robust penalties become weights on
// squared terms.
#pragma once

#include "flow/floats-inl.h"

namespace cellular::LANE_LAYER {

// Smoothness is about linear in the flow's gradient, and flattens for large jumps.
inline constexpr float kSmoothnessKnee = 0.0015F;  ///< Squared pixels; quadratic below it.
inline constexpr float kFlattening = 0.1F;         ///< For each squared pixel.
inline constexpr float kLinkSharpness = 0.0226F;   ///< Links weaken across edges in the frame...
inline constexpr float kWeakestLink = 0.03F;       ///< ...down to this share.

// The data term is L1 on the constancy of the gradient, which a change of light hardly disturbs. It
// is divided by the local contrast, so that it measures pixels rather than grey levels.
inline constexpr float kContrastFloor = 1.5F;  ///< Squared grey levels.
inline constexpr float kDataKnee = 0.17F;      ///< Squared pixels.

/// The weight between each pixel and the one at (dx, dy).
LANE_FN Floats link_weight(const Plane<const float>& field, const Plane<const int32_t>& guide,
                           Strip<float> at, int dx, int dy) {
  const Floats du = at.load(field, dx, dy) - at.load(field);
  const Floats dv = at.load(field.layer(1), dx, dy) - at.load(field.layer(1));
  const Floats jump = du * du + dv * dv;
  const Floats like = likeness(at.load(guide, dx, dy), at.load(guide), kLinkSharpness);
  return (like + kWeakestLink) * rough_rsqrt((jump + kSmoothnessKnee) * (1.F + jump * kFlattening));
}

/// The data term's gradient in a change d of the flow is matrix * d + constant.
struct NormalEquations {
  Array<Floats, 3> matrix;  ///< uu, uv, vv.
  Array<Floats, 2> constant;
};

LANE_FN NormalEquations data_term(const Plane<const float>& warped, Strip<float> at) {
  const auto mean = [&](int dx, int dy) { return at.load(warped, dx, dy); };
  const auto residual = [&](int dx, int dy) { return at.load(warped.layer(1), dx, dy); };
  // Second derivatives are at twice their scale, which the division by contrast cancels.
  const Floats xx = (mean(2, 0) + mean(-2, 0)) * 0.5F - mean(0, 0);
  const Floats yy = (mean(0, 2) + mean(0, -2)) * 0.5F - mean(0, 0);
  const Floats xy = ((mean(1, 1) - mean(-1, 1)) - (mean(1, -1) - mean(-1, -1))) * 0.5F;
  const Floats xt = residual(1, 0) - residual(-1, 0);
  const Floats yt = residual(0, 1) - residual(0, -1);

  const Floats of_xt = rough_inverse(xx * xx + xy * xy + kContrastFloor);
  const Floats of_yt = rough_inverse(xy * xy + yy * yy + kContrastFloor);
  const Floats robust = rough_rsqrt(of_xt * xt * xt + of_yt * yt * yt + kDataKnee);

  // The two constraints are (xx, xy) * d + xt and (xy, yy) * d + yt. These are their weighted rows.
  const Floats first_u = of_xt * robust * xx;
  const Floats first_v = of_xt * robust * xy;
  const Floats second_u = of_yt * robust * xy;
  const Floats second_v = of_yt * robust * yy;
  return {
      {first_u * xx + second_u * xy, first_u * xy + second_u * yy, first_v * xy + second_v * yy},
      {first_u * xt + second_u * yt, first_v * xt + second_v * yt}};
}

}  // namespace cellular::LANE_LAYER
