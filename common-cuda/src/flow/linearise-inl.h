// The relaxation's energy, linearised around the current field. Robust penalties become weights on
// squared terms.
#pragma once

#include "flow/floats-inl.h"

namespace cellular::LANE_LAYER {

// Smoothness is about linear in the flow's gradient, and flattens for large jumps.
inline constexpr float kSmoothness = 0.3F;
inline constexpr float kSmoothnessKnee = 0.003F;  ///< Squared pixels; quadratic below it.
inline constexpr float kFlattening = 0.08F;       ///< For each squared pixel.
inline constexpr float kLinkSharpness = 0.018F;   ///< Links weaken across edges in the frame...
inline constexpr float kWeakestLink = 0.06F;      ///< ...down to this share.

// The data term is L1 on the constancy of the gradient and, faintly, of brightness. Each is divided
// by the local contrast, so that it measures pixels rather than grey levels.
inline constexpr float kBrightness = 0.06F;
inline constexpr float kContrastFloor = 0.5F;  ///< Squared grey levels a pixel.
inline constexpr float kDataKnee = 0.014F;     ///< Squared pixels.

/// The weight between each pixel and the one at (dx, dy).
LANE_FN Floats link_weight(const Plane<const float>& field, const Plane<const int32_t>& guide,
                           Strip<float> at, int dx, int dy) {
  const Floats du = at.load(field, dx, dy) - at.load(field);
  const Floats dv = at.load(field.layer(1), dx, dy) - at.load(field.layer(1));
  const Floats jump = du * du + dv * dv;
  const Floats like = likeness(at.load(guide, dx, dy), at.load(guide), kLinkSharpness);
  return (like + kWeakestLink) * kSmoothness *
         rough_rsqrt((jump + kSmoothnessKnee) * (1.F + jump * kFlattening));
}

/// The data term's gradient in a change d of the flow is matrix * d + constant.
struct NormalEquations {
  Array<Floats, 3> matrix;  ///< uu, uv, vv.
  Array<Floats, 2> constant;
};

LANE_FN NormalEquations data_term(const Plane<const float>& warped, Strip<float> at) {
  const auto mean = [&](int dx, int dy) { return at.load(warped, dx, dy); };
  const auto residual = [&](int dx, int dy) { return at.load(warped.layer(1), dx, dy); };
  const Floats x = (mean(1, 0) - mean(-1, 0)) * 0.5F;
  const Floats y = (mean(0, 1) - mean(0, -1)) * 0.5F;
  const Floats t = residual(0, 0);
  // Second derivatives are at twice their scale, which the division by contrast cancels.
  const Floats xx = (mean(2, 0) + mean(-2, 0)) * 0.5F - mean(0, 0);
  const Floats yy = (mean(0, 2) + mean(0, -2)) * 0.5F - mean(0, 0);
  const Floats xy = ((mean(1, 1) - mean(-1, 1)) - (mean(1, -1) - mean(-1, -1))) * 0.5F;
  const Floats xt = residual(1, 0) - residual(-1, 0);
  const Floats yt = residual(0, 1) - residual(0, -1);

  Floats of_t = rough_inverse(x * x + y * y + kContrastFloor);
  Floats of_xt = rough_inverse(xx * xx + xy * xy + 4 * kContrastFloor);
  Floats of_yt = rough_inverse(xy * xy + yy * yy + 4 * kContrastFloor);
  const Floats robust = rough_rsqrt(of_xt * xt * xt + of_yt * yt * yt + kDataKnee);
  of_t *= kBrightness * rough_rsqrt(of_t * t * t + kDataKnee);
  of_xt *= robust;
  of_yt *= robust;

  const auto constraint = [](Floats weight, Floats along_u, Floats along_v, Floats error) {
    const Floats u = weight * along_u;
    const Floats v = weight * along_v;
    return NormalEquations{{u * along_u, u * along_v, v * along_v}, {u * error, v * error}};
  };
  NormalEquations total = constraint(of_t, x, y, t);
  const auto add = [&](const NormalEquations& more) {
    LANE_UNROLL for (int i = 0; i < 3; ++i) total.matrix[i] += more.matrix[i];
    LANE_UNROLL for (int i = 0; i < 2; ++i) total.constant[i] += more.constant[i];
  };
  add(constraint(of_xt, xx, xy, xt));
  add(constraint(of_yt, xy, yy, yt));
  return total;
}

}  // namespace cellular::LANE_LAYER
